"""Where to start: a template of the object's edges, slid over the photo at several poses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import fft

from shapegas.arrays import Array
from shapegas.geometry.plane import lattice
from shapegas.landmarking.appearance.aam import box_centre
from shapegas.landmarking.appearance.prior import ShapePrior, spread
from shapegas.landmarking.appearance.pyramid import Pyramid, samples
from shapegas.runtime.compiled import kernel

CELLS_PER_RADIUS = 5
WINDOW = 48  # cells, about each example, from which the background is learned
CONTEXT = 1.0  # radii beyond the shape that the template sees
SHRINKAGE = 0.3
SCALE_STEP, ANGLE_STEP = 0.2, 0.25
ALL_ANGLES = np.arange(-10, 10) * np.pi / 10
TILE = 256  # cells: the most that are described at once
WIDE_ODDS = 0.3  # how much the usual pose still counts in a wide search
WIDE_BUDGET = 350_000  # cells, for one photo


class Start(NamedTuple):
    score: float
    centre: complex
    turn: complex
    mirrored: bool


@dataclass(frozen=True, eq=False)
class Search:
    """`usual` and `spread` are of the pose: x, y and log radius relative to the photo, and angle.

    `sides` are the shares of examples that were not mirrored, and that were.
    """

    template: Array
    usual: Array
    spread: Array
    sides: Array

    @classmethod
    def learn(
        cls, prior: ShapePrior, observed: Sequence[tuple[Array, Array]], mirrored: Array
    ) -> "Search":
        windows, poses = map(np.array, zip(*observed))
        usual = np.append(poses[:, :3].mean(axis=0), np.angle(np.exp(1j * poses[:, 3]).sum()))
        unknown = np.add([0.01, 0.01, 0.05, 0.05], 0.25 / len(poses) ** 1.5)
        deviation = np.hypot(np.sqrt(np.mean(_from_usual(poses, usual) ** 2, axis=0)), unknown)
        sides = np.bincount(mirrored, minlength=2) / len(mirrored)
        return cls(_template(prior.mean, windows), usual, deviation, sides)

    def starts(self, pyramid: Pyramid, count: int, wide: bool = False) -> list[Start]:
        """The best poses that differ: among those like the examples', or `wide` of them."""
        weight = WIDE_ODDS if wide else 1
        found = [
            start
            for mirrored, turn in (self._all_turns if wide else self._usual_turns)(pyramid.size)
            for start in self._scan(replace(pyramid, mirrored=mirrored), turn, count, weight)
        ]
        kept: list[Start] = []
        for start in sorted(found, key=lambda start: -start.score):
            if len(kept) < count and all(_differ(start, other) for other in kept):
                kept.append(start)
        return kept

    def starts_anywhere(self, pyramid: Pyramid, radius: float, count: int) -> list[Start]:
        """At this size, and at every angle on both sides; the best first."""
        turns = radius * np.exp(1j * (self.usual[3] + ALL_ANGLES))
        found = [
            start
            for mirrored, turn in product((False, True), turns)
            for start in self._scan(replace(pyramid, mirrored=mirrored), turn, count, 0)
        ]
        return sorted(found, key=lambda start: -start.score)

    def starts_in(self, prior: ShapePrior, pyramid: Pyramid, box: Array) -> list[Start]:
        """The mean shape in a box, given by two corners, at each likely angle."""
        starts = []
        for mirrored, angle in product(self._sides(), self._angles(1)):
            corners = replace(pyramid, mirrored=mirrored).facing(box)
            turned = prior.mean * np.exp(1j * angle)
            scale = abs(box[1] - box[0]) / np.hypot(np.ptp(turned.real), np.ptp(turned.imag))
            centre = corners.mean() - scale * box_centre(turned)
            starts.append(Start(0, centre, scale * np.exp(1j * angle), mirrored))
        return starts

    def facing_as_usual(self, pyramid: Pyramid, start: Start) -> Start:
        """At the same place and size, but with the examples' side and angle."""
        mirrored = bool(self.sides.argmax())
        centre = replace(pyramid, mirrored=mirrored != start.mirrored).facing(
            np.array(start.centre)
        )
        return Start(0, complex(centre), abs(start.turn) * np.exp(1j * self.usual[3]), mirrored)

    def turned_over(self, pyramid: Pyramid, start: Start) -> list[Start]:
        """At the same place and size, but on the other side, at each likely angle."""
        centre = complex(replace(pyramid, mirrored=True).facing(np.array(start.centre)))
        turns = abs(start.turn) * np.exp(1j * self._angles(1))
        return [Start(0, centre, turn, not start.mirrored) for turn in turns]

    def radius_in(self, size: tuple[int, int]) -> float:
        return float(np.exp(self.usual[2]) * np.sqrt(size[0] * size[1]))

    def angle_odds(self, turns: Array) -> Array:
        """How like the examples' each angle is, as log odds with long tails."""
        unusual = np.angle(turns / np.exp(1j * self.usual[3])) / self.spread[3]
        return -10 * np.log1p(unusual**2 / 20)

    def _sides(self) -> list[bool]:
        return [bool(side) for side in np.flatnonzero(self.sides)]

    def _angles(self, deviations: float) -> Array:
        return self.usual[3] + _steps(min(deviations * self.spread[3], np.pi), ANGLE_STEP)

    def _usual_turns(self, size: tuple[int, int]) -> Iterator[tuple[bool, complex]]:
        scales = self.radius_in(size) * np.exp(_steps(min(2 * self.spread[2], 1), SCALE_STEP))
        for mirrored, scale, angle in product(self._sides(), scales, self._angles(1.7)):
            yield mirrored, scale * np.exp(1j * angle)

    def _all_turns(self, size: tuple[int, int]) -> Iterator[tuple[bool, complex]]:
        """Other scales first, then ever less likely poses, for as long as the budget lasts."""
        poses = product((False, True), _steps(0.9, 0.3), ALL_ANGLES)
        budget = float(WIDE_BUDGET)
        for mirrored, scale, angle in sorted(poses, key=lambda p: 3 * abs(p[1]) + abs(p[2]) + p[0]):
            turn = self.radius_in(size) * np.exp(scale + 1j * (self.usual[3] + angle))
            yield mirrored, turn
            budget -= size[0] * size[1] * (CELLS_PER_RADIUS / abs(turn)) ** 2
            if budget < 0:
                return

    def _scan(self, pyramid: Pyramid, turn: complex, count: int, weight: float) -> Iterator[Start]:
        """`weight` is how much the examples' usual pose counts."""
        (width, height), step = pyramid.size, turn / CELLS_PER_RADIUS
        diagonals = np.array([width + 1j * height, width - 1j * height]) / step
        extent = np.abs([diagonals.imag, diagonals.real]).max(axis=1)
        tiles = np.ceil(extent / TILE).astype(int)
        reach = np.array(self.template.shape[1:])
        needed = np.maximum(extent / tiles + np.where(tiles > 1, reach, 4), reach)
        shape = [fft.next_fast_len(int(side), real=True) for side in needed]
        spectrum = _spectrum(self.template.tobytes(), self.template.shape, tuple(shape))
        for tile in lattice(*tiles).ravel():
            shift = complex(*(extent / tiles)[::-1] * (tile.real, tile.imag))
            middle = (width + 1j * height) / 2 + step * shift
            cells = pyramid.describe(complex(middle) + complex(step) * samples(*shape)[None])[0]
            scores = fft.irfft2((fft.rfft2(cells) * spectrum).sum(axis=0), shape)
            rows, columns, heights = _peaks(scores, *(reach // 2))
            centres = middle + step * (columns - shape[1] / 2 + 1j * (rows - shape[0] / 2))
            odds = self._log_odds(pyramid, centres, turn)
            totals = heights + weight * odds
            for best in np.argsort(-totals)[:count]:
                yield Start(totals[best], centres[best], turn, pyramid.mirrored)

    def _log_odds(self, pyramid: Pyramid, centres: Array, turn: complex) -> Array:
        """Student's t, whose long tails let a clear object be found far from the usual pose."""
        unusual = _from_usual(_poses(pyramid, centres, turn), self.usual) / self.spread
        side = np.log(self.sides[int(pyramid.mirrored)] + 0.01)
        return side - 2.5 * np.log1p(unusual**2 / 4).sum(axis=-1)


@lru_cache(maxsize=32)
def _spectrum(template: bytes, shape: tuple[int, ...], padded: tuple[int, ...]) -> Array:
    """Photos of one size need the same few."""
    return fft.rfft2(np.frombuffer(template, np.float32).reshape(shape), padded).conj()


@kernel
def _peaks(scores: Array, down: int, across: int) -> tuple[Array, Array, Array]:
    """Rows, columns and heights of the local maxima, once the scores are rolled by so much."""
    (height, width), count = scores.shape, 0
    rolled, found = np.full((height + 2, width + 2), -np.inf), np.empty((3, scores.size))
    for y in range(height):
        for x in range(width):
            rolled[y + 1, x + 1] = scores[y - down, x - across]
    for y in range(height):
        for x in range(width):
            highest = rolled[y, x]
            for near in range(1, 9):
                highest = max(highest, rolled[y + near // 3, x + near % 3])
            found[0, count], found[1, count], found[2, count] = y, x, highest
            count += highest == rolled[y + 1, x + 1]
    return found[0, :count], found[1, :count], found[2, :count]


def observe(prior: ShapePrior, pyramid: Pyramid, shape: Array) -> tuple[Array, Array]:
    """The edges about an example, brought to the mean's pose; and its own pose."""
    centre, turn = prior.pose(shape)
    places = centre + turn / CELLS_PER_RADIUS * samples(WINDOW, WINDOW)
    return pyramid.describe(places[None])[0], _poses(pyramid, centre, turn)[0]


def _template(mean: Array, windows: Array) -> Array:
    """A linear discriminant: the mean window, whitened at each frequency by the background.

    Its response to the background has a deviation of 1.
    """
    windows = windows - windows.mean(axis=(0, 2, 3), keepdims=True)
    some, taper = windows[spread(len(windows), 40)], np.sqrt(np.hanning(WINDOW + 2)[1:-1])
    spectra = fft.rfft2(some * np.outer(taper, taper).astype(np.float32)).transpose(2, 3, 1, 0)
    covariance = fft.irfft2(spectra @ spectra.conj().swapaxes(2, 3), axes=(0, 1))
    near = np.exp(-(fft.fftfreq(WINDOW, 1 / WINDOW) ** 2) / 50)  # far cells are independent
    power = fft.rfft2(covariance * np.outer(near, near)[..., None, None], axes=(0, 1))
    power += (SHRINKAGE * np.einsum("yxcc->yxc", power).real.mean() + 1e-6) * np.eye(len(some[0]))
    average = fft.rfft2(windows.mean(axis=0)).transpose(1, 2, 0)
    whitened = fft.irfft2(np.linalg.solve(power, average[..., None])[..., 0].transpose(2, 0, 1))

    reach = (np.abs([mean.imag, mean.real]).max(axis=1) + CONTEXT) * CELLS_PER_RADIUS
    top, left = np.maximum(WINDOW // 2 - np.ceil(reach).astype(int), 0)
    template = whitened[:, top : WINDOW - top, left : WINDOW - left]
    away = np.abs(lattice(*template.shape[1:])[..., None] / CELLS_PER_RADIUS - mean).min(axis=-1)
    template = template * np.exp(-((away / CONTEXT) ** 2))
    template -= template.mean(axis=(1, 2), keepdims=True)
    spectrum = fft.rfft2(template, (WINDOW, WINDOW)).conj()
    background = fft.irfft2((fft.rfft2(some) * spectrum).sum(axis=1))
    return (template / (1.48 * np.median(np.abs(background)) or 1)).astype(np.float32)


def _poses(pyramid: Pyramid, centres: Array, turn: Array | complex) -> Array:
    width, height = pyramid.size
    radius = np.log(np.abs(turn) / np.sqrt(width * height))
    poses = np.empty((*centres.shape, 4))
    poses[..., 0], poses[..., 1] = centres.real / width, centres.imag / height
    poses[..., 2], poses[..., 3] = radius, np.angle(turn)
    return poses


def _from_usual(poses: Array, usual: Array) -> Array:
    differences = poses - usual
    differences[..., 3] = (differences[..., 3] + np.pi) % (2 * np.pi) - np.pi
    return differences


def _steps(reach: float, step: float) -> Array:
    count = round(reach / step)
    return step * np.arange(-count, count + 1)


def _differ(one: Start, other: Start) -> bool:
    apart = abs((one.centre - other.centre) / other.turn) + abs(np.log(one.turn / other.turn))
    return one.mirrored != other.mirrored or apart > 0.4

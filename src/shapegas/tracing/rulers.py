"""The divisions of a ruler or a chequered scale, wherever it lies in a photo.

The spectra of small tiles point to stripes. Lines of pixels across those stripes are then searched
for a long run of evenly spaced marks, which nothing that has grown can match for evenness.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage, signal

from shapegas.arrays import Array
from shapegas.geometry.plane import as_points
from shapegas.pictures.grid import size_of
from shapegas.pictures.picture import Picture
from shapegas.specimen import Ruler

LONGEST = 2400  # pixels that are looked at
TILE = 64
CANDIDATES = 5  # tiles of each coarseness
REACH = 14  # pixels of a tile, on either side of its middle, in which lines are tried
NARROWEST = 4.2  # pixels of a division: the grain of a picture is often as even, but finer
FAINTEST = 5  # levels of grey
FEWEST_TICKS, FEWEST_SQUARES = 10, 3  # dark ones, or light ones
GAP_CHANGE = 0.2  # from one gap to the next
UNEVEN = 0.06  # divisions, by which marks may stray from their places
FEWEST_LINES = 3
SAME = 0.03  # two readings that differ by less are one
PERSPECTIVE = 0.04  # the most that divisions may grow from one half to the other


class Run(NamedTuple):
    """Evenly spaced marks, as complex points. They cover this `share` of the line."""

    first: complex
    step: complex
    marks: int
    share: float
    growth: float

    @property
    def length(self) -> float:
        return abs(self.step) * (self.marks - 1)


def read_ruler(picture: Picture) -> tuple[Ruler | None, str]:
    """Its finest divisions, and any reason to doubt them."""
    grey = picture.rgb(LONGEST).mean(axis=2, dtype=np.float32)
    zoom, levels = size_of(picture) / grey.shape[::-1], [grey]
    while min(levels[-1].shape) >= 24:
        levels.append(ndimage.uniform_filter(levels[-1], 2, origin=-1)[::2, ::2])
    found = [
        reading
        for level, image in enumerate(levels)
        for middle, across in _stripes(image)
        for reading in _readings(levels, level, middle, across)
    ]
    if not found:
        return None, "no ruler or chequered scale was found in it"
    best = max(found, key=lambda run: run.marks)
    best = next((run for run in found if _times(run, best) > 1.5 and _divides(run, best)), best)
    ends = as_points(best.first + best.step * np.array([0, best.marks - 1]))
    ruler = Ruler((ends + 0.5) * zoom - 0.5, best.marks - 1)
    if any(2 * run.length > best.length and not _divides(best, run) for run in found):
        return ruler, "it shows two scales whose divisions differ"
    if abs(best.growth) > PERSPECTIVE:
        return ruler, "its ruler's divisions grow from end to end, as if seen at a slant"
    return ruler, ""


def _times(fine: Run, coarse: Run) -> float:
    return abs(coarse.step / fine.step)


def _divides(fine: Run, coarse: Run) -> bool:
    """Whether a whole number of its divisions make one of the other's."""
    times = _times(fine, coarse)
    return abs(times / max(round(times), 1) - 1) < SAME


def _stripes(image: Array) -> Iterator[tuple[complex, complex]]:
    """The middles of the most striped tiles, and the way across their stripes."""
    padded = np.pad(image, TILE // 2, "edge")
    tiles = sliding_window_view(padded, (TILE, TILE))[:: TILE // 2, :: TILE // 2]
    taper = np.outer(np.hanning(TILE), np.hanning(TILE)).astype(np.float32)
    tiles = (tiles - (tiles * taper).sum(axis=(2, 3), keepdims=True) / taper.sum()) * taper
    power = np.abs(fft.rfft2(tiles)) ** 2
    waves = fft.rfftfreq(TILE) + 1j * fft.fftfreq(TILE)[:, None]
    # An edge has power all along one line of the spectrum, but stripes only at their own place.
    around = 0.3 * power.mean(axis=(2, 3), keepdims=True) + 500
    for way in (-1, 1):
        beside = (waves * TILE + 2.2 * way * np.exp(1j * np.angle(waves))).round()
        columns = np.abs(beside.real).clip(0, TILE // 2).astype(int)
        around = around + power[..., beside.imag.astype(int), columns]
    in_range = (np.abs(waves) > 3 / TILE) & (np.abs(waves) < 1 / NARROWEST)
    peaks = (power * in_range / around).reshape(*tiles.shape[:2], -1)
    scores = peaks.max(axis=2)
    scores *= scores == ndimage.maximum_filter(scores, 3)
    for best in np.argsort(-scores, axis=None)[:CANDIDATES]:
        row, column = np.unravel_index(best, scores.shape)
        wave = waves.ravel()[peaks[row, column].argmax()]
        if scores[row, column] > 2:
            near = power[row, column] * (np.abs(waves - wave) < 1.5 / TILE)
            yield complex(column, row) * (TILE // 2), np.exp(1j * np.angle((near * waves).sum()))


def _readings(levels: list[Array], level: int, middle: complex, across: complex) -> Iterator[Run]:
    """Those that several lines agree on. Thin ticks need a finer picture than their rhythm does."""
    finer = max(level - 1, 0)
    middle, reach = middle * 2 ** (level - finer), REACH * 2 ** (level - finer)
    for _ in range(2):
        runs = _runs(levels[finer], middle, across, reach)
        if not runs:
            return
        best = max(runs, key=lambda run: run.marks)
        alike = [run for run in runs if abs(_times(run, best) - 1) < SAME]
        middle, across = _squared_up(levels[finer], best, alike)
    while runs:
        best = max(runs, key=lambda run: run.marks)
        alike = [run for run in runs if abs(_times(run, best) - 1) < SAME]
        runs = [run for run in runs if run not in alike]
        if len(alike) < FEWEST_LINES:
            continue
        longest = [run for run in alike if run.marks == best.marks]
        best = longest[len(longest) // 2]
        depth = np.ptp([(run.first / across).imag for run in alike])
        if abs(best.share - 0.5) < 0.08 and depth < 0.8 * abs(best.step):  # squares, not ticks
            best = best._replace(
                first=best.first - best.step / 4, step=best.step / 2, marks=2 * best.marks
            )
        elif best.marks < FEWEST_TICKS:
            continue
        yield best._replace(first=(best.first + 0.5) * 2**finer - 0.5, step=best.step * 2**finer)


def _squared_up(image: Array, best: Run, alike: list[Run]) -> tuple[complex, complex]:
    """The middle of the marks, and the way at right angles to them."""
    way = best.step / abs(best.step)
    sideways = [((run.first - best.first) / way).imag for run in alike]
    aside = np.arange(min(sideways), max(sideways) + 3) - 1
    band = _sampled(image, best.first + way * (np.arange(best.length) + 1j * aside[:, None]))
    rhythm = np.exp(2j * np.pi * np.arange(best.length) / abs(best.step))
    phases = (band - band.mean(axis=1, keepdims=True)) @ rhythm
    lean = np.angle(np.sum((phases[1:] * phases[:-1].conj()) ** 2)) / 4 / np.pi * abs(best.step)
    middle = best.first + way * (best.length / 2 + 1j * np.median(sideways))
    return middle, way * np.exp(-1j * np.arctan(lean))


def _runs(image: Array, middle: complex, across: complex, reach: int) -> list[Run]:
    """On each line through the stripes, of dark marks and of light ones."""
    half = int(np.hypot(*image.shape))
    along = np.arange(-half, half)
    points = middle + across * along
    inside = (np.abs(as_points(points) * 2 - image.shape[::-1]) < image.shape[::-1]).all(axis=1)
    if inside.sum() < 8:
        return []
    places = points[inside] + 1j * across * np.arange(-reach, reach + 1)[:, None]
    lines, here = ndimage.uniform_filter1d(_sampled(image, places), 3, axis=0), -along[inside][0]
    here = np.clip(here, 0, inside.sum() - 1)
    runs = []
    for line, own in zip(lines[:: reach // 10], places[:: reach // 10]):
        least = max(0.25 * np.ptp(line[max(here - reach, 0) : here + reach], axis=0), FAINTEST)
        for sign in (-1, 1):
            _, marks = signal.find_peaks(sign * line, prominence=least, width=0)
            middles = (marks["left_ips"] + marks["right_ips"]) / 2
            if run := _even_run(middles, marks["widths"], here, reach):
                runs.append(run._replace(first=own[0] + across * run.first, step=across * run.step))
                break
    return runs


def _even_run(marks: Array, widths: Array, here: int, reach: int) -> Run | None:
    """The longest that passes near `here`, in distances along the line."""
    gaps = np.diff(marks)
    breaks = np.flatnonzero(np.abs(np.diff(np.log(gaps.clip(1e-6)))) > GAP_CHANGE) + 1
    spans = [
        np.append(one, one[-1] + 1) for one in np.split(np.arange(len(gaps)), breaks) if len(one)
    ]
    spans = [one for one in spans if marks[one[0]] - 2 * reach < here < marks[one[-1]] + 2 * reach]
    rows = max(spans, key=len, default=np.empty(0, int))
    if len(rows) < FEWEST_SQUARES:
        return None
    numbers = np.arange(len(rows)) - (len(rows) - 1) / 2
    step = np.polyfit(numbers, marks[rows], 1)[0]
    if step < NARROWEST * (1 if len(rows) >= FEWEST_TICKS else 3):
        return None
    curve = np.polyfit(numbers, marks[rows], 2 if len(rows) >= FEWEST_TICKS else 1)
    allowed = UNEVEN * min(len(rows) / FEWEST_TICKS, 1) ** 2
    if (
        np.std(marks[rows] - np.polyval(curve, numbers)) > allowed * step
        or np.std(widths[rows]) > 2 * allowed * step
    ):
        return None
    growth = curve[0] * len(rows) / step if len(curve) > 2 else 0
    first = marks[rows].mean() + step * numbers[0]
    return Run(first, step, len(rows), float(np.median(widths[rows]) / step), growth)


def _sampled(image: Array, places: Array) -> Array:
    return ndimage.map_coordinates(image, [places.imag, places.real], order=1, mode="nearest")

"""An outline as the matcher sees it: a ring of equally spaced samples, each with its features."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.curves import nearest_indices
from shapegas.geometry.plane import as_points
from shapegas.runtime.compiled import kernel
from shapegas.specimen import Curve

SAMPLES = 512
OPEN_SHARE = 7 / 8  # of the ring that an open curve takes; the rest is an unseen way back
REACHES = (3, 8, 21, 51)  # in samples: the scales at which turning is measured
AMBIGUOUS = 0.04  # radii: an anchor may mean any part that is at most this much further away
FEATURES = 4 + len(REACHES)  # position, unit tangent, then the turning angles


@dataclass(frozen=True, eq=False)
class Contour:
    """`path` is the curve as complex numbers, in its own units, reflected if `mirrored`.

    `places` gives each vertex's place on the ring, in samples. `marks` are the places that each
    anchor may mean, nearest first, and `miss` is the anchors' mean squared distance in radii.
    """

    path: Array
    cut: Mask
    places: Array
    features: Array  # (FEATURES, SAMPLES), centred and at unit radius
    seen: Mask
    closed: bool
    mirrored: bool
    marks: dict[str, Array] = field(default_factory=dict)
    miss: float = 0.0
    opened: frozenset[int] = frozenset()  # the curve's seams that the path runs through

    def points_at(self, places: Array) -> Points:
        """Points on the curve as it was given."""
        places = places % SAMPLES if self.closed else places
        found = np.interp(places, self.places, self.path)
        return as_points(found.conj() if self.mirrored else found)

    def seen_at(self, places: Array) -> Mask:
        return self.seen[np.round(places).astype(int) % SAMPLES]

    def places_of(self, points: Points) -> Array:
        path = as_points(self.path.conj() if self.mirrored else self.path)
        indices = nearest_indices(path, points, closed=False)
        return np.interp(indices, np.arange(len(path)), self.places)

    def marked(self, anchors: Mapping[str, Array]) -> "Contour":
        """An anchor between two parts that nearly touch may lie on either."""
        if not anchors:
            return self
        points = np.array(list(anchors.values()))
        samples = np.arange(np.floor(self.places[-1]) + (not self.closed))
        line = self.points_at(samples)
        radius = np.sqrt(line.var(axis=0).sum())
        nearest = self.places_of(points)
        gaps = np.linalg.norm(self.points_at(nearest) - points, axis=1)
        marks = {}
        for label, point, place, gap in zip(anchors, points, nearest, gaps):
            away = np.linalg.norm(line - point, axis=1)
            others = (away <= np.roll(away, 1)) & (away < np.roll(away, -1))
            others &= (away < gap + AMBIGUOUS * radius) & (ring_distance(samples, place) > 2)
            marks[label] = np.append(place, samples[others])
        return replace(self, marks=marks, miss=float(np.mean(np.square(gaps / radius))))

    @cached_property
    def lengths(self) -> Array:
        """The distance along the path to each vertex, in its own units."""
        return np.append(0, np.cumsum(np.abs(np.diff(self.path))))

    def length_to(self, places: Array) -> Array:
        """On a closed path, rising from lap to lap."""
        laps, within = np.divmod(places, SAMPLES)
        return np.interp(within, self.places, self.lengths) + laps * self.lengths[-1]

    def place_at(self, lengths: Array) -> Array:
        laps, within = np.divmod(lengths, self.lengths[-1])
        return np.interp(within, self.lengths, self.places) + laps * SAMPLES

    def stretched(self, lengths: Array, span: float) -> "Contour":
        """Sampled anew, so that the part between these two lengths takes `span` samples."""
        old = self.lengths
        knots = np.union1d(old, lengths % old[-1])
        laps, within = np.divmod(knots - lengths[0], old[-1])
        places = np.interp(within, [0, lengths[1] - lengths[0], old[-1]], [0, span, SAMPLES])
        places += laps * SAMPLES
        places -= places[0]
        path, cut = np.interp(knots, old, self.path), np.interp(knots, old, self.cut) == 1
        features, seen = _describe(path, cut, places, True)
        marks = {k: np.interp(self.length_to(at), knots, places) for k, at in self.marks.items()}
        return replace(
            self, path=path, cut=cut, places=places, features=features, seen=seen, marks=marks
        )


def ring_distance(places: Array, others: Array | float) -> Array:
    return np.abs((places - others + SAMPLES / 2) % SAMPLES - SAMPLES / 2)


def contours_of(curve: Curve, mirrored: bool = False) -> list[Contour]:
    """The ways to read a curve on one side: one if it is closed, both directions if it is open."""
    path = curve.points[:, 0] + (-1j if mirrored else 1j) * curve.points[:, 1]
    cut = np.zeros(len(path), bool) if curve.cut is None else curve.cut
    order = _standard_order(path, curve.closed)
    orders = [order] if curve.closed else [order, order[::-1]]
    return [_contour(path[way], cut[way], curve.closed, mirrored) for way in orders]


def _contour(path: Array, cut: Mask, closed: bool, mirrored: bool) -> Contour:
    places = _even_places(path, SAMPLES if closed else int(SAMPLES * OPEN_SHARE))
    return Contour(path, cut, places, *_describe(path, cut, places, closed), closed, mirrored)


@kernel
def _standard_order(path: Array, closed: bool) -> Array:
    """Anticlockwise, and round from the farthest vertex, so that how it was traced is forgotten."""
    count = len(path)
    area, length, centre = 0.0, 0.0, 0j
    for i in range(count):
        one, two = path[i - 1] - path[0], path[i] - path[0]
        area += (one.conjugate() * two).imag
        length += _length(two - one)
        centre += _length(two - one) * (one + two) * 0.5
    first, farthest = 0 if area >= 0 else count - 1, 0.0
    for i in range(count if closed else 0):
        offset = path[i] - path[0] - centre * (1 / length)
        reach = _length(offset) + 1e-6 * offset.real + 3e-7 * offset.imag  # symmetric shapes tie
        if reach > farthest:
            first, farthest = i, reach
    order = np.empty(count + closed, np.int64)
    for i in range(len(order)):
        order[i] = (first + (i if area >= 0 else -i)) % count
    return order


@kernel
def _even_places(path: Array, last: int) -> Array:
    places = np.zeros(len(path))
    for i in range(1, len(path)):
        places[i] = places[i - 1] + _length(path[i] - path[i - 1])
    return places * (last / places[-1])


@kernel
def _describe(path: Array, cut: Mask, places: Array, closed: bool) -> tuple[Array, Mask]:
    last, spacing = round(places[-1]), 0.0
    for i in range(1, len(path)):
        spacing += _length(path[i] - path[i - 1]) / last

    margin = REACHES[-1]
    ring = np.zeros(SAMPLES + 2 * margin, np.complex128)
    seen = np.zeros(SAMPLES, np.bool_)
    count, edge, centre, spread = min(last + 1, SAMPLES), 0, 0j, 0.0
    for j in range(count):
        while edge < len(path) - 2 and places[edge + 1] <= j:
            edge += 1
        along = (j - places[edge]) / max(places[edge + 1] - places[edge], 1e-300)
        point = (path[edge] - path[0] + along * (path[edge + 1] - path[edge])) * (1 / spacing)
        ring[margin + j], seen[j] = point, not (cut[edge] and cut[edge + 1])
        centre += point * (1 / count)
        spread += (point.real**2 + point.imag**2) / count
    start, end = margin, margin + count - 1
    for j in range(1, margin + 1):  # go on round a ring; beyond an end, keep its direction
        ring[start - j] = ring[end + 1 - j] if closed else 2 * ring[start] - ring[start + j]
        ring[end + j] = ring[start + j - 1] if closed else 2 * ring[end] - ring[end - j]

    radius = math.sqrt(spread - abs(centre) ** 2)
    features = np.zeros((FEATURES, SAMPLES), np.float32)
    for j in range(count):
        here = margin + j
        position, tangent = (ring[here] - centre) * (1 / radius), ring[here + 2] - ring[here - 2]
        tangent *= 1 / (_length(tangent) + 1e-3)
        features[0, j], features[1, j] = position.real, position.imag
        features[2, j], features[3, j] = tangent.real, tangent.imag
    x, y = ring.real.astype(np.float32), ring.imag.astype(np.float32)
    for scale, reach in enumerate(REACHES):
        _turning(x[margin - reach :], y[margin - reach :], reach, features[4 + scale, :count])
    return features, seen


@kernel
def _turning(x: Array, y: Array, reach: int, angles: Array) -> None:
    """The angle between the chords before and after each point."""
    for j in range(np.uint64(len(angles))):
        here, end = j + np.uint64(reach), j + np.uint64(2 * reach)
        a, b, c, d = x[end] - x[here], y[end] - y[here], x[here] - x[j], y[here] - y[j]
        angles[j] = _arctan2(b * c - a * d, a * c + b * d)


@kernel
def _arctan2(y: float, x: float) -> float:
    """Within 1e-6. Unlike the library's, it can be done for many points at once."""
    slope = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + 1e-30)
    half = slope / (
        1 + math.sqrt(1 + slope * slope)
    )  # of half the angle, where the series is quick
    series = 0.0
    for power in range(13, 0, -2):
        series = 1 / power - half * half * series
    angle = 2 * half * series
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0 else angle, y)


@kernel
def _length(step: complex) -> float:
    return math.sqrt(step.real**2 + step.imag**2)

"""A specimen's points taken all together, whatever kind they are."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from shapegas.arrays import Array, Points, Shapes
from shapegas.errors import ShapegasError
from shapegas.formats.common import limits
from shapegas.geometry.superimpose import centroid_size, preshape, superimpose
from shapegas.specimen import Specimen, Surface

ALIKE = 0.4  # a Procrustes distance; points in different orders lie about 1 apart
DIGITS = 9


def all_points(specimen: Specimen) -> Points:
    """Its landmarks, then the points of its curves; failing those, its surface's vertices."""
    parts = [] if specimen.landmarks is None else [specimen.landmarks]
    parts += [curve.points for curve in specimen.curves]
    parts += [all_points(one) for one in specimen.parts.values() if has_points(one)]
    if not parts and specimen.surface:
        return specimen.surface.vertices
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def has_points(specimen: Specimen) -> bool:
    own = specimen.landmarks is not None or specimen.curves or specimen.surface
    return bool(own) or any(map(has_points, specimen.parts.values()))


def curve_numbers(specimen: Specimen) -> list[str]:
    """Labels for the points of its curves, which go on from those of its landmarks."""
    first = len(specimen.labels) + (specimen.labels[:1] != ("0",))
    count = sum(len(curve.points) for curve in specimen.curves)
    return [str(number) for number in range(first, first + count)]


def moved(specimen: Specimen, move: Callable[[Points], Points]) -> Specimen:
    """The specimen with `move` applied to all its points."""
    landmarks, surface = specimen.landmarks, specimen.surface
    if surface is not None:
        reload = surface.reload and partial(_moved_whole, surface.reload, move)
        surface = replace(surface, vertices=move(surface.vertices), reload=reload)
    curves = tuple(
        replace(curve, points=move(curve.points), seams=tuple(map(move, curve.seams)))
        for curve in specimen.curves
    )
    landmarks = None if landmarks is None else move(landmarks)
    parts = {name: moved(part, move) for name, part in specimen.parts.items()}
    return replace(specimen, landmarks=landmarks, curves=curves, surface=surface, parts=parts)


def transformed(specimen: Specimen, matrix: Array) -> Specimen:
    """Its points times the matrix. Unlike most moves, this one can be sent to another process."""
    return moved(specimen, partial(_times, matrix))


def _times(matrix: Array, points: Points) -> Points:
    return points @ matrix


def _moved_whole(reload: Callable[[], Surface], move: Callable[[Points], Points]) -> Surface:
    whole = reload()
    return Surface(move(whole.vertices), whole.faces)


def stacked(specimens: Sequence[Specimen]) -> Shapes:
    """For formats in which every specimen has the same number of points."""
    shapes = [all_points(specimen) for specimen in specimens]
    for specimen, shape in zip(specimens, shapes):
        if len(shape) != len(shapes[0]):
            raise ShapegasError(
                f"this format needs the same number of points on every specimen, but "
                f"{specimens[0].name} has {len(shapes[0])} and {specimen.name} {len(shape)}: "
                "run `shapegas build` first, and convert its results"
            )
    return np.array(shapes, float)


def distance(shapes: Array, target: Points) -> Array:
    """The full Procrustes distance, with a reflection if that fits better."""
    mirror = np.where(np.arange(target.shape[1]) == 0, -1, 1)
    target = preshape(target)
    fits = (superimpose(preshape(some), target) for some in (shapes, shapes * mirror))
    return np.minimum(*(np.linalg.norm(fit - target, axis=(-2, -1)) for fit in fits))


def are_alike(shapes: Shapes) -> bool:
    """Whether most have their points in one order."""
    shapes = shapes[centroid_size(shapes) > 0]
    pairs = pairwise(shapes)
    return len(shapes) > 1 and bool(np.median([distance(a, b) for a, b in pairs]) < ALIKE)


def rounded(points: Points) -> Points:
    """To so many significant digits, and without what is only the noise of arithmetic."""
    known = np.nan_to_num(points)
    extent = np.ptp(known) if known.size else 0
    if not 1e-9 < extent < 10.0**DIGITS:
        return points
    factor = 10 ** (DIGITS - 1 - np.floor(np.log10(abs(known).clip(extent / 1000, extent))))
    return np.rint(points * factor) / factor + 0.0


def in_space(points: Points) -> Points:
    """For formats that are always 3D."""
    return np.pad(points, [(0, 0), (0, 3 - points.shape[1])])


def flattened(points: Points) -> Points:
    """Without z, if it is always 0."""
    return points if np.nan_to_num(points[:, 2:]).any() else points[:, :2]


def checked_points(values: Any, dimensions: int) -> Points:
    """From a flat or nested list of numbers in a JSON document."""
    points = np.array(values, float)
    if (
        points.ndim not in (1, 2)
        or points.size % dimensions
        or points.shape[1:] not in [(), (dimensions,)]
    ):
        raise ShapegasError(f"a list of numbers in it does not make points of {dimensions}")
    if not (abs(points) <= limits.COORDINATE).all():
        raise ShapegasError("a coordinate in it is absent or not a usable number")
    return points.reshape(-1, dimensions)

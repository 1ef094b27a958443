"""A specimen's points taken all together, whatever kind they are."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from shapegas.arrays import Points, Shapes
from shapegas.errors import ShapegasError
from shapegas.formats.common import limits
from shapegas.specimen import Specimen


def all_points(specimen: Specimen) -> Points:
    """Its landmarks, then the points of its curves; failing those, its surface's vertices."""
    parts = [] if specimen.landmarks is None else [specimen.landmarks]
    parts += [curve.points for curve in specimen.curves]
    if not parts and specimen.surface:
        return specimen.surface.vertices
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def curve_numbers(specimen: Specimen) -> list[str]:
    """Labels for the points of its curves, which go on from those of its landmarks."""
    first = len(specimen.labels) + (specimen.labels[:1] != ("0",))
    count = sum(len(curve.points) for curve in specimen.curves)
    return [str(number) for number in range(first, first + count)]


def moved(specimen: Specimen, move: Callable[[Points], Points]) -> Specimen:
    """The specimen with `move` applied to all its points."""
    landmarks, surface = specimen.landmarks, specimen.surface
    if surface is not None:
        surface = surface.reload() if surface.reload else surface
        surface = replace(surface, vertices=move(surface.vertices))
    curves = tuple(
        replace(curve, points=move(curve.points), seams=tuple(map(move, curve.seams)))
        for curve in specimen.curves
    )
    landmarks = None if landmarks is None else move(landmarks)
    return replace(specimen, landmarks=landmarks, curves=curves, surface=surface)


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

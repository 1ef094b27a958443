"""Specimens from arrays, which the Python functions take in place of files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.formats.common.names import numbering
from shapegas.options import ReadOptions
from shapegas.pictures.picture import Picture
from shapegas.specimen import Curve, Specimen, Surface


def from_item(name: str, item: Any, options: ReadOptions) -> list[Specimen]:
    """An (n, 2) array is an outline, an (n, 3) array a point cloud, a larger array a picture."""
    if isinstance(item, Specimen):
        labels = item.labels or numbering(0 if item.landmarks is None else len(item.landmarks), 0)
        return [replace(item, name=name, labels=labels)]
    if isinstance(item, Surface):
        return [Specimen(name, surface=item)]
    if isinstance(item, Curve):
        return [Specimen(name, curves=(item,))]
    if isinstance(item, Mapping):
        return [with_landmarks(name, item)]
    values = _numeric(name, item)
    if values.ndim == 2 and values.shape[1] == 2:
        return [Specimen(name, curves=(Curve(values.astype(float, copy=False)),))]
    if values.ndim == 2 and values.shape[1] == 3:
        return [Specimen(name, surface=Surface(values.astype(float), np.empty((0, 3), int)))]
    if (values.ndim == 2 or (values.ndim == 3 and values.shape[2] <= 4)) and min(
        values.shape[:2]
    ) > 3:
        from shapegas.formats.images import traced

        return traced(Specimen(name, picture=Picture.of(values)), values, options)
    raise ShapegasError(
        f"an array of shape {values.shape} is not an outline (n, 2), points (n, 3) or a picture"
    )


def from_shapes(shapes: Array) -> list[Specimen]:
    """Landmarks that already correspond. Specimens and landmarks are named by their index."""
    if shapes.ndim != 3 or shapes.shape[2] not in (2, 3):
        raise ShapegasError(
            f"an array of landmarks has the shape (specimens, landmarks, 2 or 3), not "
            f"{shapes.shape}; outlines and pictures go in a list"
        )
    return [with_landmarks(str(number), shape) for number, shape in enumerate(shapes)]


def with_landmarks(name: str, points: Any) -> Specimen:
    """From `{label: point}`, or from an array of points."""
    named = isinstance(points, Mapping)
    values = _numeric(name, list(points.values()) if named else points).astype(float, copy=False)
    if values.ndim != 2 or values.shape[1] not in (2, 3):
        raise ShapegasError(f"each point of specimen {name} needs 2 or 3 coordinates")
    labels = tuple(map(str, points)) if named else numbering(len(values), 0)
    return Specimen(name, landmarks=values, labels=labels)


def _numeric(name: str, item: Any) -> Array:
    try:
        values = np.asarray(item)
        return values if values.dtype.kind in "biuf" else values.astype(float)
    except (TypeError, ValueError):
        raise ShapegasError(f"specimen {name} is not an array of numbers") from None

"""The shapes that a person drew on one photo, sorted into objects."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shapegas.arrays import Points
from shapegas.errors import ShapegasError
from shapegas.formats.common.names import labels_from, numbered
from shapegas.specimen import Curve, Specimen
from shapegas.wording import listed


class DrawnShape(NamedTuple):
    """One with neither curves nor points, such as a box, is passed over."""

    kind: str
    label: str
    group: object = None
    curves: Sequence[Curve] = ()
    points: Sequence[Points] = ()


def objects_on(photo: Specimen, shapes: Sequence[DrawnShape]) -> list[Specimen]:
    objects, others = _objects(shapes)
    passed = listed(list(dict.fromkeys(others)))
    if not objects:
        raise ShapegasError(
            "it has no polygons, line strips or points" + (f", only: {passed}" if others else "")
        )
    photo = replace(photo, notes=(f"passed over in its file: {passed}",) if others else ())
    names = numbered(photo.name, len(objects))
    return [_filled(replace(photo, name=name), own) for name, own in zip(names, objects)]


def _objects(shapes: Sequence[DrawnShape]) -> tuple[list[list[DrawnShape]], list[str]]:
    """The shapes of each object, and the kinds that were passed over.

    As in LabelMe, outlines with one group and one label are one object. Points belong to the only
    object of their group; loose ones, to the only object of all.
    """
    objects: dict[tuple[object, object], list[DrawnShape]] = {}
    points: dict[object, list[DrawnShape]] = {}
    others = []
    for number, shape in enumerate(shapes):
        if shape.curves:
            own = number if shape.group is None else shape.label
            objects.setdefault((shape.group, own), []).append(shape)
        elif shape.points:
            points.setdefault(shape.group, []).append(shape)
        else:
            others.append(shape.kind)
    for group in sorted(points, key=lambda group: group is None):
        owners = [key for key in objects if group in (key[0], None)] or [(group, None)]
        if len(owners) == 1:
            objects.setdefault(owners[0], []).extend(points[group])
        else:
            others.append("points that are in no one object's group")
    return list(objects.values()), others


def _filled(specimen: Specimen, shapes: list[DrawnShape]) -> Specimen:
    points = [point for shape in shapes for point in shape.points]
    return replace(
        specimen,
        landmarks=np.array(points) if points else None,
        labels=labels_from([shape.label for shape in shapes for _ in shape.points]),
        curves=tuple(curve for shape in shapes for curve in shape.curves),
        groups={"label": shapes[0].label} if shapes[0].curves else {},
    )

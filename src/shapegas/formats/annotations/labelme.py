"""LabelMe's JSON: the shapes drawn on one photo."""

import base64
import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Mask
from shapegas.errors import ShapegasError
from shapegas.formats.annotations.masks import mask_outlines
from shapegas.formats.common import limits
from shapegas.formats.common.names import labels_from, numbered
from shapegas.formats.common.photo_links import photo_named
from shapegas.formats.common.points import checked_points
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Curve, Frame, Specimen
from shapegas.wording import listed

Shape = dict[str, Any]

CURVES = ("polygon", "linestrip", "mask")
POINTS = ("point", "points")


def from_json(document: dict[str, Any], path: Path, options: ReadOptions) -> list[Specimen]:
    objects, others = _objects(document["shapes"])
    passed = listed(list(dict.fromkeys(others)))
    if not objects:
        raise ShapegasError(
            "it has no polygons, line strips or points" + (f", only: {passed}" if others else "")
        )

    width, height = document.get("imageWidth"), document.get("imageHeight")
    size = (int(width), int(height)) if width and height else None
    shared = Specimen(
        "",
        str(path),
        frame=Frame.Y_DOWN,
        picture=photo_named(document.get("imagePath") or "", path, size),
        notes=(f"passed over in its file: {passed}",) if others else (),
    )
    names = numbered(stem(path), len(objects))
    return [_filled(replace(shared, name=n), shapes) for n, shapes in zip(names, objects)]


def _objects(shapes: list[Shape]) -> tuple[list[list[Shape]], list[str]]:
    """The shapes of each object, and the kinds that were passed over.

    As in LabelMe, outlines with one group and one label are one object. Points belong to the only
    object of their group; loose ones, to the only object of all.
    """
    objects: dict[tuple[object, object], list[Shape]] = {}
    points: dict[object, list[Shape]] = {}
    others = []
    for number, shape in enumerate(shapes):
        group, kind = shape.get("group_id"), _kind(shape)
        if kind in CURVES:
            own = number if group is None else shape.get("label")
            objects.setdefault((group, own), []).append(shape)
        elif kind in POINTS:
            points.setdefault(group, []).append(shape)
        else:
            others.append(kind)
    for group in sorted(points, key=lambda group: group is None):
        owners = [key for key in objects if group in (key[0], None)] or [(group, None)]
        if len(owners) == 1:
            objects.setdefault(owners[0], []).extend(points[group])
        else:
            others.append("points that are in no one object's group")
    return list(objects.values()), others


def _kind(shape: Shape) -> str:
    return str(shape.get("shape_type") or "polygon").strip().lower()


def _filled(specimen: Specimen, shapes: list[Shape]) -> Specimen:
    curves, points, names = [], [], []
    for shape in shapes:
        drawn, label = checked_points(shape["points"], 2), str(shape.get("label") or "")
        if not len(drawn):
            raise ShapegasError(f"the shape {label!r} has no points")
        if _kind(shape) in POINTS:
            points += list(drawn)
            names += [label] * len(drawn)
            continue
        if _kind(shape) == "mask":
            curves += mask_outlines(_mask(shape["mask"]), np.floor(drawn.min(axis=0)))
        else:
            curves.append(Curve(drawn, _kind(shape) == "polygon"))
        specimen = replace(specimen, groups={"label": label})
    landmarks = np.array(points) if points else None
    return replace(specimen, landmarks=landmarks, labels=labels_from(names), curves=tuple(curves))


def _mask(text: str) -> Mask:
    # Image.open would apply Pillow's own, lower limit.
    from PIL.PngImagePlugin import PngImageFile

    try:
        with PngImageFile(io.BytesIO(base64.b64decode(text))) as image:
            pixels = image.width * image.height
            limits.require_within(pixels, limits.MASK_PIXELS, "pixels in a mask")
            return np.array(image.convert("L")) > 0
    except (OSError, SyntaxError):
        raise ShapegasError("a mask in it is not a readable PNG") from None

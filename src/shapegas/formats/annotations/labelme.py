"""LabelMe's JSON: the shapes drawn on one photo."""

import base64
import io
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Mask
from shapegas.errors import ShapegasError
from shapegas.formats.annotations.drawn_shapes import DrawnShape, objects_on
from shapegas.formats.annotations.masks import mask_outlines
from shapegas.formats.common import limits
from shapegas.formats.common.photo_links import photo_named
from shapegas.formats.common.points import checked_points
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Curve, Frame, Specimen


def from_json(document: dict[str, Any], path: Path, options: ReadOptions) -> list[Specimen]:
    width, height = document.get("imageWidth"), document.get("imageHeight")
    size = (int(width), int(height)) if width and height else None
    picture = photo_named(document.get("imagePath") or "", path, size)
    photo = Specimen(stem(path), str(path), frame=Frame.Y_DOWN, picture=picture)
    return objects_on(photo, [_drawn(shape) for shape in document["shapes"]])


def _drawn(shape: dict[str, Any]) -> DrawnShape:
    kind = str(shape.get("shape_type") or "polygon").strip().lower()
    drawn = DrawnShape(kind, str(shape.get("label") or ""), shape.get("group_id"))
    if kind not in ("polygon", "linestrip", "mask", "point", "points"):
        return drawn
    if not len(points := checked_points(shape["points"], 2)):
        raise ShapegasError(f"the shape {drawn.label!r} has no points")
    if kind.startswith("point"):
        return drawn._replace(points=list(points))
    if kind == "mask":
        return drawn._replace(
            curves=mask_outlines(_mask(shape["mask"]), np.floor(points.min(axis=0)))
        )
    return drawn._replace(curves=[Curve(points, kind == "polygon")])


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

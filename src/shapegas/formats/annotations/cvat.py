"""CVAT's XML for images: polygons, lines, masks, points and skeletons on many photos."""

import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from xml.etree.ElementTree import Element

import numpy as np

from shapegas.arrays import Points
from shapegas.errors import ShapegasError
from shapegas.formats.annotations.drawn_shapes import DrawnShape, objects_on
from shapegas.formats.annotations.masks import mask_outlines
from shapegas.formats.common import limits
from shapegas.formats.common.photo_links import photo_named
from shapegas.formats.common.points import checked_points
from shapegas.formats.common.text import to_number
from shapegas.formats.common.xml_documents import numbers_in, size_in
from shapegas.formats.registry import without_suffix
from shapegas.specimen import Curve, Entry, Frame, Skipped, Specimen


def from_xml(root: Element, path: Path) -> list[Entry]:
    if root.find("track") is not None:
        raise ShapegasError("it has tracks through a film: export it as 'CVAT for images'")
    entries: list[Entry] = []
    for image in root.iterfind("image"):
        file = image.get("name", "")
        name = without_suffix(PureWindowsPath(file).name) or path.stem
        exported = photo_named(f"images/{file}", path, size_in(image))
        picture = (
            exported if exported and exported.exists else photo_named(file, path, size_in(image))
        )
        photo = Specimen(name, str(path), frame=Frame.Y_DOWN, picture=picture)
        try:
            entries += objects_on(photo, list(_shapes(image)))
        except ShapegasError as error:
            entries.append(Skipped(name, str(path), str(error)))
    return entries


def _shapes(image: Element) -> Iterator[DrawnShape]:
    for number, shape in enumerate(image):
        group = shape.get("group_id", "0")
        drawn = DrawnShape(shape.tag, shape.get("label", ""), None if group == "0" else group)
        if shape.tag == "skeleton":
            own = drawn._replace(group=drawn.group or number)
            for joint in shape.iterfind("points"):
                yield own._replace(label=joint.get("label", ""), points=list(_points(joint)))
        elif shape.tag == "points":
            yield drawn._replace(points=list(_points(shape)))
        elif shape.tag in ("polygon", "polyline"):
            yield drawn._replace(curves=[Curve(_points(shape), shape.tag == "polygon")])
        else:
            yield drawn._replace(curves=_traced(shape) if shape.tag == "mask" else ())


def _points(shape: Element) -> Points:
    """One that is marked as outside the picture is missing."""
    points = checked_points(list(map(to_number, re.split("[,;]", shape.get("points", "")))), 2)
    return points * np.nan if shape.get("outside") == "1" else points


def _traced(mask: Element) -> list[Curve]:
    """Runs of background and object in turn, along each row of its box."""
    left, top, width, height = np.nan_to_num(numbers_in(mask, "left", "top", "width", "height"))
    limits.require_within(width * height, limits.MASK_PIXELS, "pixels in a mask")
    runs = [int(run) for run in re.findall("[0-9]{1,9}", mask.get("rle", ""))]
    if min(width, height) < 1 or sum(runs) != int(width) * int(height):
        raise ShapegasError("the runs of a mask do not fill its box")
    pixels = np.repeat(np.arange(len(runs)) % 2 == 1, runs)
    return mask_outlines(pixels.reshape(-1, int(width)), np.array([left, top]))

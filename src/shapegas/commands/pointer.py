"""Which object is meant: by `--object`, or by a box that was drawn in the workbench."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Points
from shapegas.commands.reading import matching
from shapegas.errors import ShapegasError
from shapegas.formats import read_inputs
from shapegas.formats.registry import Kind, kind_of
from shapegas.options import ReadOptions
from shapegas.pictures.grid import size_of
from shapegas.specimen import Entry, Skipped, Specimen, specimens_among

SAME_BOX = 0.3  # the overlap of two boxes, over their union


def traced_in_boxes(
    entries: list[Entry], boxes: Mapping[str, list[float]], options: ReadOptions
) -> tuple[list[Entry], bool]:
    """With the object in its box for each picture that has one; and whether all were found."""
    traced, all_found = list(entries), True
    for row, entry in enumerate(entries):
        if entry.name not in boxes or kind_of(Path(entry.source)) is not Kind.PICTURE:
            continue
        box = np.reshape(boxes[entry.name], (2, 2))
        every = replace(options, objects="all", min_size=np.ptp(box, axis=0).prod() / 50)
        page = entry.picture.page if isinstance(entry, Specimen) and entry.picture else 0
        found = specimens_among(read_inputs(entry.source, every).entries)
        overlaps = [_overlap(box, one.curve.points) * (one.photo.page == page) for one in found]
        if max(overlaps, default=0) > SAME_BOX:
            traced[row] = replace(found[np.argmax(overlaps)], name=entry.name, groups=entry.groups)
        else:
            reason = "no object stands out in the box that you drew"
            traced[row], all_found = Skipped(entry.name, entry.source, reason, entry.groups), False
    return traced, all_found


def _overlap(box: Points, outline: Points) -> float:
    own = np.quantile(outline, [0, 1], axis=0)
    shared = (np.minimum(box[1], own[1]) - np.maximum(box[0], own[0])).clip(0).prod()
    return float(shared / (np.ptp(box, axis=0).prod() + np.ptp(own, axis=0).prod() - shared))


def with_pointer(photos: list[Entry], pointer: Any) -> list[Entry]:
    """`pointer` is a photo's name and then two or four numbers, as text or as a sequence."""
    if pointer is None:
        return photos
    name, points = _name_and_points(pointer)
    (name,) = matching([name], specimens_among(photos), "--object")[0].values()
    photo = next(one for one in specimens_among(photos) if one.name == name)
    width, height = size_of(photo.photo)
    if not ((points >= -1) & (points <= (width, height))).all():
        raise ShapegasError(f"--object lies outside {name}, which is {width} by {height} pixels")
    if len(points) == 2 and not (points[1] - points[0] >= 1).all():
        raise ShapegasError("the box of --object is left,top,right,bottom in pixels")
    return [replace(photo, pointer=points) if one is photo else one for one in photos]


def _name_and_points(pointer: Any) -> tuple[str, Points]:
    text = ",".join(map(str, pointer)) if isinstance(pointer, list | tuple) else str(pointer)
    for count in (4, 2):  # a name may hold commas too
        name, *numbers = text.rsplit(",", count)
        with suppress(ValueError):
            return name.strip(), np.array(numbers, float).reshape(count // 2, 2)
    raise ShapegasError(
        f"--object is PHOTO,X,Y or PHOTO,LEFT,TOP,RIGHT,BOTTOM in pixels, not {text}"
    )

"""`--object`: a photo's name and then two or four numbers, as text or as a sequence."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from shapegas.arrays import Points
from shapegas.commands.reading import matching
from shapegas.errors import ShapegasError
from shapegas.pictures.grid import size_of
from shapegas.specimen import Entry, specimens_among


def with_pointer(photos: list[Entry], pointer: Any) -> list[Entry]:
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

"""Values that lie evenly over a box of a photo, and the way between them and its pixels."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from scipy import ndimage

from shapegas.arrays import Array, Points
from shapegas.pictures.picture import Picture


@dataclass(frozen=True, eq=False)
class Grid:
    """`values` (rows, columns, ...) that fill a `box` of a photo: its two outer corners."""

    values: Array
    box: Points

    @property
    def cell(self) -> Array:
        """The width and the height of each, in the photo's pixels."""
        return (self.box[1] - self.box[0]) / self.values.shape[1::-1]

    @property
    def centres(self) -> Points:
        """(rows, columns, 2)"""
        return self.to_photo(np.indices(self.values.shape[1::-1]).T)

    def to_photo(self, points: Points) -> Points:
        return self.box[0] + (points + 0.5) * self.cell

    def from_photo(self, points: Points) -> Points:
        return (points - self.box[0]) / self.cell - 0.5

    def holding(self, values: Array) -> "Grid":
        return replace(self, values=values)

    def at(self, points: Points, order: int = 1) -> Array:
        """Between the values of a plane. Its border goes on for ever."""
        places = np.moveaxis(self.from_photo(points), -1, 0)[::-1]
        return ndimage.map_coordinates(self.values, places, np.float32, order, "nearest")


def size_of(picture: Picture) -> Array:
    return np.array(picture.known_size())


def whole_box(picture: Picture) -> Points:
    return np.array([(0, 0), size_of(picture)]) - 0.5


def cut_out(picture: Picture, box: Points, size: Array) -> Array:
    """The box, stretched to so many pixels across and down. No more is decoded than that takes."""
    whole = size_of(picture)
    longest = 2 * whole.max() * (size / (box[1] - box[0])).max()
    image = Image.fromarray(picture.rgb(int(longest)))
    corners = ((box + 0.5) * image.size / whole).clip(0, image.size)
    return np.array(image.resize(tuple(size), Image.Resampling.BICUBIC, tuple(corners.ravel())))

"""Any part of a picture, at any coarseness, for tracing."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

from shapegas.arrays import Array, Mask, Points
from shapegas.pictures.picture import Box

_ENOUGH = 48  # pixels across, with which an outline gains nothing from a slower, finer decoding
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True, eq=False)
class Crop:
    """8-bit `pixels` (rows, columns, channels), each the mean of `step` by `step` of the box's."""

    pixels: Array
    box: Box
    step: int

    def to_picture(self, points: Points) -> Points:
        return (points + 0.5) * self.step - 0.5 + self.box[:2]

    def from_picture(self, points: Points) -> Points:
        return (points - self.box[:2] + 0.5) / self.step - 0.5

    def axes(self) -> tuple[Array, Array]:
        """The picture's x of each column, and its y of each row."""
        rows, columns = ((np.arange(n) + 0.5) * self.step - 0.5 for n in self.pixels.shape[:2])
        return columns + self.box[0], rows + self.box[1]

    def ends_short(self, size: tuple[int, int]) -> Mask:
        """For each pixel of its `border`, whether a picture of this size goes on beyond."""
        (left, top, right, bottom), (rows, columns) = self.box, self.pixels.shape[:2]
        sides = top > 0, bottom < size[1], left > 0, right < size[0]
        return np.repeat(sides, (columns, columns, rows, rows))

    def blurred(self, radius: float) -> "Crop":
        pixels = np.atleast_3d(np.array(self._image().filter(ImageFilter.BoxBlur(radius))))
        return Crop(pixels, self.box, self.step)

    def reduced(self, factor: int) -> "Crop":
        pixels = np.atleast_3d(np.asarray(self._image().reduce(factor)))
        return Crop(pixels, self.box, self.step * factor)

    def _image(self) -> Image.Image:
        return Image.fromarray(self.pixels if self.pixels.shape[2] > 1 else self.pixels[..., 0])

    def sample(self, values: Array, other: "Crop") -> Array:
        """Values that are given for this view's pixels, at those of another."""
        columns, rows = (
            np.clip((axis + 0.5 - start) // self.step, 0, count - 1).astype(int)
            for axis, start, count in zip(other.axes(), self.box, values.shape[::-1])
        )
        return values[rows][:, columns]


@dataclass(frozen=True)
class Cropper:
    """`decode(n)` gives the grey or RGB image, n times smaller: 1, or `shrink`, which is quick.

    It comes as it is stored, with an EXIF `orientation`. The size and all views are upright.
    """

    size: tuple[int, int]
    decode: Callable[[int], Image.Image]
    shrink: int = 1
    orientation: int = 1

    @classmethod
    def of(cls, pixels: Array | Image.Image) -> "Cropper":
        image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
        return cls(image.size, lambda _: image)

    def view(self, budget: int, box: Box | None = None) -> Crop:
        image, box, step = self.cut(budget, box)
        return Crop(np.atleast_3d(np.array(image)), box, step)

    def cut(self, budget: int, box: Box | None = None) -> tuple[Image.Image, Box, int]:
        """The picture within a box, in at most about `budget` pixels; their box; their step."""
        corners = self._mirrored(np.reshape(box or (0, 0, *self.size), (2, 2)).clip(0, self.size))
        width, height = (corners[1] - corners[0]).tolist()
        shrink = self.shrink if max(width, height) >= self.shrink * _ENOUGH else 1
        step = min(math.sqrt(width * height / budget), min(width, height) / 8)
        factor = max(math.ceil(step / shrink), 1)
        part = np.array([corners[0] // shrink, -(-corners[1] // shrink)])
        stored = part[:, ::-1] if self.orientation > 4 else part
        image = self.decode(shrink).reduce(factor, tuple(stored.ravel().tolist()))
        image = upright(image, self.orientation)
        corners = self._mirrored(shrink * (part[0] + factor * np.array([(0, 0), image.size])))
        return image, tuple(corners.ravel().tolist()), shrink * factor

    def _mirrored(self, corners: Array) -> Array:
        """Measured from the sides where the stored picture starts; or back again."""
        backwards = self.orientation in (2, 3, 6, 7), self.orientation in (3, 4, 7, 8)
        return np.where(backwards, self.size - corners[::-1], corners)


def upright(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(_TURNS[orientation]) if orientation in _TURNS else image

"""The one record of a picture. Nothing is decoded until its pixels are asked for."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError

Box = tuple[int, int, int, int]  # left, top, and just past the right and the bottom


@dataclass(frozen=True, eq=False, slots=True)
class Picture:
    """A page of a file, or an `array` of (rows, columns) or (rows, columns, channels).

    `size` is (width, height) after EXIF rotation, and `resolution` the dots an inch that the file
    states. `preview` is a box round the specimen and a small JPEG of it, made as a large photo is
    traced so that the report need not decode it again. Arrays and previews are not stored.
    """

    path: Path | None = None
    size: tuple[int, int] | None = None
    page: int = 0
    resolution: float | None = None
    array: Array | None = field(default=None, repr=False)
    preview: tuple[Box, bytes] | None = field(default=None, repr=False)

    @classmethod
    def of(cls, pixels: Array) -> "Picture":
        shaped = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] <= 4)
        if not shaped or not pixels.size or pixels.dtype.kind not in "buif":
            what = f"an array of {pixels.dtype} and shape {pixels.shape}"
            raise ShapegasError(f"{what} is not a picture")
        return cls(size=(pixels.shape[1], pixels.shape[0]), array=pixels)

    @property
    def exists(self) -> bool:
        return self.array is not None or (self.path is not None and self.path.is_file())

    @property
    def name(self) -> str:
        return self.path.name if self.path else ""

    @property
    def key(self) -> object:
        """The same for all the specimens on one picture."""
        return (self.path, self.page) if self.path else id(self.array)

    def known_size(self) -> tuple[int, int] | None:
        """As an annotation gave it, or as the file has it, if that is there."""
        if self.size or self.path is None or not self.exists:
            return self.size
        from shapegas.pictures.loading import size_of

        return size_of(self.path)

    def rgb(self, longest: int | None = None) -> Array:
        """(rows, columns, 3) in 8 bits, upright, and at most `longest` pixels a side."""
        from shapegas.pictures.loading import for_display, load_image, resized

        if self.array is not None:
            image = for_display(self.array)
            image = resized(image, image.size, longest)
        elif self.path is None:
            raise ShapegasError("its picture was given as an array, which is not stored")
        else:
            image = load_image(self.path, self.page, longest)
        return np.array(image if image.mode == "RGB" else image.convert("RGB"))

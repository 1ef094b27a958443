"""Opening a picture of any format. Where its pixels are oblong, it is stretched to square ones."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import Image

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.pictures import calibration
from shapegas.pictures.crops import upright
from shapegas.pictures.decoding import (
    PillowReader,
    TiffReader,
    check_size,
    decode_jpeg,
    decoding,
    pillow_format,
)
from shapegas.pictures.pixels import eight_bit, finite
from shapegas.pictures.radiographs import DicomReader

STRETCHED = "its picture has oblong pixels, and was stretched to square ones"


@contextmanager
def open_file(path: Path) -> Iterator[PillowReader]:
    with ExitStack() as stack:
        with decoding():
            stream = stack.enter_context(path.open("rb"))
            start = stream.peek()
            if not start:
                raise ShapegasError("the file is empty")
            if start[128:132] == b"DICM" or path.suffix.lower() in DicomReader.SUFFIXES:
                opened: PillowReader = DicomReader(path)
            elif pillow_format(start):
                opened = (TiffReader if start[:2] in (b"II", b"MM") else PillowReader)(path, stream)
            else:
                raise ShapegasError(
                    "it is not a PNG, JPEG, TIFF, BMP, GIF, WebP, HEIC or AVIF picture"
                )
        yield opened


def stretch(opened: PillowReader) -> tuple[float, float]:
    """Across and down; one of them is 1."""
    aspect = 1.0
    with suppress(ShapegasError), decoding():  # damaged tags are tags that cannot be trusted
        aspect = calibration.pixel_aspect(opened)
    return max(1 / aspect, 1), max(aspect, 1)


def square_size(opened: PillowReader, page: int = 0) -> tuple[int, int]:
    width, height = (round(n * by) for n, by in zip(opened.size(page), stretch(opened)))
    check_size(width, height)
    return width, height


def square_pixels(pixels: Array, size: tuple[int, int], are_labels: bool) -> Array:
    if pixels.shape[1::-1] == size:
        return pixels
    from scipy.ndimage import zoom

    factors = (size[1] / pixels.shape[0], size[0] / pixels.shape[1], 1)[: pixels.ndim]
    smooth = not are_labels and len(np.unique(pixels[:: 1 + len(pixels) // 200])) > 16
    return zoom(pixels, factors, order=int(smooth), mode="nearest", grid_mode=True)


def size_of(path: Path) -> tuple[int, int]:
    """Width and height, after EXIF rotation."""
    with open_file(path) as opened, decoding():
        return square_size(opened)


def stored_size(path: Path) -> tuple[int, int]:
    """As other programs count its pixels."""
    with open_file(path) as opened, decoding():
        return opened.size()


def stretch_of(path: Path) -> tuple[float, float]:
    with open_file(path) as opened:
        return stretch(opened)


def voxel_size(path: Path) -> Array | None:
    with suppress(ShapegasError), open_file(path) as opened, decoding():
        return calibration.voxel_size(opened)
    return None


def load_image(path: Path, page: int, longest: int | None) -> Image.Image:
    """In 8 bits, upright, and at most `longest` pixels a side."""
    with open_file(path) as opened, decoding():
        size = square_size(opened, page)
        if opened.is_jpeg:
            shrink = max(max(size) // (longest or max(size)), 1)
            return resized(upright(decode_jpeg(path, shrink), opened.orientation), size, longest)
        return resized(for_display(opened.pixels(page)), size, longest)


def resized(image: Image.Image, size: tuple[int, int], longest: int | None) -> Image.Image:
    ratio = max(max(size) / (longest or max(size)), 1)
    width, height = (max(round(side / ratio), 1) for side in size)
    if (width, height) == image.size:
        return image
    return image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)


def for_display(pixels: Array) -> Image.Image:
    """Small labels are made visible, and what is transparent becomes grey."""
    pixels = finite(np.atleast_3d(pixels))
    pixels = eight_bit(pixels if pixels.max() >= 64 else pixels.astype(np.float32))
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    if not image.has_transparency_data:
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image.convert("RGBA"))

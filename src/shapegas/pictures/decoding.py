"""Decoding picture files, page by page and upright."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from io import BufferedReader
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps
from PIL.BmpImagePlugin import BmpImageFile
from PIL.GifImagePlugin import GifImageFile
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.pictures.crops import Cropper, upright
from shapegas.pictures.pixels import eight_bit, finite, is_labelled

MOST_PIXELS = 300_000_000
MOST_PAGES = 10_000
MOST_STACK_PIXELS = 4_000_000_000
_HEADERS = threading.RLock()
_PILLOW_FORMATS: dict[bytes, Any] = {
    b"\xff\xd8": JpegImageFile,
    b"\x89P": PngImageFile,
    b"II": TiffImageFile,
    b"MM": TiffImageFile,
    b"BM": BmpImageFile,
    b"GI": GifImageFile,
    b"RI": WebPImageFile,
}


@contextmanager
def decoding() -> Iterator[None]:
    """Decoders fail on a damaged file in every way that there is."""
    try:
        yield
    except (ShapegasError, MemoryError):
        raise
    except Exception as error:
        raise ShapegasError(f"the picture cannot be read ({error})") from error


@contextmanager
def _our_limit() -> Iterator[None]:
    """Pillow's own, which is global, would turn a large scan away as it reads the header."""
    with _HEADERS:
        theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = theirs


class PillowReader:
    """An open picture file of any format that Pillow reads."""

    def __init__(self, path: Path, stream: BufferedReader) -> None:
        self.path = path
        # No path, or Pillow would map the file, and scramble a TIFF that is stored on its side.
        stream.seek(0)
        with _our_limit():
            self.file: Any = _PILLOW_FORMATS[stream.peek()[:2]](stream)

    @property
    def is_jpeg(self) -> bool:
        return isinstance(self.file, JpegImageFile)

    @property
    def orientation(self) -> int:
        stated = self.file.getexif().get(ExifTags.Base.Orientation)
        return int(stated) if stated in range(1, 9) else 1

    def pages(self) -> list[int]:
        with _our_limit():
            return list(range(min(getattr(self.file, "n_frames", 1), MOST_PAGES + 1)))

    def size(self, page: int = 0) -> tuple[int, int]:
        width, height = self.file.size
        _check_size(width, height)
        return (height, width) if self.orientation > 4 else (width, height)

    def pixels(self, page: int, indices: bool = False) -> Array:
        """A palette gives its `indices` if they are asked for, or if they look like labels."""
        image = self.file
        with _our_limit():
            image.seek(page)
        _check_size(*image.size)
        _allocate(image)
        ImageOps.exif_transpose(image, in_place=True)
        clear = image.has_transparency_data
        if image.mode == "P" and (indices or is_labelled(np.asarray(image))):
            return np.asarray(image)
        if image.mode[0] in "IF" or (image.mode in ("1", "L", "LA", "RGB") and not clear):
            return np.asarray(image)
        return np.asarray(image.convert("RGBA" if clear else "RGB"))

    def cropper(self) -> Cropper:
        """A JPEG decodes faster at half its size, which is mostly enough."""
        size = self.size()
        shrink = 4 if max(size) > 8000 else 2 if max(size) > 2000 else 1
        decode = cache(partial(decode_jpeg, self.path))
        return Cropper(size, decode, shrink if min(size) >= shrink else 1, self.orientation)


class TiffReader(PillowReader):
    """tifffile knows every depth, and Pillow every compression."""

    def __init__(self, path: Path, stream: BufferedReader) -> None:
        import tifffile

        self.path, self.file = path, tifffile.TiffFile(stream)
        self.in_pillow = cache(partial(PillowReader, path, stream))
        self.compressions = tifffile.TIFF.DECOMPRESSORS

    def pages(self) -> list[int]:
        """Without the thumbnails and the levels of a pyramid."""
        pages = zip(range(MOST_PAGES + 1), self.file.pages)
        return [number for number, page in pages if number == 0 or not page.is_reduced]

    def size(self, page: int = 0) -> tuple[int, int]:
        tiff = self.file.pages[page]
        size = tiff.imagewidth, tiff.imagelength
        _check_size(size[0], size[1] * tiff.imagedepth * -(-tiff.samplesperpixel // 4))
        return size[::-1] if tiff.tags.valueof("Orientation", 1) > 4 else size

    def pixels(self, page: int, indices: bool = False) -> Array:
        self.size(page)
        tiff = self.file.pages[page]
        plain = tiff.compression in self.compressions and tiff.predictor in (1, 2)
        if tiff.bitspersample < 16 or not plain:
            return self.in_pillow().pixels(page, indices)
        planes = tiff.asarray(squeeze=False)[:, 0]  # (separate samples, rows, columns, samples)
        pixels = np.moveaxis(planes, 0, -1).reshape(*planes.shape[1:3], -1)[..., :4]
        orientation = tiff.tags.valueof("Orientation", 1)
        pixels = pixels.swapaxes(0, 1) if orientation > 4 else pixels
        return pixels[
            :: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1
        ]


@contextmanager
def open_file(path: Path) -> Iterator[PillowReader]:
    with ExitStack() as stack:
        with decoding():
            stream = stack.enter_context(path.open("rb"))
            start = stream.peek()[:2]
            if not start:
                raise ShapegasError("the file is empty")
            if start not in _PILLOW_FORMATS:
                raise ShapegasError("it is not a PNG, JPEG, TIFF, BMP, GIF or WebP picture")
            opened = (TiffReader if start in (b"II", b"MM") else PillowReader)(path, stream)
        yield opened


def decode_jpeg(path: Path, shrink: int) -> Image.Image:
    """As it is stored, whatever its orientation."""
    with decoding(), _our_limit():
        image = JpegImageFile(path)
    with decoding(), image:
        image.draft(None, (max(image.width // shrink, 1), max(image.height // shrink, 1)))
        image.load()
        return image if image.mode in ("L", "RGB") else image.convert("RGB")


def size_of(path: Path) -> tuple[int, int]:
    """Width and height, after EXIF rotation."""
    with open_file(path) as opened, decoding():
        return opened.size()


def load_image(path: Path, page: int, longest: int | None) -> Image.Image:
    """In 8 bits, upright, and at most `longest` pixels a side."""
    with open_file(path) as opened, decoding():
        size = opened.size(page)
        if opened.is_jpeg:
            shrink = max(max(size) // (longest or max(size)), 1)
            return resized(upright(decode_jpeg(path, shrink), opened.orientation), size, longest)
        return resized(for_display(opened.pixels(page)), size, longest)


def resized(image: Image.Image, size: tuple[int, int], longest: int | None) -> Image.Image:
    ratio = max(max(size) / (longest or max(size)), 1)
    width, height = (max(round(side / ratio), 1) for side in size)
    return image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)


def for_display(pixels: Array) -> Image.Image:
    """Small labels are made visible, and what is transparent becomes grey."""
    pixels = finite(np.atleast_3d(pixels))
    pixels = eight_bit(pixels if pixels.max() >= 64 else pixels.astype(np.float32))
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    if not image.has_transparency_data:
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image.convert("RGBA"))


def _allocate(image: ImageFile) -> None:
    """Pillow holds a TIFF to its own limit of pixels only if it must set the memory aside."""
    if isinstance(image, TiffImageFile):
        stored = image.tag_v2[ExifTags.Base.ImageWidth], image.tag_v2[ExifTags.Base.ImageLength]
        image.im = Image.new(image.mode, stored, None).im


def _check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise ShapegasError(
            f"it has more than {MOST_PIXELS // 10**6} megapixels, which is the limit"
        )

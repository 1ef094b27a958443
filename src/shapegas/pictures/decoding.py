"""Decoding picture files, page by page and upright."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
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
from shapegas.pictures.crops import Cropper
from shapegas.pictures.pixels import is_labelled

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


def pillow_format(start: bytes) -> Any:
    """The class that reads a file which starts so, if there is one."""
    if start[4:8] != b"ftyp":
        return _PILLOW_FORMATS.get(start[:2])
    if b"avi" in start[8 : int.from_bytes(start[:4])]:
        from PIL.AvifImagePlugin import AvifImageFile

        return AvifImageFile
    from pillow_heif import HeifImageFile

    return HeifImageFile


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
            self.file: Any = pillow_format(stream.peek())(stream)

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
        check_size(width, height)
        return (height, width) if self.orientation > 4 else (width, height)

    def pixels(self, page: int, indices: bool = False) -> Array:
        """A palette gives its `indices` if they are asked for, or if they look like labels."""
        image = self.file
        with _our_limit():
            image.seek(page)
        check_size(*image.size)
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
        check_size(size[0], size[1] * tiff.imagedepth * -(-tiff.samplesperpixel // 4))
        return size[::-1] if tiff.tags.valueof("Orientation", 1) > 4 else size

    @property
    def orientation(self) -> int:
        return int(self.file.pages[0].tags.valueof("Orientation", 1))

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


def decode_jpeg(path: Path, shrink: int) -> Image.Image:
    """As it is stored, whatever its orientation."""
    with decoding(), _our_limit():
        image = JpegImageFile(path)
    with decoding(), image:
        image.draft(None, (max(image.width // shrink, 1), max(image.height // shrink, 1)))
        image.load()
        return image if image.mode in ("L", "RGB") else image.convert("RGB")


def _allocate(image: ImageFile) -> None:
    """Pillow holds a TIFF to its own limit of pixels only if it must set the memory aside."""
    if isinstance(image, TiffImageFile):
        stored = image.tag_v2[ExifTags.Base.ImageWidth], image.tag_v2[ExifTags.Base.ImageLength]
        image.im = Image.new(image.mode, stored, None).im


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise ShapegasError(
            f"it has more than {MOST_PIXELS // 10**6} megapixels, which is the limit"
        )

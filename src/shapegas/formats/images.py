"""Pictures as specimens: one for each page of a file, or for each object on it."""

import io
import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.errors import ShapegasError
from shapegas.options import ReadOptions
from shapegas.pictures.calibration import length_per_pixel, stated_resolution
from shapegas.pictures.crops import Cropper
from shapegas.pictures.decoding import (
    MOST_PAGES,
    MOST_STACK_PIXELS,
    PillowReader,
    decoding,
)
from shapegas.pictures.loading import STRETCHED, open_file, square_pixels, square_size, stretch
from shapegas.pictures.picture import Box, Picture
from shapegas.specimen import Frame, Specimen

PREVIEW_PIXELS = 250_000
PREVIEW_MARGIN = 0.2  # of the object's length


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    """A page of a stack that shows nothing is passed over, with a note."""
    specimens: list[Specimen] = []
    failures: dict[int, ShapegasError] = {}
    with open_file(path) as opened:
        for number, (page, blank) in enumerate(_pages(opened, options.unit).items(), start=1):
            with decoding():
                pixels = _pixels_to_trace(opened, page, options)
            try:
                specimens += traced(blank, pixels, options)
            except ShapegasError as error:
                failures[number] = error
    if not specimens:
        raise failures[1]
    if failures:
        note = f"nothing was traced on {len(failures)} of its pages, from page {min(failures)}"
        specimens[0] = replace(specimens[0], notes=(*specimens[0].notes, note))
    return specimens


def untraced(path: Path, unit: str = "") -> list[Specimen]:
    """A specimen for each page, with its picture and scale but no outline."""
    with open_file(path) as opened:
        return list(_pages(opened, unit).values())


def traced(blank: Specimen, pixels: Array | Cropper, options: ReadOptions) -> list[Specimen]:
    """The specimen with the outline that its pixels show; or one for each object."""
    from shapegas.tracing import trace  # slow to import, and `fit` traces nothing

    specimens = []
    for number, found in enumerate(trace(pixels, options), start=1):
        name, picture = blank.name, blank.picture
        if options.objects == "all":
            name += f"-{number}"
        elif picture and isinstance(pixels, Cropper) and pixels.shrink > 1:
            picture = replace(picture, preview=_preview(pixels, found.curve.points))
        found = replace(found, source=blank.source, scale=blank.scale, unit=blank.unit)
        specimens.append(
            replace(found, name=name, picture=picture, notes=blank.notes + found.notes)
        )
    return specimens


def _preview(cropper: Cropper, outline: Points) -> tuple[Box, bytes]:
    low, high = outline.min(axis=0), outline.max(axis=0)
    margin = PREVIEW_MARGIN * max(high - low)
    around = np.append(low - margin, high + margin).astype(int)
    image, box, _ = cropper.cut(PREVIEW_PIXELS, tuple(around.tolist()))
    image.save(file := io.BytesIO(), "JPEG")
    return box, file.getvalue()


def _pages(opened: PillowReader, unit: str) -> dict[int, Specimen]:
    path, unit = opened.path, unit or "mm"
    with decoding():
        sizes = {page: square_size(opened, page) for page in opened.pages()}
    if len(sizes) > MOST_PAGES or sum(map(math.prod, sizes.values())) > MOST_STACK_PIXELS:
        most = f"{MOST_PAGES:,} pages and {MOST_STACK_PIXELS // 10**9} gigapixels"
        raise ShapegasError(f"the stack is past the limits of {most}")
    scale, resolution = None, None
    with suppress(ShapegasError), decoding():  # damaged tags are tags that cannot be trusted
        scale, resolution = length_per_pixel(opened, unit), stated_resolution(opened)
    blank = Specimen(path.stem, str(path), frame=Frame.Y_DOWN)
    if max(stretch(opened)) > 1:
        blank = replace(blank, notes=(STRETCHED,))
    if scale:
        blank = replace(blank, scale=scale, unit=unit)
    return {
        page: replace(
            blank,
            name=f"{path.stem}-{number}" if len(sizes) > 1 else path.stem,
            picture=Picture(path, size, page, resolution),
        )
        for number, (page, size) in enumerate(sizes.items(), start=1)
    }


def _pixels_to_trace(opened: PillowReader, page: int, options: ReadOptions) -> Array | Cropper:
    size, as_shown = square_size(opened, page), (options.label, options.threshold, options.channel)
    if opened.is_jpeg and as_shown == (None,) * 3 and size == opened.size():
        return opened.cropper()
    are_labels = options.label is not None
    return square_pixels(opened.pixels(page, indices=are_labels), size, are_labels)

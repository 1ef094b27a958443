"""Small copies of the photos, cut to each specimen, that share a fixed number of bytes."""

import base64
import io
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw

from shapegas.arrays import Array, Points
from shapegas.errors import ShapegasError
from shapegas.formats import in_frame
from shapegas.pictures.picture import Picture
from shapegas.report.drawing import Mark
from shapegas.report.palette import RED
from shapegas.runtime.workers import Workers
from shapegas.specimen import Frame, Ruler, Specimen

USUAL_BYTES, FEWEST_BYTES, MOST_BYTES = 38_000, 4_000, 120_000  # of one
FEW = 40  # fewer photos than this share the bytes of this many
BYTES_PER_PIXEL = 0.09  # what a photo usually takes
MARGIN = 0.25  # of the specimen's length, on each side

OnPhoto = list[tuple[int, Specimen]]


def thumbnails(
    specimens: Mapping[int, Specimen], budget: int, whole: bool, workers: Workers
) -> dict[int, Mark]:
    """For as many of these specimens as the budget has bytes for. They must have landmarks."""
    wanted = [(index, one.picture) for index, one in specimens.items() if one.picture]
    wanted = wanted[: budget // FEWEST_BYTES]
    by_photo: dict[object, tuple[Picture, OnPhoto]] = {}
    for index, photo in wanted:
        by_photo.setdefault(photo.key, (photo, []))[1].append((index, specimens[index]))
    total = min(budget, USUAL_BYTES * max(len(wanted), FEW))
    allowance = min(MOST_BYTES, total / max(len(wanted), 1))
    cut = workers.map(partial(_cut_from, allowance, whole), list(by_photo.values()))
    return {index: mark for marks in cut for index, mark in marks.items()}


def data_url(image: Image.Image, kind: str) -> str:
    file = io.BytesIO()
    image.save(file, kind)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def _cut_from(allowance: float, whole: bool, job: tuple[Picture, OnPhoto]) -> dict[int, Mark]:
    photo, lying = job
    side = np.sqrt(allowance / BYTES_PER_PIXEL)
    ruler = lying[0][1].ruler
    whole = whole or (ruler is not None and len(lying) == 1)
    if photo.preview and not whole:
        edges, jpeg = photo.preview
        source = _jpeg_url(jpeg, side, allowance)
        return {index: _mark(one, np.reshape(edges, (2, 2)), source) for index, one in lying}
    try:
        size = np.array(photo.known_size() or (1, 1))
        boxes = {n: _box(_in(Frame.Y_DOWN, one), size, whole) for n, one in lying}
        boxes = {n: box for n, box in boxes.items() if (box[1] > box[0]).all()}
        smallest = min((np.ptp(box, axis=0).max() for box in boxes.values()), default=size.max())
        image = Image.fromarray(photo.rgb(int(size.max() * side / smallest)))
    except (ShapegasError, OSError):  # a photo that has since been moved is only a lost backdrop
        return {}
    marks, scale = {}, image.size / size
    if ruler:
        _draw_ruler(image, ruler, scale)
    for index, specimen in (pair for pair in lying if pair[0] in boxes):
        box = np.array([np.floor(boxes[index][0] * scale), np.ceil(boxes[index][1] * scale)])
        box = np.minimum(box, image.size)
        source = _encoded(_softened(image.crop(tuple(box.ravel()))), side, allowance)
        marks[index] = _mark(specimen, box / scale, source)
    return marks


def _draw_ruler(image: Image.Image, ruler: Ruler, scale: Array) -> None:
    """Every other division that was read, as a bar."""
    marks = (np.linspace(ruler.ends[0], ruler.ends[1], ruler.divisions + 1) + 0.5) * scale
    pen, width = ImageDraw.Draw(image), max(image.size) // 200 + 1
    for number, pair in enumerate(pairwise(marks)):
        pen.line(np.ravel(pair).tolist(), (RED, "white")[number % 2], width)


def _mark(specimen: Specimen, box: Array, source: str) -> Mark:
    corners = replace(specimen, landmarks=box - 0.5, frame=Frame.Y_DOWN)
    return Mark("picture", _in(specimen.frame, corners), pixels=source, smooth=True)


def _jpeg_url(jpeg: bytes, side: float, allowance: float) -> str:
    if len(jpeg) > allowance:
        return _encoded(Image.open(io.BytesIO(jpeg)), side, allowance)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def _in(frame: Frame, specimen: Specimen) -> Points:
    return np.asarray(in_frame(specimen, frame).landmarks)


def _box(points: Points, size: Array, whole: bool) -> Array:
    """Two corners, measured from the corner of the first pixel."""
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    reach = np.inf if whole else (0.5 + MARGIN) * np.ptp(points, axis=0).max()
    return np.clip([middle - reach, middle + reach], 0, size)


def _softened(image: Image.Image) -> Image.Image:
    """A mask in grey and white, against which all the landmarks' colours show."""
    counts = image.convert("L").histogram()
    is_mask = sum(counts[8:-8]) < 0.1 * sum(counts)
    return image.point(lambda level: 191 + level // 4) if is_mask else image


def _encoded(image: Image.Image, side: float, allowance: float) -> str:
    while True:
        image.thumbnail((side, side), Image.Resampling.BILINEAR)
        source = data_url(image, "jpeg")
        if len(source) * 3 / 4 <= allowance:
            return source
        side = 0.8 * max(image.size)

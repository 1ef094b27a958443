"""YOLO's labels: a line for each object, in fractions of the picture's width and height.

After its class comes an outline, or a box (centre, width, height) and keypoints.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.errors import ShapegasError
from shapegas.formats.common.image_fractions import FRACTIONS
from shapegas.formats.common.names import numbered, numbering
from shapegas.formats.common.photo_links import photo_called
from shapegas.formats.common.text import read_lines, to_number, to_numbers
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Curve, Entry, Frame, Specimen, or_skipped

SPILL = 0.05  # a point can lie a little outside its box, or the picture


def are_labels(lines: Sequence[str]) -> bool:
    """A table of coordinates may look the same, but its first column does not repeat."""
    rows = [line.split() for line in lines]
    if not rows or not all(len(row) >= 5 and re.fullmatch("[0-9]{1,4}", row[0]) for row in rows):
        return False
    values = [to_number(word) for row in rows for word in row[1:]]
    in_range = all(v is not None and (-SPILL <= v <= 1 + SPILL or v == 2) for v in values)
    counting = len(rows) > 2 and len({row[0] for row in rows}) == len(rows)
    return in_range and not counting and any(v and v % 1 for v in values)


def read(path: Path, options: ReadOptions) -> list[Entry]:
    lines = list(read_lines(path, "#"))
    folder = path.absolute().parent
    images = Path(*("images" if part == "labels" else part for part in folder.parts))
    photo = photo_called(stem(path), images)
    blank = Specimen("", str(path), frame=Frame.Y_DOWN, unit=FRACTIONS, picture=photo)
    entries: list[Entry] = []
    for name, (number, line) in zip(numbered(stem(path), len(lines)), lines):
        category, *words = line.split()
        specimen = replace(blank, name=name, groups={"class": category})
        values = to_numbers([(number, words)])
        entries.append(or_skipped(partial(_filled, values, options.points), specimen))
    return entries


def _filled(values: Array, asked: str, specimen: Specimen) -> Specimen:
    box, rest = values[:4], values[4:]
    if len(rest) < 2 or not np.isfinite(values).all():
        raise ShapegasError("it has a box at most, and no outline or keypoints")
    points = None
    if len(rest) % 3 == 0 and np.isin(rest[2::3], (0, 1, 2)).all() and asked != "outline":
        triples = rest.reshape(-1, 3)
        points = np.where(triples[:, 2:] > 0, triples[:, :2], np.nan)
    elif len(rest) % 2:
        raise ShapegasError(
            "its numbers are not points, or keypoints with a visibility of 0, 1 or 2"
        )
    elif asked == "landmarks" or (asked == "auto" and _is_their_box(box, _placed(rest))):
        points = _placed(rest)
    if points is None:
        return replace(specimen, curves=(Curve(values.reshape(-1, 2)),))
    return replace(specimen, landmarks=points, labels=numbering(len(points), 0))


def _placed(values: Array) -> Points:
    points = values.reshape(-1, 2)
    return np.where(points.any(axis=1, keepdims=True), points, np.nan)


def _is_their_box(box: Array, points: Points) -> bool:
    """The first point of an outline lies on its edge, where a box's centre does not."""
    offsets = points[np.isfinite(points[:, 0])] - box[:2]
    if not len(offsets) or (abs(offsets) > box[2:] * (0.5 + SPILL)).any():
        return False
    off_centre = abs(offsets.min(axis=0) + offsets.max(axis=0)) / 2
    if (off_centre <= np.ptp(offsets, axis=0) / 4).all():
        return True
    # An outline's second point lies beside its first; a box's size may be anything.
    if len(points) < 20 or np.linalg.norm(box[2:] - box[:2]) > np.ptp(offsets, axis=0).max():
        raise ShapegasError("it may be keypoints or an outline: give --points landmarks or outline")
    return False

"""Two formats named `.pts`: ibug's pixels, which count from 1, and Landmark Editor's 3D points."""

import re
from collections.abc import Sequence
from pathlib import Path

from shapegas.errors import ShapegasError
from shapegas.formats.common.names import labels_from, numbering
from shapegas.formats.common.points import all_points, rounded
from shapegas.formats.common.text import point_lines, read_lines, to_count, to_points, write_lines
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Frame, Specimen

_COUNT = re.compile(r"n_points\s*:?(.*)", re.IGNORECASE)


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    lines = [(n, line.strip("{} \t")) for n, line in read_lines(path, ("#", "//"))]
    lines = [(n, line) for n, line in lines if line and not line.lower().startswith("version")]
    if not lines:
        raise ShapegasError("it holds no points")
    (first, text), *body = lines
    if ibug := _COUNT.fullmatch(text):
        count = to_count(ibug[1], first)
        points = to_points([line for line in body if not line[1].startswith("image_size")])
        labels = numbering(len(points))
    else:
        count, split = to_count(text, first), [(n, line.rsplit(maxsplit=3)) for n, line in body]
        points = to_points([(n, " ".join(words[-3:])) for n, words in split], (3,))
        labels = labels_from([" ".join(words[:-3]) for _, words in split])
    if len(points) != count or not count:
        raise ShapegasError(f"line {first} promises {count} points, and {len(points)} follow")
    if points.shape[1] == 2:
        return [Specimen(stem(path), str(path), points - 1, labels, frame=Frame.Y_DOWN)]
    return [Specimen(stem(path), str(path), points, labels)]


def write(path: Path, specimens: Sequence[Specimen]) -> None:
    points = all_points(specimens[0])
    if points.shape[1] == 2:
        lines = [
            "version: 1",
            f"n_points: {len(points)}",
            "{",
            *point_lines(rounded(points + 1), "nan"),
            "}",
        ]
    else:
        rows = (f"S{number:03} {line}" for number, line in enumerate(point_lines(points, "9999")))
        lines = ["Version 1.0", str(len(points)), *rows]
    write_lines(path, lines)

"""IMM's `.asf`: corresponding points, as fractions of their image's width and height."""

from dataclasses import replace
from pathlib import Path

from shapegas.errors import ShapegasError
from shapegas.formats.common.image_fractions import FRACTIONS
from shapegas.formats.common.names import numbering
from shapegas.formats.common.photo_links import photo_named
from shapegas.formats.common.text import read_lines, to_count, to_numbers
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Frame, Specimen


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    lines = list(read_lines(path, "#")) or [(1, "")]
    count = to_count(lines[0][1], lines[0][0])
    rows = [(number, line.split()) for number, line in lines[1:]]
    rows = [
        (number, words[2:4]) for number, words in rows if len(words) >= 7 and words[0].isdigit()
    ]
    if len(rows) != count or not count:
        raise ShapegasError(f"line {lines[0][0]} promises {count} points, and {len(rows)} follow")
    points, photo = to_numbers(rows).reshape(-1, 2), photo_named(lines[-1][1], path)
    specimen = Specimen(stem(path), str(path), points, numbering(count), frame=Frame.Y_DOWN)
    return [replace(specimen, unit=FRACTIONS, picture=photo)]

"""IMM's `.asf`: corresponding points, as fractions of their image's width and height."""

from dataclasses import replace
from pathlib import Path

from shapegas.errors import ShapegasError
from shapegas.formats.common.frames import picture_size
from shapegas.formats.common.names import numbering
from shapegas.formats.common.photo_links import photo_named
from shapegas.formats.common.points import moved
from shapegas.formats.common.text import read_lines, to_count, to_numbers
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Entry, Frame, Skipped, Specimen

FRACTIONS = "fractions of the image"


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


def in_pixels(entry: Entry, as_written: bool) -> Entry:
    """Fractions become pixels once the image is found. Without it the shape would be stretched."""
    if not isinstance(entry, Specimen) or entry.unit != FRACTIONS:
        return entry
    try:
        size = picture_size(entry)
    except ShapegasError as error:
        return Skipped(entry.name, entry.source, f"its image cannot be read: {error}")
    if size:
        return replace(moved(entry, lambda points: points * size), unit="")
    image = entry.picture.name if entry.picture else "the image"
    need = f"its points are fractions of the image's width and height: put {image} beside it"
    return replace(entry, notes=(need,)) if as_written else Skipped(entry.name, entry.source, need)

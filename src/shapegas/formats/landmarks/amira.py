"""Amira's and Avizo's landmark sets, as text. A file of several sets holds so many specimens."""

import re
from pathlib import Path

from shapegas.errors import ShapegasError
from shapegas.formats.common.names import numbered, numbering
from shapegas.formats.common.text import Line, read_lines, to_points
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Specimen

HEADER = 2**16  # bytes

_COUNT = re.compile(r"(?:define\s+|n)Markers\s+([0-9]{1,9})", re.IGNORECASE)
_SET = re.compile(r"Markers\s*\{\s*float\s*\[3\]\s*Coordinates\d*\s*\}[\s=]*(@\d+)", re.I)


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    with path.open("rb") as file:
        header = file.read(HEADER).decode("ascii", "replace")
    count, sets = _COUNT.search(header), _SET.findall(header)
    if not count or not sets:
        raise ShapegasError(
            "it is not an Amira landmark set: export a label field as NIfTI, or a surface as PLY"
        )
    if "BINARY" in header.partition("\n")[0].upper():
        raise ShapegasError("its landmarks are binary: save them as 'landmark ASCII'")
    sections: dict[str, list[Line]] = {}
    body: list[Line] = []
    for number, line in read_lines(path, "#"):
        if line.startswith("@"):
            body = sections.setdefault(line.split()[0], [])
        else:
            body.append((number, line))
    shapes = [to_points(sections.get(mark, []), (3,)) for mark in sets]
    for points in shapes:
        if len(points) != int(count[1]) or not len(points):
            raise ShapegasError(f"it promises {count[1]} markers, and {len(points)} follow")
    names = numbered(stem(path), len(shapes))
    return [Specimen(n, str(path), one, numbering(len(one))) for n, one in zip(names, shapes)]

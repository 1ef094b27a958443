"""NTSYSpc's `.nts`, and Landmark Editor's `.dta`: a matrix, in which line breaks mean nothing."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.formats.common.names import labels_from, numbered, numbering
from shapegas.formats.common.points import stacked
from shapegas.formats.common.text import (
    Line,
    NoShapes,
    Row,
    is_number,
    point_lines,
    quoted,
    read_lines,
    to_numbers,
    write_lines,
)
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Specimen

HEADER = re.compile(
    r"1\s+(?P<rows>[0-9]{1,9})(?P<named>[LBE]?)\s+(?P<columns>[0-9]{1,9})(?P<titled>L?)"
    r"\s+(?P<flag>[01])(\s+(?P<code>(?!DIM)\S+))?(\s+DIM\s*=\s*(?P<dimensions>[0-9]))?",
    re.IGNORECASE,
)
MISSING_CODE = -9999.0
_TOUCHING = re.compile(r"(?<=[0-9.])(?=-[0-9.])")  # fixed-width numbers: -0.50038-0.16258


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    lines = read_lines(path, ('"', "'"))
    first, text = next(lines, (1, ""))
    header = HEADER.fullmatch(text)
    if not header:
        raise ShapegasError(f"line {first}: {quoted(text)} is not a header like 1 20L 24 0 DIM=2")
    rows, columns = int(header["rows"]), int(header["columns"])
    stated = int(header["dimensions"] or 0) or options.dimensions
    dimensions = stated or (3 if columns % 2 else 2)
    if dimensions not in (2, 3) or columns % dimensions or not rows * columns:
        raise NoShapes(f"it is a table of {rows} by {columns} values, not of coordinates")

    named, titled = header["named"].upper(), bool(header["titled"])
    words = _words(list(lines), rows if named == "L" and not titled else 0)
    names, cells = _separated(words, rows, columns, named, titled)
    values = to_numbers(cells)
    if len(values) != rows * columns:
        raise ShapegasError(
            f"line {first} promises {rows * columns} values ({rows} by {columns}), "
            f"and {len(values)} follow"
        )
    if header["flag"] == "1" and header["code"]:
        values[values == to_numbers([(first, [header["code"]])])] = np.nan
    return _specimens(path, names, values.reshape(rows, -1, dimensions), bool(stated))


def _words(lines: list[Line], labels: int) -> list[Line]:
    """Landmark Editor puts each label on its own line, and lets it hold spaces."""
    if any(is_number(_TOUCHING.split(line.split()[0])[0]) for _, line in lines[:labels]):
        labels = 0
    return lines[:labels] + [(n, word) for n, line in lines[labels:] for word in line.split()]


def _separated(
    words: list[Line], rows: int, columns: int, named: str, titled: bool
) -> tuple[list[str], list[Row]]:
    """Labels are listed first (L), or begin (B) or end (E) each row."""
    listed = rows * (named == "L")
    names, cells = [word for _, word in words[:listed]], []
    count = 0
    for number, word in words[listed + columns * titled :]:
        if named in ("B", "E") and count == columns * (len(names) + (named == "E")):
            names.append(word)
        else:
            cells.append((number, _TOUCHING.split(word) if "-" in word[1:] else [word]))
            count += len(cells[-1][1])
    return names, cells


def _specimens(path: Path, names: list[str], shapes: Array, stated: bool) -> list[Specimen]:
    names = names if len(names) == len(shapes) else []
    if shapes.shape[1] == 1:  # each row is a landmark of one specimen
        labels = labels_from(names or [""] * len(shapes))
        return [Specimen(stem(path), str(path), shapes[:, 0], labels)]
    notes = (
        () if stated else (f"no DIM is stated, so {shapes.shape[2]}D was assumed (--dimensions)",)
    )
    if not names:
        names = numbered(stem(path), len(shapes))
    labels = numbering(shapes.shape[1])
    return [Specimen(n, str(path), shape, labels, notes=notes) for n, shape in zip(names, shapes)]


def write(path: Path, specimens: Sequence[Specimen]) -> None:
    shapes = stacked(specimens)
    count, points, dimensions = shapes.shape
    flag = f"1 {MISSING_CODE:.0f}" if np.isnan(shapes).any() else "0"
    # A label is one word, and a quotation mark would start a comment.
    names = [re.sub(r"[\s\x00-\x1f\"']", "_", specimen.name) for specimen in specimens]
    body = point_lines(shapes.reshape(-1, dimensions), f"{MISSING_CODE:.0f}")
    write_lines(path, [f"1 {count}L {points * dimensions} {flag} DIM={dimensions}", *names, *body])

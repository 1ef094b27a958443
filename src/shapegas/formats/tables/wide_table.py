"""Tables with a row for each specimen: `id,x1,y1,x2,y2...`, which is also MorphoJ's text."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.formats.common.names import numbered, numbering
from shapegas.formats.common.points import are_alike, stacked
from shapegas.formats.common.text import NoShapes, Row, is_number
from shapegas.formats.tables.cells import NAME_COLUMNS, Sheet, column_named, with_row_names
from shapegas.formats.tables.columns import coordinates, named_axes
from shapegas.formats.tables.writing import unguarded, write_table
from shapegas.options import ReadOptions
from shapegas.specimen import FEWEST_SPECIMENS, Specimen

MORPHOJ_MISSING = 9999.0
ROWS_AT_ONCE = 1000
UNEVEN = 10  # no coordinate varies so many times more than most


def numbered_columns(header: list[str]) -> list[int]:
    """Columns that hold x, y and z in turn: MorphoJ's, or those that R numbered."""
    for prefix in ("rawcoord", "proccoord", "symmcoord", "coord", "v", "x"):
        found = (re.fullmatch(rf"{prefix}[ _.]?([0-9]{{1,9}})", cell, re.I) for cell in header)
        columns = sorted((int(match[1]), n) for n, match in enumerate(found) if match)
        if len(columns) >= 6:
            return [column for _, column in columns]
    return []


def read(table: Sheet, after: int, header: list[str], options: ReadOptions) -> list[Specimen]:
    head = table.head(after)
    if not head:
        raise NoShapes("it has a header, but no rows")
    header = with_row_names(header, head)
    axes = named_axes(header)
    if all(label.isdecimal() for label in axes):
        axes = dict(sorted(axes.items(), key=lambda item: int(item[0])))
    if len({len(columns) for columns in axes.values()}) > 1:
        raise ShapegasError("only some of its landmarks have a z column")
    columns = [n for point in axes.values() for n in point] or numbered_columns(header)
    if not header:
        header, columns = _headless(head, options)
    others = sorted(set(range(len(header))) - set(columns))
    name = column_named(header, NAME_COLUMNS)
    if name is None and others:
        name = min(others, key=lambda n: _unlike_names([c[n] for _, c in head if n < len(c)]))
    extras = [n for n in others if n != name and header[n] and "coord" not in header[n].lower()]

    rows, blocks, names, groups = table.rows(after), [], [], []
    while block := list(islice(rows, ROWS_AT_ONCE)):
        blocks.append(coordinates(block, columns, len(header), table.separator))
        for _, cells in block:
            cells += [""] * (len(header) - len(cells))
            names.append("" if name is None else unguarded(cells[name]))
            groups.append({header[n]: unguarded(cells[n]) for n in extras})
    values = np.concatenate(blocks)
    dimensions = len(columns) // len(axes) if axes else _dimensions(values, options)
    shapes = values.reshape(len(values), -1, dimensions)
    notes: tuple[str, ...] = ()
    is_told = options.points != "auto" or options.dimensions
    if not (axes or is_told or "coord" in header[columns[0]].lower()):
        _require_coordinates(shapes, is_named=not all(map(is_number, filter(None, names))))
    labels = tuple(axes) or numbering(shapes.shape[1])
    if header[columns[0]].lower().startswith(("proccoord", "symmcoord")):
        notes = ("the coordinates are already aligned, so they have lost their size",)
    spare = numbered(table.name, len(names))
    return [
        Specimen(name or number, str(table.path), shape, labels, groups=own, notes=notes)
        for name, number, shape, own in zip(names, spare, shapes, groups)
    ]


def _require_coordinates(shapes: Array, is_named: bool) -> None:
    """Nothing says what these numbers are, so they must behave as coordinates do."""
    whole = shapes[(np.isfinite(shapes) & (abs(shapes) != MORPHOJ_MISSING)).all(axis=(1, 2))][:200]
    whole = whole[~(whole == -1).all(axis=2).any(axis=1)]
    columns, doubt = whole.reshape(len(whole), shapes[0].size).T, ""
    if len(whole) < FEWEST_SPECIMENS:
        doubt = "" if is_named else "too few rows show what they are"
    elif not is_named and not are_alike(whole):
        doubt = "the rows do not make similar shapes"
    elif len(whole) > 4:
        spreads = np.sort(columns.std(axis=1))
        codes = (columns == np.rint(columns)).all(axis=1) & (np.ptp(columns, axis=1) > 0)
        if codes.any() and (columns != np.rint(columns)).mean() > 0.5:
            doubt = "some columns hold whole numbers, and others decimals"
        elif spreads[-1] > UNEVEN * spreads[len(spreads) // 2]:
            doubt = "some columns vary far more than others"
    if doubt:
        raise NoShapes(
            f"nothing says that its numbers are coordinates, and {doubt}: if they are, add a "
            "header such as id,x1,y1,x2,y2..., or give --points landmarks"
        )


def _unlike_names(cells: list[str]) -> tuple[bool, bool]:
    """Names are not measurements and seldom repeat; and words are likelier than numbers."""
    measured = any(is_number(cell) and not cell.isdecimal() for cell in cells)
    return measured or len(set(cells)) < 0.8 * len(cells), all(map(is_number, cells))


def _headless(head: list[Row], options: ReadOptions) -> tuple[list[str], list[int]]:
    """An identifier comes first, as MorphoJ requires, unless that column holds decimals."""
    width = max(n for _, cells in head for n, cell in enumerate(cells, start=1) if cell)
    firsts = [cells[0] for _, cells in head]
    named = not all(map(is_number, firsts))
    if not named and all(cell.isdecimal() for cell in firsts):
        named = any((width - 1) % count == 0 for count in _possible(options))
        whole = all(cell.isdecimal() for _, cells in head for cell in cells[1:width])
        if named and whole and any(width % count == 0 for count in _possible(options)):
            raise ShapegasError(
                "its first column may hold names or coordinates: add a header, such as id,x1,y1..."
            )
    return [""] * width, list(range(named, width))


def _possible(options: ReadOptions) -> tuple[int, ...]:
    return (options.dimensions,) if options.dimensions else (2, 3)


def _dimensions(values: Array, options: ReadOptions) -> int:
    width = values.shape[1]
    fitting = [count for count in _possible(options) if width % count == 0]
    if not fitting:
        raise ShapegasError(f"{width} numbers for each specimen do not make whole points")
    if len(fitting) > 1:  # aligned coordinates are centred on each true axis
        centres = (abs(values.reshape(len(values), -1, n).mean(axis=1)).max() for n in fitting)
        fitting = [n for n, centre in zip(fitting, centres) if centre < 1e-4 * values.std()]
    if len(fitting) != 1:
        raise ShapegasError(f"{width} numbers fit both 2D and 3D: give --dimensions 2 or 3")
    return fitting[0]


def write(path: Path, specimens: Sequence[Specimen]) -> None:
    shapes = np.nan_to_num(stacked(specimens), nan=MORPHOJ_MISSING)
    count, points, dimensions = shapes.shape
    headings = [f"{axis}{number}" for number in numbering(points) for axis in "xyz"[:dimensions]]
    columns: dict[str, Any] = {"Id": [specimen.name for specimen in specimens]}
    columns |= zip(headings, shapes.reshape(count, -1).T)
    write_table(path, columns, "\t")

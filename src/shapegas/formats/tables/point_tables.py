"""Tables of coordinates: finding the header, and telling which layout it describes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from shapegas.errors import ShapegasError
from shapegas.formats.common.names import numbering
from shapegas.formats.common.text import NoShapes, Row, is_number, naming, to_number
from shapegas.formats.landmarks import slicer
from shapegas.formats.registry import stem
from shapegas.formats.tables import deeplabcut, long_table, wide_table
from shapegas.formats.tables.cells import (
    NAME_COLUMNS,
    Sheet,
    column_named,
    is_comment,
    open_tables,
    with_row_names,
)
from shapegas.formats.tables.columns import named_axes
from shapegas.formats.tables.long_table import BarePoints
from shapegas.options import ReadOptions
from shapegas.specimen import Entry


def read(path: Path, options: ReadOptions) -> Sequence[Entry | BarePoints]:
    """Every sheet of a workbook that holds coordinates is read."""
    tables = open_tables(path)
    if len(tables) == 1:
        return _from_table(replace(tables[0], name=stem(path)), options)
    sheets: dict[str, Sequence[Entry | BarePoints]] = {}
    for table in tables:
        with suppress(NoShapes), naming(f"sheet {table.name}"):
            sheets[table.name] = _from_table(table, options)
    if not sheets:
        raise NoShapes("none of its sheets has columns of coordinates: name them x and y")
    homes: dict[str, str] = {}
    for sheet, entries in sheets.items():
        for entry in entries:
            if (first := homes.setdefault(entry.name, sheet)) != sheet:
                raise ShapegasError(
                    f"the sheets {first} and {sheet} both hold {entry.name}: hide one of them, "
                    "or give their specimens different names"
                )
    if len(homes) == 1 and homes.keys() == sheets.keys():
        return [replace(entry, name=stem(path)) for entry in next(iter(sheets.values()))]
    return [entry for entries in sheets.values() for entry in entries]


def _from_table(table: Sheet, options: ReadOptions) -> Sequence[Entry | BarePoints]:
    head = table.head()
    if slicer.is_export(head[0][1]):
        return slicer.from_export(table, options)
    if deeplabcut.is_table(head):
        return deeplabcut.from_table(table)
    for number, (line, header) in enumerate(head):
        if is_number(header[-1]):
            continue
        if _counts([cells[0] for _, cells in head[number + 1 :]]):
            header = with_row_names(header, head[number + 1 :])
        axes = named_axes(header)
        if "" in axes or len(axes) == 1:
            columns = axes.get("") or next(iter(axes.values()))
            return long_table.read(table, _header_end(head, line, columns), header, columns)
        named = [column for point in axes.values() for column in point]
        if columns := named or wide_table.numbered_columns(header):
            return wide_table.read(table, _header_end(head, line, columns), header, options)
    return _without_header(table, head, options)


def _counts(cells: list[str]) -> bool:
    return tuple(cells) in (numbering(len(cells), 0), numbering(len(cells), 1))


def _header_end(head: list[Row], line: int, columns: list[int]) -> int:
    """The line of the header, or of a row of units below it."""
    below, cells = next((row for row in head if row[0] > line), (line, []))
    units = [cells[column] for column in columns if column < len(cells)]
    is_units = units and all(to_number(u) is None and not re.search(r"[\d#]", u) for u in units)
    return below if is_units else line


def _without_header(
    table: Sheet, head: list[Row], options: ReadOptions
) -> Sequence[Entry | BarePoints]:
    """Bare x y, or a specimen on each row."""
    rows = [(line, _trimmed(cells)) for line, cells in head if not is_comment(cells[0])]
    if len(rows) > 1 and _numbers_columns(rows[0][1], rows[1][1]):
        rows = rows[1:]
    data = [cells for _, cells in rows if _is_numbers(cells[1:])]
    width = max(map(len, data), default=0)
    # What is above the numbers is a title, unless it is itself a row of numbers with a fault.
    start = next((n for n, (_, cells) in enumerate(rows) if _is_data(cells, width)), len(rows))
    if not data or 2 * len(data) < len(rows) - start or start > 5 * len(data):
        raise NoShapes("it has no columns of coordinates: name them x and y")
    if start and _is_header(rows[start - 1][1], width, table.separator):
        raise NoShapes("its header names no columns x and y, or x1, y1, x2, y2...")
    after, firsts = rows[start][0] - 1, [cells[0] for cells in data]
    repeating = len(firsts) > 2 and len(set(firsts[:3])) == 1
    if width > 4 and not (repeating and width == 5):
        return wide_table.read(table, after, [], options)
    if 2 * sum(map(is_number, firsts)) < len(firsts) or width > 4:
        raise NoShapes("it has no header: add one, such as specimen,x,y or specimen,landmark,x,y")
    counted = width > 2 and _counts(firsts)
    if width - counted > 3 or (width == 3 and repeating and not options.dimensions):
        raise ShapegasError(
            f"line {after + 1}: {width} numbers can be read in several ways: "
            "add a header, such as x,y,z or specimen,x,y"
        )
    return long_table.read(table, after, [""] * width, list(range(counted, width)))


def _numbers_columns(cells: list[str], below: list[str]) -> bool:
    """Whether it is the header that pandas (0,1...) or R (V1,V2...) gives a bare matrix."""
    titles = cells[1:] if not cells[0] else cells
    if titles == [f"V{number}" for number in numbering(len(titles))]:
        return True
    unlike_data = not cells[0] or len(cells) > 4 or all("." in cell for cell in below)
    return unlike_data and len(titles) > 1 and tuple(titles) == numbering(len(titles), 0)


def _is_data(cells: list[str], width: int) -> bool:
    mostly = len(cells) == width and 2 * sum(map(is_number, cells)) >= width
    return mostly or _is_numbers(cells[1:])


def _is_header(cells: list[str], width: int, separator: str) -> bool:
    """Whether it heads a table of something else. Two columns of numbers need no telling."""
    if width == 2:
        return column_named(cells, (*NAME_COLUMNS, "row", "axis0")) is not None
    return len(cells) == width or (separator != " " and len(cells) >= width - 1)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(n for n, cell in enumerate(cells, start=1) if cell)]


def _is_numbers(cells: list[str]) -> bool:
    return any(map(is_number, cells)) and all(to_number(cell) is not None for cell in cells)

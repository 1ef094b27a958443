"""Columns of coordinates: knowing them by their headings, and reading their numbers."""

import re
from collections.abc import Sequence

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.formats.common.text import Row, quoted, to_numbers, unsure_mark
from shapegas.formats.tables.cells import without_unit

_AXIS_FIRST = re.compile(r"(?P<axis>[xyz])(?:[ _.-]+|(?=\d|coord|pos)|$)(?P<label>.*)", re.I)
_AXIS_LAST = re.compile(
    r"(?P<label>.*?)(?:[ _.-]|(?<=\d)|(?-i:(?<=[a-z])(?=[XYZ])))(?P<axis>[xyz])", re.I
)


def named_axes(header: list[str]) -> dict[str, list[int]]:
    """The x, y and any z column of each label: x1, 1x, tip_x, tipX. Plain x has the label ""."""
    found: dict[str, dict[str, int]] = {}
    twice = []
    for column, heading in enumerate(without_unit(cell[:200]).lstrip("# ") for cell in header):
        if match := _AXIS_LAST.fullmatch(heading) or _AXIS_FIRST.fullmatch(heading):
            axes = found.setdefault(match["label"], {})
            if axes.setdefault(match["axis"].lower(), column) != column:
                twice.append(heading)
    points = {label: axes for label, axes in found.items() if {"x", "y"} <= axes.keys()}
    if points and twice:
        raise ShapegasError(f"two columns are named {twice[0]}: number them x1, y1, x2, y2...")
    if len(points) > 1 and "" not in points:
        for label, axes in found.items():
            if label.isdecimal() and label not in points:
                raise ShapegasError(f"the column {header[min(axes.values())]} has no partner")
    return {label: [axes[a] for a in "xyz" if a in axes] for label, axes in points.items()}


def coordinates(rows: Sequence[Row], columns: Sequence[int], width: int, separator: str) -> Array:
    """The numbers in these columns, a row for each row. An empty cell is NaN."""
    last = max(columns)
    for line, cells in rows:
        if len(cells) != width and (len(cells) <= last or any(cells[width:])):
            raise ShapegasError(f"line {line} has {len(cells)} cells, where {width} were expected")
    picked = [(line, [cells[column] for column in columns]) for line, cells in rows]
    values = to_numbers(picked).reshape(len(rows), len(columns))
    if unsure := unsure_mark([cell for _, cells in picked for cell in cells], separator):
        line = next(line for line, cells in picked if unsure in cells)
        raise ShapegasError(
            f"line {line}: the mark in {quoted(unsure)} may be for decimals or thousands: "
            "use one decimal mark, and none for thousands"
        )
    return values

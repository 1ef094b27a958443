"""What each column of a long table holds, from its heading and its first rows."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from shapegas.errors import ShapegasError
from shapegas.formats.common.text import is_number
from shapegas.formats.tables.cells import NAME_COLUMNS, column_named, plain
from shapegas.formats.tables.marks import mark_headings

_LABEL_HEADING = re.compile(r"(landmarks?|lm|keypoint|bodypart)(id|name|label|number|no|nr|index)?")
_COUNTER = re.compile(r"(point|pt|coord|vertex)(id|number|no|nr|index)?")
_PART = re.compile(r"((open|closed)[0-9]*)?")


class ColumnRoles(NamedTuple):
    """`steady` columns keep one value for many rows, as a group or an unrecognised name does."""

    header: list[str]
    axes: list[int]
    name: int | None
    label: int | None
    part: int | None
    steady: list[int]
    counter: int | None


def find_roles(header: list[str], axes: list[int], rows: Sequence[list[str]]) -> ColumnRoles:
    values = [[row[n] if n < len(row) else "" for row in rows] for n in range(len(header))]
    free = {n: plain(heading) for n, heading in enumerate(header) if n not in axes}
    repeating = [n for n in free if any(values[n]) and len(set(values[n])) < len(rows)]

    labels = (n for n, heading in free.items() if _LABEL_HEADING.fullmatch(heading))
    label = min(labels, key=lambda n: len(free[n].removeprefix("landmark")), default=None)
    part = column_named(header, ["curve"])
    if part is not None and not all(map(_PART.fullmatch, values[part])):
        part = None
    name = column_named(header, NAME_COLUMNS[:4])
    if name is None:
        # "id" and "name" can also count or label the points of one specimen: then none repeats.
        usable = [h if n in repeating or label in repeating else "" for n, h in enumerate(header)]
        name = column_named(usable, (*NAME_COLUMNS, "label"))
    if label is None:
        label = next((n for n in free if n != name and _labels_points(free[n], values[n])), None)
    others, marks = (n for n in free if n not in (name, label, part)), mark_headings(header)
    steady = [n for n in others if header[n] in marks or _is_steady(values[n])]
    flat = len(axes) == 3 and not any(values[axes[2]])
    counters = (n for n in free if _COUNTER.fullmatch(free[n]) and n not in (name, *steady))
    counter = next(counters, None) if label is None else None
    if len(axes) == 2 and any(
        free[n] == "slice" and len(set(values[n])) > 1 and n not in steady for n in free
    ):
        raise ShapegasError("its points lie on several slices: add a column z, in the unit of x")
    return ColumnRoles(header, axes[:2] if flat else axes, name, label, part, steady, counter)


def _labels_points(heading: str, cells: list[str]) -> bool:
    """Under "point" or "name", numbers only count the points along an outline."""
    in_words = re.fullmatch(r"(point)?(name|label)?", heading) and not is_number(cells[0])
    return len(set(cells[:3])) == 3 and (heading == "label" or bool(heading and in_words))


def _is_steady(cells: list[str]) -> bool:
    lengths = [len(list(run)) for _, run in groupby(cells)]
    return any(cells[:1]) and min(lengths[:-1] or lengths) >= 3

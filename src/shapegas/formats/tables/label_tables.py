"""Small tables that list specimens or landmarks: exclusions, sliders, pairs and wireframes."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.formats.common.names import match_names
from shapegas.formats.common.text import EmptyFile, Row, cell_text, naming, quoted, to_number
from shapegas.formats.tables.cells import NAME_COLUMNS, column_named, plain, read_small_tables
from shapegas.wording import listed

COUNT_COLUMNS = ("semilandmarks", "semilandmark", "count", "points", "n")
LANDMARK_COLUMNS = ("landmark", "label", "lm", "point")
MODULE_COLUMNS = ("module", "part", "partition", "group", "block")
MOST_SEMILANDMARKS = 200  # on one curve


def read_names(source: Any) -> tuple[str, ...]:
    """Names from a list, from a file with one on each line, or from a table's specimen column."""
    if not isinstance(source, str | os.PathLike):
        return tuple(map(str, source))
    with naming(source):
        try:
            table = read_small_tables(Path(source))[0]
        except EmptyFile:
            return ()
    rows = [cells for _, cells in table if not cells[0].startswith("# ")]
    for number, cells in enumerate(rows):
        if (column := column_named(cells, (*NAME_COLUMNS, "exclude", "excluded"))) is not None:
            return tuple(row[column] for row in rows[number + 1 :] if row[column])
    return tuple(filter(None, rows[0] if len(rows) == 1 else (cells[0] for cells in rows)))


def read_sliders(source: Any, labels: Sequence[str]) -> Array:
    """For each sliding landmark, the indices of its neighbour before, itself, and the one after.

    One whose neighbours are left empty slides on a surface, and has -1 for both.
    """
    with naming(source):
        rows = _numbered(_rows(source), ("before", "slide", "after"), labels, ends_optional=True)
        sliders = np.array(list(dict.fromkeys(rows.values())))
        slid, counts = np.unique(sliders[:, 1], return_counts=True)
        if counts.max() > 1:
            raise ShapegasError(f"landmark {labels[slid[counts.argmax()]]} slides more than once")
    return sliders


def read_pairs(source: Any, labels: Sequence[str]) -> Array:
    """The indices of each left landmark and its right twin."""
    with naming(source):
        return _label_rows(source, ("left", "right"), labels)


def read_modules(source: Any, labels: Sequence[str]) -> dict[int, str]:
    """The module of each landmark that has one: from `landmark,module`, or `{module: labels}`."""
    if isinstance(source, Mapping):
        source = [(label, module) for module, own in source.items() for label in own]
    with naming(source):
        rows, columns = _rows(source), [0, 1]
        for number, (_, cells) in enumerate(rows):
            named = [column_named(cells, titles) for titles in (LANDMARK_COLUMNS, MODULE_COLUMNS)]
            if None not in named:
                rows, columns = rows[number + 1 :], [column or 0 for column in named]
                break
        else:
            if not rows or any(len(cells) < 2 or any(cells[2:]) for _, cells in rows):
                raise ShapegasError("it needs the columns landmark, module")
        pairs = [(line, cells[columns[0]], cells[columns[1]]) for line, cells in rows]
        pairs = [pair for pair in pairs if pair[2]]
        numbers = _numbered([(line, [label]) for line, label, _ in pairs], ("\0",), labels)
        modules, spellings = dict[int, str](), dict[str, str]()
        for line, label, typed in pairs:
            module = spellings.setdefault(typed.casefold(), typed)
            if modules.setdefault(numbers[line][0], module) != module:
                raise ShapegasError(f"line {line}: landmark {label} is in two modules")
    return modules


def read_wireframe(source: Any, labels: Sequence[str]) -> Array:
    """For each line, the indices of its two ends, and how many semilandmarks lie between them."""
    with naming(source):
        rows = _rows(source)
        titles, counts = ("from", "to"), {}
        header = next((cells for _, cells in rows if {*titles} <= {*map(plain, cells)}), None)
        column = 2 if header is None else column_named(header, COUNT_COLUMNS)
        if column is not None:
            counts = {line: "".join(cells[column : column + 1]) for line, cells in rows}
            rows = [(line, cells[:column] + cells[column + 1 :]) for line, cells in rows]
        links = _numbered(rows, titles, labels)
        lines = {
            frozenset(ends): (*ends, _count(counts.get(n, ""), n)) for n, ends in links.items()
        }
    return np.array(list(lines.values()))


def _count(cell: str, line: int) -> int:
    number = to_number(cell or "0")
    count = -1 if number is None else np.nan_to_num(number)  # R and pandas write NA or NaN for none
    if count not in range(MOST_SEMILANDMARKS + 1):
        raise ShapegasError(
            f"line {line}: {quoted(cell)} is no count of semilandmarks; a curve takes at most "
            f"{MOST_SEMILANDMARKS}"
        )
    return int(count)


def _rows(source: Any) -> list[Row]:
    if isinstance(source, str | os.PathLike):
        return read_small_tables(Path(source), "\t;, ")[0]
    listing = [source.columns, *source.to_numpy()] if hasattr(source, "columns") else list(source)
    width = max(map(len, listing), default=0)
    return [
        (n, [*map(cell_text, row), *[""] * (width - len(row))])
        for n, row in enumerate(listing, start=1)
    ]


def _label_rows(source: Any, titles: tuple[str, ...], labels: Sequence[str]) -> Array:
    return np.array(list(dict.fromkeys(_numbered(_rows(source), titles, labels).values())))


def _numbered(
    rows: list[Row], titles: tuple[str, ...], labels: Sequence[str], ends_optional: bool = False
) -> dict[int, tuple[int, ...]]:
    """By line, its labels as indices. Without a header, the columns are in order."""
    columns = list(range(len(titles)))
    for number, (_, cells) in enumerate(rows):
        headings = [plain(cell).replace("slider", "slide") for cell in cells]
        if set(titles) <= set(headings):
            columns, rows = list(map(headings.index, titles)), rows[number + 1 :]
            break
    else:
        if any(len(cells) < len(titles) or any(cells[len(titles) :]) for _, cells in rows):
            raise ShapegasError(f"it needs the columns {', '.join(titles)}")
    if not rows:
        raise ShapegasError("it has no rows")
    matches: dict[str, str] = {}
    for n in columns:  # apart, because one column may say 2 and another 2.0
        matches |= match_names((cells[n] for _, cells in rows), labels)
    places, found = {label: n for n, label in enumerate(labels)}, dict[int, tuple[int, ...]]()
    for line, cells in rows:
        ends = {cells[n].strip().casefold() for n in columns[::2]}
        if ends_optional and ends <= {"", "na", "nan"} and cells[columns[1]] in matches:
            found[line] = -1, places[matches[cells[columns[1]]]], -1
            continue
        if unknown := [cells[n] for n in columns if cells[n] not in matches]:
            raise ShapegasError(
                f"line {line}: no landmark is labelled {quoted(unknown[0])}; "
                f"the labels are {listed(labels, 5)}"
            )
        found[line] = tuple(places[matches[cells[n]]] for n in columns)
        if len(set(found[line])) < len(titles):
            raise ShapegasError(f"line {line} names one landmark twice")
    return found

"""Rows of text from a table, however it was saved: any usual separator, or a workbook."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from shapegas.errors import ShapegasError
from shapegas.formats.common import limits
from shapegas.formats.common.text import EmptyFile, Row, raw_lines
from shapegas.formats.registry import stem
from shapegas.formats.tables.writing import unguarded

Item = TypeVar("Item")

WORKBOOKS = (".xlsx", ".xlsm")
NAME_COLUMNS = (
    *("specimen", "specimens", "specimenid", "specimenname", "id", "name", "sample", "sampleid"),
    *("individual", "image", "imagename", "photo", "file", "filename"),
)
HEAD = 200  # rows that show how a table is laid out
HEAD_SIZE = 300_000  # fewer rows will do if they have this many cells, or characters

_TOTALS = ("total", "totals", "total:", "grand total", "sum")
_SPACED_DECIMAL_COMMAS = re.compile(r"[-+]?\d+(,\d+)?( +[-+]?\d+(,\d+)?)+")


@dataclass(frozen=True)
class Sheet:
    """A text file or a sheet. Its cells are trimmed, and its empty rows left out."""

    path: Path
    name: str
    separator: str = ""
    sheet: tuple[Row, ...] = ()

    def rows(self, after: int = 0) -> Iterator[Row]:
        rows = _split(raw_lines(self.path), self.separator) if self.separator else iter(self.sheet)
        return _without_totals(row for row in rows if row[0] > after)

    def head(self, after: int = 0) -> list[Row]:
        return _first(self.rows(after), lambda row: len(row[1]))


def open_tables(path: Path, separators: str = "\t;,| ") -> list[Sheet]:
    """The one table of a text file, or those of a workbook's sheets."""
    limits.require_within(path.stat().st_size, limits.TABLE_BYTES, "bytes")
    if path.suffix.lower() in WORKBOOKS:
        from shapegas.formats.tables.workbooks import read_sheets

        tables = [Sheet(path, name, sheet=rows) for name, rows in read_sheets(path).items()]
    else:
        lines = _first(filter(str.strip, raw_lines(path)), len)
        tables = [Sheet(path, stem(path), _separator(lines, separators))]
    if not (filled := [table for table in tables if any(table.rows())]):
        raise EmptyFile
    return filled


def read_small_tables(path: Path, separators: str = "\t;|,") -> list[list[Row]]:
    """Each table of the file, whole, with all its rows of one width."""
    if not path.is_file():
        raise ShapegasError("there is no such file")
    limits.require_within(path.stat().st_size, limits.TEXT_BYTES, "bytes")
    return [_padded(list(table.rows())) for table in open_tables(path, separators)]


def _padded(rows: list[Row]) -> list[Row]:
    width = max(len(cells) for _, cells in rows)
    limits.require_within(len(rows) * width, limits.SHEET_CELLS, "cells")
    if width > 2 and column_named(rows[0][1], NAME_COLUMNS) is None:
        rows[0] = rows[0][0], with_row_names(rows[0][1], rows[1:])
    return [(n, [*map(unguarded, cells), *[""] * (width - len(cells))]) for n, cells in rows]


def with_row_names(header: list[str], rows: list[Row]) -> list[str]:
    """R gives its first column, of row names, no heading."""
    short = rows and all(len(cells) == len(header) + 1 and cells[-1] for _, cells in rows)
    return ["", *header] if short else header


def is_comment(cell: str) -> bool:
    """A spreadsheet's errors, such as #DIV/0! and #N/A, are not."""
    return cell.startswith("#") and not re.fullmatch(r"#[A-Z/0]+[!?]|#N/A", cell)


def plain(heading: str) -> str:
    """A column's heading without its letter case, punctuation or bracketed unit."""
    return re.sub(r"[\W_]", "", without_unit(heading).lower())


def without_unit(heading: str) -> str:
    return re.sub(r"[(\[][^()\[\]]{0,20}[)\]]$", "", heading).strip()


def column_named(header: list[str], names: Iterable[str]) -> int | None:
    """The column with the earliest of these names."""
    headings = [plain(heading) for heading in header]
    return next((headings.index(name) for name in names if name in headings), None)


def _first(items: Iterable[Item], size: Callable[[Item], int]) -> list[Item]:
    first, total = [], 0
    for item in items:
        first.append(item)
        total += size(item)
        if len(first) == HEAD or (total > HEAD_SIZE and len(first) > 5):
            break
    return first


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            if reader.line_num > line + 1 and _holds_rows(cells, separator):
                raise csv.Error
            if len(cells) > limits.COLUMNS:
                raise limits.exceeded(limits.COLUMNS, "columns")
            line, cells = reader.line_num, list(map(str.strip, cells))
            if any(cells) and not cells[0].startswith("```"):
                yield line, cells
    except csv.Error:
        raise ShapegasError(f"line {line + 1}: a quote is not closed, or a cell is huge") from None


def _holds_rows(cells: list[str], separator: str) -> bool:
    """Whether a stray quote has drawn the rows below it into a cell, which a note does not."""
    below = [line for cell in cells for line in cell.splitlines()[1:] if line]
    return bool(below) and 2 * sum(n.count(separator) >= len(cells) - 1 for n in below) > len(below)


def _without_totals(rows: Iterator[Row]) -> Iterator[Row]:
    """A spreadsheet's last row may add up the others."""
    last = None
    for row in rows:
        if last:
            yield last
        before, last = last, row
    if last and (last[1][0].lower() not in _TOTALS or not before or before[1][0] == last[1][0]):
        yield last


def _separator(lines: list[str], choices: str) -> str:
    """The one that cuts the most lines into the same number of cells; the earlier on a tie."""
    if " " in choices and any(_SPACED_DECIMAL_COMMAS.fullmatch(n.strip()) for n in lines[-1:]):
        return " "
    evenness = {}
    for separator in choices.strip(" "):
        bare = (re.sub(r'"[^"]*"', "", line) for line in lines)
        counts = Counter(line.count(separator) for line in bare if separator in line)
        if counts and (2 * counts.total() >= len(lines) or separator in lines[-1]):
            evenness[separator] = max(counts.values())
    return max(evenness, key=evenness.__getitem__, default=choices[-1])

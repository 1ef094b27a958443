"""CSV that reads back exactly, and whose text no spreadsheet runs as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Array

Columns = Mapping[str, Sequence[Any] | Array]

MANY_CELLS = 400_000  # from here Polars repays its import

# Text that already looks guarded is guarded again, so that reading can always take one off.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_table(path: Path, columns: Columns | Iterable[Columns], separator: str = ",") -> None:
    """Write columns, or blocks of the same columns in turn. None and NaN are empty cells."""
    blocks = [columns] if isinstance(columns, Mapping) else columns
    with path.open("wb") as file:
        for number, block in enumerate(blocks):
            if number == 0:
                file.write(_encoded([_cells(list(block))], separator))
            values = list(block.values())
            if len(values) * len(values[0]) < MANY_CELLS:
                file.write(_encoded(zip(*map(_cells, values), strict=True), separator))
            else:
                _frame(values).write_csv(file, include_header=False, separator=separator)


def _encoded(rows: Iterable[Sequence[Any]], separator: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _frame(columns: list[Any]) -> Any:
    import polars as pl

    return pl.DataFrame(
        [
            pl.Series(str(number), column, nan_to_null=True)
            if isinstance(column, np.ndarray) and column.dtype.kind in "fiub"
            else pl.Series(str(number), _cells(column), strict=False)
            for number, column in enumerate(columns)
        ]
    )


def _cells(column: Sequence[Any] | Array) -> list[Any]:
    values = column.tolist() if isinstance(column, np.ndarray) else list(column)
    if isinstance(column, np.ndarray) and column.dtype.kind in "fiu":
        return np.where(column == column, column.astype(object), np.array(None)).tolist()
    if set(map(type, values)) == {str}:  # long columns of text repeat a few values
        return list(map({text: _cell(text) for text in set(values)}.__getitem__, values))
    return [_cell(value) for value in values]


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        # The csv module quotes a line feed but not always a lone carriage return.
        return guarded(value).replace("\r", "\n").encode(errors="replace").decode() or None
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    return None if value != value else value

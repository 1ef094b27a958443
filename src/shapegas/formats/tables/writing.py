"""CSV that reads back exactly, and whose text no spreadsheet runs as a formula."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Array

Columns = Mapping[str, Sequence[Any] | Array]


# Text that already looks guarded is guarded again, so that reading can always take one off.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_table(path: Path, columns: Columns | Iterable[Columns], separator: str = ",") -> None:
    """Write columns, or blocks of the same columns in turn. None and NaN are empty cells."""
    import polars as pl

    blocks = [columns] if isinstance(columns, Mapping) else columns
    with path.open("wb") as file:
        for number, block in enumerate(blocks):
            frame = pl.DataFrame(
                [
                    pl.Series(_text(heading), column, nan_to_null=True)
                    if isinstance(column, np.ndarray) and column.dtype.kind in "fiub"
                    else pl.Series(_text(heading), _cells(column), strict=False)
                    for heading, column in block.items()
                ]
            )
            frame.write_csv(file, include_header=number == 0, separator=separator)


def _cells(column: Sequence[Any] | Array) -> list[Any]:
    values = column.tolist() if isinstance(column, np.ndarray) else list(column)
    # Long columns of text repeat a few values.
    texts = {value: _text(value) or None for value in set(values) if isinstance(value, str)}
    return [texts.get(value, value if value == value else None) for value in values]


def _text(text: str) -> str:
    """A file's name need not be valid Unicode."""
    return guarded(text).encode(errors="replace").decode()

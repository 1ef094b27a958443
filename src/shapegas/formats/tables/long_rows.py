"""The rows of a long table, in blocks, into one array: nothing is kept for each row but numbers."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.errors import ShapegasError
from shapegas.formats.common import limits
from shapegas.formats.common.text import Row
from shapegas.formats.tables.cells import Sheet, is_comment
from shapegas.formats.tables.columns import coordinates
from shapegas.formats.tables.roles import ColumnRoles

LARGE_FILE = 1_500_000  # bytes; from here Polars repays its import
BYTES_AT_ONCE = 1 << 23
ROWS_AT_ONCE = 500  # few enough to stay out of the garbage collector's way

Key = tuple[str, ...]  # a row's name, its part, and its cells in the steady columns


class Rows(NamedTuple):
    """Every row's point and label code, what the codes stand for, and the runs of one key."""

    runs: list[tuple[Key, slice]]
    points: Points
    codes: Array
    labels: list[str]


class _Block(NamedTuple):
    runs: Iterable[tuple[Key, int]]  # with their lengths
    points: Points
    labels: list[str]
    codes: Array  # each row's place in `labels`


class _Irregular(Exception):
    """The quick reader met something that only the careful one can read, or explain."""


def read_rows(table: Sheet, after: int, layout: ColumnRoles) -> Rows:
    if table.separator and table.path.stat().st_size > LARGE_FILE:
        try:
            return _joined(_quick_blocks(table, after, layout), len(layout.axes))
        except _Irregular:
            pass
    return _joined(_careful_blocks(table, after, layout), len(layout.axes))


def _joined(blocks: Iterable[_Block], axes: int) -> Rows:
    # A bytearray grows in place, where joining arrays would need the memory twice.
    points, codes, stop = bytearray(), bytearray(), 0
    runs: list[tuple[Key, slice]] = []
    labels: dict[str, int] = {}
    for block in blocks:
        for key, length in block.runs:
            start = runs.pop()[1].start if runs and runs[-1][0] == key else stop
            stop += length
            runs.append((key, slice(start, stop)))
        points += block.points.tobytes()
        shared = [labels.setdefault(label, len(labels)) for label in block.labels]
        codes += np.array(shared, np.int32)[block.codes].tobytes()
    all_points = np.frombuffer(points).reshape(-1, axes)
    return Rows(runs, all_points, np.frombuffer(codes, np.int32), list(labels))


def _careful_blocks(table: Sheet, after: int, layout: ColumnRoles) -> Iterator[_Block]:
    rows = (row for row in table.rows(after) if row[1] != layout.header)  # tables joined end to end
    if layout.name is None and layout.label is None:
        rows = (row for row in rows if not is_comment(row[1][0]))
    while block := list(islice(rows, ROWS_AT_ONCE)):
        points = coordinates(block, layout.axes, len(layout.header), table.separator)
        keys = [_column(block, n) for n in (layout.part, *layout.steady)]
        keys.insert(0, _column(block, layout.name, needed="specimen"))
        runs = [(key, len(list(run))) for key, run in groupby(zip(*keys))]
        labels = [] if layout.label is None else _column(block, layout.label, needed="landmark")
        yield _Block(runs, points, labels, np.arange(len(labels)))


def _column(rows: list[Row], column: int | None, needed: str = "") -> list[str]:
    if column is None:
        return [""] * len(rows)
    texts = [cells[column] if column < len(cells) else "" for _, cells in rows]
    if needed and "" in texts:
        raise ShapegasError(f"line {rows[texts.index('')][0]} names no {needed}: fill in every row")
    return texts


def _quick_blocks(table: Sheet, after: int, layout: ColumnRoles) -> Iterator[_Block]:
    import polars as pl

    texts = (layout.label, layout.name, layout.part, *layout.steady)
    label, name, *others = (pl.lit("") if n is None else pl.col(str(n)) for n in texts)
    keys = {f"key{n}": key.fill_null("") for n, key in enumerate((name, *others))}
    columns = range(len(layout.header))
    schema = {str(n): pl.Float64 if n in layout.axes else pl.String for n in columns}
    head = [row for row in table.head(after) if row[1] != layout.header]
    coordinates(head, layout.axes, len(columns), table.separator)  # refuses a doubtful decimal mark
    commas = any("," in cells[n] for _, cells in head for n in layout.axes)
    for text in _chunks(table, after):
        try:
            frame = pl.read_csv(
                text,
                has_header=False,
                schema=schema,
                separator=table.separator,
                decimal_comma=commas and table.separator != ",",
            ).filter(pl.any_horizontal(pl.all().is_not_null()))
        except pl.exceptions.PolarsError:
            raise _Irregular from None
        points = frame.select(map(str, layout.axes)).to_numpy()
        frame = frame.with_columns(name=name, label=label, **keys)
        unnamed = frame["name"].has_nulls() or frame["label"].has_nulls()
        if unnamed or not (abs(points) <= limits.COORDINATE).all():
            raise _Irregular
        runs = frame.select(pl.struct(*keys).rle()).to_series().to_list()
        lengths = [(tuple(map(str.strip, run["value"].values())), run["len"]) for run in runs]
        column = frame["label"].clear() if layout.label is None else frame["label"]
        labels = column.unique(maintain_order=True).to_list()
        codes = column.cast(pl.Enum(labels)).to_physical().to_numpy()
        yield _Block(lengths, points, [label.strip() for label in labels], codes)


def _chunks(table: Sheet, after: int) -> Iterator[bytes]:
    with table.path.open("rb") as file:
        for _ in range(after):
            if b"\r" in file.readline(limits.LINE_BYTES).rstrip():
                raise _Irregular
        while text := file.read(BYTES_AT_ONCE) + file.readline(limits.LINE_BYTES):
            yield text

"""The tables from `compare`, as text to read."""

from dataclasses import dataclass, replace

import numpy as np

from shapegas.arrays import Array, Table
from shapegas.report.shape_drawings import MINUS
from shapegas.results.study import Study
from shapegas.statistics.files import TITLES

MOST_ROWS = 200
MOST_COLUMNS = 50
MOST_DECIMALS = 10
HEADINGS = {
    "ss": "SS",
    "r2": "R²",
    "f": "F",
    "partial": "Procrustes distance",
    "mahalanobis": "Mahalanobis distance",
}
PROBABILITIES = ("p", "p_adjusted", "disparity_p", "probability")


@dataclass(frozen=True)
class ShownTable:
    title: str
    header: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    cut_short: bool
    caption: str = ""
    cautions: tuple[str, ...] = ()


def tables_of(study: Study) -> list[ShownTable]:
    """The quality curves are a figure instead."""
    return [
        replace(table_of(TITLES[name], one.table, one.method), cautions=one.cautions)
        for name, one in study.analyses.items()
        if name != "quality"
    ]


def table_of(title: str, content: Table, caption: str = "") -> ShownTable:
    columns = [np.asarray(column) for column in content.values()][:MOST_COLUMNS]
    header = [_heading(name) for name in content][:MOST_COLUMNS]
    numeric = [column.dtype.kind in "fiu" for column in columns]
    cells = [_cells(name, column[:MOST_ROWS]) for name, column in zip(content, columns)]
    cut_short = len(content) > MOST_COLUMNS or len(columns[0]) > MOST_ROWS
    return ShownTable(title, header, numeric, list(zip(*cells)), cut_short, caption)


def _heading(name: str) -> str:
    """A heading with a space in it holds a user's label, and stays as it is."""
    return HEADINGS.get(name, name if " " in name else name.replace("_", " "))


def _cells(name: str, column: Array) -> list[str]:
    """A column's numbers share their decimal places, so that they line up."""
    if column.dtype.kind == "b":
        return ["yes" if value else "no" for value in column]
    if column.dtype.kind != "f":
        return list(map(str, column.tolist()))
    if name in PROBABILITIES:
        return ["< 0.001" if value < 0.001 else _fixed(value, 3) for value in column]
    sizes = np.abs(column[np.isfinite(column) & (column != 0)])
    least, usual = np.floor(np.log10(np.quantile(sizes, [0, 0.5]))) if len(sizes) else (0, 0)
    # Three digits of a usual value and, within reason, one of the least.
    places = int(np.clip(np.clip(-least, 2 - usual, 4 - usual), 0, MOST_DECIMALS))
    return [_fixed(value, places) for value in column]


def _fixed(value: float, places: int) -> str:
    return "" if np.isnan(value) else f"{value:z,.{places}f}".replace("-", MINUS)

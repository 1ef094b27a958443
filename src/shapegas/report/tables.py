"""The tables from `compare`, as text to read."""

from dataclasses import dataclass, replace

import numpy as np

from shapegas.arrays import Array, Table
from shapegas.report.palette import BLUE, RED
from shapegas.report.shape_drawings import MINUS
from shapegas.results.analyses import Analysis
from shapegas.results.study import Study
from shapegas.statistics.anova import SIGNIFICANT
from shapegas.statistics.files import TITLES

MOST_ROWS = 200
MOST_COLUMNS = 50
MOST_DECIMALS = 10
HEADINGS = {
    "ss": "SS",
    "r2": "R²",
    "f": "F",
    "z": "Z",
    "cr": "CR",
    "r_pls": "r",
    "k_mult": "K",
    "sd": "SD",
    "angle": "angle (°)",
    "partial": "Procrustes distance",
    "mahalanobis": "Mahalanobis distance",
}
PROBABILITIES = ("p", "p_adjusted", "probability")


@dataclass(frozen=True)
class ShownTable:
    title: str
    header: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    cut_short: bool
    caption: str = ""
    cautions: tuple[str, ...] = ()
    significant: frozenset[int] = frozenset()  # rows
    marked: frozenset[tuple[int, int]] = frozenset()  # the row and column of each small p value
    shades: tuple[tuple[str, ...], ...] = ()  # by row and column


def tables_of(study: Study) -> dict[str, list[ShownTable]]:
    """By the question that they answer, the latest first. The quality curves are a figure."""
    found: dict[str, list[ShownTable]] = {question.title: [] for question in study.questions}
    for name in (name for name in TITLES if name != "quality"):
        for analyses in (study.analyses, *(one.analyses for one in study.questions)):
            if one := analyses.get(name):
                found.setdefault(one.question, []).append(_of_analysis(name, one))
    return {question: tables for question, tables in found.items() if tables}


def _of_analysis(name: str, analysis: Analysis) -> ShownTable:
    content = analysis.table
    table = replace(table_of(TITLES[name], content, analysis.method), cautions=analysis.cautions)
    if name == "confusion":
        return _as_confusion(table, content)
    p = content.get("p_adjusted", content.get("p", np.empty(0)))
    marked = frozenset(
        (row, column)
        for column, (heading, values) in enumerate(content.items())
        if heading in ("p", "p_adjusted") or heading.endswith("_p")
        for row in np.flatnonzero(values <= SIGNIFICANT).tolist()
    )
    significant = frozenset(np.flatnonzero(p <= SIGNIFICANT).tolist())
    return replace(table, significant=significant, marked=marked)


def _as_confusion(table: ShownTable, content: Table) -> ShownTable:
    """Right answers in blue and wrong ones in orange, the deeper the more of their group."""
    counts = np.column_stack(list(content.values())[2:])
    shares = counts / counts.sum(axis=1, keepdims=True)
    alphas = (140 * np.sqrt(shares)).astype(int)
    shades = tuple(
        ("", "", *(f"{BLUE if row == n else RED}{alpha:02x}" for n, alpha in enumerate(own)))
        for row, own in enumerate(alphas[:MOST_ROWS])
    )
    rows = [
        (group, f"{share:.0%}", *("·" if cell == "0" else cell for cell in cells))
        for (group, _, *cells), share in zip(table.rows, content["correct"])
    ]
    return replace(table, header=["true group", *table.header[1:]], rows=rows, shades=shades)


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
    if name in PROBABILITIES or name.endswith("_p"):
        return ["< 0.001" if value < 0.001 else _fixed(value, 3) for value in column]
    sizes = np.abs(column[np.isfinite(column) & (column != 0)])
    least, usual = np.floor(np.log10(np.quantile(sizes, [0, 0.5]))) if len(sizes) else (0, 0)
    # Three digits of a usual value and, within reason, one of the least.
    places = int(np.clip(np.clip(-least, 2 - usual, 4 - usual), 0, MOST_DECIMALS))
    return [_fixed(value, places) for value in column]


def _fixed(value: float, places: int) -> str:
    return "" if np.isnan(value) else f"{value:z,.{places}f}".replace("-", MINUS)

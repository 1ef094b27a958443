"""Short tables, for the terminal."""

import math
import textwrap

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from shapegas.arrays import Table
from shapegas.cli.console import printable

MOST_ROWS = 15
MOST_COLUMNS = 10
HEADING = 11  # characters in a line, so that names in the rows have room to stay whole


def show_table(title: str, columns: Table) -> None:
    """The head of a long table, and only the first two columns of a wide one."""
    shown = list(columns.items())[: None if len(columns) <= MOST_COLUMNS else 2]
    hidden = len(shown[0][1]) - MOST_ROWS
    table = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, values in shown:
        is_text = values.dtype.kind in "UO"
        words = name.replace("_", " ") if name.isidentifier() else name
        heading = textwrap.fill(words, HEADING, break_long_words=False, break_on_hyphens=False)
        table.add_column(_cell(heading), justify="left" if is_text else "right", overflow="fold")
    for row in zip(*(values[:MOST_ROWS].tolist() for _, values in shown)):
        table.add_row(*map(_cell, row))
    console = Console()
    console.print(Text(title, "bold"), table)
    console.print(f"and {hidden:,} more rows\n" if hidden > 0 else "", style="dim", highlight=False)


def _cell(value: object) -> Text:
    if isinstance(value, bool):
        return Text("yes" if value else "no")
    if isinstance(value, float):
        number = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:#.3g}".rstrip(".")
        return Text("" if math.isnan(value) else number)
    return Text(printable(str(value)))

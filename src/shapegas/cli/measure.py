from pathlib import Path
from typing import Any

import click

from shapegas.cli import options


@options.named("length", "angle", "overwrite")
@options.command("measure", short_help="Lengths and angles between named points.")
@click.argument("points", type=options.PATH)
@options.single("--from", "named", type=options.PATH, help="Points named on a few specimens.")
@options.output("FILE", "CSV file to write.")
def command(points: Path, named: Path | None, out: Path, **typed: Any) -> int:
    """Measure every specimen of POINTS, a folder of results or a landmark file.

    With no --length and no --angle, it measures the distance between every two named points.
    """
    from shapegas.cli.console import say, showing_progress
    from shapegas.commands.measure import measure
    from shapegas.wording import counted, listed

    with showing_progress():
        table = measure(points, named, out, **options.given(typed))
    if doubted := list(table["specimen"][table["status"] == "check"]):
        say(f"To check ({len(doubted):,}): {listed(doubted)}")
    say(f"Measured {counted(len(table), 'specimen')}: {out}")
    return 0

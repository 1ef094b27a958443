from pathlib import Path
from typing import Any

import click

from shapegas.cli import options


@options.named("y", "side", "keep", "jobs", "report", "overwrite")
@options.command("transfer", short_help="Carry named points from a few specimens to all.")
@click.argument("results", type=options.PATH, metavar="OUT")
@options.single(
    "--from", "named", type=options.PATH, required=True, help="The points that you named."
)
@options.output("FILE", "Landmark file to write; its suffix sets the format.")
def command(results: Path, named: Path, out: Path, **typed: Any) -> int:
    """Carry points named on one specimen, or a few, to all the specimens in OUT."""
    from shapegas.cli.console import say, showing_progress
    from shapegas.commands.transfer import transfer
    from shapegas.wording import listed

    with showing_progress():
        carried = transfer(results, named, out, **options.given(typed))
    for remark in carried.remarks:
        say(remark)
    if doubted := [name for name, doubt in zip(carried.names, carried.doubts) if doubt]:
        say(f"To check ({len(doubted):,}): {listed(doubted)}")
    counts = len(carried.labels), len(carried.sources), len(carried.names)
    say("Carried {} named points from {} to {} specimens: ".format(*counts) + str(out))
    return 0

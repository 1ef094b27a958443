from pathlib import Path
from typing import Any

import click

from shapegas.cli import options


@options.named("side", "keep", "overwrite")
@click.command("transfer", short_help="Carry named points from a few specimens to all.")
@click.argument("results", type=options.PATH, metavar="OUT")
@options.single(
    "--from", "named", type=options.PATH, required=True, help="The points that you named."
)
@options.output("FILE", "Landmark file to write; its suffix sets the format.")
def command(results: Path, named: Path, out: Path, **typed: Any) -> int:
    """Carry points named on one specimen, or a few, to all the specimens in OUT."""
    from shapegas.cli.console import say
    from shapegas.commands.transfer import transfer

    carried = transfer(results, named, out, **options.given(typed))
    for remark in carried.remarks:
        say(remark)
    counts = len(carried.labels), len(carried.sources), len(carried.names)
    say("Carried {} named points from {} to {} specimens: ".format(*counts) + str(out))
    return 0

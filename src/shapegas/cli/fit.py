from pathlib import Path
from typing import Any

import click

from shapegas.cli import options


@options.named(
    "box",
    "objects",
    "method",
    "wireframe",
    "groups",
    "keep",
    "edits",
    "scale",
    "division",
    "unit",
    *options.RUNNING,
)
@options.command("fit", short_help="Find the object in new photos.")
@click.argument("model", type=options.PATH)
@click.argument("images", nargs=-1, required=True)
@options.output("OUT", "Folder for the results.")
def command(model: Path, images: tuple[str, ...], out: Path, **typed: Any) -> int:
    """Find, landmark and score the object in each of IMAGES, with a MODEL that `train` made."""
    from shapegas.cli.console import showing_progress
    from shapegas.cli.summary import conclude
    from shapegas.commands.fit import fit

    with showing_progress():
        study = fit(model, images, out, **options.given(typed))
    return conclude(study, out)

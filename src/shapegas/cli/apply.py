from pathlib import Path
from typing import Any

import click

from shapegas.cli import options


@options.named(
    "groups",
    "anchors",
    "keep",
    "edits",
    "damage",
    *options.READING,
    *options.PARTS,
    "division",
    *options.RUNNING,
)
@options.command("apply", short_help="Landmark and score new specimens with a model.")
@click.argument("model", type=options.PATH)
@options.inputs_or_parts
@options.output("NEW", "Folder for the results.")
def command(model: Path, inputs: tuple[str, ...], out: Path, **typed: Any) -> int:
    """Landmark and score new specimens with MODEL, a model.npz, which does not change."""
    from shapegas.cli.console import showing_progress
    from shapegas.cli.summary import conclude
    from shapegas.commands.apply import apply

    with showing_progress():
        study = apply(model, inputs, out, **options.given(typed))
    return conclude(study, out)

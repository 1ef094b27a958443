from pathlib import Path
from typing import Any

import click

from shapegas.cli import options


@options.named(
    "at", "groups", "scores", "sd", "modes", "count", "plausible", "size", "seed", "overwrite"
)
@options.command("sample", short_help="Shapes at given scores, or drawn from the model.")
@click.argument("model", type=options.PATH)
@options.output("FILE", "Any landmark format, by its suffix; or a mesh, for a model of surfaces.")
def command(model: Path, out: Path, **typed: Any) -> int:
    """Write shapes from MODEL, a model.npz. With no other option, the mean shape."""
    from shapegas.cli.console import say
    from shapegas.commands.sample import sample
    from shapegas.formats.output import EACH, writer_of
    from shapegas.formats.registry import stem

    count = len(sample(model, out, **options.given(typed)))
    apart = count > 1 and EACH not in out.name and writer_of(out, overwrite=True).single
    place = f"the folder {out.with_name(stem(out))}" if apart else out
    say(f"Wrote {count:,} {'shape' if count == 1 else 'shapes'} to {place}")
    return 0

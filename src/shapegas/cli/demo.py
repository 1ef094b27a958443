from pathlib import Path
from typing import Any

import click

from shapegas.cli import options


@options.named("seed", "jobs", "report", "overwrite")
@click.command("demo", short_help="Draw photos of hands, and build from them.")
@options.output(
    "OUT", "Folder for photos and results; the default is shapegas-demo.", "shapegas-demo"
)
def command(out: Path, **typed: Any) -> int:
    """Draw synthetic photos of hands, then build from them as from your own."""
    from shapegas.cli.console import showing_progress
    from shapegas.cli.summary import conclude
    from shapegas.commands.demo import demo

    with showing_progress():
        study = demo(out, **options.given(typed))
    return conclude(study, out)

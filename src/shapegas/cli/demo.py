from pathlib import Path
from typing import Any

from shapegas.cli import options


@options.named("kind", "seed", "jobs", "report", "overwrite")
@options.command("demo", short_help="Draw hands, wings or bones, and build from them.")
@options.output(
    "OUT", "Folder for specimens and results; the default is shapegas-demo.", "shapegas-demo"
)
def command(out: Path, **typed: Any) -> int:
    """Draw photos of hands or wings, or scans of bones, then build from them as from your own."""
    from shapegas.cli.console import showing_progress
    from shapegas.cli.summary import conclude
    from shapegas.commands.demo import demo

    with showing_progress():
        study = demo(out, **options.given(typed))
    return conclude(study, out)

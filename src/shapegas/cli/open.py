import time
from pathlib import Path
from typing import Any

import click

from shapegas.cli import options


@options.named("port", "browser")
@options.command("open", short_help="The workbench: name, correct and analyse in your browser.")
@click.argument("path", type=options.PATH)
@options.single("-o", "--out", type=options.PATH, metavar="OUT", help="Folder for the results.")
def command(path: Path, out: Path | None, **typed: Any) -> int:
    """Open PATH, a folder of photos, outlines, scans or results, in the workbench."""
    from shapegas.cli.console import say
    from shapegas.workbench.server import open_workbench

    with open_workbench(path, out, **options.given(typed)) as workbench:
        say(f"The workbench is at {workbench.address}")
        say(f"Every edit is saved at once, in {workbench.out}. Press Ctrl-C here to finish.")
        try:
            while True:
                time.sleep(60)
        except KeyboardInterrupt:
            return 0

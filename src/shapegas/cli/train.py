from pathlib import Path
from typing import Any

import click

from shapegas.cli import options


@options.named("exclude", "keep", "grey", "refine", "seed", "jobs", "scheduler", "overwrite")
@click.command("train", short_help="Learn an object's appearance from photos and landmarks.")
@click.argument("images", nargs=-1, required=True)
@click.option(
    "--shapes",
    type=options.PATH,
    required=True,
    multiple=True,
    help="Their landmarks: a file, or a folder of results. May be repeated.",
)
@options.output("MODEL", "File for the model, such as model.npz.")
def command(images: tuple[str, ...], shapes: tuple[Path, ...], out: Path, **typed: Any) -> int:
    """Learn from IMAGES and their landmarks how to find the object. One photo is enough."""
    from shapegas.cli.console import say, showing_progress
    from shapegas.cli.summary import conclude
    from shapegas.commands.train import refined_name, train

    # The shell spreads `--shapes *.asf` out, and all but the first arrive among the images.
    suffixes = {path.suffix.lower() for path in shapes} - {""}
    spilled = [Path(name) for name in images if Path(name).suffix.lower() in suffixes]
    images = tuple(name for name in images if Path(name) not in spilled)
    with showing_progress():
        study = train(images, (*spilled, *shapes), out, **options.given(typed))
    status = conclude(study, out)
    if typed["refine"]:
        say(f"The refined landmarks are in {out.with_name(refined_name(out))}")
    return status

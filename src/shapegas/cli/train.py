from pathlib import Path
from typing import Any

import click

from shapegas.cli import options


@options.named("y", "wireframe", "exclude", "keep", "grey", "refine", "seed", *options.RUNNING)
@options.command("train", short_help="Learn an object's appearance from photos and landmarks.")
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
    from shapegas.cli.tables import show_table
    from shapegas.commands.train import refined_name, train
    from shapegas.commands.writing import page_name
    from shapegas.report.accuracy_text import error_table

    # The shell spreads `--shapes *.asf` out, and all but the first arrive among the images.
    suffixes = {path.suffix.lower() for path in shapes} - {""}
    spilled = [Path(name) for name in images if Path(name).suffix.lower() in suffixes]
    images = tuple(name for name in images if Path(name) not in spilled)
    with showing_progress():
        study = train(images, (*spilled, *shapes), out, **options.given(typed))
    status = conclude(study, out)
    if table := error_table(study):
        worst = (-table["error, %"]).argsort()
        show_table("Least exact landmarks", {name: cells[worst] for name, cells in table.items()})
    if typed["report"]:
        say(f"See the examples and each landmark's error in {out.with_name(page_name(out))}")
    if typed["refine"]:
        say(f"The refined landmarks are in {out.with_name(refined_name(out))}")
    return status

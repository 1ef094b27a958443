from pathlib import Path
from typing import Any

import click

from shapegas.cli import options
from shapegas.landmarking.methods import OUTLINE_METHODS


@click.command("build", short_help="Place landmarks; write a shape model and a report.")
@options.inputs
@options.output("OUT", "Folder for the results.")
@options.landmarks
@click.option("--method", metavar="NAME", help=f"{', '.join(OUTLINE_METHODS)}.  [default: elastic]")
@click.option("--mirror", metavar="auto|never", help="Whether left and right may be mixed.")
@click.option("--trim", is_flag=True, default=None, help="A stalk's length is not shape.")
@options.groups
@options.anchors
@click.option("--exclude", type=options.PATH, help="List of specimens to keep out of the model.")
@options.reading
@click.option(
    "--model", metavar="NAME", help="linear (default), mixture, polar, polynomial, neural."
)
@click.option("--variance", type=float, help="Share for the kept modes to hold.  [default: 0.95]")
@click.option("--modes", type=int, help="How many modes to keep, instead of a share.")
@click.option("--missing", metavar="estimate|drop-specimens|drop-landmarks", help="For gaps.")
@click.option("--sliders", type=options.PATH, help="Table of semilandmarks: before,slide,after.")
@click.option("--slide-by", metavar="bending|procrustes", help="What sliding makes least.")
@click.option("--tangent", metavar="orthogonal|scaled|none", help="The tangent projection.")
@click.option("--divisor", metavar="n-1|n", help="The divisor of the covariance.")
@options.seed
@options.jobs
@options.scheduler
@options.report
def command(inputs: tuple[str, ...], out: Path, **typed: Any) -> int:
    """Take images, outlines, meshes, volumes or landmark files to landmarks, a model and a report.

    INPUT is a file, a folder or a pattern. Where an option lists choices, the first is the default.
    """
    from shapegas.cli.console import showing_progress
    from shapegas.cli.summary import conclude
    from shapegas.commands.build import build

    with showing_progress():
        study = build(inputs, out, **options.given(typed))
    return conclude(study, out)

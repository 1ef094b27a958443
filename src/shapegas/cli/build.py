from pathlib import Path
from typing import Any

from shapegas.cli import options


@options.named(
    *("groups", "landmarks", "method", "trim", "anchors", "exclude", "keep", "edits", "wireframe"),
    *("trace", "object", *options.READING, "division", "keep_size"),
    *("mirror", "side", *options.PARTS, "poses", "template", "damage"),
    *(
        "model",
        "variance",
        "modes",
        "missing",
        "pairs",
        "sliders",
        "slide_by",
        "tangent",
        "divisor",
    ),
    *("seed", *options.RUNNING),
)
@options.command("build", short_help="Place landmarks; write a shape model and a report.")
@options.inputs_or_parts
@options.output("OUT", "Folder for the results.")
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

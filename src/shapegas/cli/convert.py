from pathlib import Path
from typing import TYPE_CHECKING, Any

from shapegas.cli import options

if TYPE_CHECKING:
    from shapegas.specimen import Specimen


@options.named(
    "apply_scale",
    "side",
    "keep",
    "trace",
    "object",
    *options.READING,
    *options.PARTS,
    "jobs",
    "overwrite",
)
@options.command("convert", short_help="Convert between landmark, outline and mesh formats.")
@options.inputs_or_parts
@options.output("FILE", "File to write; {name} in its name gives a file for each specimen.")
def command(inputs: tuple[str, ...], out: Path, **settings: Any) -> int:
    """Write the points of INPUT in another format. A folder of results gives its landmarks.

    The suffix of FILE chooses the format: .csv, .tps, .nts, .morphologika.txt, .txt (MorphoJ),
    .mrk.json, .pts, .particles or .svg; and for surfaces .ply, .stl, .obj, .off, .vtk or .vtp.
    Results give their dense meshes in those, and their model for Scalismo in .h5.
    """
    from shapegas.cli.console import say, showing_progress
    from shapegas.commands.convert import convert
    from shapegas.specimen import Skipped
    from shapegas.wording import counted, listed

    with showing_progress():
        intake = convert(inputs, out, **options.given(settings))
    skipped = [entry for entry in intake.entries if isinstance(entry, Skipped)]
    notes: dict[str, list[str]] = {}
    for entry in intake.entries:
        for note in () if isinstance(entry, Skipped) else _said_of(entry):
            notes.setdefault(note, []).append(entry.name)
    lines = [f"{listed(names, 3)}: {note}" for note, names in notes.items()]
    for line in (*lines, *(f"Skipped {entry.describe()}" for entry in skipped), *intake.remarks):
        say(line)
    count = len(intake.entries) - len(skipped)
    say(f"Converted {counted(count, 'specimen')}: {out}")
    return 1 if skipped else 0


def _said_of(specimen: "Specimen") -> list[str]:
    """The marks of earlier results are in the remarks; the doubts of a fresh trace are not."""
    doubts = specimen.doubts if specimen.landmarks is None else ()
    return [*specimen.notes, *(doubt.reason for doubt in doubts)]

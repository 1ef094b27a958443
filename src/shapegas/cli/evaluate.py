from pathlib import Path
from typing import Any

from shapegas.cli import options

NARROW = {  # headings that fit a terminal
    "outline_gap": "gap",
    "compactness": "compact",
    "generalisation": "general",
    "specificity": "specific",
    "transfer_error": "transfer error",
}


@options.named(
    "truth", "methods", "landmarks", "mirror", *options.READING, "seed", "jobs", "overwrite"
)
@options.command("evaluate", short_help="Compare the landmarking methods on your own outlines.")
@options.inputs
@options.output("OUT", "Folder for methods.csv and methods.html.")
def command(inputs: tuple[str, ...], out: Path, **typed: Any) -> int:
    """Run every landmarking method on the same images or outlines, and compare them."""
    from shapegas.cli.console import say, showing_progress
    from shapegas.cli.summary import MOST_LISTED
    from shapegas.cli.tables import show_table
    from shapegas.commands.evaluate import PAGE_FILE, evaluate

    with showing_progress():
        result = evaluate(inputs, out, **options.given(typed))
    table = {NARROW.get(name, name): column for name, column in result.table.items()}
    show_table(f"Methods on {len(result.specimens)} specimens", table)
    for name, reason in result.failures.items():
        say(f"No result from {name}: {reason}")
    for entry in result.skipped[:MOST_LISTED]:
        say(f"Skipped {entry.describe()}")
    if result.skipped[MOST_LISTED:]:
        say(f"and {len(result.skipped) - MOST_LISTED:,} more, listed in the page")
    for remark in result.remarks:
        say(remark)
    say("A compact model can still be wrong: look at the landmarks, and at the transfer error.")
    say(f"Results are in {out}: open {out / PAGE_FILE}")
    return 1 if result.skipped or result.failures else 0

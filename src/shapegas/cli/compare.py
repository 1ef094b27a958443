from pathlib import Path
from typing import Any

import click

from shapegas.cli import options


@options.named(
    *("by", "groups", "map", "outliers", "pairs", "ss", "subject", "permutations", "correct_size"),
    *("trajectories", "pls", "modules", "tree", "species", "repeatability", "observer"),
    *("measurements", "fourier", "distances", "covariance", "quality", "warp"),
    *("seed", "report", "overwrite"),
)
@options.command("compare", short_help="Group differences, allometry, classification and more.")
@click.argument("out", type=options.PATH)
def command(out: Path, **typed: Any) -> int:
    """Add statistics to OUT, a folder that build wrote.

    With --by: Procrustes ANOVA, pairwise differences, disparity, and a classifier that apply then
    uses. Columns come from --groups, given here or to build; log_size is always there.
    """
    from shapegas.cli.console import say, showing_progress
    from shapegas.cli.tables import show_table
    from shapegas.commands.compare import compare
    from shapegas.statistics.files import MAP_MESH, TITLES

    with showing_progress():
        found = compare(out, **options.given(typed))
    for name, analysis in found.analyses.items():
        show_table(TITLES[name], analysis.table)
        for caution in analysis.cautions:
            say(f"Note: {caution}\n")
    for remark in found.remarks:
        if remark not in found.cautions:
            say(remark)
    files = [f"{name}.csv" for name in found.tables] + [MAP_MESH] * (found.mesh is not None)
    say(f"Added to {out}: {', '.join(files)}")
    return 0

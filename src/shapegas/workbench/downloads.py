"""Files for a colleague, made when they are asked for."""

import shutil
from pathlib import Path

import numpy as np

from shapegas.commands.convert import convert
from shapegas.commands.writing import REPORT_FILE, files_of_questions
from shapegas.errors import ShapegasError, require_choice
from shapegas.formats import write_table
from shapegas.report import figures
from shapegas.report.page import write_report
from shapegas.results.study import Study
from shapegas.statistics.files import FILES
from shapegas.workbench.bench import Bench

NAMED = "named-points.csv"
CONVERTED = {  # each download, and the name that `convert` is given for it
    "landmarks.csv": "landmarks.csv",
    "landmarks.tps": "landmarks.tps",
    "morphoj.txt": "morphoj.txt",
    "slicer.zip": "slicer/{name}.mrk.json",
    "meshes.zip": "meshes/{name}.ply",
}
TITLES = {
    REPORT_FILE: "This report, as one file",
    "landmarks.csv": "Landmarks (CSV)",
    "landmarks.tps": "Landmarks for tpsDig and geomorph",
    "morphoj.txt": "Landmarks for MorphoJ",
    "slicer.zip": "Landmarks for 3D Slicer",
    "meshes.zip": "Dense meshes",
    NAMED: "Your named points",
    "tables.zip": "Scores and statistics",
    "figures.zip": "All figures (PDF)",
}


def offered(bench: Bench, study: Study) -> dict[str, str]:
    absent = {
        "slicer.zip": study.landmarks.shape[2] == 2,
        "meshes.zip": study.vertices is None,
        NAMED: not bench.catalogue.taught(bench.edits),
    }
    return {name: title for name, title in TITLES.items() if not absent.get(name)}


def made(bench: Bench, name: str, folder: Path) -> tuple[Path, tuple[str, ...]]:
    """In this empty folder; and what its reader should know."""
    require_choice("the file", name, TITLES)
    study, path, remarks = bench.catalogue.study, folder / name, tuple[str, ...]()
    inner = folder / path.stem
    if name == NAMED:
        _write_named_points(bench, path)
    elif study is None or bench.is_outdated:
        raise ShapegasError("the results do not have your latest edits: press Update first")
    elif name in CONVERTED:
        remarks = convert(bench.out, folder / CONVERTED[name]).remarks
    elif name == REPORT_FILE:
        write_report(study, path)
    elif name == "figures.zip":
        figures.save_all(study, inner)
    else:
        inner.mkdir()
        for table in ("specimens.csv", "scores.csv", "modes.csv", *FILES):
            if (bench.out / table).is_file():
                shutil.copy(bench.out / table, inner)
        for table in files_of_questions(bench.out):
            (inner / table).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(bench.out / table, inner / table)
    if path.suffix == ".zip":
        (inner / ".shapegas").unlink(missing_ok=True)
        shutil.make_archive(str(inner), "zip", inner)
    return path, remarks


def _write_named_points(bench: Bench, path: Path) -> None:
    """As they are shown, each marked as placed or predicted."""
    if bench.predictor.progress:
        raise ShapegasError("your points are still being placed on the other specimens")
    taught, absent = bench.catalogue.taught(bench.edits), [np.nan] * bench.catalogue.dimensions
    rows = []
    for name in bench.catalogue.specimens:
        points = bench.points_on(name)
        for label, place, state in (
            () if name in bench.edits.excluded else map(points.__getitem__, taught)
        ):
            is_absent = state == "missing" or place is None
            rows.append(
                (name, label, *(absent if is_absent else place or ()), "" if is_absent else state)
            )
    header = ["specimen", "landmark", *"xyz"[: len(absent)], "origin"]
    write_table(path, {title: list(column) for title, column in zip(header, zip(*rows))})

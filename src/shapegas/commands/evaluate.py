"""`evaluate`: several landmarking methods on the same outlines, side by side."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Points
from shapegas.commands.reading import GivenPoints, Place, named_points, require_files
from shapegas.edits import NamedPoints
from shapegas.errors import ShapegasError, require_choice
from shapegas.formats import read_inputs, write_table
from shapegas.landmarking.checks.review import review
from shapegas.landmarking.group import learn_landmarker, place_all
from shapegas.landmarking.methods import OUTLINE_METHODS
from shapegas.landmarking.prepare import NOUNS, prepare_all
from shapegas.options import LandmarkOptions, ModelOptions, ReadOptions, documented
from shapegas.results.evaluation import Evaluation
from shapegas.results.learning import learn_model
from shapegas.results.scoring import score_study
from shapegas.results.study import Study
from shapegas.runtime.progress import track
from shapegas.runtime.publish import check_free, publishing
from shapegas.runtime.workers import SERIAL, Workers, start_workers
from shapegas.specimen import FEWEST_SPECIMENS, Skipped, Specimen, require_enough
from shapegas.statistics.correspondence import outline_gap, transfer_error
from shapegas.statistics.quality import quality_curves

TABLE_FILE, PAGE_FILE = "methods.csv", "methods.html"
QUALITIES = ("compactness", "generalisation", "specificity")
MODES = 5
MOST_SPECIMENS = 300


@documented
def evaluate(
    inputs: Any,
    out: Place | None = None,
    *,
    truth: GivenPoints | None = None,
    methods: str | Sequence[str] | None = None,
    landmarks: int | None = None,
    mirror: str = LandmarkOptions.mirror,
    objects: str = ReadOptions.objects,
    label: int | None = None,
    threshold: float | None = None,
    channel: str | None = None,
    min_size: float | None = None,
    scale: float | None = None,
    unit: str = ReadOptions.unit,
    open: bool = False,
    dimensions: int | None = None,
    minus_one: str = ReadOptions.minus_one,
    points: str = ReadOptions.points,
    y: str | None = None,
    frame: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    overwrite: bool = False,
) -> Evaluation:
    """Run each method on the same pictures or outlines, and measure what it gives.

    No method sees the `truth`; it gives the transfer error.

    Parameters
    ----------
    inputs : path, list or dict
        As for `build`.
    out : path, optional
        The folder for `methods.csv` and `methods.html`.
    {options}

    Returns
    -------
    Evaluation
    """
    read_options, options = ReadOptions.among(locals()), LandmarkOptions.among(locals())
    names = _names(OUTLINE_METHODS if methods is None else methods)
    require_files(truth)
    if out is not None:
        check_free(Path(out), (TABLE_FILE, PAGE_FILE), overwrite, [truth])
    with start_workers(jobs) as workers:
        intake = read_inputs(inputs, read_options, workers)
        kind, entries = prepare_all(intake.entries, read_options.open)
        if kind != "outlines":
            raise ShapegasError(f"methods are compared on outlines, and these have {NOUNS[kind]}")
        known, unknown = named_points(truth, entries, frame and frame.upper())
        usable = require_enough(entries)
        specimens = _bounded(usable, known)
        if truth is not None:
            _require_comparable(known)
        skipped = [entry for entry in entries if isinstance(entry, Skipped)]
        modes = min(MODES, len(specimens) - 2)
        rows, placed, failures = {}, {}, {}
        for name in track(names, "Comparing methods", len(names)):
            try:
                study, seconds = _timed(
                    specimens, replace(options, method=name), read_options, workers
                )
                rows[name] = {"seconds": seconds} | _figures(study, specimens, known, modes)
            except MemoryError:
                raise
            except Exception as error:  # whatever stops one method, the others still count
                failures[name] = str(error) if isinstance(error, ShapegasError) else repr(error)
                continue
            placed[name] = dict(zip(study.names, study.landmarks))
            skipped += [replace(one, reason=f"{name}: {one.reason}") for one in study.skipped]
    if not rows:
        raise ShapegasError(f"no method could be run: {failures[names[0]]}")

    table = {"method": np.array(names)} | {
        column: np.array([rows[name][column] if name in rows else np.nan for name in names])
        for column in next(iter(rows.values()))
    }
    remarks = (*intake.remarks, *unknown)
    if len(specimens) < len(usable):
        remarks += (f"The methods ran on {len(specimens)} of the {len(usable):,} specimens.",)
    evaluation = Evaluation(specimens, table, modes, placed, failures, skipped, remarks)
    if out is not None:
        _write(evaluation, Path(out), overwrite)
    return evaluation


def _names(methods: str | Sequence[str]) -> list[str]:
    names = methods.replace(",", " ").split() if isinstance(methods, str) else methods
    for name in names or [""]:
        require_choice("each method", name, OUTLINE_METHODS)
    return list(dict.fromkeys(names))


def _bounded(specimens: list[Specimen], known: NamedPoints) -> list[Specimen]:
    """Those with a truth first, then any. None keeps its landmarks, which would be anchors."""
    shuffled = np.random.default_rng(0).permutation(sorted(one.name for one in specimens)).tolist()
    chosen = set(sorted(shuffled, key=lambda name: name not in known)[:MOST_SPECIMENS])
    return [replace(one, landmarks=None, labels=()) for one in specimens if one.name in chosen]


def _require_comparable(known: NamedPoints) -> None:
    if any(len(point) != 2 for points in known.values() for point in points.values()):
        raise ShapegasError("the outlines are 2D, and the points of the truth are not")
    labels = [label for points in known.values() for label in points]
    if len(set(labels)) == len(labels):
        raise ShapegasError("the truth must give the same landmark on at least 2 of the specimens")


def _timed(
    specimens: list[Specimen], options: LandmarkOptions, read_options: ReadOptions, workers: Workers
) -> tuple[Study, float]:
    with suppress(ShapegasError):  # a short first run, so that loading and compiling are not timed
        few = specimens[:FEWEST_SPECIMENS]
        place_all(learn_landmarker("outlines", few, options, SERIAL), few, SERIAL)
    start = time.perf_counter()
    landmarker = learn_landmarker("outlines", specimens, options, workers)
    inputs, placements = place_all(landmarker, specimens, workers)
    seconds = time.perf_counter() - start
    placed = require_enough(inputs)
    reviewed = review(placed, placements)
    model, _ = learn_model("outlines", landmarker, placed, reviewed, read_options, ModelOptions())
    return score_study(model, inputs, reviewed), seconds


def _figures(
    study: Study, specimens: list[Specimen], known: NamedPoints, modes: int
) -> dict[str, float]:
    """Over every specimen that got landmarks: a method gains nothing by doubting the hard ones."""
    curves = {one.name: one.curves[0] for one in specimens}
    figures = {"outline_gap": outline_gap(study.landmarks, [curves[n] for n in study.names])}
    varied = len(study.model.linear.modes) > 0
    quality = (
        quality_curves(study.aligned, seed=study.model.landmark_options.seed) if varied else {}
    )
    figures |= {key: quality[key][:modes][-1] if varied else np.nan for key in QUALITIES}
    if known:
        placed: dict[str, Points] = dict(zip(study.names, study.landmarks))
        names = [name for name in placed if name in known]
        labels = dict.fromkeys(label for name in names for label in known[name])
        truth = [[known[name].get(label, [np.nan] * 2) for label in labels] for name in names]
        figures["transfer_error"] = transfer_error(
            np.array([placed[name] for name in names]), [curves[n] for n in names], np.array(truth)
        )
    return figures


def _write(evaluation: Evaluation, out: Path, overwrite: bool) -> None:
    from shapegas.report.methods_page import methods_page

    with publishing(out, overwrite) as folder:
        write_table(folder / TABLE_FILE, evaluation.table)
        (folder / PAGE_FILE).write_text(methods_page(evaluation), "utf-8", "replace")

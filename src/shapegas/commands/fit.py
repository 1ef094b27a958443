"""`fit`: find the object in new photos, with a model that `train` made."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Array
from shapegas.commands.apply import new_study
from shapegas.commands.reading import Names, Place, named_points, read_edits, require_files
from shapegas.commands.writing import check_apart, claiming, command_words, write_study
from shapegas.edits import Edits, NamedPoints
from shapegas.errors import ShapegasError, require_choice
from shapegas.formats import read_pictures
from shapegas.landmarking.appearance.fitting import METHODS
from shapegas.landmarking.appearance.landmarker import AppearanceLandmarker
from shapegas.options import ReadOptions, documented
from shapegas.results.model import Model
from shapegas.results.store import load_model
from shapegas.results.study import Study
from shapegas.runtime.workers import start_workers
from shapegas.specimen import Entry

BOX_CORNERS = ("\0first corner", "\0second corner")  # labels that no landmark has


@documented
def fit(
    model: Place | Model | Study,
    inputs: Any,
    out: Place | None = None,
    *,
    box: Any = None,
    method: str = "both",
    groups: Any = None,
    keep: Names | None = None,
    scale: float | None = None,
    unit: str = "",
    jobs: int | None = None,
    scheduler: str | None = None,
    report: bool = True,
    overwrite: bool = False,
) -> Study:
    """Find, landmark and score the object in each photo.

    Parameters
    ----------
    model : path, Model or Study
        What `train` made.
    inputs : path, list or dict
        Photos: files, folders or patterns, or (rows, columns) or (rows, columns, channels) arrays.
    out : path, optional
        The folder for the results. Without it, nothing is written.
    {options}

    Returns
    -------
    Study
        Its `quality` is the confidence of each fit.
    """
    require_choice("method", method, METHODS)
    read_options = ReadOptions(scale=scale, unit=unit)
    require_files(groups, keep)
    check_apart(model, out)
    learned = load_model(model)
    if not isinstance(learned.landmarker, AppearanceLandmarker):
        name = model if isinstance(model, str | PathLike) else "the model"
        raise ShapegasError(
            f"{name} knows shapes but no appearance: make one with `shapegas train`"
        )
    landmarker = replace(learned.landmarker, fitter=method)
    with (
        claiming(out, report, overwrite, [model, inputs, groups, keep, box]),
        start_workers(jobs, scheduler, out) as workers,
    ):
        entries = read_pictures(inputs, read_options, workers)
        boxes, remarks = _boxes(box, entries)
        edits, unmatched = read_edits(entries, keep=keep)
        entries = edits.applied_to(Edits(boxes).applied_to(entries))
        study = new_study(learned, landmarker, entries, edits, groups, workers)
        typed = {"box": box, "method": method, "groups": groups, "keep": keep}
        command = command_words(["fit", model], inputs, typed | read_options.changed())
        study = replace(study, remarks=(*remarks, *unmatched, *study.remarks), command=command)
        return write_study(study, out, report, overwrite, workers)


def _boxes(box: Any, entries: list[Entry]) -> tuple[NamedPoints, tuple[str, ...]]:
    """Two corners for each photo that has a box."""
    if box is None:
        return {}, ()
    remarks: tuple[str, ...] = ()
    spans: dict[str, Any]
    if isinstance(box, Mapping):
        box = {name: _corners(one) for name, one in box.items()}
    is_file = isinstance(box, str | PathLike) and ("," not in str(box) or Path(box).exists())
    if is_file or isinstance(box, Mapping):
        named, remarks = named_points(box, entries)
        spans = {name: np.sort(list(own.values()), axis=0)[[0, -1]] for name, own in named.items()}
    else:
        span = str(box).split(",") if isinstance(box, str | PathLike) else box
        spans = dict.fromkeys((entry.name for entry in entries), span)
    return {n: dict(zip(BOX_CORNERS, _corners(one).tolist())) for n, one in spans.items()}, remarks


def _corners(box: Any) -> Array:
    try:
        corners = np.array(box, float).reshape(2, 2)
    except (TypeError, ValueError):
        corners = np.zeros((2, 2))
    if not (np.abs(corners) < 1e7).all() or not (corners[1] - corners[0] >= 1).all():
        given = ",".join(map(str, np.ravel(np.array(box, object))[:8]))
        raise ShapegasError(f"a box is left,top,right,bottom in pixels, not {given}")
    return corners

"""`fit`: find the object in new photos, with a model that `train` made."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Array
from shapegas.commands.apply import classified
from shapegas.commands.filed_edits import filed_edits, wireframe_of, with_filed
from shapegas.commands.reading import (
    Names,
    Place,
    named_points,
    read_edits,
    require_files,
    with_groups,
)
from shapegas.commands.scales import Scale, Scaling
from shapegas.commands.writing import check_apart, claiming, command_words, write_study
from shapegas.edits import Edits
from shapegas.errors import ShapegasError, require_choice
from shapegas.formats import read_pictures
from shapegas.landmarking.appearance.fitting import METHODS
from shapegas.landmarking.checks.review import review
from shapegas.landmarking.examples.batch import Fitted, fit_batch
from shapegas.landmarking.examples.landmarker import ExampleLandmarker
from shapegas.landmarking.examples.several import place_every_object
from shapegas.landmarking.group import place_all
from shapegas.landmarking.holding import as_edited
from shapegas.landmarking.wireframe import links_of, wires_of
from shapegas.options import ReadOptions, documented
from shapegas.report.accuracy_text import fitting_remarks
from shapegas.results.learning import learn_model
from shapegas.results.model import Model
from shapegas.results.scoring import score_study
from shapegas.results.store import load_model
from shapegas.results.study import Study
from shapegas.runtime.workers import Workers, start_workers
from shapegas.specimen import Entry, specimens_among


@documented
def fit(
    model: Place | Model | Study,
    inputs: Any,
    out: Place | None = None,
    *,
    box: Any = None,
    objects: str = "largest",
    method: str = "both",
    wireframe: Any = None,
    groups: Any = None,
    keep: Names | None = None,
    edits: Place | Edits | None = None,
    scale: Scale = None,
    division: float | None = None,
    unit: str = "",
    jobs: int | None = None,
    scheduler: str | None = None,
    report: bool = True,
    overwrite: bool = False,
) -> Study:
    """Find and landmark the object in each photo, and model the shapes that were found.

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
        With its own alignment and modes. Its `radii` say how far each landmark may be off.
    """
    require_choice("method", method, METHODS)
    scaling = Scaling.of(scale, division, unit)
    read_options = ReadOptions(objects=objects, scale=scaling.common, unit=unit)
    if box is not None and objects == "all":
        raise ShapegasError("--box is for one object, and does not go with --objects all")
    require_files(groups, keep, wireframe)
    check_apart(model, out)
    filed = filed_edits(edits, out)
    learned = load_model(model)
    if not isinstance(learned.landmarker, ExampleLandmarker):
        name = model if isinstance(model, str | PathLike) else "the model"
        raise ShapegasError(
            f"{name} knows shapes but no appearance: make one with `shapegas train`"
        )
    landmarker = replace(learned.landmarker, fitter=method)
    if method != "both" or objects == "all":
        landmarker = landmarker.without_networks()
    with (
        claiming(out, report, overwrite, [model, inputs, groups, keep, box, wireframe, scale]),
        start_workers(jobs, scheduler, out) as workers,
    ):
        links_of(wires_of(wireframe, learned.labels), learned.labels)  # to fail before the work
        entries = read_pictures(inputs, read_options, workers)
        boxes, remarks = _boxes(box, entries)
        scaled = partial(scaling.applied_to, groups=groups, workers=workers)
        by_object = objects == "all" and scaling.is_column  # the table may have a row for each
        entries = entries if by_object else scaled(entries)
        if objects != "all":  # several objects get their names only once they are found
            entries = with_filed(Edits(boxes=boxes | filed.boxes), filed, entries, learned.labels)[
                0
            ].applied_to(entries)
        placing = place_every_object if objects == "all" else place_all
        fitted = fit_batch(landmarker, entries, placing, workers)
        fitted = fitted._replace(entries=scaled(fitted.entries)) if by_object else fitted
        edits, unmatched = read_edits(fitted.entries, keep=keep)
        edits, said = with_filed(edits, filed, fitted.entries, learned.labels)
        lines = wireframe_of(filed, learned.labels) or wireframe
        study = _own_study(learned, fitted, edits, read_options, lines, workers)
        typed = {"box": box, "method": method, "groups": groups, "keep": keep}
        typed |= {"wireframe": wireframe} | read_options.changed() | scaling.typed
        study = replace(
            study,
            remarks=(
                *remarks,
                *unmatched,
                *said,
                *study.remarks,
                *fitting_remarks(study),
                *fitted.remarks,
            ),
            command=command_words(["fit", model], inputs, typed),
            filed=filed,
        )
        return write_study(with_groups(study, groups), out, report, overwrite, workers)


def _own_study(
    trained: Model,
    fitted: Fitted,
    edits: Edits,
    read_options: ReadOptions,
    wireframe: Any,
    workers: Workers,
) -> Study:
    """The examples' modes say little of these specimens, so they get a model of their own."""
    entries = edits.applied_to(fitted.entries)
    specimens = specimens_among(entries)
    placements = [as_edited(fitted.landmarker, *pair) for pair in zip(specimens, fitted.placements)]
    reviewed = review(specimens, placements, is_new=True)
    modelled = replace(reviewed, included=reviewed.included | ~reviewed.included.any())
    sliders = np.array(trained.labels, object)[trained.alignment.sliders].tolist() or None
    model, said = learn_model(
        "examples",
        fitted.landmarker,
        specimens,
        modelled,
        read_options,
        trained.model_options,
        sliders,
        workers,
        wireframe=wireframe,
    )
    study = score_study(replace(model, examples=trained.examples), entries, reviewed)
    study = replace(study, edits=edits, remarks=(*study.remarks, *said))
    return (
        classified(study, score_study(trained, entries, reviewed)) if trained.classifier else study
    )


def _boxes(box: Any, entries: list[Entry]) -> tuple[dict[str, list[float]], tuple[str, ...]]:
    """Left, top, right and bottom, for each photo that has a box."""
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
    return {name: _corners(one).ravel().tolist() for name, one in spans.items()}, remarks


def _corners(box: Any) -> Array:
    try:
        corners = np.array(box, float).reshape(2, 2)
    except (TypeError, ValueError):
        corners = np.zeros((2, 2))
    if not (np.abs(corners) < 1e7).all() or not (corners[1] - corners[0] >= 1).all():
        given = ",".join(map(str, np.ravel(np.array(box, object))[:8]))
        raise ShapegasError(f"a box is left,top,right,bottom in pixels, not {given}")
    return corners

"""`build`: from a group's files to its landmarks, a model and a report."""

from dataclasses import replace
from typing import Any

from shapegas.commands.reading import (
    GivenPoints,
    Names,
    Place,
    read_edits,
    require_files,
    with_groups,
    with_their_origins,
)
from shapegas.commands.writing import claiming, command_words, write_study
from shapegas.errors import ShapegasError, require_choice
from shapegas.formats import read_inputs
from shapegas.landmarking.checks.review import review
from shapegas.landmarking.group import learn_landmarker, place_all
from shapegas.landmarking.methods import OUTLINE_METHODS
from shapegas.landmarking.prepare import NOUNS, prepare_all, require_enough
from shapegas.models import MODELS
from shapegas.options import LandmarkOptions, ModelOptions, ReadOptions, documented
from shapegas.results.learning import learn_model
from shapegas.results.scoring import score_study
from shapegas.results.study import Study
from shapegas.runtime.workers import start_workers


@documented
def build(
    inputs: Any,
    out: Place | None = None,
    *,
    groups: Any = None,
    landmarks: int | None = None,
    method: str = LandmarkOptions.method,
    mirror: str = LandmarkOptions.mirror,
    trim: bool = False,
    anchors: GivenPoints | None = None,
    exclude: Names | None = None,
    keep: Names | None = None,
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
    model: str = ModelOptions.model,
    variance: float | None = None,
    modes: int | None = None,
    missing: str = ModelOptions.missing,
    sliders: Any = None,
    slide_by: str = ModelOptions.slide_by,
    tangent: str = ModelOptions.tangent,
    divisor: str = ModelOptions.divisor,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    report: bool = True,
    overwrite: bool = False,
) -> Study:
    """Place corresponding landmarks on a group of specimens, and model their shape.

    Parameters
    ----------
    inputs : path, list, dict or array
        Files, folders or patterns. Or a list, or a dict by name, of (n, 2) outlines, (n, 3) point
        clouds, pictures, `Surface` or `Specimen`. Or one (specimens, landmarks, dimensions) array
        of landmarks that already correspond.
    out : path, optional
        The folder for the results. Without it, nothing is written.
    {options}

    Returns
    -------
    Study
        Look first at its `problem`, which is empty if the group as a whole can be trusted.
    """
    arguments = dict(locals())
    read_options, landmark_options = ReadOptions.among(arguments), LandmarkOptions.among(arguments)
    model_options = ModelOptions.among(arguments)
    require_choice("method", method, OUTLINE_METHODS)
    require_choice("model", model, MODELS)
    side_files = [groups, anchors, exclude, keep, sliders]
    require_files(*side_files)
    with (
        claiming(out, report, overwrite, [inputs, *side_files]),
        start_workers(jobs, scheduler, out) as workers,
    ):
        entries, remarks = read_inputs(inputs, read_options, workers)
        require_enough(entries, remarks=remarks)
        edits, unmatched = read_edits(entries, anchors, exclude, keep, groups)
        kind, entries = prepare_all(edits.applied_to(with_their_origins(entries)), open)
        if trim and kind != "outlines":
            raise ShapegasError(f"--trim is for outlines, and these have {NOUNS[kind]}")
        landmarker = learn_landmarker(kind, entries, landmark_options, workers)
        entries, placements = place_all(landmarker, entries, workers)
        specimens = require_enough(entries)
        reviewed = review(
            specimens,
            placements,
            several_kinds=landmarker.several_kinds,
            overruled=edits.overrules_group,
        )
        learned, on_the_model = learn_model(
            kind, landmarker, specimens, reviewed, read_options, model_options, sliders, workers
        )
        study = score_study(learned, entries, reviewed)
        del placements, reviewed  # a large group has room for few copies

        typed = {"groups": groups, "sliders": sliders, "keep": keep}
        typed |= read_options.changed() | landmark_options.changed() | model_options.changed()
        remarks = (*study.remarks, *remarks, *unmatched, *landmarker.remarks, *on_the_model)
        command = command_words(["build"], inputs, typed)
        study = replace(study, remarks=remarks, edits=edits, command=command)
        return write_study(with_groups(study, groups), out, report, overwrite, workers)

"""`build`: from a group's files to its landmarks, a model and a report."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shapegas.commands.filed_edits import filed_edits, wireframe_of, with_filed
from shapegas.commands.reading import (
    GivenPoints,
    Names,
    Place,
    read_edits,
    require_files,
    with_groups,
    with_their_origins,
)
from shapegas.commands.routes import Reading, first_that_holds, readings
from shapegas.commands.scales import Scale, Scaling
from shapegas.commands.sides import chosen_for_side, on_its_side
from shapegas.commands.writing import claiming, command_words, write_study
from shapegas.edits import Edits
from shapegas.errors import ShapegasError, require_choice
from shapegas.formats import inputs_or_parts
from shapegas.landmarking.checks.review import Review, review
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.group import learn_landmarker, place_and_complete
from shapegas.landmarking.methods import BUILD_METHODS
from shapegas.landmarking.prepare import NOUNS, prepare_all
from shapegas.models import MODELS
from shapegas.options import LandmarkOptions, ModelOptions, ReadOptions, documented
from shapegas.records import Tree, to_tree
from shapegas.results.learning import learn_model
from shapegas.results.scoring import score_study
from shapegas.results.study import Study
from shapegas.runtime.workers import Workers, start_workers
from shapegas.specimen import Entry, require_enough, specimens_among


@documented
def build(
    inputs: Any = None,
    out: Place | None = None,
    *,
    groups: Any = None,
    landmarks: int | None = None,
    method: str = LandmarkOptions.method,
    mirror: str = LandmarkOptions.mirror,
    side: str | None = None,
    template: Any = None,
    trim: bool = False,
    damage: str = LandmarkOptions.damage,
    anchors: GivenPoints | None = None,
    exclude: Names | None = None,
    keep: Names | None = None,
    edits: Place | Edits | None = None,
    objects: str = ReadOptions.objects,
    trace: str = "auto",
    object: Any = None,
    label: Any = None,
    part: Any = None,
    holes: str = ReadOptions.holes,
    threshold: float | None = None,
    channel: str | None = None,
    min_size: float | None = None,
    scale: Scale = None,
    division: float | None = None,
    unit: str = ReadOptions.unit,
    open: bool = False,
    dimensions: int | None = None,
    minus_one: str = ReadOptions.minus_one,
    points: str = ReadOptions.points,
    y: str | None = None,
    frame: str | None = None,
    keep_size: bool = False,
    poses: str = ModelOptions.poses,
    model: str = ModelOptions.model,
    variance: float | None = None,
    modes: int | None = None,
    missing: str = ModelOptions.missing,
    sliders: Any = None,
    wireframe: Any = None,
    pairs: Any = None,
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
    arguments, scaling = dict(locals()), Scaling.of(scale, division, unit)
    arguments["scale"] = scaling.common
    read_options, landmark_options = ReadOptions.among(arguments), LandmarkOptions.among(arguments)
    model_options = ModelOptions.among(arguments)
    require_choice("method", method, BUILD_METHODS)
    require_choice("model", model, MODELS)
    inputs = inputs_or_parts(inputs, part)
    side_files = [groups, anchors, exclude, keep, sliders, wireframe, pairs]
    side_files += [
        w if Path(w).exists() else w.split("=", 1)[-1] for w in landmark_options.template
    ]
    require_files(*side_files)
    filed = filed_edits(edits, out)
    with (
        claiming(out, report, overwrite, [inputs, *side_files]),
        start_workers(jobs, scheduler, out) as workers,
    ):
        ways = readings(inputs, read_options, trace, object, workers, landmark_options, filed)
        edited = partial(
            read_edits,
            anchors=anchors,
            exclude=exclude,
            keep=keep,
            groups=groups,
            frame=read_options.frame,
        )
        scaled = partial(scaling.applied_to, groups=groups, workers=workers)
        sided = partial(chosen_for_side, side, groups=groups)
        found = first_that_holds(
            ways,
            partial(_landmarked, edited, filed, scaled, sided, landmark_options, open, workers),
        )
        has_own_lines = found.kind in ("outlines", "surfaces", "parts")
        lines = None if has_own_lines else wireframe_of(filed, found.landmarker.layout.labels)
        learned, on_the_model = learn_model(
            found.kind,
            found.landmarker,
            specimens_among(found.entries),
            found.reviewed,
            read_options,
            model_options,
            sliders,
            workers,
            found.finder,
            lines or wireframe,
            pairs,
        )
        study = score_study(learned, found.entries, found.reviewed)
        remarks = (*study.remarks, *found.remarks, *on_the_model)
        study = replace(study, remarks=remarks, edits=found.edits, filed=filed)
        del found  # a large group has room for few copies

        typed = {"groups": groups, "sliders": sliders, "keep": keep, "object": object, "side": side}
        typed |= {
            "wireframe": wireframe,
            "pairs": pairs,
            "trace": None if trace == "auto" else trace,
        }
        typed |= read_options.changed() | landmark_options.changed() | model_options.changed()
        typed |= scaling.typed
        study = replace(study, command=command_words(["build"], inputs, typed))
        return write_study(with_groups(study, groups), out, report, overwrite, workers)


class Landmarked(NamedTuple):
    kind: str
    finder: Tree
    landmarker: Landmarker
    entries: list[Entry]
    reviewed: Review
    edits: Edits
    remarks: tuple[str, ...]


def _landmarked(
    edited: Callable[[list[Entry]], tuple[Edits, tuple[str, ...]]],
    filed: Edits,
    scaled: Callable[[list[Entry]], list[Entry]],
    sided: Callable[[list[Entry]], set[str]],
    options: LandmarkOptions,
    open_curves: bool,
    workers: Workers,
    reading: Reading,
) -> tuple[Landmarked, bool]:
    """And whether the group bears that reading out."""
    require_enough(reading.entries, remarks=reading.remarks)
    edits, unmatched = edited(reading.entries)
    edits, said = with_filed(edits, filed, reading.entries)
    entries = edits.applied_to(scaled(with_their_origins(reading.entries)))
    kind, entries = prepare_all(entries, open_curves, reading.kind)
    if kind == "pictures":
        options = replace(options, method="picture")
    if options.trim and kind in ("landmarks", "pictures"):
        raise ShapegasError(f"--trim is for outlines and surfaces, and these have {NOUNS[kind]}")
    if len(options.template) > {"surfaces": 1, "parts": np.inf}.get(kind, 0):
        raise ShapegasError("--template takes one mesh, for surfaces, or one for each part")
    chosen, landmarker = sided(entries), learn_landmarker(kind, entries, options, workers)
    landmarker, entries, placements = place_and_complete(landmarker, entries, workers)
    landmarker, placements = on_its_side(landmarker, entries, placements, chosen)
    reviewed = review(
        require_enough(entries),
        placements,
        several_kinds=landmarker.several_kinds,
        overruled=edits.overrules_group,
        by_networks=bool(reading.finder or reading.kind),
    )
    remarks = (*reading.remarks, *unmatched, *said, *landmarker.remarks)
    found = Landmarked(kind, to_tree(reading.finder), landmarker, entries, reviewed, edits, remarks)
    # If the object that a person pointed at is the odd one out, the others are the wrong ones.
    pointed = (
        p for s, p in zip(specimens_among(entries), reviewed.placements) if s.name in edits.boxes
    )
    return found, reviewed.holds and all(one.is_sound for one in pointed)

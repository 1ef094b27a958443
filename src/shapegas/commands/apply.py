"""`apply`: landmark and score new specimens with a model that does not change."""

from dataclasses import replace
from itertools import compress
from typing import Any

from shapegas import statistics
from shapegas.commands.filed_edits import filed_edits, with_filed
from shapegas.commands.pointer import traced_in_boxes
from shapegas.commands.reading import (
    GivenPoints,
    Names,
    Place,
    read_edits,
    require_files,
    with_groups,
    with_their_origins,
)
from shapegas.commands.scales import Scale, Scaling
from shapegas.commands.writing import check_apart, claiming, command_words, write_study
from shapegas.edits import Edits
from shapegas.errors import ShapegasError
from shapegas.formats import inputs_or_parts
from shapegas.landmarking.checks.review import review
from shapegas.landmarking.group import place_all
from shapegas.landmarking.prepare import prepare_all
from shapegas.options import ReadOptions, documented
from shapegas.results.model import Model
from shapegas.results.scoring import score_study
from shapegas.results.store import load_model
from shapegas.results.study import Study
from shapegas.runtime.workers import start_workers
from shapegas.specimen import specimens_among
from shapegas.statistics.classification import is_of_no_group
from shapegas.wording import listed


@documented
def apply(
    model: Place | Model | Study,
    inputs: Any = None,
    out: Place | None = None,
    *,
    groups: Any = None,
    anchors: GivenPoints | None = None,
    keep: Names | None = None,
    edits: Place | Edits | None = None,
    damage: str | None = None,
    objects: str | None = None,
    label: Any = None,
    part: Any = None,
    holes: str | None = None,
    threshold: float | None = None,
    channel: str | None = None,
    min_size: float | None = None,
    scale: Scale = None,
    division: float | None = None,
    unit: str | None = None,
    open: bool | None = None,
    dimensions: int | None = None,
    minus_one: str | None = None,
    points: str | None = None,
    y: str | None = None,
    frame: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    report: bool = True,
    overwrite: bool = False,
) -> Study:
    """Take new specimens through the same steps as those that the model was built from.

    Files are read as they were then, unless an option says otherwise. But a scale belongs to its
    pictures, and is not carried over.

    Parameters
    ----------
    model : path, Model or Study
        What `build` made.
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
    """
    typed = {name: value for name, value in locals().items() if name in vars(ReadOptions())}
    scaling = Scaling.of(scale, division, unit)
    typed["scale"] = scaling.common
    typed = {name: value for name, value in typed.items() if value is not None}
    inputs = inputs_or_parts(inputs, part)
    require_files(groups, anchors, keep)
    check_apart(model, out)
    filed = filed_edits(edits, out)
    learned = load_model(model)
    not_carried = ["scale", "unit"]
    if label is not None or threshold is not None:
        not_carried += ["label", "labels", "threshold"]
    elif part is not None and not learned.read_options.segment:
        not_carried += ["labels"]
    read_options = ReadOptions.among(
        vars(learned.read_options) | dict.fromkeys(not_carried) | typed
    )
    kind, landmarker = learned.kind, learned.landmarker
    if learned.weights and (unused := sorted(typed.keys() - {"scale", "unit"})):
        option = unused[0].replace("_", "-")
        raise ShapegasError(f"--{option} does not go with this model, which uses the networks")
    if kind == "examples":  # `fit` searches photos; here landmarks are taken as they are given
        kind, landmarker = "landmarks", vars(landmarker)["given"]
    if damage is not None:
        landmarker = replace(landmarker, options=replace(landmarker.options, damage=damage))
    with (
        claiming(out, report, overwrite, [model, inputs, groups, anchors, keep]),
        start_workers(jobs, scheduler, out) as workers,
    ):
        entries, remarks = learned.read(inputs, read_options, workers)
        if not learned.weights:
            entries = traced_in_boxes(entries, filed.boxes, read_options)[0]
        edits, unmatched = read_edits(entries, anchors, keep=keep, frame=read_options.frame)
        numbered = [f"landmark {number}" for number in range(len(learned.labels))]
        labels = [*landmarker.held, *numbered] if kind != "landmarks" else learned.labels
        edits, said = with_filed(edits, filed, entries, labels)
        entries = scaling.applied_to(with_their_origins(entries), groups, workers)
        entries = edits.applied_to(entries)
        entries = prepare_all(entries, read_options.open, kind, bool(landmarker.wholes))[1]
        entries, placements = place_all(landmarker, entries, workers)
        reviewed = review(
            specimens_among(entries),
            placements,
            is_new=True,
            norms=learned.photo_norms,
            rim_norms=learned.rim_norms,
            problem=learned.problem,
            overruled=edits.overrules_group,
        )
        study = replace(score_study(learned, entries, reviewed), edits=edits, filed=filed)
        study = with_groups(study, groups)
        study = classified(study, study)
        typed = {"groups": groups, "keep": keep, "damage": damage} | typed | scaling.typed
        command = command_words(["apply", model], inputs, typed)
        study = replace(
            study, remarks=(*remarks, *unmatched, *said, *study.remarks), command=command
        )
        return write_study(study, out, report, overwrite, workers)


def classified(study: Study, as_scored: Study) -> Study:
    """By the classifier, if there is one, of the model in which its specimens were scored."""
    classifier = as_scored.model.classifier
    if classifier is None:
        return study
    classes = statistics.classify(classifier, as_scored.scores)
    strangers = is_of_no_group(classifier, as_scored.aligned)
    predicted = {
        name: tuple("" if strange else str(value) for value, strange in zip(column, strangers))
        for name, column in classes.items()
    }
    remarks = study.remarks
    if names := list(compress(study.names, strangers)):
        remarks += (f"Like none of the known groups, and so not classified: {listed(names)}.",)
    return replace(study, groups=study.groups | predicted, remarks=remarks)

"""Reviewed landmarks through a model, to a study."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shapegas.alignment import estimate_missing
from shapegas.arrays import Mask
from shapegas.geometry.superimpose import centroid_size
from shapegas.landmarking.checks.review import Review
from shapegas.options import ModelOptions
from shapegas.results.model import Model
from shapegas.results.sizes import size_problem
from shapegas.results.study import Study
from shapegas.specimen import Entry, Severity, signs_of, specimens_among

ROWS_AT_ONCE = 4096


def score_study(model: Model, inputs: Sequence[Entry], reviewed: Review) -> Study:
    specimens, placements = specimens_among(inputs), reviewed.placements
    landmarks = np.array([one.landmarks for one in placements], float)
    if landmarks.shape[1] > len(model.labels):  # some were dropped
        landmarks = landmarks[:, np.isin(model.landmarker.layout.labels, model.labels)]
    missing, mirrored = np.isnan(landmarks[..., 0]), np.array([one.mirrored for one in placements])
    signs = signs_of(specimens, mirrored, model.frame, landmarks.shape[2])
    aligned, sizes = np.empty_like(landmarks), np.empty(len(landmarks))
    for first in range(0, len(landmarks), ROWS_AT_ONCE):
        rows = slice(first, first + ROWS_AT_ONCE)
        shapes = estimate_missing(landmarks[rows] * signs[rows], model.alignment.reference)
        landmarks[rows], aligned[rows] = shapes * signs[rows], model.alignment.apply(shapes)
        sizes[rows] = centroid_size(shapes) * [one.scale or 1 for one in specimens[rows]]

    included, remarks = (
        included_rows(model.kind, reviewed, model.model_options),
        [*reviewed.remarks],
    )
    if missing.any():
        remarks.append(
            f"Missing or cut-off landmarks were estimated, and are marked in landmarks.csv: "
            f"{missing.sum()} in all, on {missing.any(axis=1).sum()} of the specimens."
        )
    if problem := size_problem(specimens, sizes, included):
        remarks.append(f"Sizes cannot be compared: {problem}. Shapes can.")
    return Study(
        model=model,
        inputs=tuple(inputs),
        landmarks=landmarks,
        estimated=missing,
        aligned=aligned,
        sizes=sizes,
        mirrored=mirrored,
        trimmed=np.array([one.trimmed for one in placements]),
        quality=np.array([one.quality for one in placements], float),
        doubts=tuple("; ".join(doubt.reason for doubt in one.doubts) for one in placements),
        failed=np.array([one.severity == Severity.FAILED for one in placements]),
        included=included,
        problem=reviewed.problem,
        remarks=tuple(remarks),
        radii=None if placements[0].radii is None else np.array([p.radii for p in placements]),
        files={
            source: Path(source).absolute()
            for source in dict.fromkeys(e.source for e in inputs)
            if source
        },
    )


def included_rows(kind: str, reviewed: Review, options: ModelOptions) -> Mask:
    if options.missing != "drop-specimens" or kind != "landmarks":
        return reviewed.included
    return reviewed.included & [not np.isnan(one.landmarks).any() for one in reviewed.placements]

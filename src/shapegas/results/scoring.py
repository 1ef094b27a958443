"""Reviewed landmarks through a model, to a study."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shapegas.alignment import estimate_missing
from shapegas.alignment.missing import from_the_other_side
from shapegas.arrays import Array, Mask, Shapes
from shapegas.errors import ShapegasError
from shapegas.geometry.superimpose import centroid_size
from shapegas.landmarking.checks.review import Review
from shapegas.landmarks import Placement
from shapegas.options import ModelOptions
from shapegas.results.model import Model
from shapegas.results.sizes import size_problem, size_unit
from shapegas.results.study import Study
from shapegas.specimen import Entry, Severity, Specimen, signs_of, sources_of, specimens_among

ROWS_AT_ONCE = 4096


def score_study(model: Model, inputs: Sequence[Entry], reviewed: Review) -> Study:
    specimens, placements = specimens_among(inputs), reviewed.placements
    if model.alignment.keeps_size:
        _require_unit(model, specimens)
    landmarks = np.array([one.landmarks for one in placements], float)
    if landmarks.shape[1] > len(model.labels):  # some were dropped
        landmarks = landmarks[:, np.isin(model.landmarker.layout.labels, model.labels)]
    missing, mirrored = np.isnan(landmarks[..., 0]), np.array([one.mirrored for one in placements])
    signs = signs_of(specimens, mirrored, model.frame, landmarks.shape[2])
    aligned, sizes = np.empty_like(landmarks), np.empty(len(landmarks))
    for first in range(0, len(landmarks), ROWS_AT_ONCE):
        rows = slice(first, first + ROWS_AT_ONCE)
        shapes = from_the_other_side(landmarks[rows] * signs[rows], model.pairs)
        shapes = estimate_missing(shapes, model.alignment.reference)
        scales = np.array([one.scale or 1.0 for one in specimens[rows]])
        landmarks[rows] = shapes * signs[rows]
        sizes[rows] = centroid_size(model.alignment.posed(shapes)) * scales
        real = shapes * scales[:, None, None] if model.alignment.keeps_size else shapes
        aligned[rows] = model.alignment.apply(real)
    for row, one in enumerate(placements):
        missing[row] |= one.estimated is not None and one.estimated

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
        radii=_radii(placements, landmarks.shape[1]),
        vertices=_vertices(model, placements, signs),
        files={
            source: Path(source).absolute()
            for source in dict.fromkeys(source for e in inputs for source in sources_of(e))
            if source
        },
    )


def _require_unit(model: Model, specimens: Sequence[Specimen]) -> None:
    for one in specimens:
        if size_unit(one) != model.unit:
            raise ShapegasError(
                f"the model keeps sizes in {model.unit or 'no stated unit'}, and those of "
                f"{one.name} are in {size_unit(one) or 'no stated unit'}: see --scale and --unit"
            )


def _radii(placements: Sequence[Placement], count: int) -> Array | None:
    if all(one.radii is None for one in placements):
        return None
    return np.array([np.full(count, np.nan) if p.radii is None else p.radii for p in placements])


def _vertices(model: Model, placements: Sequence[Placement], signs: Array) -> Shapes | None:
    if model.mesh is None:
        return None
    vertices = np.empty((len(placements), *model.mesh.mean.shape), np.float32)
    for row, (one, own) in enumerate(zip(placements, signs)):
        vertices[row] = model.mesh.unfolded(one.vertices * own, model.layout) * own
    return vertices


def included_rows(kind: str, reviewed: Review, options: ModelOptions) -> Mask:
    if options.missing != "drop-specimens" or kind != "landmarks":
        return reviewed.included
    return reviewed.included & [not np.isnan(one.landmarks).any() for one in reviewed.placements]

"""`--pairs`: the symmetric and the asymmetric part of each shape."""

from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from shapegas import statistics
from shapegas.arrays import Array, Mask, Shapes
from shapegas.commands.compare import charts
from shapegas.commands.compare.comparison import Comparison
from shapegas.commands.compare.groups import subjects_of
from shapegas.commands.compare.settings import Permuting
from shapegas.errors import ShapegasError
from shapegas.formats import read_pairs
from shapegas.formats.common.points import transformed
from shapegas.landmarking.group import place_one
from shapegas.landmarks import LandmarkSet
from shapegas.results.study import Study
from shapegas.runtime.workers import start_workers
from shapegas.specimen import Curve, Specimen, signs_of
from shapegas.statistics.symmetry import paired_or_midline, split_by_mirror_images, symmetry_anova

LOPSIDED = 0.12  # the Procrustes distance to its mirror image, past which a shape has no two sides


def measure_symmetry(found: Comparison, source: Any, how: Permuting) -> None:
    study, (used, subjects) = found.study, subjects_of(found, how.subject)
    if isinstance(source, str) and source == "auto":
        usable = np.ones(len(study.model.labels), bool)
        symmetric, asymmetric = _by_landmarking(study, used)
        by = "placing the landmarks on each specimen and on its mirror image"
    else:
        pairs, usable = _listed(found, source)
        shapes = study.model.alignment.restore(study.aligned[used])[:, usable]
        symmetric, asymmetric = statistics.split_symmetry(shapes, pairs)
        by = f"{len(pairs)} pairs of landmarks"
    method = (
        f"Shapes were split into symmetric and asymmetric parts by {by} (Klingenberg et al., "
        f"2002), and directional asymmetry was tested by {how.permutations:,} random swaps of the "
        f"sides{how.together}."
    )
    gaps = study.estimated[used].any(axis=1).sum()
    cautions = [f"{gaps:,} of the specimens have estimated landmarks, whose asymmetry is not real."]
    names, layout = np.array(study.names)[used], study.model.layout.only(usable)
    total, own = (
        np.linalg.norm(one, axis=(1, 2))
        for one in (asymmetric, asymmetric - asymmetric.mean(axis=0))
    )
    table = symmetry_anova(symmetric, asymmetric, how.permutations, how.seed, subjects)
    chart = charts.scatter("Centroid size", "Fluctuating asymmetry", study.sizes[used], own)
    found.add("symmetry", table, method, cautions=cautions if gaps else [], chart=chart)
    found.tables["asymmetry"] = {"specimen": names, "total": total, "fluctuating": own}
    for name, part in (
        ("symmetric", symmetric),
        ("asymmetric", symmetric.mean(axis=0) + asymmetric),
    ):
        found.tables[f"{name}_shapes"] = LandmarkSet(names.tolist(), part, layout).table()


def _listed(found: Comparison, source: Any) -> tuple[Array, Mask]:
    """The pairs, numbered among the landmarks that can be used; and those."""
    model = found.study.model
    pairs = read_pairs(source, model.labels)
    usable = paired_or_midline(model.alignment.reference, pairs)
    if usable.sum() < 3:
        raise ShapegasError("symmetry needs at least 3 landmarks that are paired or on the midline")
    if not usable.all():
        found.remarks.append(
            f"{(~usable).sum()} landmarks are neither paired nor on the midline, and have no "
            "part in the symmetry."
        )
    return (usable.cumsum() - 1)[pairs], usable


def _by_landmarking(study: Study, used: Mask) -> tuple[Shapes, Shapes]:
    """Automatic landmarks do not lie in pairs. So each shape and its mirror image get them anew,
    in just the same way, and neither side can be favoured."""
    model = study.model
    is_outline = model.kind == "outlines" and len(model.links) >= len(model.labels) - 1
    if not (is_outline or model.kind == "surfaces") or study.trimmed.any():
        raise ShapegasError(
            "--pairs auto is for whole automatic outlines and surfaces: give a table"
        )
    # Not the dense meshes, which all have the small asymmetries of their one template.
    scans, specimens = [] if is_outline else study.load_sources(), []
    for row, one in compress(enumerate(study.specimens), used):
        points = study.landmarks[row]
        blank = Specimen(one.name, frame=one.frame, mirrored=False)
        if is_outline:
            own = replace(blank, curves=(Curve(points, len(model.links) == len(points)),))
        else:
            own = replace(blank, surface=scans[row].surface)
        specimens += [own, transformed(own, np.diag([-1.0, 1, 1][: points.shape[1]]))]
    landmarker = replace(model.landmarker, wholes=None, other_side=False)
    with start_workers() as workers:
        placements = workers.map(
            partial(place_one, landmarker), specimens, "Landmarking both sides"
        )
    shapes = np.array([one.landmarks for one in placements])
    shapes *= signs_of(specimens, [False] * len(shapes), model.frame, shapes.shape[2])
    symmetric, asymmetric = split_by_mirror_images(shapes[::2], shapes[1::2])
    if (gap := 2 * np.median(np.linalg.norm(asymmetric, axis=(1, 2)))) > LOPSIDED:
        raise ShapegasError(
            f"the shapes are not symmetric: they lie a Procrustes distance of {gap:.2f} from their "
            "mirror images"
        )
    return symmetric, asymmetric

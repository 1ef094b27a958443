"""`--pairs`: the symmetric and the asymmetric part of each shape."""

from typing import Any

import numpy as np

from shapegas import statistics
from shapegas.arrays import Array, Mask, Points
from shapegas.commands.compare import charts
from shapegas.commands.compare.comparison import Comparison
from shapegas.commands.compare.groups import subjects_of
from shapegas.commands.compare.settings import Permuting
from shapegas.errors import ShapegasError
from shapegas.formats import read_pairs
from shapegas.geometry.reflection import mirror_twins
from shapegas.geometry.spline import warp_weights
from shapegas.landmarks import LandmarkSet
from shapegas.results.study import Study
from shapegas.specimen import Surface
from shapegas.statistics.symmetry import paired_or_midline, symmetry_anova

LOPSIDED = 0.05  # radii: the mean gap to its mirror image, past which a shape has no two sides
FINER = 400  # points of the smooth outline, for each landmark


def measure_symmetry(found: Comparison, source: Any, how: Permuting) -> None:
    study, (used, subjects) = found.study, subjects_of(found, how.subject)
    if isinstance(source, str) and source == "auto":
        pairs, usable = _twins(study, used), np.ones(len(study.model.labels), bool)
        by = "reflection, with each landmark's twin found on the mirror image of the mean"
    else:
        pairs, usable = _listed(found, source)
        by = f"{len(pairs)} pairs of landmarks"
    shapes = study.model.alignment.restore(study.aligned[used])[:, usable]
    symmetric, asymmetric = statistics.split_symmetry(shapes, pairs)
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


def _twins(study: Study, used: Mask) -> Array:
    """Automatic landmarks do not lie in pairs, so each one's twin is a mixture of them."""
    model = study.model
    if model.mesh is None and (
        model.kind != "outlines" or len(model.links) < len(model.labels) - 1
    ):
        raise ShapegasError("--pairs auto is for automatic outlines and surfaces: give a table")
    if study.mirrored[used].any():
        raise ShapegasError(
            "some specimens were mirrored to fit the rest, which would make up an asymmetry: "
            "build again with --mirror never"
        )
    mean = model.alignment.restore(study.aligned[used].mean(axis=0))
    weights, gap = _on_the_surface(study, mean) if model.mesh else _on_the_outline(study, mean)
    if gap > LOPSIDED:
        raise ShapegasError(
            f"the mean shape is not symmetric: its mirror image lies {gap:.0%} of the radius away"
        )
    return weights


def _on_the_outline(study: Study, mean: Points) -> tuple[Array, float]:
    from scipy.interpolate import CubicSpline
    from scipy.spatial import KDTree

    rows = np.append(study.model.links[:, 0], study.model.links[-1, 1])
    along = np.append(0, np.linalg.norm(np.diff(mean[rows], axis=0), axis=1).cumsum())
    ends = "periodic" if rows[0] == rows[-1] else "not-a-knot"
    places = np.linspace(0, along[-1], FINER * len(mean))
    curve = KDTree(CubicSpline(along, mean[rows], bc_type=ends)(places))
    twins, gap = mirror_twins(mean, lambda points: curve.data[curve.query(points)[1]])
    mixing = CubicSpline(along, np.eye(len(mean))[rows], bc_type=ends)
    return mixing(places[curve.query(twins)[1]]), gap


def _on_the_surface(study: Study, mean: Points) -> tuple[Array, float]:
    from shapegas.geometry.meshes import closest_points

    mesh: Surface = study.model.surface_of(mean)
    reach = np.ptp(mean, axis=0).max() / 50
    twins, gap = mirror_twins(mean, lambda points: closest_points(mesh, points, reach))
    return warp_weights(mean, twins), gap

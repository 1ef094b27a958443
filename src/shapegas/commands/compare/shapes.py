"""The parts of `compare` that need only the shapes."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from shapegas import statistics
from shapegas.alignment import centroid_size, summed_radii, thin_plate_warp
from shapegas.arrays import Array, Points, Shapes, Table
from shapegas.commands.compare.comparison import Comparison
from shapegas.errors import ShapegasError, require_choice
from shapegas.models import fit_linear
from shapegas.results.study import Study
from shapegas.runtime.progress import track
from shapegas.statistics.distances import DISTANCES
from shapegas.statistics.outliers import find_outliers
from shapegas.statistics.spread import loadings

MOST_ROWS_OF_A_MATRIX = 10_000
MOST_LANDMARKS_TO_BEND = 2000  # unasked: it takes a matrix of landmarks by landmarks
GRID_POINTS = {2: 21, 3: 9}  # along each axis


def measure_outliers(found: Comparison) -> None:
    study, shapes = found.study, _shapes(found.study)
    model = study.model
    table = {"specimen": np.array(study.names), "centroid_size": study.sizes}
    table["summed_radii"] = study.sizes * summed_radii(shapes) / centroid_size(shapes)
    for kind in DISTANCES:
        if kind != "bending" or len(model.labels) <= MOST_LANDMARKS_TO_BEND:
            table[kind] = statistics.distance(shapes, model.alignment.reference, kind)
    table |= statistics.shape_probability(model.linear.kept(model.model_options), study.aligned)
    table["outlier"] = find_outliers(table["probability"], table["partial"], table["residual"])
    worst = np.lexsort((-table["partial"], ~table["outlier"]))[: max(5, table["outlier"].sum())]
    shown = ("specimen", "partial", "mahalanobis", "probability", "residual", "outlier")
    method = (
        "Outliers were sought by Mahalanobis distance on the retained modes, by the residual that "
        "those leave, and by partial Procrustes distance from the mean; this removed none."
    )
    found.add("outliers", table, method, {name: table[name][worst] for name in shown})
    found.remarks.append(f"Outliers: {table['outlier'].sum()} of {len(shapes)} specimens.")


def measure_distances(found: Comparison, kind: str) -> None:
    require_choice("distances", kind, DISTANCES)
    names, shapes = found.study.names, _shapes(found.study)
    _require_small(len(names), "specimens")

    def blocks() -> Iterator[Table]:
        for name, shape in track(zip(names, shapes), "Measuring distances", len(names)):
            between = statistics.distance(shapes, shape, kind)
            between[names.index(name)] = 0
            yield {"specimen": np.full(len(names), name), "other": np.array(names), kind: between}

    found.tables["distances"] = blocks


def measure_covariance(found: Comparison) -> None:
    study, model = found.study, found.study.model
    axes = "xyz"[: model.linear.mean.shape[1]]
    names = [f"{axis}_{label}" for axis in axes for label in model.labels]
    _require_small(len(names), "coordinates")
    # After `apply`, the stored model is that of other specimens.
    linear = fit_linear(study.aligned[study.included], model.model_options.divisor)
    found.tables["covariance"] = partial(_products, names, loadings(linear))
    found.tables["correlation"] = partial(_products, names, loadings(linear, standard=True))
    ellipses = {"landmark": np.array(model.labels), **dict(zip(axes, linear.mean.T))}
    for number, halves in enumerate(statistics.ellipses(linear).swapaxes(0, 1), start=1):
        ellipses[f"sd{number}"] = np.linalg.norm(halves, axis=1)
        ellipses |= {f"axis{number}_{axis}": column for axis, column in zip(axes, halves.T)}
    found.tables["ellipses"] = ellipses


def measure_warp(found: Comparison, start: str, end: str, expected: dict[str, Points]) -> None:
    study = found.study
    known = dict(zip(study.names, _shapes(study))) | {
        "mean": study.model.alignment.restore(study.model.linear.mean)
    }
    known |= expected  # groups may be numbered as specimens are
    for name in (start, end):
        if name not in known:
            raise ShapegasError(f"{name!r} is not a specimen, a group of --by, or the word mean")
    source, target = known[start], known[end]
    margin, dimensions = 0.05 * np.ptp(source, axis=0).max(), source.shape[1]
    ticks = np.linspace(
        source.min(axis=0) - margin, source.max(axis=0) + margin, GRID_POINTS[dimensions]
    )
    grid = np.stack(np.meshgrid(*ticks.T, indexing="ij"), axis=-1).reshape(-1, dimensions)
    points = np.concatenate([source, grid])
    warped = thin_plate_warp(source, target, points)
    found.tables["warp"] = {
        "landmark": np.array([*study.model.labels, *[""] * len(grid)]),
        **dict(zip("xyz", points.T)),
        **{f"warped_{axis}": column for axis, column in zip("xyz", warped.T)},
    }
    apart, energy = (statistics.distance(target, source, kind) for kind in ("partial", "bending"))
    found.remarks.append(
        f"From {start} to {end}, the Procrustes distance is {apart:.4g} "
        f"and the bending energy {energy:.4g}."
    )


def _shapes(study: Study) -> Shapes:
    return study.model.alignment.restore(study.aligned)


def _products(names: list[str], factors: Array) -> Iterator[Table]:
    step = 1 + (1 << 21) // len(names)
    for first in range(0, len(names), step):
        rows = slice(first, first + step)
        yield {"coordinate": np.array(names[rows]), **dict(zip(names, factors @ factors[rows].T))}


def _require_small(count: int, what: str) -> None:
    if count > MOST_ROWS_OF_A_MATRIX:
        raise ShapegasError(
            f"a table of all pairs can have {MOST_ROWS_OF_A_MATRIX:,} {what}, not {count:,}"
        )

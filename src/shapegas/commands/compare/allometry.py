"""Size: whether groups differ in it, whether their slopes on it do, and shape without it."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from shapegas import statistics
from shapegas.arrays import Array, Shapes
from shapegas.commands.compare import charts
from shapegas.commands.compare.comparison import Comparison
from shapegas.commands.compare.settings import Permuting
from shapegas.errors import ShapegasError
from shapegas.landmarks import LandmarkSet
from shapegas.results.sizes import size_cautions, size_problem
from shapegas.statistics.anova import SS_TYPES
from shapegas.statistics.contrasts import Contrasts
from shapegas.statistics.design import Design, group_means
from shapegas.statistics.trajectories import compare_paths

SIZES = ("log_size", "centroid_size", "log(centroid_size)")
ONE_SIZE = 1e-4  # sizes that differ by a smaller share differ by rounding
MOST_SLOPES = 12  # that are compared in pairs


def test_size(found: Comparison, design: Design, how: Permuting) -> None:
    study, sizes = found.study, found.study.sizes[design.used]
    terms = [term for term in design.terms if not set(term) & set(SIZES)]
    if not terms or np.ptp(sizes) < ONE_SIZE * sizes.max():
        return
    if problem := size_problem(study.specimens, study.sizes, design.used):
        return found.remarks.append(f"Size was not tested, as {problem}.")
    own = replace(
        design, terms=terms, values={n: v for n, v in design.values.items() if n not in SIZES}
    )
    try:
        table = statistics.procrustes_anova(
            np.log(study.sizes), own, how.permutations, how.seed, how.ss
        )
    except ShapegasError as error:
        return found.remarks.append(f"Size was not tested, as {error}.")
    method = (
        "The same terms, apart from size, were tested on the natural logarithm of centroid size, "
        f"with {SS_TYPES[how.ss]}."
    )
    names, codes = own.groups()
    x = f"Centroid size{f' ({study.model.unit})' if study.model.unit else ''}"
    chart = charts.strips(x, sizes, np.array(names)[codes]) if own.factors else None
    if not own.factors:
        chart = charts.scatter(own.covariates[0], x, own.values[own.covariates[0]], sizes)
    cautions = [
        one
        for one in size_cautions(study.specimens, study.sizes, design.used)
        if one not in found.remarks
    ]
    found.add("size_anova", table, method, cautions=cautions, chart=chart)


def compare_slopes(found: Comparison, design: Design, how: Permuting) -> None:
    """If the formula has both size and groups."""
    size = next((name for name in design.covariates if name in SIZES), None)
    if size is None or not design.factors:
        return
    (names, codes), x = design.groups(), design.values[size]
    offsets = x - group_means(x, codes)[codes]
    spreads = np.bincount(codes, offsets**2)
    if np.bincount(codes).min() < 3 or spreads.min() <= 1e-12 * spreads.max():
        return found.remarks.append("Slopes were not compared: each group needs 3 different sizes.")
    group, labels = " ".join(design.factors), np.array(names)[codes]
    model = replace(
        design, terms=[(size,), (group,), (size, group)], values={size: x, group: labels}
    )
    table = statistics.procrustes_anova(found.study.aligned, model, how.permutations, how.seed)
    shapes = found.study.aligned[design.used].reshape(len(x), -1)
    weights = (codes == np.arange(len(names))[:, None]) * offsets / spreads[:, None]
    common = offsets @ shapes / np.linalg.norm(offsets @ shapes)
    along, paths = (shapes - shapes.mean(axis=0)) @ common, []
    for code, slope in enumerate(weights @ along):
        ends = np.quantile(x[codes == code], [0, 1])
        paths.append(
            np.column_stack(
                [ends, along[codes == code].mean() + slope * (ends - x[codes == code].mean())]
            )
        )
    chart = charts.scatter(size, "Shape along the common slope", x, along, labels)
    method = (
        f"One slope of shape on {size} for all groups was held against a slope for each, by the "
        "interaction of size with group."
    )
    found.add(
        "allometry",
        table,
        method,
        chart=replace(chart, paths=tuple(paths), path_groups=tuple(names)),
    )
    if len(names) <= MOST_SLOPES:
        steps = np.stack([np.zeros_like(weights), weights], axis=1)
        alike = [model.columns(term) for term in model.terms[:2]]
        found.add(
            "slopes",
            paths_table(
                names,
                *compare_paths(shapes, steps, alike, design.subjects, how.permutations, how.seed),
            ),
            "The groups' slopes were compared in length and in angle, by permuting the residuals "
            "of the common slope.",
        )


def paths_table(
    names: list[str], lengths: Array, differences: dict[str, Array]
) -> dict[str, Array]:
    a, b = np.array(list(combinations(range(len(names)), 2))).T
    groups = {"group": np.array(names)[a], "other": np.array(names)[b]}
    return groups | {"length": lengths[a], "other_length": lengths[b]} | differences


def without_size(found: Comparison, design: Design) -> Shapes:
    """Every shape as it would be at the mean size, by the slope that the groups have in common."""
    study, sizes = found.study, np.log(found.study.sizes)
    groups = {name: design.values[name] for name in design.factors}
    own = replace(design, values={**groups, "log_size": sizes[design.used]})
    (slope,) = Contrasts(study.aligned.reshape(len(sizes), -1), own).slopes
    shapes = study.aligned - np.outer(sizes - sizes[design.used].mean(), slope).reshape(
        study.aligned.shape
    )
    names, restored = (
        np.array(study.names)[design.used],
        study.model.alignment.restore(shapes[design.used]),
    )
    found.tables["corrected_shapes"] = LandmarkSet(
        names.tolist(), restored, study.model.layout
    ).table()
    return shapes

"""How shape covaries with another block of data, and its modules with each other."""

from fnmatch import fnmatchcase
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.commands.compare import charts
from shapegas.commands.compare.comparison import Comparison
from shapegas.commands.compare.groups import columns_of_study, subjects_of
from shapegas.commands.compare.settings import Permuting
from shapegas.commands.filed_edits import load_current
from shapegas.commands.reading import is_results
from shapegas.errors import ShapegasError
from shapegas.formats import match_names, read_modules
from shapegas.results.study import Study
from shapegas.statistics.columns import find_column, interpret
from shapegas.statistics.effect import leading_components, p_of, z_of
from shapegas.statistics.formula import Variable
from shapegas.statistics.modularity import covariance_ratios
from shapegas.statistics.pls import permuted_correlations, two_block_pls
from shapegas.wording import counted, listed

FEWEST = 4  # specimens
MOST_AXES = 20
MOST_MODULES, MOST_LANDMARKS = 20, 3000
UNLIKE_UNITS = 30  # times: the spread of the widest column over that of the narrowest


def relate_blocks(found: Comparison, other: Any, how: Permuting) -> None:
    study, (used, subjects) = found.study, subjects_of(found, how.subject)
    is_study = isinstance(other, Study) or (
        isinstance(other, str | PathLike) and is_results(Path(other))
    )
    titles, block, what, cautions = (_of_a_study if is_study else _of_columns)(study, other)
    has_both = np.isfinite(block.sum(axis=1))
    if absent := np.array(study.names)[used & ~has_both].tolist():
        cautions.append(f"Left out, having no second block ({len(absent):,}): {listed(absent)}.")
    subjects, used = None if subjects is None else subjects[has_both[used]], used & has_both
    if used.sum() < FEWEST or not np.ptp(block[used], axis=0).any():
        raise ShapegasError(f"--pls needs {FEWEST} specimens that differ in {what}")
    shapes = _rows(study, used)
    pls = two_block_pls(shapes, block[used])
    shuffled = permuted_correlations(shapes, block[used], subjects, how.permutations, how.seed)
    count, squares = min(len(pls.singular_values), MOST_AXES), pls.singular_values**2
    axes, rest = [f"PLS{number + 1}" for number in range(count)], [np.nan] * (count - 1)
    table = {
        "axis": np.array(axes),
        "singular_value": pls.singular_values[:count],
        "share": (squares / squares.sum())[:count],
        "r_pls": pls.correlations[:count],
        "p": np.array([p_of(shuffled), *rest]),
        "z": np.array([z_of(shuffled), *rest]),
    }
    method = (
        f"The {how.shapes} of {used.sum():,} specimens were related to {what} by two-block partial "
        "least squares (Rohlf and Corti, 2000), with both blocks centred and not scaled. The first "
        f"correlation was tested by {how.permutations:,} permutations{how.together}."
    )
    chart = charts.scatter(
        "Shape, on PLS1", "The second block, on PLS1", *(own[:, 0] for own in pls.scores)
    )
    found.add("pls", table, method, {k: v[:5] for k, v in table.items()}, cautions, chart)
    found.tables["pls_scores"] = {"specimen": np.array(study.names)[used]} | {
        f"{side}_{axis}": column
        for side, own in zip(("shape", "other"), pls.scores)
        for axis, column in zip(axes, own.T)
    }
    found.tables["pls_loadings"] = {
        "block": np.repeat(["shape", "other"], [len(own) for own in pls.axes]),
        "variable": np.array([*_coordinates(study), *titles]),
    } | dict(zip(axes, np.vstack(pls.axes).T))


def relate_modules(found: Comparison, source: Any, how: Permuting) -> None:
    study, (used, subjects) = found.study, subjects_of(found, how.subject)
    names, landmarks, modules = _modules(study, source)
    shapes = study.aligned[used][:, landmarks]
    pairs = list(combinations(range(len(names)), 2))
    titles = [f"{names[a]} with {names[b]}" for a, b in pairs] + ["all"] * (len(pairs) > 1)

    def table(name: str, observed: Array, shuffled: Array) -> dict[str, Array]:
        """With several pairs, the last row is for their mean."""
        observed = np.append(observed, observed.mean())[: len(titles)]
        columns = [*shuffled.T, shuffled.mean(axis=1)][: len(titles)]
        p, z = [p_of(own, smaller=name == "cr") for own in columns], list(map(z_of, columns))
        return {"modules": np.array(titles), name: observed, "p": np.array(p), "z": np.array(z)}

    ratios = covariance_ratios(shapes, modules, how.permutations, how.seed)
    method = (
        f"Modularity of the {how.shapes} among {listed(names, MOST_MODULES)} was measured by the "
        f"covariance ratio (Adams, 2016), against {how.permutations:,} random divisions of the "
        f"{len(landmarks):,} landmarks."
    )
    neighbours = (
        "Landmarks that lie close together always covary, so with dense ones nearly any division "
        "into regions beats a random one. Compare its Z with that of other divisions."
    )
    is_dense = study.model.kind not in ("landmarks", "examples") or len(
        study.model.alignment.sliders
    )
    chart = charts.histogram("Covariance ratio", ratios.mean(axis=1))
    found.add(
        "modularity",
        table("cr", ratios[0], ratios),
        method,
        None,
        [neighbours] if is_dense else [],
        chart,
    )

    blocks = [shapes[:, modules == number].reshape(len(shapes), -1) for number in range(len(names))]
    fits = [two_block_pls(blocks[a], blocks[b]) for a, b in pairs]
    few, settings = list(map(leading_components, blocks)), (subjects, how.permutations, how.seed)
    shuffled = np.column_stack([permuted_correlations(few[a], few[b], *settings) for a, b in pairs])
    method = (
        "Integration is the correlation on the first axes of partial least squares between two "
        f"modules (Rohlf and Corti, 2000), tested by {how.permutations:,} permutations of the "
        f"specimens{how.together}."
    )
    shared = (
        "The modules were aligned together, which makes even independent ones covary a little. To "
        "avoid that, build each on its own, and relate the two with --pls."
    )
    across, up = (own[:, 0] for own in fits[0].scores)
    chart = charts.scatter(f"{names[0]}, on PLS1", f"{names[1]}, on PLS1", across, up)
    observed = np.array([fit.correlations[0] for fit in fits])
    found.add("integration", table("r_pls", observed, shuffled), method, None, [shared], chart)


def _modules(study: Study, source: Any) -> tuple[list[str], Array, Array]:
    """Their names, the landmarks that are in any, and the number of each one's module."""
    layout = study.model.layout
    if isinstance(source, str) and source == "parts":
        if not layout.parts:
            raise ShapegasError("these specimens have no parts: give --modules a table instead")
        modules = dict(enumerate(layout.parts))
    else:
        modules = read_modules(source, layout.labels)
    names = list(dict.fromkeys(modules.values()))
    codes = np.array([names.index(name) for name in modules.values()])
    if not 2 <= len(names) <= MOST_MODULES or np.bincount(codes).min() < 2:
        raise ShapegasError(f"give 2 to {MOST_MODULES} modules, each with 2 landmarks or more")
    if len(codes) > MOST_LANDMARKS:
        raise ShapegasError(
            f"the modules can have {MOST_LANDMARKS:,} landmarks, not {len(codes):,}"
        )
    return names, np.array(list(modules)), codes


def _of_columns(study: Study, wanted: Any) -> tuple[list[str], Array, str, list[str]]:
    table, names = columns_of_study(study), []
    is_one = isinstance(wanted, str | PathLike)
    for word in ([wanted] if wanted in table else str(wanted).split(",")) if is_one else wanted:
        like = [name for name in study.groups if "*" in word and fnmatchcase(name, word.strip())]
        names += like or [find_column(word, table)]
    names = list(dict.fromkeys(names))
    block = np.column_stack([interpret(Variable(name, "number"), table[name])[0] for name in names])
    if block.dtype.kind != "f":
        raise ShapegasError("a column of --pls is empty")
    spreads, cautions = np.nanstd(block, axis=0), []
    if spreads.max() > UNLIKE_UNITS * spreads.min() > 0:
        cautions.append(
            f"{names[spreads.argmax()]} varies far more than the other columns, and so decides the "
            "result. If their units differ, standardise them first."
        )
    return names, block, f"{counted(len(names), 'variable')} ({listed(names, 4)})", cautions


def _of_a_study(study: Study, source: Any) -> tuple[list[str], Array, str, list[str]]:
    other = load_current(source)
    other.require_trusted()
    rows = {name: row for row, name in enumerate(other.names) if other.included[row]}
    matches, block = (
        match_names(study.names, rows),
        np.full((len(study.names), other.aligned[0].size), np.nan),
    )
    for row, name in enumerate(study.names):
        if name in matches:
            block[row] = other.aligned[rows[matches[name]]].ravel()
    return _coordinates(other), block, f"a second set of {len(other.model.labels):,} landmarks", []


def _rows(study: Study, used: Mask) -> Array:
    return study.aligned[used].reshape(used.sum(), -1)


def _coordinates(study: Study) -> list[str]:
    axes = "xyz"[: study.aligned.shape[2]]
    return [f"{axis}_{label}" for label in study.model.labels for axis in axes]

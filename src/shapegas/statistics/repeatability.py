"""How much of the variation is real, and how much comes from measuring again."""

import numpy as np

from shapegas.arrays import Array, Table
from shapegas.errors import ShapegasError
from shapegas.statistics.design import Design, sequential_bases


def repeatability(shapes: Array, subjects: Array, observers: Array | None = None) -> Table:
    """Variance components, by Henderson's method: the numbers of repeats need not be equal.

    A row's repeatability is the intraclass correlation of two measurements that differ in that way.
    """
    values = shapes.reshape(len(shapes), -1) - shapes.mean(axis=0).ravel()
    factors = {"subject": np.asarray(subjects, str)}
    terms: list[tuple[str, ...]] = [("subject",)]
    if observers is not None:
        factors["observer"] = np.asarray(observers, str)
        terms += [("observer",), ("subject", "observer")]
    design = Design(terms, factors, np.ones(len(values), bool))
    if not 1 < len(design.groups(["subject"])[0]) < len(values):
        raise ShapegasError("repeatability needs several subjects, and some measured twice or more")
    real, *observed, repeated = _components(values, [design.columns(term) for term in terms])
    between = np.nansum(observed) if np.isfinite(observed).any() else np.nan
    total = np.nansum([real, between, repeated])
    rows = {
        "between subjects": (real, np.nan),
        "between observers": (between, real / total),
        "within observers": (repeated, real / (real + repeated)),
    }
    rows = {source: row for source, row in rows.items() if np.isfinite(row[0])}
    variances, correlations = np.array(list(rows.values())).T
    return {
        "source": np.array(list(rows)),
        "variance": variances,
        "share": variances / total,
        "repeatability": correlations,
    }


def _components(values: Array, blocks: list[Array]) -> Array:
    """The variance of each block, then of the residuals; NaN where the design cannot tell."""
    bases = sequential_bases(blocks)
    ss = [np.square(basis.T @ values).sum() for basis in bases]
    df = np.array([basis.shape[1] for basis in bases])
    ss, df = [*ss, np.square(values).sum() - sum(ss)], np.append(df, len(values) - 1 - df.sum())
    expected = np.zeros((len(df), len(df)))
    expected[:-1, :-1] = [[np.square(basis.T @ block).sum() for block in blocks] for basis in bases]
    expected[:, -1] = df
    variances, known = np.full(len(df), np.nan), df > 0
    variances[known] = np.linalg.solve(expected[known][:, known], np.array(ss)[known])
    return variances.clip(0)

"""Procrustes ANOVA and regression, with sequential (type I) sums of squares."""

import numpy as np

from shapegas.arrays import Array, Table
from shapegas.errors import ShapegasError
from shapegas.runtime.progress import track
from shapegas.statistics.design import Design, sequential_bases
from shapegas.statistics.permutation import permutation_p

PERMUTATIONS = 999
SIGNIFICANT = 0.05


def procrustes_anova(
    shapes: Array, design: Design, permutations: int = PERMUTATIONS, seed: int = 0
) -> Table:
    """`shapes` are aligned coordinates, or scores on every mode, with a row for each table row.

    An interaction that adds nothing to the terms before it has no degrees of freedom, and no F.
    """
    values = shapes[design.used].reshape(design.used.sum(), -1)
    values = values - values.mean(axis=0)
    blocks = [design.columns(term) for term in design.terms]
    bases = sequential_bases(blocks)
    df = np.array([basis.shape[1] for basis in bases])
    _require_testable(design, df, len(values))
    ss = np.array([np.square(basis.T @ values).sum() for basis in bases])
    total, spare = np.square(values).sum(), len(values) - 1 - df.sum()
    residual = max(total - ss.sum(), 0)
    p = [
        permutation_p(values, blocks, term, design.subjects, permutations, seed)
        for term in track(range(len(blocks)), "Permuting", len(blocks))
    ]
    if np.isnan(p).all():
        raise ShapegasError(
            "no term can be tested, since each subject is a group of its own: "
            "a group needs several subjects"
        )
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "term": np.array([*map(":".join, design.terms), "Residuals", "Total"]),
            "df": np.array([*df, spare, len(values) - 1]),
            "ss": np.array([*ss, residual, total]),
            "r2": np.array([*ss, residual, np.nan]) / total,
            "f": np.array([*(ss / df / (residual / spare)), np.nan, np.nan]),
            "p": np.array([*p, np.nan, np.nan]),
        }


def _require_testable(design: Design, df: Array, count: int) -> None:
    for name, values in design.values.items():
        if len(set(values.tolist())) < 2:
            raise ShapegasError(f"{name} is {values[0]} for every specimen, so it explains nothing")
    if df.sum() >= count - 1:
        raise ShapegasError(
            f"the formula fits all {count} specimens exactly, which leaves nothing to test it "
            "against: groups need more than one specimen"
        )
    for number, term in enumerate(design.terms):
        if not df[number] and len(term) == 1:
            earlier = " and ".join(map(":".join, design.terms[:number])) or "a constant"
            raise ShapegasError(
                f"{term[0]} is confounded with {earlier}, so it can explain nothing more: "
                "leave it out, or put it first"
            )

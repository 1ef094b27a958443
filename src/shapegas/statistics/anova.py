"""Procrustes ANOVA and regression, with sums of squares of types I, II and III."""

import numpy as np

from shapegas.arrays import Array, Table
from shapegas.errors import ShapegasError
from shapegas.runtime.progress import track
from shapegas.statistics.design import Design, sequential_bases
from shapegas.statistics.effect import p_of, z_of
from shapegas.statistics.permutation import permuted_f

PERMUTATIONS = 999
SIGNIFICANT = 0.05
SS_TYPES = {
    "I": "sequential (type I) sums of squares",
    "II": "hierarchical (type II) sums of squares",
    "III": "marginal (type III) sums of squares (sum-to-zero contrasts, centred covariates)",
}


def procrustes_anova(
    shapes: Array,
    design: Design,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
    ss: str = "I",
    whitening: Array | None = None,
) -> Table:
    """`shapes` are aligned coordinates, or scores on every mode, with a row for each table row.

    An interaction that adds nothing to the terms before it has no degrees of freedom, and no F.
    A `whitening` matrix, which must keep a constant constant, gives generalised least squares.
    """
    values = shapes[design.used].reshape(design.used.sum(), -1)
    blocks = [design.columns(term) for term in design.terms]
    coded = [design.contrasts(term) for term in design.terms] if ss == "III" else blocks
    if whitening is not None:
        values = whitening @ values
        blocks, coded = ([whitening @ block for block in own] for own in (blocks, coded))
    values, bases = values - values.mean(axis=0), sequential_bases(blocks)
    _require_testable(design, np.array([basis.shape[1] for basis in bases]), len(values))
    total, spare = np.square(values).sum(), len(values) - 1 - sum(b.shape[1] for b in bases)
    residual = max(total - sum(np.square(basis.T @ values).sum() for basis in bases), 0)
    rows = []
    for term in track(range(len(blocks)), "Permuting", len(blocks)):
        order, place = _order_for(term, design, ss)
        ordered = [coded[number] for number in order]
        own = bases[term] if ss == "I" else sequential_bases(ordered[: place + 1])[place]
        if ss == "III" and own.shape[1] < bases[term].shape[1]:
            raise ShapegasError(
                f"{':'.join(design.terms[term])} has no type III test, as some combinations of "
                "groups have no specimens or go together: use --ss II"
            )
        f = permuted_f(values, ordered, place, design.subjects, permutations, seed)
        rows.append((own.shape[1], np.square(own.T @ values).sum(), p_of(f), z_of(f)))
    df, sums, p, z = map(np.array, zip(*rows))
    if np.isnan(p).all():
        raise ShapegasError(
            "no term can be tested, since each subject is a group of its own: "
            "a group needs several subjects"
        )
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "term": np.array([*map(":".join, design.terms), "Residuals", "Total"]),
            "df": np.array([*df, spare, len(values) - 1]),
            "ss": np.array([*sums, residual, total]),
            "r2": np.array([*sums, residual, np.nan]) / total,
            "f": np.array([*(sums / df / (residual / spare)), np.nan, np.nan]),
            "p": np.array([*p, np.nan, np.nan]),
            "z": np.array([*z, np.nan, np.nan]),
        }


def _order_for(term: int, design: Design, ss: str) -> tuple[list[int], int]:
    """The terms with those that it is adjusted for first; and its own place among them."""
    others = [number for number in range(len(design.terms)) if number != term]
    before = {
        "I": others[:term],
        "II": [n for n in others if not set(design.terms[n]) > set(design.terms[term])],
        "III": others,
    }[ss]
    return [*before, term, *(number for number in others if number not in before)], len(before)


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

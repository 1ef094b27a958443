"""A permutation test's p value, and its effect size Z. The observed value comes first."""

import numpy as np

from shapegas.arrays import Array

TIE = 1e-9
POWERS = np.linspace(-5, 5, 200)  # of Box and Cox; none is exactly 0
LEADING = 24


def p_of(values: Array, smaller: bool = False) -> float:
    """The share that are as large as the first; or as small."""
    if not np.isfinite(values[0]):
        return np.nan
    return float(
        np.mean(values <= values[0] * (1 + TIE) if smaller else values >= values[0] * (1 - TIE))
    )


def z_of(values: Array) -> float:
    """How many standard deviations the first lies out, once they are made as normal as can be."""
    if len(values) < 3 or not np.isfinite(values).all() or np.ptp(values) <= TIE * values.max():
        return np.nan
    logarithms = np.log(np.maximum(values, 1e-6 * np.median(values) + 1e-300))
    logarithms -= logarithms.mean()  # after which the likeliest power leaves the least variance
    some = logarithms[1 :: 1 + len(values) // 10_000]
    with np.errstate(over="ignore", invalid="ignore"):
        spreads = (np.expm1(np.outer(POWERS, some - some.mean())) / POWERS[:, None]).var(axis=1)
        power = POWERS[np.nanargmin(spreads)]
        normal = np.expm1(power * logarithms) / power
        return float((normal[0] - normal.mean()) / normal.std())


def leading_components(values: Array) -> Array:
    """Centred scores on the first principal components, which hold nearly all that a test sees.

    A permutation test on them is still exact, as the observed value is reduced in the same way.
    """
    values = values - values.mean(axis=0)
    if values.shape[1] <= LEADING:
        return values
    if values.shape[1] > len(values):
        variances, vectors = np.linalg.eigh(values @ values.T)
        return vectors[:, -LEADING:] * np.sqrt(variances[-LEADING:].clip(0))
    return values @ np.linalg.eigh(values.T @ values)[1][:, -LEADING:]

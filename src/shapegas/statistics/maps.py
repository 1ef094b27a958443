"""Where a term changes the shape, with p values that hold for all the points together.

At each point, each contrast has a statistic: its squared effect over the residual variance. The
residuals of the other terms are permuted, and a point's p value is the share of permutations whose
greatest statistic anywhere is as large (Westfall and Young, 1993; Freedman and Lane, 1983).
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from shapegas.arrays import Array
from shapegas.statistics.design import Design, sequential_bases
from shapegas.statistics.permutation import at_its_level, shuffles

MOST_IN_PAIRS = 6  # groups; more are each held against the first
_VALUES_AT_ONCE = 1 << 22
_TIE = 1e-5


class EffectMap(NamedTuple):
    """The `weights` of the specimens give the effect: a difference of groups, or one per unit."""

    contrast: str
    weights: Array
    statistic: Array
    p: Array


def effect_maps(
    values: Array, design: Design, name: str, permutations: int, seed: int
) -> list[EffectMap]:
    """Of one column, after all the others. `values` is (used specimens, points, numbers at each).

    It is empty if the column cannot be tested.
    """
    blocks = [design.columns([other]) for other in design.values if other != name]
    blocks.append(design.columns([name]))
    titles, contrasts = _contrasts(design, name)
    count, points, each = values.shape
    residuals, codes, spare = values.reshape(count, -1), None, count - 1
    if design.subjects is not None:
        residuals, levelled, codes = at_its_level(
            residuals, blocks, len(blocks) - 1, design.subjects
        )
        is_within = codes is not None and levelled[-1] is not blocks[-1]
        blocks, spare = (
            list(levelled),
            len(residuals) - (len(set(design.subjects)) if is_within else 1),
        )
    *others, own = sequential_bases(blocks)
    full = np.hstack([own, *others]).astype(np.float32)
    slopes = np.linalg.pinv(own.T @ blocks[-1], 1e-9)
    testable = np.isclose(contrasts @ slopes @ own.T @ blocks[-1], contrasts, atol=1e-6).all(axis=1)
    if not testable.any() or spare <= full.shape[1]:
        return []
    axes = contrasts[testable] @ slopes
    units = (axes / np.linalg.norm(axes, axis=1, keepdims=True)).astype(np.float32)
    residuals = (residuals - residuals.mean(axis=0)).astype(np.float32)
    residuals -= (rest := full[:, own.shape[1] :]) @ (rest.T @ residuals)

    def summed(sums: Array) -> Array:
        return np.square(sums).reshape(*sums.shape[:-1], points, each).sum(axis=-1)

    total = summed(residuals).sum(axis=0)
    floor = 1e-6 * total.mean() + 1e-30

    def statistics(orders: Array) -> Array:
        shuffled = full[orders].swapaxes(1, 2).reshape(-1, len(full))
        sums = (shuffled @ residuals).reshape(len(orders), full.shape[1], -1)
        left = np.maximum(total - summed(sums).sum(axis=1), floor) / (spare - full.shape[1])
        return summed(units @ sums[:, : own.shape[1]]) / left[:, None]

    observed, random = statistics(np.arange(len(full))[None])[0], np.random.default_rng(seed)
    step = 1 + _VALUES_AT_ONCE // (residuals.shape[1] * (full.shape[1] + len(units)))
    greatest = [
        statistics(shuffles(random, min(step, permutations - first), len(full), codes)).max((1, 2))
        for first in range(0, permutations, step)
    ]
    smaller = np.searchsorted(np.sort(np.concatenate(greatest)), observed * (1 - _TIE))
    p, weights = 1 - smaller / (permutations + 1), axes @ own.T
    if design.subjects is not None and codes is None:  # the subjects' means were tested
        _, whose, sizes = np.unique(design.subjects, return_inverse=True, return_counts=True)
        weights = (weights / sizes)[:, whose]
    return [
        EffectMap(*one) for one in zip(np.array(titles)[testable].tolist(), weights, observed, p)
    ]


def _contrasts(design: Design, name: str) -> tuple[list[str], Array]:
    if name in design.covariates:
        return [f"{name}, per unit"], np.ones((1, 1))
    groups = design.groups([name])[0]
    rows = np.eye(len(groups))
    pairs = [
        p for p in combinations(range(len(groups)), 2) if len(groups) <= MOST_IN_PAIRS or not p[0]
    ]
    titles = [f"{name}: {groups[b]} against {groups[a]}" for a, b in pairs]
    return titles, np.array([rows[b] - rows[a] for a, b in pairs])

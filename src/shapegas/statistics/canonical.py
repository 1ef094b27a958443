"""Axes that separate groups: canonical variates, and between-group principal components.

With more coordinates than specimens, both separate even random groups. So each specimen is also
scored on axes that were found without it (Cardini and Polly, 2020).
"""

from typing import NamedTuple

import numpy as np

from shapegas.arrays import Array
from shapegas.statistics.classification import folds_of, within_groups
from shapegas.statistics.design import group_means


class Ordination(NamedTuple):
    """Scores have a column for each axis. `shares` are of the variance between the groups."""

    fitted: Array
    cross_validated: Array
    shares: Array


def ordinate(
    scores: Array, labels: Array, canonical: bool, subjects: Array | None = None, seed: int = 0
) -> Ordination:
    """Canonical variates are in standard deviations within groups."""
    codes = np.unique(labels, return_inverse=True)[1]
    centre, axes, means, variances = _axes(scores, codes, canonical)
    held_out = np.empty((len(scores), axes.shape[1]))
    folds = folds_of(labels, np.arange(len(labels)) if subjects is None else subjects, seed)
    for held in (folds == fold for fold in np.unique(folds)):
        present, own_codes = np.unique(codes[~held], return_inverse=True)
        own_centre, own_axes, own_means, _ = _axes(scores[~held], own_codes, canonical)
        left, _, right = np.linalg.svd(own_means.T @ means[present], full_matrices=False)
        held_out[held] = (scores[held] - own_centre) @ own_axes @ left @ right
    return Ordination((scores - centre) @ axes, held_out, variances / (variances.sum() or 1))


def _axes(scores: Array, codes: Array, canonical: bool) -> tuple[Array, Array, Array, Array]:
    """The origin, the axes, the groups' means on them, and each one's variance between groups."""
    centre, sizes = scores.mean(axis=0), np.bincount(codes)
    means = group_means(scores, codes) - centre
    weighted = means * np.sqrt(sizes)[:, None]
    solved = np.linalg.solve(within_groups(scores, codes), weighted.T) if canonical else weighted.T
    variances, mixtures = np.linalg.eigh(weighted @ solved)
    count = min(len(sizes) - 1, scores.shape[1])
    variances, mixtures = variances[::-1][:count].clip(1e-300), mixtures[:, ::-1][:, :count]
    axes = solved @ (mixtures * np.where(mixtures[0] > 0, -1, 1)) / np.sqrt(variances)
    return centre, axes, means @ axes, variances

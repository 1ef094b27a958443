"""Specimens that lay upside down, among shapes whose two ends differ only a little.

Matched as they lay, such a batch would seem to be another shape. The part of each shape that
changes sign with a half turn shows it: the specimens then fall into two clusters, either side of 0.
"""

from collections.abc import Sequence

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.landmarking.elastic.matching import Match

TWO_CLUSTERS = 5.0  # the gain in log-likelihood over one normal distribution
DIRECTIONS = 2  # principal components in which the clusters are sought
OPPOSITE = -0.8  # the cosine of the angle between two poses


def turned_over(chosen: Sequence[Match], tried: Sequence[Sequence[Match]]) -> list[Match] | None:
    """The matches, with the rarer of two such clusters turned round; None if there is only one."""
    rivals = list(map(_half_turned, chosen, tried))
    rows = [row for row, rival in enumerate(rivals) if rival is not chosen[row]]
    if len(rows) < max(6, len(chosen) / 2):
        return None
    odd = np.array([(chosen[row].features - rivals[row].features)[:, :2].ravel() for row in rows])
    scores = np.linalg.svd(odd, full_matrices=False)[0][:, :DIRECTIONS]
    gain, rarer = max(map(_two_clusters, scores.T), key=lambda found: found[0])
    if gain < TWO_CLUSTERS:
        return None
    turned = set(np.array(rows)[rarer].tolist())
    return [rivals[row] if row in turned else one for row, one in enumerate(chosen)]


def _half_turned(chosen: Match, tried: Sequence[Match]) -> Match:
    """The best match that is about half a turn from the chosen one, or else that one itself."""
    opposite = [
        one
        for one in tried
        if one.contour.mirrored == chosen.contour.mirrored
        and (one.rotation * chosen.rotation.conjugate()).real < OPPOSITE
    ]
    return min(opposite, key=lambda one: one.pose_cost, default=chosen)


def _two_clusters(values: Array) -> tuple[float, Mask]:
    """How much likelier normal distributions about +m and -m are than one; and the rarer's rows."""
    positive = (values > 0).astype(float)
    floor = 1e-6 * np.square(values).mean() + 1e-300
    for _ in range(30):  # expectation maximisation
        share = np.clip(positive.mean(), 1e-9, 1 - 1e-9)
        middle = np.mean((2 * positive - 1) * values)
        variance = np.square(values).mean() - middle**2 + floor
        above = np.log(share) - (values - middle) ** 2 / (2 * variance)
        below = np.log(1 - share) - (values + middle) ** 2 / (2 * variance)
        positive = np.exp(above - np.logaddexp(above, below))
    two = np.logaddexp(above, below).sum() - len(values) * np.log(variance) / 2
    one = -len(values) * (np.log(values.var() + floor) + 1) / 2
    return float(two - one), values * (share - 0.5) < 0

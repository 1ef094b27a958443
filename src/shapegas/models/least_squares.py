"""The nearest points of a curved sheet, by Levenberg and Marquardt's method."""

from collections.abc import Callable

import numpy as np

from shapegas.arrays import Array

Bounds = tuple[Array | float, Array | float]

ANYWHERE = (-np.inf, np.inf)
_NUDGE = 1e-6


def least_squares_fit(
    sheet: Callable[[Array], Array],
    scores: Array,
    targets: Array,
    steps: int,
    bounds: Bounds = ANYWHERE,
    moving: int | None = None,
) -> Array:
    """Bring each row of `sheet(scores)` nearer its own target, by its first `moving` scores."""
    directions = np.eye(scores.shape[1])[:moving]
    identity, damping = np.eye(len(directions)), np.full((len(scores), 1, 1), 1e-3)
    here = sheet(scores := np.clip(scores, *bounds))
    for _ in range(steps):
        slopes = (sheet(scores[:, None] + _NUDGE * directions) - here[:, None]) / _NUDGE
        curvature = slopes @ slopes.swapaxes(1, 2)
        curvature += damping * identity * (curvature + 1e-12)
        step = np.linalg.solve(curvature, slopes @ (targets - here)[..., None])[..., 0]
        there = sheet(tried := np.clip(scores + step @ directions, *bounds))
        better = (squares(there - targets) < squares(here - targets))[:, None]
        scores, here = np.where(better, tried, scores), np.where(better, there, here)
        damping *= np.where(better, 0.3, 10)[:, None]
    return scores


def squares(rows: Array) -> Array:
    return np.square(rows).sum(axis=-1)

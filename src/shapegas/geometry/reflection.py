"""The plane about which a shape is symmetric, and where each of its points has its twin."""

from collections.abc import Callable

import numpy as np

from shapegas.arrays import Array, Points

ROUNDS = 40
TRIED = 12  # angles about each axis


def mirror_twins(points: Points, nearest: Callable[[Points], Points]) -> tuple[Points, float]:
    """Each point's mirror image, put back on the shape by `nearest`; and the mean gap, in radii."""
    centre, axes = points.mean(axis=0), np.linalg.eigh(np.cov(points.T))[1].T
    turns = np.linspace(0, np.pi, TRIED, endpoint=False)
    pairs = zip(*np.triu_indices(len(axes), 1))
    starts = [np.cos(turn) * axes[a] + np.sin(turn) * axes[b] for a, b in pairs for turn in turns]

    def settled(normal: Array, middle: Array, rounds: int) -> tuple[float, Array, Array, Points]:
        for _ in range(rounds):
            images = points - 2 * np.outer((points - middle) @ normal, normal)
            twins = nearest(images)
            middle, across = (points + twins).mean(axis=0) / 2, points - twins
            along = (points + twins) / 2 - middle
            normal = np.linalg.eigh(across.T @ across - 4 * along.T @ along)[1][:, -1]
        return float(np.linalg.norm(twins - images, axis=1).mean()), normal, middle, twins

    # A thin shape is nearly its own image in its own plane, where no point moves far.
    tried = [settled(normal, centre, 3) for normal in starts]
    _, normal, middle, _ = min(tried, key=lambda one: one[0] / np.std(points @ one[1]))
    gap, *_, twins = settled(normal, middle, ROUNDS)
    return twins, gap / float(np.sqrt(points.var(axis=0).sum()))

"""The covariance ratio (Adams, 2016): how much modules covary, over how much each does within."""

import numpy as np

from shapegas.arrays import Array, Shapes
from shapegas.statistics.permutation import orders_of


def covariance_ratios(shapes: Shapes, modules: Array, permutations: int, seed: int) -> Array:
    """A column for each two modules, which are numbered from 0; a row as observed, and then one
    for each time that the landmarks are dealt out at random."""
    count, landmarks, dimensions = shapes.shape
    rows = (shapes - shapes.mean(axis=0)).reshape(count, -1)
    squares = np.square(rows.T @ rows)
    np.fill_diagonal(squares, 0)
    squares = squares.reshape(landmarks, dimensions, landmarks, dimensions).sum(axis=(1, 3))
    kinds, ratios = np.arange(modules.max() + 1), []
    a, b = np.triu_indices(len(kinds), 1)
    for orders in orders_of(landmarks, None, permutations, seed, landmarks * len(kinds)):
        members = (modules[orders][:, None] == kinds[:, None]).astype(float)
        sums = (members.reshape(-1, landmarks) @ squares).reshape(members.shape) @ members.swapaxes(
            1, 2
        )
        ratios.append(np.sqrt(sums[:, a, b] / np.sqrt(sums[:, a, a] * sums[:, b, b])))
    return np.concatenate(ratios)

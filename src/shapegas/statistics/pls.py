"""Two-block partial least squares: the directions in two sets of columns that covary the most."""

from typing import NamedTuple

import numpy as np

from shapegas.arrays import Array
from shapegas.statistics.effect import leading_components
from shapegas.statistics.permutation import orders_of


class PartialLeastSquares(NamedTuple):
    """Axes and scores are for each block, with a column for each pair of axes."""

    singular_values: Array
    axes: tuple[Array, Array]
    scores: tuple[Array, Array]

    @property
    def correlations(self) -> Array:
        return _correlation(self.scores[0].T, self.scores[1].T)


def two_block_pls(first: Array, second: Array) -> PartialLeastSquares:
    """The columns are centred, and not scaled."""
    (a, a_axes), (b, b_axes) = _narrow(first), _narrow(second)
    left, values, right = np.linalg.svd(a.T @ b / (len(a) - 1), full_matrices=False)
    kept = values > 1e-10 * values[0]
    signs = np.sign((b_axes @ right.T).sum(axis=0) + 1e-300)[kept]
    left, right = left[:, kept] * signs, right[kept].T * signs
    return PartialLeastSquares(values[kept], (a_axes @ left, b_axes @ right), (a @ left, b @ right))


def permuted_correlations(
    first: Array, second: Array, subjects: Array | None, permutations: int, seed: int
) -> Array:
    """On the first pair of axes: as observed, and then with the second block's rows shuffled."""
    (a, b), found = map(leading_components, (first, second)), []
    for orders in orders_of(len(a), subjects, permutations, seed, b.size):
        shuffled = b[orders]
        products = a.T @ shuffled
        right = np.linalg.eigh(products.swapaxes(1, 2) @ products)[1][..., -1:]
        found.append(_correlation((products @ right)[..., 0] @ a.T, (shuffled @ right)[..., 0]))
    return np.concatenate(found)


def _narrow(values: Array) -> tuple[Array, Array]:
    """Centred, in no more columns than rows; and the way back to its own columns."""
    values = values - values.mean(axis=0)
    if values.shape[1] <= len(values):
        return values, np.eye(values.shape[1])
    axes, scores = np.linalg.qr(values.T)
    return scores.T, axes


def _correlation(a: Array, b: Array) -> Array:
    """Of centred rows."""
    return (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1) + 1e-300)

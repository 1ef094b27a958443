"""Whether something other than shape, such as how a specimen lay, goes together with a term."""

import numpy as np

from shapegas.arrays import Array
from shapegas.statistics.design import sequential_bases
from shapegas.statistics.permutation import permutation_p

PERMUTATIONS = 199
CHANCE = 0.02  # several things are held against each term, so this is below the usual 0.05


def goes_with(values: Array, columns: Array, least: float = 0.0) -> bool:
    """Whether a term's `columns` explain the values: past chance, and by `least` in their units."""
    values = np.asarray(values, float).reshape(len(values), -1)
    explained = sequential_bases([columns])[0].T @ (values - values.mean(axis=0))
    if np.sqrt(np.square(explained).sum() / len(values)) <= max(least, 1e-9):
        return False
    if np.square(explained).sum() > 0.999 * values.var(axis=0).sum() * len(values):
        return True  # however few the specimens
    return bool(permutation_p(values, [columns], 0, None, PERMUTATIONS, 0) <= CHANCE)

"""Shapes that evolved along a tree by Brownian motion. Rows are in the order of the tree's tips."""

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.statistics.effect import leading_components
from shapegas.statistics.permutation import orders_of, precision_for


class BrownianMotion:
    """Nodes come after their `parents`, and `lengths` are of the branches that lead to them."""

    def __init__(self, parents: Array, lengths: Array, tips: Array) -> None:
        below = np.zeros((len(parents), len(tips)), bool)
        below[tips, np.arange(len(tips))] = True
        for node in range(len(parents) - 1, 0, -1):
            below[parents[node]] |= below[node]
        self.shared = np.zeros(
            below.shape
        )  # the history that each node has in common with each tip
        for node in range(1, len(parents)):
            self.shared[node] = self.shared[parents[node]] + lengths[node] * below[node]
        self.covariance = self.shared[tips]
        variances, vectors = np.linalg.eigh(self.covariance)
        if variances[0] <= 1e-12 * variances[-1]:
            raise ShapegasError("two species of the tree are parted by branches of no length")
        self._root = (vectors / np.sqrt(variances)) @ vectors.T
        self._ones = self._root.sum(axis=1)
        self._weights = self._root @ self._ones / (self._ones @ self._ones)  # they give the root

    @property
    def whitening(self) -> Array:
        """It makes the species independent, and leaves a constant constant."""
        mirror = self._ones / np.linalg.norm(self._ones) + len(self._ones) ** -0.5
        return self._root - 2 * np.outer(mirror, mirror @ self._root) / (mirror @ mirror)

    def ancestors(self, values: Array) -> Array:
        """The likeliest value at every node, by generalised least squares."""
        root = self._weights @ values
        return root + self.shared @ (self._root @ (self._root @ (values - root)))

    def signal(self, values: Array) -> float:
        """Blomberg's K for many dimensions (Adams, 2014): 1 if it is as Brownian motion expects."""
        return float(self._signals(values[:, None])[0])

    def permuted_signals(self, values: Array, permutations: int, seed: int) -> Array:
        few = leading_components(values)
        few = (few / few.std()).astype(precision_for(few))
        batches = orders_of(len(few), None, permutations, seed, few.size)
        return np.concatenate([self._signals(few[orders.T]) for orders in batches], dtype=float)

    def _signals(self, values: Array) -> Array:
        """Of (species, sets, dimensions)."""
        count = len(values)
        weights, root = (one.astype(values.dtype) for one in (self._weights, self._root))
        offsets = (values - np.tensordot(weights, values, 1)).reshape(count, -1)
        plain, whitened = (
            np.square(own).sum(axis=0).reshape(values.shape[1:]).sum(axis=1)
            for own in (offsets, root @ offsets)
        )
        expected = (np.trace(self.covariance) - count / (self._ones @ self._ones)) / (count - 1)
        return plain / whitened / expected

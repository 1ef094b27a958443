"""The point distribution model: a mean shape, and the principal components about it."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from operator import add
from typing import ClassVar

import numpy as np

from shapegas.arrays import Array, Points, Shapes
from shapegas.errors import ShapegasError
from shapegas.models.base import LIMIT, ShapeModel, plausible_draws
from shapegas.options import ModelOptions
from shapegas.runtime.workers import SERIAL, Workers

FAINTEST = 1e-12  # a mode with less variance, relative to the first, is rounding error
_VALUES_AT_ONCE = 1 << 21


@dataclass(frozen=True, eq=False)
class LinearModel(ShapeModel):
    """`modes` is (modes, landmarks, dimensions), orthonormal. `shares` are of all the variance."""

    name: ClassVar[str] = "linear"
    mean: Points
    modes: Shapes
    variances: Array
    shares: Array

    def truncate(self, variance: float = 1.0, count: int | None = None) -> "LinearModel":
        """The first `count` modes, or the fewest that hold this share of the variance."""
        if count is None:
            enough = np.searchsorted(np.cumsum(self.shares), variance - FAINTEST) + 1
            count = int(enough) if variance < 1 else len(self.modes)
        modes, variances, shares = self.modes[:count], self.variances[:count], self.shares[:count]
        return replace(self, modes=modes, variances=variances, shares=shares)

    def kept(self, options: ModelOptions) -> "LinearModel":
        """With the modes that these settings ask for."""
        if options.modes and options.modes > len(self.modes):
            raise ShapegasError(
                f"{options.modes} modes were asked for, but only {len(self.modes)} have variance"
            )
        return self.truncate(options.share, options.modes)

    def project(self, shapes: Shapes) -> Array:
        scores = np.tensordot(shapes, self.modes, axes=((-2, -1), (1, 2)))
        scores -= np.tensordot(self.modes, self.mean)
        return scores

    def reconstruct(self, scores: Array) -> Shapes:
        scores = self.padded(scores)
        return self.mean + np.tensordot(scores, self.modes, axes=1)

    def nearest_plausible(self, shapes: Shapes, limit: float = LIMIT) -> Shapes:
        return self.reconstruct(np.clip(self.project(shapes), *self.bounds(limit)))

    def sample(self, count: int, seed: int = 0) -> Shapes:
        draws = plausible_draws(np.random.default_rng(seed), count, len(self.modes))
        return self.reconstruct(draws * self.deviations)

    @property
    def deviations(self) -> Array:
        return np.sqrt(self.variances)


@dataclass(frozen=True, eq=False)
class Sums:
    """All that a model needs to know of a batch of shapes. Those of separate batches add up."""

    count: int
    mean: Points
    scatter: Array  # (coordinates, coordinates), about the mean

    @classmethod
    def of(cls, aligned: Shapes) -> "Sums":
        mean = aligned.mean(axis=0)
        rows = (aligned - mean).reshape(len(aligned), -1)
        return cls(len(rows), mean, rows.T @ rows)

    def __add__(self, other: "Sums") -> "Sums":
        count, shift = self.count + other.count, other.mean - self.mean
        between = np.outer(shift, shift * (self.count * other.count / count))
        mean = self.mean + shift * (other.count / count)
        return Sums(count, mean, self.scatter + other.scatter + between)

    def model(self, divisor: str = "n-1") -> LinearModel:
        squares, vectors = _principal(self.scatter, _pattern(self.mean), self.mean, self.count)
        return _model(self.mean, vectors.T, squares, self.count, divisor)


def fit_linear(aligned: Shapes, divisor: str = "n-1", workers: Workers = SERIAL) -> LinearModel:
    """Every mode that has variance. Only the smaller of specimens and coordinates is squared."""
    aligned = np.asarray(aligned, float)
    if len(aligned) < np.prod(aligned.shape[1:]):
        return principal_components(aligned, divisor)[0]
    batches = np.array_split(aligned, 1 + aligned.size // _VALUES_AT_ONCE)
    rounds = (batches[n : n + workers.count * 8] for n in range(0, len(batches), workers.count * 8))
    sums = chain.from_iterable(workers.map(Sums.of, some) for some in rounds)  # few at a time
    return reduce(add, sums).model(divisor)


def principal_components(aligned: Shapes, divisor: str = "n-1") -> tuple[LinearModel, Array]:
    """The model and these shapes' scores, which cost nothing more when specimens are few."""
    aligned = np.asarray(aligned, float)
    count = len(aligned)
    if count >= np.prod(aligned.shape[1:]):
        linear = fit_linear(aligned, divisor)
        return linear, linear.project(aligned)
    mean = aligned.mean(axis=0)
    rows = (aligned - mean).reshape(count, -1)
    squares, vectors = _principal(rows @ rows.T, rows @ _pattern(mean), mean, count)
    lengths = np.sqrt(squares)
    modes = (vectors / lengths).T @ rows
    return _model(mean, modes, squares, count, divisor), vectors * lengths


def _principal(products: Array, signs: Array, mean: Points, count: int) -> tuple[Array, Array]:
    """Eigenvalues, largest first, and their vectors as columns, each on the side of `signs`."""
    if count < 2:
        raise ShapegasError(f"a model needs at least 2 specimens, not {count}")
    values, vectors = np.linalg.eigh(products)
    vectors *= np.where(signs @ vectors < 0, -1, 1)
    rounding = FAINTEST**2 * count * np.square(mean).sum()  # what identical shapes leave
    kept = np.count_nonzero(values > max(FAINTEST * values[-1], rounding))
    return values[::-1][:kept], vectors[:, ::-1][:, :kept]


def _pattern(mean: Points) -> Array:
    """An irregular direction that turns with the mean, to set the signs of the modes by.

    Neither the pose nor the order of the specimens, nor a symmetry, can then flip a score.
    """
    weights = np.sin(np.arange(1, 2 * len(mean) + 1) ** 2).reshape(2, -1, 1)
    return (weights[0] * mean + weights[1] * np.roll(mean, 1, axis=0)).ravel()


def _model(mean: Points, modes: Array, squares: Array, count: int, divisor: str) -> LinearModel:
    modes = np.ascontiguousarray(modes).reshape(-1, *mean.shape)
    variances = squares / (count if divisor == "n" else count - 1)
    return LinearModel(mean, modes, variances, squares / squares.sum())

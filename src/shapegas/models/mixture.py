"""A mixture of Gaussians over the linear model's scores, for shapes that fall into clusters."""

import warnings
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np

from shapegas.arrays import Array, Shapes
from shapegas.models.base import LIMIT, ShapeModel, plausible_draws, thinned
from shapegas.models.linear import LinearModel
from shapegas.options import ModelOptions

MOST_CLUSTERS = 8
SMALLEST_CLUSTER = 3
MOST_SPECIMENS = 5000


@dataclass(frozen=True, eq=False)
class MixtureModel(ShapeModel):
    """Each cluster has a weight, a centre, and axes (as rows) with their standard deviations."""

    name: ClassVar[str] = "mixture"
    linear: LinearModel
    weights: Array
    centres: Array
    axes: Array
    spreads: Array

    def project(self, shapes: Shapes) -> Array:
        return self.linear.project(shapes)

    def reconstruct(self, scores: Array) -> Shapes:
        return self.linear.reconstruct(scores)

    def nearest_plausible(self, shapes: Shapes, limit: float = LIMIT) -> Shapes:
        scores = self.project(shapes)[..., None, :]
        local = np.einsum("...cm,cam->...ca", scores - self.centres, self.axes)
        local = np.clip(local, -limit * self.spreads, limit * self.spreads)
        offers = self.centres + np.einsum("...ca,cam->...cm", local, self.axes)
        best = np.square(offers - scores).sum(axis=-1, keepdims=True).argmin(-2, keepdims=True)
        return self.reconstruct(np.take_along_axis(offers, best, axis=-2)[..., 0, :])

    def sample(self, count: int, seed: int = 0) -> Shapes:
        random = np.random.default_rng(seed)
        clusters = random.choice(len(self.weights), count, p=self.weights)
        scores = plausible_draws(random, count, len(self.deviations)) * self.spreads[clusters]
        for cluster, (centre, axes) in enumerate(zip(self.centres, self.axes)):
            scores[clusters == cluster] = centre + scores[clusters == cluster] @ axes
        return self.reconstruct(scores)

    @property
    def deviations(self) -> Array:
        return self.linear.deviations


def fit_mixture(
    aligned: Shapes, linear: LinearModel, options: ModelOptions, seed: int
) -> ShapeModel:
    """Expectation maximisation; the information criterion (BIC) picks the number of clusters."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    linear = linear.kept(options)
    unit = linear.deviations[0]
    scores = thinned(linear.project(aligned), MOST_SPECIMENS) / unit
    counts = range(1, min(MOST_CLUSTERS, max(1, len(scores) // SMALLEST_CLUSTER)) + 1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fits = [
            GaussianMixture(count, covariance_type=kind, reg_covar=1e-4, random_state=seed).fit(
                scores
            )
            for count, kind in product(counts, ("full", "tied"))
        ]
    # A cluster with no more shapes than scores is flat, and its own covariance would fit too well.
    fewest = {"full": max(SMALLEST_CLUSTER, scores.shape[1] + 2), "tied": SMALLEST_CLUSTER}
    sound = [f for f in fits if round(f.weights_.min() * len(scores)) >= fewest[f.covariance_type]]
    best = min(sound or fits[:1], key=lambda fit: fit.bic(scores))
    covariances = np.broadcast_to(best.covariances_, (*best.means_.shape, scores.shape[1]))
    variances, axes = np.linalg.eigh(covariances)
    spreads = np.sqrt(variances) * unit
    return MixtureModel(linear, best.weights_, best.means_ * unit, axes.swapaxes(1, 2), spreads)

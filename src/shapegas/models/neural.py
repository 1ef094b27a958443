"""Non-linear principal components: a small neural network turns scores into a shape."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from shapegas.arrays import Array, Shapes
from shapegas.models.base import thinned
from shapegas.models.curved import MOST_SPECIMENS, CurvedModel, standardised
from shapegas.models.linear import LinearModel
from shapegas.models.polynomial import SPECIMENS_PER_TERM, fit_polynomial
from shapegas.options import ModelOptions

MOST_NEURONS = 32
_STEPS = 300


@dataclass(frozen=True, eq=False)
class NeuralModel(CurvedModel):
    """One `hidden` layer of tanh neurons, beside a direct path from the scores."""

    name: ClassVar[str] = "neural"
    hidden: Array

    def features(self, scores: Array) -> Array:
        return _layers(scores, self.hidden)


def fit_neural(
    aligned: Shapes, linear: LinearModel, options: ModelOptions, seed: int
) -> NeuralModel:
    """The network and the training shapes' scores are learned together, by L-BFGS.

    Starting from the polynomial model's scores keeps the sheet from folding.
    """
    from scipy.optimize import minimize

    start = fit_polynomial(aligned, linear, options, seed)
    targets = thinned(start.linear.project(aligned), MOST_SPECIMENS)
    unit = np.sqrt(linear.variances.sum())
    count, inputs = start.examples.shape
    neurons = min(MOST_NEURONS, max(1, count // SPECIMENS_PER_TERM - inputs))
    hidden = np.random.default_rng(seed).normal(0, 0.7 / np.sqrt(inputs), (inputs + 1, neurons))
    # Noisy shapes get a stiffer network.
    decay = np.square(targets - start.sheet(start.examples)).sum() / count
    decay = decay / unit**2 + 1e-8

    def unpack(values: Array) -> tuple[Array, Array, Array]:
        """The last layer is linear, so it is solved for instead of being searched."""
        scores = standardised(values[: count * inputs].reshape(count, inputs))
        hidden = values[count * inputs :].reshape(inputs + 1, neurons)
        features = _layers(scores, hidden)
        penalty = decay * np.eye(features.shape[1])
        weights = np.linalg.solve(features.T @ features + penalty, features.T @ targets / unit)
        return scores, hidden, weights

    def loss(values: Array) -> tuple[float, Array]:
        scores, hidden, weights = unpack(values)
        features = _layers(scores, hidden)
        errors = features @ weights - targets / unit
        back = errors @ weights.T
        inner = back[:, inputs + 1 :] * (1 - features[:, inputs + 1 :] ** 2)
        by_scores = back[:, :inputs] + inner @ hidden[:inputs].T
        by_scores -= by_scores.mean(axis=0) + scores * (by_scores * scores).mean(axis=0)
        by_scores /= values[: count * inputs].reshape(count, inputs).std(axis=0)
        by_hidden = features[:, : inputs + 1].T @ inner + decay * hidden
        sizes = np.square(hidden).sum() + np.square(weights).sum()
        return (np.square(errors).sum() + decay * sizes) / 2, np.append(by_scores, by_hidden)

    first = np.append(start.examples, hidden)
    found = minimize(loss, first, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    scores, hidden, weights = unpack(found)
    return NeuralModel(start.linear, scores, weights * unit, hidden)


def _layers(scores: Array, hidden: Array) -> Array:
    inputs = np.concatenate([scores, np.ones_like(scores[..., :1])], axis=-1)
    return np.concatenate([inputs, np.tanh(inputs @ hidden)], axis=-1)

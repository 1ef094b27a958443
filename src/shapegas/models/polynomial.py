"""Polynomial regression: modes that curve, after Sozou and others."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import ClassVar

import numpy as np

from shapegas.arrays import Array, Shapes
from shapegas.models.base import thinned
from shapegas.models.curved import MOST_SPECIMENS, CurvedModel, standardised
from shapegas.models.least_squares import least_squares_fit
from shapegas.models.linear import LinearModel
from shapegas.options import ModelOptions

HIGHEST_DEGREE = 5
MOST_CURVED = 4  # later scores act linearly
SPECIMENS_PER_TERM = 3
_ROUNDS = 8
_STEP = 0.01


@dataclass(frozen=True, eq=False)
class PolynomialModel(CurvedModel):
    """Each row of `terms` lists the scores to multiply, padded with -1."""

    name: ClassVar[str] = "polynomial"
    terms: Array

    def features(self, scores: Array) -> Array:
        """Beyond the training shapes the sheet goes straight on, as high powers would run wild."""
        edge = np.clip(scores, *self.bounds(np.inf))
        features = _products(edge, self.terms)
        if np.array_equal(edge, scores):
            return features
        return features + (features - _products(edge - _STEP * (scores - edge), self.terms)) / _STEP


def fit_polynomial(
    aligned: Shapes, linear: LinearModel, options: ModelOptions, seed: int
) -> PolynomialModel:
    """Scores are added one at a time, each the first principal component of what is left.

    An early score may have wound through a sheet that needs two, so a fresh start is tried too.
    """
    most = len(linear.kept(options).modes)
    linear = linear.truncate(count=max(most, 50, len(linear.truncate(0.999).modes)))
    targets = thinned(linear.project(aligned), MOST_SPECIMENS)
    scores, left = targets[:, :0], targets
    for count in range(1, most + 1):
        direction = np.linalg.eigh(left.T @ left)[1][:, -1]
        new = left @ direction * np.sign(direction[np.abs(direction).argmax()])
        model = _settled(linear, np.column_stack([scores, new]), targets)
        if 1 < count <= MOST_CURVED:
            # Its scores may depend on each other, which spoils samples: it must be much better.
            fresh = _settled(linear, targets[:, :count], targets)
            model = fresh if _error(fresh, targets) < _error(model, targets) / 2 else model
        scores = model.examples
        left = targets - model.sheet(scores)
        unexplained = np.square(left).sum() / np.square(targets).sum()
        if unexplained <= (0 if options.modes else 1 - options.share) + 1e-20:
            break
    return model


def _settled(linear: LinearModel, scores: Array, targets: Array) -> PolynomialModel:
    """Fit the sheet to the scores and the scores to the sheet, by turns."""
    scores = standardised(scores)
    model = _regress(linear, scores, _best_terms(scores, targets), targets)
    for _ in range(_ROUNDS if scores.shape[1] <= MOST_CURVED else 0):
        scores = standardised(least_squares_fit(model.sheet, model.examples, targets, steps=1))
        model = _regress(linear, scores, model.terms, targets)
    return model


def _error(model: PolynomialModel, targets: Array) -> float:
    return float(held_out_error(model.features(model.examples), targets).sum())


def _regress(linear: LinearModel, scores: Array, terms: Array, targets: Array) -> PolynomialModel:
    weights = np.linalg.lstsq(_products(scores, terms), targets)[0]
    return PolynomialModel(linear, scores, weights, terms)


def _best_terms(scores: Array, targets: Array) -> Array:
    """The degree, and the number of scores that curve, with the least leave-one-out error."""
    count = scores.shape[1]
    choices = [_terms(count, 0, 1)] + [
        terms
        for curved in range(1, min(count, MOST_CURVED) + 1)
        for degree in range(2, HIGHEST_DEGREE + 1)
        if len(terms := _terms(count, curved, degree)) * SPECIMENS_PER_TERM <= len(scores)
    ]
    return min(choices, key=lambda terms: held_out_error(_products(scores, terms), targets).sum())


def held_out_error(features: Array, targets: Array) -> Array:
    """For each target, the summed squared error of predicting each row from all the others."""
    basis = np.linalg.qr(features)[0]
    freedom = np.maximum(1 - np.square(basis).sum(axis=1, keepdims=True), 1e-12)
    return np.square((targets - basis @ (basis.T @ targets)) / freedom).sum(axis=0)


def quadratic_terms(scores: Array) -> Array:
    return _products(scores, _terms(scores.shape[1], scores.shape[1], 2))


def _terms(count: int, curved: int, degree: int) -> Array:
    straight = [(*[-1] * (degree - 1), score) for score in range(curved, count)]
    return np.array([*combinations_with_replacement(range(-1, curved), degree), *straight])


def _products(scores: Array, terms: Array) -> Array:
    with_one = np.concatenate([scores, np.ones_like(scores[..., :1])], axis=-1)
    return with_one[..., terms].prod(axis=-1)

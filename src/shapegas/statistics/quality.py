"""The three usual measures of a linear model, against the number of modes."""

import numpy as np

from shapegas.arrays import Array, Table
from shapegas.errors import ShapegasError
from shapegas.models import fit_linear
from shapegas.models.base import plausible_draws

MOST_MODES = 30
MOST_LEFT_OUT_SINGLY = 100
FOLDS = 10
SAMPLES = 200


def quality_curves(shapes: Array, subjects: Array | None = None, seed: int = 0) -> Table:
    """From aligned shapes, or their scores on every mode. Errors are mean Procrustes distances.

    Compactness is the share of variance held. Generalisation is the error in reconstructing shapes
    that were left out, with their subjects. Specificity is from samples to the nearest real shape.
    """
    linear = fit_linear(rows := shapes.reshape(len(shapes), -1, 1))
    scores, random = linear.project(rows), np.random.default_rng(seed)
    linear = linear.truncate(count=MOST_MODES)
    return {
        "modes": np.arange(1, len(linear.modes) + 1),
        "compactness": np.cumsum(linear.shares),
        "generalisation": _generalisation(scores, len(linear.modes), subjects, random),
        "specificity": _specificity(scores, linear.deviations, random),
    }


def _generalisation(
    scores: Array, modes: int, subjects: Array | None, random: np.random.Generator
) -> Array:
    units = np.unique(
        np.arange(len(scores)) if subjects is None else subjects, return_inverse=True
    )[1]
    count = units.max() + 1
    if count < 3:
        raise ShapegasError(f"quality curves need at least 3 specimens or subjects, not {count}")
    folds = units if count <= MOST_LEFT_OUT_SINGLY else random.permutation(count)[units] % FOLDS
    errors = np.zeros(modes)
    for held in (folds == fold for fold in np.unique(folds)):
        others = fit_linear(scores[~held, :, None]).truncate(count=modes)
        left_out = scores[held, :, None]
        kept = np.pad(others.project(left_out), ((0, 0), (0, modes - len(others.modes))))
        squares = np.square(left_out - others.mean).sum(axis=1) - np.cumsum(kept**2, axis=1)
        errors += np.sqrt(squares.clip(0)).sum(axis=0)
    return errors / len(scores)


def _specificity(scores: Array, deviations: Array, random: np.random.Generator) -> Array:
    errors = np.zeros(len(deviations))
    leading, lengths = scores[:, : len(deviations)], np.square(scores).sum(axis=1, keepdims=True)
    for draw in plausible_draws(random, SAMPLES, len(deviations)) * deviations:
        squares = lengths + np.cumsum(draw * (draw - 2 * leading), axis=1)
        errors += np.sqrt(squares.min(axis=0).clip(0))
    return errors / SAMPLES

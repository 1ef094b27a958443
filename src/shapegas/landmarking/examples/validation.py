"""Cross-validation: the examples are held out in turn, and placed by a locator of the others."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.plane import as_points
from shapegas.landmarking.accuracy import LOST, Accuracy
from shapegas.landmarking.appearance.model import facing
from shapegas.landmarking.appearance.prior import spread
from shapegas.landmarking.examples.learning import Observed
from shapegas.landmarking.examples.locator import Locator
from shapegas.landmarking.examples.uncertainty import corrections
from shapegas.runtime.workers import Workers

ONE_AT_A_TIME, FOLDS = 5, 3  # so many examples are held out singly; more, in so many folds
FEWEST_FOR_A_CURVE, FOR_THE_CURVE = 4, 12  # examples, and held-out ones


class Trial(NamedTuple):
    """Rows of the examples."""

    learned_from: Array
    held_out: Array


def trials_of(count: int) -> list[Trial]:
    """The folds. With enough examples, a last trial learns from far fewer."""
    rows, folds = np.arange(count), count if count <= ONE_AT_A_TIME else FOLDS
    trials = [Trial(rows[rows % folds != n], rows[rows % folds == n]) for n in range(folds)]
    if count >= FEWEST_FOR_A_CURVE:
        few = spread(count, max(len(trials[0].learned_from) // 3, 1))
        rest = np.setdiff1d(rows, few)
        trials.append(Trial(few, rest[spread(len(rest), FOR_THE_CURVE)]))
    return trials


def validated(
    observed: Observed,
    locator_of: Callable[[int], Locator],
    trials: list[Trial],
    workers: Workers,
    task: str,
) -> Accuracy:
    """`locator_of` gives that of a trial, by its number."""
    count, landmarks = len(observed.examples), len(observed.prior.mean)
    tried = workers.here(
        partial(_tried, observed, locator_of), range(len(trials)), trials, task=task
    )
    misses, radii = np.full((2, count, landmarks), complex(np.nan, np.nan))
    has_curve, fewer, ratio = count >= FEWEST_FOR_A_CURVE, 0, 1.0
    for trial, (own_misses, own_radii) in list(zip(trials, tried))[: len(trials) - has_curve]:
        misses[trial.held_out], radii[trial.held_out] = own_misses, own_radii
    errors = np.abs(misses)
    if has_curve:
        both = np.array([np.abs(tried[-1][0]), errors[trials[-1].held_out]]).mean(axis=2)
        both = both.clip(1e-4, 2 * LOST)[:, np.isfinite(both[1])].sum(axis=1) + 1e-9
        fewer, ratio = len(trials[-1].learned_from), float(both[0] / both[1])
    found = errors.mean(axis=1) < 2 * LOST  # a miss says nothing of how near a find comes
    factors = corrections(errors[found], radii.real[found]) if found.any() else np.ones(1)
    upright = observed.prior.upright(np.array([one.facing() for one in observed.examples]))
    variation = np.abs(upright - upright.mean(axis=0)).mean(axis=0) * np.sqrt(count / (count - 1))
    return Accuracy(count, as_points(misses).astype(np.float32), variation, factors, fewer, ratio)


def _tried(
    observed: Observed, locator_of: Callable[[int], Locator], number: int, trial: Trial
) -> tuple[Array, Array]:
    locator, size = locator_of(number), (len(trial.held_out), len(observed.prior.mean))
    misses, radii = np.empty(size, complex), np.empty(size)
    for n, row in enumerate(trial.held_out):
        picture, shape, *_ = observed.examples[row]
        found, radii[n] = locator.refined(picture, locator.roughs(picture))
        misses[n] = (facing(picture, found.shape, found.rough.mirrored) - shape) / shape.std()
    return misses, radii

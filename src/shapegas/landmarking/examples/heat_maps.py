"""A heat map for each landmark, by ridge regression on the features of a look's patches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import linalg

from shapegas.arrays import Array
from shapegas.geometry.plane import as_complex
from shapegas.landmarking.appearance.model import Example
from shapegas.landmarking.examples.looks import (
    SMALLEST_RADIUS,
    Look,
    Reduction,
    close_window,
    in_context,
    look_at,
    wide_window,
)
from shapegas.landmarking.examples.variation import Variation, pose_of
from shapegas.pictures.grid import size_of
from shapegas.runtime.workers import Workers
from shapegas.vision.patches import PATCHES

FEWEST_WIDE, FEWEST_CLOSE = 8, 12  # looks, shared between the examples
REDUCED_BY = 20  # looks
WIDTH = 0.08  # of a landmark's heat, in radii; but never less than most of a patch
RIDGE = 0.5
BEND, BEND_WEIGHT = 0.2, 4  # radii, and examples
POSE_ERROR = 0.2


class Lesson(NamedTuple):
    """A look, and where the landmarks are in it."""

    look: Look
    shape: Array


@dataclass(frozen=True, eq=False)
class HeatMaps:
    """Heat is about 1 at an example's own landmark, and 0 elsewhere.

    `gram`, `cross` and `mass` are the regression's sums, so that more looks can be added. The
    object's usual radius is this `share` of its photo, and it lies at this `angle`.
    """

    reduction: Reduction
    variation: Variation
    examples: int
    share: float
    angle: float
    gram: Array
    cross: Array
    weights: Array
    is_adapted: bool = False

    @classmethod
    def learn(
        cls,
        reduction: Reduction,
        mean: Array,
        examples: Sequence[Example],
        lessons: Sequence[Sequence[Lesson]],
    ) -> "HeatMaps":
        shapes = np.array([one.facing() for one in examples])
        variation = Variation.of(shapes, mean, BEND, BEND_WEIGHT, POSE_ERROR)
        turns = np.array([variation.pose(shape)[1] for shape in shapes])
        angle = float(np.angle(np.sum(turns / np.abs(turns))))
        none = np.zeros(())
        untrained = cls(
            reduction, variation, len(shapes), _share(examples), angle, none, none, none
        )
        return untrained.taught(chain.from_iterable(lessons))

    @property
    def is_small(self) -> bool:
        """Whether the object takes more than the usual patches to be seen in its photo."""
        return bool(self.share * np.sqrt(PATCHES) < SMALLEST_RADIUS)

    def taught(self, lessons: Iterable[Lesson]) -> "HeatMaps":
        gram, cross = self.gram, self.cross
        for look, shape in lessons:
            width = max(WIDTH * shape.std(), 0.6 * abs(look.window.step))
            heat = np.exp(-((np.abs(look.window.places()[:, None] - shape) / width) ** 2) / 2)
            heat = (heat / (heat.sum(axis=0) + 0.1)).astype(np.float32)
            seen = in_context(look)
            seen = np.hstack([seen, np.ones((len(seen), 1), np.float32)])
            gram, cross = gram + seen.T @ seen, cross + seen.T @ heat
        ridge = RIDGE / np.sqrt(self.examples) * gram.diagonal()[:-1].mean()
        penalty = np.diag(np.append(np.full(len(gram) - 1, ridge), 0))
        weights = linalg.cho_solve(linalg.cho_factor(gram + penalty), cross)
        weights *= cross[-1] / ((weights * cross).sum(axis=0) + 1e-12)
        gram, cross, weights = (one.astype(np.float32) for one in (gram, cross, weights))
        return replace(self, gram=gram, cross=cross, weights=weights)

    def of(self, look: Look) -> Array:
        """(rows, columns, landmarks), for a reduced look."""
        heat = in_context(look) @ self.weights[:-1] + self.weights[-1]
        return heat.reshape(*look.window.shape, -1)


def lessons_of(
    examples: Sequence[Example], mean: Array, seed: int, workers: Workers
) -> tuple[Reduction, list[list[Lesson]]]:
    """Each example from afar and from near, at poses that are a little off."""
    wide, close = -(-FEWEST_WIDE // len(examples)), max(2, -(-FEWEST_CLOSE // len(examples)))
    jobs = [(n, copy) for copy in range(-wide, close) for n in range(len(examples))]
    jobs = [jobs[n] for n in np.random.default_rng(seed).permutation(len(jobs))]

    def lesson(job: tuple[int, int], reduction: Reduction | None = None) -> Lesson:
        number, copy = job
        random = np.random.default_rng([seed, number, copy + wide])
        seen = _lesson(examples[number], mean, _share(examples), copy, random)
        return seen._replace(look=reduction.reduced(seen.look)) if reduction else seen

    first = workers.here(lesson, jobs[:REDUCED_BY], task="Preparing the network")
    reduction = Reduction.of([one.look for one in first])
    lessons = [one._replace(look=reduction.reduced(one.look)) for one in first]
    rest = partial(lesson, reduction=reduction)
    lessons += workers.here(rest, jobs[REDUCED_BY:], task="Looking at the examples")
    return reduction, [
        [one for one, (own, _) in zip(lessons, jobs) if own == number]
        for number in range(len(examples))
    ]


def _lesson(
    example: Example, mean: Array, share: float, copy: int, random: np.random.Generator
) -> Lesson:
    """Copies from 0 up are close. Copy -1 is the photo as it is, and lower ones are wide too."""
    shape, noise = example.facing(), as_complex(random.standard_normal((3, 2)))
    centre, turn = pose_of(mean, shape)
    if copy >= 0:
        centre, turn = centre + 0.1 * turn * noise[0], turn * np.exp(0.1 * noise[1])
        window = close_window(mean, centre, turn, example.mirrored)._replace(shear=0.06 * noise[2])
    else:
        window = wide_window(example.picture, share, example.mirrored)
    if copy < -1:
        zoom = np.exp(0.35 * noise[0].real + 0.25j * noise[0].imag)
        kept = min(np.sqrt(PATCHES / np.prod(window.shape)), 1)
        window = window._replace(
            centre=centre + (window.centre - centre) * min(abs(zoom), 1) * kept,
            step=window.step * zoom,
            shape=(max(round(kept * window.shape[0]), 3), max(round(kept * window.shape[1]), 3)),
        )
    return Lesson(look_at(example.picture, window), shape)


def _share(examples: Sequence[Example]) -> float:
    shares = [one.shape.std() / np.sqrt(size_of(one.picture).prod()) for one in examples]
    return float(np.median(shares))

"""Cascaded regression: each landmark steps to its place, guided by ever smaller discs around it.

A step is a ridge regression on the edges and colours in the disc, learned from displaced copies of
the examples. The shape model only fills in what a disc cannot show, such as the place along an
edge, so that it does not flatten how specimens differ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg

from shapegas.arrays import Array
from shapegas.geometry.plane import as_complex, as_points, lattice
from shapegas.landmarking.appearance.cells import CHANNELS
from shapegas.landmarking.appearance.pyramid import Pyramid, samples
from shapegas.landmarking.examples.variation import Variation, pose_of
from shapegas.runtime.workers import Workers

# For each step: the radius of its disc, and the error that it learns to correct; both in radii.
SCHEDULE = ((0.4, 0.06), (0.25, 0.03), (0.15, 0.015), (0.1, 0.01), (0.06, 0.006))
REPEATS = 3
STILL = 0.02  # of a disc's radius: after a smaller move there is no need to repeat
CELLS = 6  # across a disc
COLOUR_WEIGHT = 1.5
DISTORTIONS = np.array([0.08, 0.04, 0.04, 0.04, 0.04])  # of a copy: turn and scale, shear, bends
RIDGE = 16
UNLIKE_AND_ALIKE = 0.3, 0.8  # correlations, at which none of a step is taken, and all of it
NOISE, UNLIKE_NOISE = 1, 60  # times that on the copies, for a disc of radius 1
BEND, BEND_WEIGHT = 0.03, 10  # radii, and examples

_PLACES = samples(CELLS, CELLS) * (2 / CELLS)
_FROM_MIDDLE = np.abs(lattice(CELLS, CELLS)).ravel() * (2 / CELLS)
_IN_DISC = np.flatnonzero(_FROM_MIDDLE < 1)
_WEIGHTS = np.outer([1] * 8 + [COLOUR_WEIGHT] * 3, np.exp(-(_FROM_MIDDLE[_IN_DISC] ** 2)))


class Copies(NamedTuple):
    """What one step sees of an example, as (landmarks, copies, ...), and the way back.

    Only `known` landmarks are learned from.
    """

    seen: Array
    offsets: Array
    known: Array


class Refined(NamedTuple):
    """The shape after each step, and how like the examples each landmark looked there."""

    shapes: Array
    likeness: Array


@dataclass(frozen=True, eq=False)
class Step:
    """For each landmark, `weights` take what differs from the `usual` to a move, in radii."""

    radius: float
    usual: Array
    weights: Array
    noise: Array

    @classmethod
    def learn(cls, radius: float, examples: Sequence[Copies]) -> "Step":
        each = []
        for landmark in range(len(examples[0].seen)):
            own = [one for one in examples if one.known[landmark]] or examples
            seen = np.concatenate([one.seen[landmark] for one in own], dtype=np.float32)
            offsets = np.concatenate([one.offsets[landmark] for one in own])
            each.append(_regression(seen, offsets, RIDGE / np.sqrt(len(own))))
        return cls(radius, *map(np.array, zip(*each)))

    def taken(self, pyramid: Pyramid, shape: Array, turn: complex) -> tuple[Array, Array]:
        for _ in range(REPEATS):
            seen = _describe(pyramid, shape[:, None, None] + turn * self.radius * _PLACES)
            moves = np.einsum("lf,lf->l", seen - self.usual, self.weights)
            shape = shape + turn * moves
            if np.abs(moves).max() < STILL * self.radius:
                break
        return shape, _correlation(seen, self.usual)


@dataclass(frozen=True, eq=False)
class Cascade:
    variation: Variation
    steps: tuple[Step, ...]
    examples: int

    @classmethod
    def learn(
        cls, mean: Array, shapes: Array, copies: Sequence[Sequence[Copies]], workers: Workers
    ) -> "Cascade":
        steps = workers.here(Step.learn, [radius for radius, _ in SCHEDULE], list(zip(*copies)))
        return cls(Variation.of(shapes, mean, BEND, BEND_WEIGHT, 1.0), tuple(steps), len(shapes))

    def refine(self, pyramid: Pyramid, shape: Array) -> Refined:
        taken = []
        for step in self.steps:
            moved, likeness = step.taken(pyramid, shape, self.variation.pose(shape)[1])
            shape = shape + np.interp(likeness, UNLIKE_AND_ALIKE, (0, 1)) * (moved - shape)
            doubt = step.radius * (NOISE + UNLIKE_NOISE * (1 - likeness) ** 2)
            shape = self.variation.likeliest(shape, doubt[:, None, None] * step.noise)
            taken.append((shape, likeness))
        return Refined(*map(np.array, zip(*taken)))


def copies_of(
    pyramid: Pyramid,
    shape: Array,
    known: Array,
    mean: Array,
    count: int,
    random: np.random.Generator,
) -> list[Copies]:
    """For each step. Half of the copies are displaced the opposite way to the other half."""
    turn, copies = pose_of(mean, shape)[1], []
    for radius, error in SCHEDULE:
        size = (len(shape), (count + 1) // 2)
        offsets = error * _normal(random, size) * random.uniform(0.3, 1.3, size)
        offsets = np.hstack([offsets, -offsets])
        warps = _normal(random, (*offsets.shape, len(DISTORTIONS))) * DISTORTIONS
        warps[..., 0] = np.exp(warps[..., 0])
        warps *= turn * radius
        middles = shape[:, None] - (warps * _terms(offsets / radius)).sum(axis=-1)
        terms = _terms(_PLACES.ravel()).T
        seen = [  # a copy at a time, as contrast is judged among the discs of one shape
            _describe(pyramid, middle[:, None] + warp @ terms).astype(np.float16)
            for middle, warp in zip(
                middles.T.astype(np.complex64), warps.swapaxes(0, 1).astype(np.complex64)
            )
        ]
        copies.append(Copies(np.stack(seen, axis=1), as_points(offsets).astype(np.float32), known))
    return copies


def _describe(pyramid: Pyramid, places: Array) -> Array:
    """A row for each disc."""
    cells = pyramid.describe(places.reshape(-1, *_PLACES.shape), np.zeros(_PLACES.size))
    cells = cells.reshape(len(cells), CHANNELS, -1)[:, : len(_WEIGHTS), _IN_DISC]
    return (cells * _WEIGHTS.astype(np.float32)).reshape(len(cells), -1)


def _regression(seen: Array, offsets: Array, ridge: float) -> tuple[Array, Array, Array]:
    usual = seen.mean(axis=0)
    seen -= usual
    gram = seen.T @ seen
    gram[np.diag_indices_from(gram)] += ridge * gram.diagonal().mean() + 1e-3
    factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
    weights = linalg.cho_solve(factor, seen.T @ offsets, check_finite=False)
    # What is left of the displacements, as the noise of a measurement that would leave as much.
    left, axes = np.linalg.eigh(np.cov((offsets - seen @ weights).T))
    noise = left / np.maximum(1 - left / offsets.var(), 0.05)
    return usual, as_complex(weights), axes * noise @ axes.T


def _terms(places: Array) -> Array:
    """Of a quadratic warp."""
    back = places.conj()
    return np.stack([places, back, places**2, back**2, places * back], axis=-1)


def _normal(random: np.random.Generator, size: tuple[int, ...]) -> Array:
    return as_complex(random.standard_normal((*size, 2)))


def _correlation(seen: Array, usual: Array) -> Array:
    """Of the edges alone, which change less than colours from one specimen to the next."""
    a, b = (rows[:, : 8 * len(_IN_DISC)] for rows in (seen, usual))
    a, b = (rows - rows.mean(axis=1, keepdims=True) for rows in (a, b))
    return (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1) + 1e-9)

"""The likeliest whole shape, given part of its skin or some of its landmarks; and how sure it is.

Pose, size and scores are found together, by Gauss-Newton steps. The uncertainty is that of the
normal distribution with the same curvature at the peak (Laplace's approximation).
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.linalg import expm

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.meshes import dot, lengths
from shapegas.geometry.nearest import NearestRows
from shapegas.geometry.oriented import Similarity
from shapegas.landmarking.completion.wholes import Wholes

INDEPENDENT = {2: 30, 3: 60}  # what a fragment's points are worth, as neighbours err together
SIDES = 0.08  # the weight on normals, which keeps a match on its own side of a thin wall
FINEST = 0.05  # of the group's variation: no gap is believed more exactly
TAILS = 3  # of Student's t
FRACTURE = 3  # times the noise: a point that lies deeper inside does not pull, nor cost more
SOUND = 10, 3  # skin with no fracture among it: its tails, and times what it is worth
POINT_NOISE = 0.015  # RMS radii, of a landmark
SAME_UNIT = 5  # standard deviations of size, within which the group's sizes are believed
STILL = 2e-4  # RMS radii
# The radius that held nine in ten true points, over the RMS distance. A normal law would give 1.5,
# but the approximation knows nothing of other peaks, of which an outline has more.
WITHIN_90 = {2: 4.5, 3: 2.4}


@dataclass(frozen=True, eq=False)
class Evidence:
    """Points of the specimen's skin, with their normals; and the `named` places of landmarks.

    The skin `is_sound` once any fracture has been taken out of it.
    """

    points: Points
    normals: Array
    numbers: Array
    named: Points
    is_sound: bool = False

    def without(self, fracture: Mask) -> "Evidence":
        return replace(self, points=self.points[~fracture], normals=self.normals[~fracture])

    def thinned(self, most: int) -> "Evidence":
        rows = np.linspace(0, len(self.points), min(most, len(self.points)), False).astype(int)
        return replace(self, points=self.points[rows], normals=self.normals[rows])


@dataclass(frozen=True, eq=False)
class Posterior:
    """The `pose` takes the specimen to the shape at the `scores`.

    `cost` is minus the logarithm of its probability, and `noise` the usual gap that is left.
    """

    pose: Similarity
    scores: Array
    cost: float = np.inf
    noise: float = 0.0
    precision: Array | None = None

    def radii(self, wholes: Wholes) -> Array:
        """For each landmark, in the specimen's unit."""
        assert self.precision is not None
        shape = wholes.shape_at(self.scores)
        rows, axes = _along_each_axis(np.arange(wholes.count), shape.shape[1])
        slopes = _slopes(wholes, shape, rows, axes)
        variances = dot(slopes, np.linalg.solve(self.precision, slopes.T).T)
        return WITHIN_90[shape.shape[1]] * np.sqrt(np.bincount(rows, variances)) / self.pose.scale


def fitted(wholes: Wholes, evidence: Evidence, start: Posterior, steps: int) -> Posterior:
    dimensions, count = wholes.mean.shape[1], wholes.count
    generators, pose, scores = _generators(dimensions), start.pose, start.scores
    held, axes = _along_each_axis(evidence.numbers, dimensions)
    tails, trust = SOUND if evidence.is_sound else (TAILS, 1)
    worth = trust * INDEPENDENT[dimensions] / max(len(evidence.points), 1)
    seen = _Skin(wholes) if len(evidence.points) else None
    prior = np.r_[np.full(1 + dimensions + len(generators), 1e-3), np.ones(wholes.freedom)]
    for _ in range(steps):
        shape, points = wholes.shape_at(scores), pose.of(evidence.points)
        normals, noise, cost = evidence.normals @ pose.turn, 0.0, float(scores @ scores / 2)
        rows, gaps, weights = np.empty(0, int), np.empty(0), np.empty(0)
        if seen:
            rows, gaps, distances = seen.matches(shape[count:], points, normals)
            noise = max(1.3 * float(np.median(distances)), FINEST * wholes.variation)
            misfits = np.square(distances / noise)
            broken = (gaps < 0) & (misfits > FRACTURE**2) & (not evidence.is_sound)
            weights = worth * (tails + 1) / (tails + misfits) / noise**2 * ~broken
            misfits[broken] = FRACTURE**2
            each = (tails + 1) / 2 * np.log1p(misfits / tails) + np.log(noise / pose.scale)
            cost += worth * each.sum()
        slips = (pose.of(evidence.named) - shape[evidence.numbers]).ravel()
        cost += float(np.square(slips / POINT_NOISE).sum() / 2)
        slopes = _slopes(wholes, shape, np.r_[rows + count, held], np.vstack([normals, axes]))
        weighted = slopes.T * np.r_[weights, np.full(len(slips), POINT_NOISE**-2)].astype("f4")
        precision, pull = weighted @ slopes + np.diag(prior), weighted @ np.r_[gaps, slips]
        pull[-len(scores) :] -= scores
        usual, spread = wholes.log_radius
        larger = (-np.log(pose.scale) - usual) / spread
        cost += min(abs(larger), SAME_UNIT) ** 2 / 2
        if abs(larger) < SAME_UNIT:
            precision[0, 0] += spread**-2
            pull[0] -= larger / spread
        found = Posterior(pose, scores, cost, noise, precision)

        step = np.linalg.solve(precision, pull)
        if (
            np.abs(slopes @ step).mean() < STILL / 10
            and np.abs(step[: 1 + dimensions]).max() < STILL
        ):
            break
        growth, shift, angles, change = np.split(step, np.cumsum([1, dimensions, len(generators)]))
        turn, factor = (
            expm(-np.tensordot(angles, generators, 1)),
            np.exp(-growth[0].clip(-0.2, 0.2)),
        )
        shift = factor * (pose.shift - shift) @ turn
        pose, scores = Similarity(pose.scale * factor, pose.turn @ turn, shift), scores + change
    return found


class _Skin:
    def __init__(self, wholes: Wholes) -> None:
        self.normals = wholes.normals
        self.spacing = wholes.spacing

    def matches(self, skin: Points, points: Points, normals: Array) -> tuple[Array, Array, Array]:
        """For each point: the nearest of the skin, its height above that, and its distance."""
        places = NearestRows(np.hstack([skin, SIDES * self.normals]))
        rows = places.to(np.hstack([points, SIDES * normals]))
        offsets = points - skin[rows]
        heights = dot(offsets, normals)
        aside = (lengths(offsets - heights[:, None] * normals) - self.spacing).clip(0)
        return rows, heights, np.hypot(heights, aside)


def _slopes(wholes: Wholes, shape: Points, rows: Array, towards: Array) -> Array:
    """How these points move in their directions: with size, shift, turn, and each score."""
    points, towards = shape[rows], towards.astype(np.float32)
    turning = dot(points @ _generators(shape.shape[1]), towards).T
    columns = [dot(points, towards), towards, turning, wholes.slopes(rows, towards)]
    return np.column_stack(columns).astype(np.float32)


@cache
def _generators(dimensions: int) -> Array:
    """A small turn in each plane."""
    axes = np.eye(dimensions)
    pairs = zip(*np.triu_indices(dimensions, 1))
    return np.array([np.outer(axes[a], axes[b]) - np.outer(axes[b], axes[a]) for a, b in pairs])


def _along_each_axis(rows: Array, dimensions: int) -> tuple[Array, Array]:
    return rows.repeat(dimensions), np.tile(np.eye(dimensions), (len(rows), 1))

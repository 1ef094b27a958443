"""How the examples' shapes vary, as a Gaussian that leaves room for what so few cannot show."""

from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.plane import as_points
from shapegas.runtime.compiled import kernel

BENDS = ((1.0, 1.0), (0.3, 0.5))  # width in radii, and variance
ALONE = 0.2  # the variance of a landmark on its own, likewise
ROBUST_BEYOND = 0.25  # radii: a landmark further from the mean's says less about the pose


@dataclass(frozen=True, eq=False)
class Variation:
    """The `mean` has a radius of about 1. The `covariance` is of x and y, landmark by landmark."""

    mean: Array
    covariance: Array

    @classmethod
    def of(
        cls, shapes: Array, near: Array, bend: float, weight: float, pose_error: float
    ) -> "Variation":
        """Shapes are posed by one `near` their mean. Smooth bends of this size, in radii, count
        as `weight` more examples.
        """
        poses = np.array([pose_of(near, shape) for shape in shapes])
        upright = (shapes - poses[:, :1]) / poses[:, 1:]
        mean = upright.mean(axis=0)
        seen = as_points(upright - mean).reshape(len(shapes), -1)
        apart = np.abs(mean - mean[:, None])
        bends = sum(variance * np.exp(-((apart / width) ** 2)) for width, variance in BENDS)
        bends += ALONE * np.eye(len(mean))
        scatter = seen.T @ seen + weight * bend**2 * np.kron(bends, np.eye(2))
        moves = pose_error * np.array([mean, 1j * mean, 0 * mean + 1, 0 * mean + 1j]).view(float)
        return cls(mean, scatter / (len(shapes) - 1 + weight) + moves.T @ moves)

    def pose(self, shape: Array) -> tuple[complex, complex]:
        return pose_of(self.mean, shape)

    def likeliest(self, shape: Array, noise: Array) -> Array:
        """Given a shape that was measured with this (landmarks, 2, 2) noise, in radii."""
        centre, turn = self.pose(shape)
        measured = ((shape - centre) / turn - self.mean).view(float)
        total, each = self.covariance.copy(), np.arange(len(noise))
        total.reshape(len(noise), 2, -1, 2)[each, :, each] += noise
        weights = np.linalg.solve(total, measured)
        return centre + turn * (self.mean + (self.covariance @ weights).view(complex))


def pose_of(mean: Array, shape: Array) -> tuple[complex, complex]:
    """The centre and the turn that bring the mean onto most of the shape."""
    return _robust_pose(np.array(mean, complex), np.array(shape, complex))


@kernel
def _robust_pose(mean: Array, shape: Array) -> tuple[complex, complex]:
    weights, centre, turn = np.ones(len(mean)), 0j, 0j
    for _ in range(5):
        total, own, goal, product, squares = weights.sum(), 0j, 0j, 0j, 0.0
        for i in range(len(mean)):
            own, goal = own + weights[i] / total * mean[i], goal + weights[i] / total * shape[i]
        for i in range(len(mean)):
            product += weights[i] * (mean[i] - own).conjugate() * shape[i]
            squares += weights[i] * abs(mean[i] - own) ** 2
        turn = product * (1 / squares) if product else 1e-6 + 0j
        centre = goal - turn * own
        for i in range(len(mean)):
            miss = abs(shape[i] - centre - turn * mean[i]) / abs(turn)
            weights[i] = 1 / (1 + (miss / ROBUST_BEYOND) ** 2)
    return centre, turn

"""The smooth deformation that best explains what each site saw: a Gaussian process's posterior."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from shapegas.arrays import Array
from shapegas.geometry.plane import as_complex, as_points
from shapegas.landmarking.picture.levels import Shifts
from shapegas.landmarking.picture.sight import Held

BENDS = ((0.7, 0.06), (0.25, 0.025), (0.08, 0.012))  # width and size, in radii
POSE_ERROR = 0.2  # in radii, in radians and in the logarithm of scale


def pose_of(mean: Array, shapes: Array) -> tuple[Array, Array]:
    """The centre and the turn that bring the mean onto each shape."""
    about = mean - mean.mean()
    turn = (shapes @ about.conj() / np.vdot(about, about).real)[..., None]
    return shapes.mean(axis=-1, keepdims=True) - turn * mean.mean(), turn


def departures(mean: Array, shapes: Array) -> Array:
    """From the mean, once the shapes are rid of their pose."""
    centre, turn = pose_of(mean, shapes)
    return (shapes - centre) / turn - mean


def covariance_of(mean: Array, variation: Array) -> Array:
    """Of the sites' coordinates: any smooth bend, the pose, and the (shapes, sites) variation."""
    squares = np.abs(mean[:, None] - mean) ** 2
    bends = sum(size**2 * np.exp(-squares / (2 * width**2)) for width, size in BENDS)
    moves = [*(variation / np.sqrt(len(variation) or 1)), POSE_ERROR * mean, POSE_ERROR * 1j * mean]
    flat = as_points(np.array(moves)).reshape(len(moves), -1)
    return np.kron(bends + POSE_ERROR**2, np.eye(2)) + flat.T @ flat


def deformed(
    mean: Array, covariance: Array, shape: Array, shifts: Shifts, held: Sequence[Held] = ()
) -> Array:
    """Sites that disagree with the rest count for less in a second solution."""
    centre, turn = pose_of(mean, shape)
    precisions = shifts.precisions.copy()
    pulls = precisions @ as_points(departures(mean, shape) + shifts.moves)[..., None]
    for rows, points, own in ((one.rows, one.points, one.precisions) for one in held):
        precisions[rows] += own
        pulls[rows] += own @ as_points((points - centre) / turn - mean[rows])[..., None]
    noise = np.linalg.inv(precisions)
    wanted, sites, doubt = (noise @ pulls).ravel(), np.arange(len(mean)), np.ones(len(mean))
    for _ in range(2):
        system = covariance.copy()
        system.reshape(len(mean), 2, -1, 2)[sites, :, sites] += noise * doubt[:, None, None]
        factor = linalg.cho_factor(system.T, overwrite_a=True, check_finite=False)
        moves = covariance @ linalg.cho_solve(factor, wanted, check_finite=False)
        misses = (moves - wanted).reshape(-1, 2)
        doubt = 1 + np.einsum("si,sij,sj->s", misses, precisions, misses) / 2
    return centre + turn * (mean + as_complex(moves.reshape(-1, 2)))

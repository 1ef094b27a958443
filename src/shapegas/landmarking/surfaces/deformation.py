"""Smooth deformations of the template: sums of fixed fields, so that neighbours move together.

The fields are the eigenvectors of a Gaussian process. A bend holds a vector for each of the first
few, and the sum of its squares is how unlikely it is.
"""

from typing import NamedTuple

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.rows import gaussian_kernel

RANK = 200
BUMPS = {0.8: 0.05, 0.3: 0.01}  # the width of each kind, in RMS radii, and its variance
AFFINE = 0.05  # the variance of shifts and stretches
ANCHOR_WEIGHT = 0.2  # against 1 for the whole surface


class Constraints(NamedTuple):
    """Points of the template that must go to these points of the specimen."""

    template: Points
    specimen: Points


NO_CONSTRAINTS = Constraints(np.empty((0, 3)), np.empty((0, 3)))


class DeformationModel:
    def __init__(self, points: Points) -> None:
        self.points = points
        self._knots = points[:RANK].astype(float)
        variances, fields = np.linalg.eigh(self._covariance(self._knots))
        self._fields = (fields / np.sqrt(np.maximum(variances, 1e-6)))[:, ::-1].copy()
        self.basis = self.basis_at(points)

    def basis_at(self, points: Points) -> Array:
        """The value of each field, smoothest first, at each point."""
        return (self._covariance(points.astype(float)) @ self._fields).astype(np.float32)

    def deformed(self, deformation: Array, points: Points | None = None) -> Points:
        """Where the bend takes these points; by default, the template's own."""
        if points is None:
            return self.points + self.basis[:, : len(deformation)] @ deformation
        return points + self.basis_at(points)[:, : len(deformation)] @ deformation

    def _covariance(self, points: Points) -> Array:
        bumps = sum(
            share * gaussian_kernel(points, self._knots, width) for width, share in BUMPS.items()
        )
        return bumps + AFFINE * (1 + points @ self._knots.T)

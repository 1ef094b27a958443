"""A shape on its way through a photo: as it was found, and as the cascade left it."""

from typing import NamedTuple

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.plane import as_points
from shapegas.geometry.spline import warp_weights
from shapegas.landmarking.appearance.prior import spread
from shapegas.landmarking.appearance.pyramid import Pyramid
from shapegas.landmarking.examples.cascade import Refined

MOST_SITES = 100  # landmarks that have a regression of their own; any others follow them
UNLIKE_AND_ALIKE = 0.5, 0.8  # correlations


class Rough(NamedTuple):
    """A shape in the group's handedness, and what its finder says of it.

    That is the appearance model's confidence; or the heat, and each site's `deviations`.
    """

    shape: Array
    mirrored: bool
    confidence: float
    deviations: Array | None = None
    pyramid: Pyramid | None = None  # so that the photo is decoded only once


class Located(NamedTuple):
    rough: Rough
    refined: Refined

    @property
    def shape(self) -> Array:
        """Where a photo is unlike the examples from near, the network knows best."""
        gain = np.interp(self.refined.likeness.mean(), UNLIKE_AND_ALIKE, (0, 1))
        gain = 1 if self.rough.deviations is None else gain
        rough = self.rough.shape
        return rough + gain * everywhere(rough, self.refined.shapes[-1] - rough[sites_of(rough)])


def sites_of(shape: Array) -> Array:
    return spread(shape.shape[-1], MOST_SITES)


def everywhere(shape: Array, at_sites: Array) -> Array:
    """Values at all the landmarks of a shape, from those at its sites."""
    if len(at_sites) == len(shape):
        return at_sites
    points = as_points(shape)
    return warp_weights(points[sites_of(shape)], points) @ at_sites

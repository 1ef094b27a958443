"""Sub-pixel outlines of a field, which is above 1 in an object."""

import numpy as np
from contourpy import contour_generator
from numpy.polynomial import Polynomial
from scipy import ndimage

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.curves import resample, signed_area

MOST_POINTS = 2000
# Each point moves towards its neighbours, and then away, which undoes the shrinking.
_SMOOTHING = (Polynomial([0.25, 0.5, 0.25]) ** 3 * Polynomial([-0.26, 1.52, -0.26]) ** 3).coef


def outer_contour(field: Array, inside: Mask) -> Points:
    """The outline of one connected piece. It closes along the outer edge of the outer pixels."""
    rows, columns = (np.flatnonzero(inside.any(axis=axis)) for axis in (1, 0))
    corner = np.maximum([columns[0] - 1, rows[0] - 1], 0)
    crop = np.s_[corner[1] : rows[-1] + 2, corner[0] : columns[-1] + 2]
    # Where another piece abuts this one, the line runs halfway between them.
    own = np.where(inside[crop] | (field[crop] <= 1), field[crop], 2 - field[crop])
    padded = np.pad(own, 1, mode="edge")
    for edge in (padded[0], padded[-1], padded[:, 0], padded[:, -1]):
        np.minimum(edge, 2 - edge, out=edge)
    # Just under 1, so that a mask's pixels that meet at a corner stay joined.
    lines = contour_generator(z=padded, line_type="Separate").lines(1 - 1e-3)
    contour = max(
        (np.asarray(line)[:-1] for line in lines), key=lambda line: abs(signed_area(line))
    )
    contour = contour if signed_area(contour) > 0 else contour[::-1]
    return _smoothed(contour) + corner - 1


def _smoothed(contour: Points) -> Points:
    """Without the pixels' staircase."""
    contour = resample(contour, max(len(contour), 16))
    contour = ndimage.convolve1d(contour, _SMOOTHING, axis=0, mode="wrap")
    return resample(contour, MOST_POINTS) if len(contour) > MOST_POINTS else contour

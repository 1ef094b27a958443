"""Older ways to describe a shape: elliptic Fourier coefficients, and plain measurements."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from shapegas.arrays import Array, Points, Shapes

MOST_COMPARED = 200  # points, among which the farthest two are first sought


def elliptic_fourier(outlines: Shapes, harmonics: int) -> Array:
    """(outlines, harmonics, 4): Kuhl and Giardina's a, b, c and d, from each one's first point."""
    steps = np.roll(outlines, -1, axis=1) - outlines
    lengths = np.maximum(np.linalg.norm(steps, axis=2), 1e-300)
    ends = np.pad(lengths.cumsum(axis=1), ((0, 0), (1, 0)))
    perimeters, slopes, found = ends[:, -1:], steps / lengths[..., None], []
    for harmonic in range(1, harmonics + 1):
        waves = np.diff(np.exp(2j * np.pi * harmonic * ends / perimeters), axis=1)
        sums = np.einsum("np,npd->nd", waves, slopes) * perimeters / (2 * (np.pi * harmonic) ** 2)
        found.append(np.stack([sums.real, sums.imag], axis=2).reshape(-1, 4))
    return np.stack(found, axis=1)


def extents(points: Points) -> Array:
    """The greatest length; the greatest width across that; and in 3D, the depth across both."""
    found = []
    for _ in range(points.shape[1]):
        span = _longest_span(points)
        found.append(np.linalg.norm(span))
        points = points - np.outer(points @ span, span) / (span @ span or 1)
    return np.array(found)


def _longest_span(points: Points) -> Array:
    """Of many points, a sample gives the start, and each end then moves to the farthest point."""
    some = points[:: 1 + (len(points) - 1) // MOST_COMPARED]
    start, end = some[list(divmod(int(squareform(pdist(some)).argmax()), len(some)))]
    for _ in range(4 * (len(some) < len(points))):
        start, end = end, points[np.square(points - end).sum(axis=1).argmax()]
    return end - start

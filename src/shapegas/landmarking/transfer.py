"""Points named on a few specimens, carried to the others by the landmarks around them."""

from collections.abc import Mapping

import numpy as np

from shapegas.arrays import Array, Points, Shapes
from shapegas.geometry.spline import warp_weights

ALIKE = 2  # how much more a source counts for being near in shape: a power of the distance


def carry(
    landmarks: Shapes,
    aligned: Shapes,
    named: Mapping[int, Mapping[str, list[float]]],
    bodies: Array,
) -> tuple[tuple[str, ...], Shapes]:
    """Every label of `named` (by row, then label) on every specimen, in the order first seen.

    A point becomes a weighted sum of its specimen's landmarks, which any other specimen's
    landmarks can fill in; of several `bodies`, only those of the one that it lies nearest. A
    specimen keeps the points that it was given.
    """
    labels = list(dict.fromkeys(label for points in named.values() for label in points))
    sums = np.zeros((len(landmarks), len(labels), landmarks.shape[2]))
    totals = np.zeros((len(landmarks), len(labels), 1))
    flat = aligned.reshape(len(aligned), -1)
    squares = np.einsum("ij,ij->i", flat, flat)
    for row, points in named.items():
        columns = [labels.index(label) for label in points]
        given: Points = np.array(list(points.values()))
        distances = np.maximum(squares + squares[row] - 2 * flat @ flat[row], 1e-12)
        trust = distances[:, None, None] ** (-ALIKE / 2)
        nearest = bodies[np.linalg.norm(given[:, None] - landmarks[row], axis=2).argmin(axis=1)]
        weights = np.zeros((len(given), len(bodies)))
        for body in np.unique(nearest):
            own, rows = nearest == body, bodies == body
            weights[np.ix_(own, rows)] = warp_weights(landmarks[row, rows], given[own])
        sums[:, columns] += trust * (weights @ landmarks)
        totals[:, columns] += trust
    carried = sums / totals
    for row, points in named.items():
        carried[row, [labels.index(label) for label in points]] = list(points.values())
    return tuple(labels), carried

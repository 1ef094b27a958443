"""The inner loop: how well the mean picture's window about each site fits, at each shift."""

import numpy as np
from numpy import float32

from shapegas.arrays import Array
from shapegas.runtime.compiled import kernel


@kernel
def correlate(
    seen: Array, windows: Array, weights: Array, corners: Array, centred: bool, scores: Array
) -> None:
    """Fill `scores` (sites, shifts down, shifts across) with normalised correlations.

    `seen` is (rows, columns, channels). `windows` (sites, side, side times channels) are already
    weighted and normalised. `corners` are the row and column where each lies at the first shift.
    """
    rows, columns, channels = seen.shape
    side, flat = len(weights), seen.reshape(rows, -1)
    sums, squares = np.zeros((rows, columns), float32), np.zeros((rows, columns), float32)
    for y in range(rows):
        for x in range(columns):
            total, square = float32(0), float32(0)
            for channel in range(channels):
                total += seen[y, x, channel]
                square += seen[y, x, channel] ** 2
            sums[y, x], squares[y, x] = total, square
    area = weights.sum()
    for site in range(len(windows)):
        for down in range(scores.shape[1]):
            for across in range(scores.shape[2]):
                top, left = corners[site, 0] + down, corners[site, 1] + across
                product, total, square = float32(0), float32(0), float32(0)
                for y in range(side):
                    window, line = windows[site, y], flat[top + y, left * channels :]
                    for i in range(len(window)):
                        product += window[i] * line[i]
                    for x in range(side):
                        total += weights[y, x] * sums[top + y, left + x]
                        square += weights[y, x] * squares[top + y, left + x]
                if centred:
                    square -= total * total / (area * channels)
                scores[site, down, across] = product / np.sqrt(square + 0.01 * area)

"""Where on a contour the template's first node may lie, by the rigid correlation of the two."""

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.landmarking.elastic.template import NODES, STEP
from shapegas.runtime.compiled import kernel

MOST_PEAKS = 4
WEAKEST_PEAK = 0.6  # of the highest correlation
APART = 8  # nodes; starts that are nearer end in the same match


@kernel
def likely_starts(
    features: Array, seen: Mask, nodes: Array, free: Mask, usual: Array, spread: int
) -> Array:
    """In samples: the peaks, the best for each `usual` turn, and `spread` more at even steps."""
    real, imag = _correlation(_signals(features.T[::STEP], seen[::STEP]), _signals(nodes, ~free))
    heights = np.sqrt(real**2 + imag**2)
    peaks, lowest = np.zeros(NODES), WEAKEST_PEAK * heights.max()
    for i in range(NODES):
        if heights[i] >= max(heights[i - 1], heights[i + 1 - NODES], lowest):
            peaks[i] = heights[i] + 1e-30
    wanted = [int(heights.argmax())]
    peaks[wanted[0]] = 0
    while len(wanted) < MOST_PEAKS and peaks.max() > 0:
        wanted.append(int(peaks.argmax()))
        peaks[wanted[-1]] = 0
    for turn in usual:
        wanted.append(int((real * turn[0, 0] - imag * turn[0, 1]).argmax()))
    for start in range(0, NODES * (spread > 0), NODES // max(spread, 1)):
        wanted.append(start)
    starts, count = np.empty(len(wanted)), 0
    for start in wanted:
        is_new = True
        for other in starts[:count]:
            is_new &= APART < abs(start - other) < NODES - APART
        starts[count], count = start, count + is_new
    return STEP * starts[:count]


@kernel
def _signals(features: Array, shown: Mask) -> Array:
    """Centred position, and tangent, twice round the ring."""
    signals = np.empty((4, 2 * NODES), np.float32)
    for row in range(4):
        total, count = 0.0, 1e-9
        for i in range(NODES * (row < 2)):
            total, count = total + features[i, row] * shown[i], count + shown[i]
        for i in range(NODES):
            signals[row, i] = signals[row, NODES + i] = (features[i, row] - total / count) * shown[
                i
            ]
    return signals


@kernel
def _correlation(own: Array, theirs: Array) -> tuple[Array, Array]:
    """Of complex numbers, at each shift."""
    real, imag = np.zeros(NODES, np.float32), np.zeros(NODES, np.float32)
    for row in (0, 2):
        for i in range(NODES):
            x, y = theirs[row, i], theirs[row + 1, i]
            for shift in range(NODES):
                real[shift] += own[row, i + shift] * x + own[row + 1, i + shift] * y
                imag[shift] += own[row + 1, i + shift] * x - own[row, i + shift] * y
    return real, imag

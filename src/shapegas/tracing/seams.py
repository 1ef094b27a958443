"""Creases that run inward from the notches of an outline, where two parts may touch."""

import numpy as np
from scipy import ndimage

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.curves import resample
from shapegas.runtime.compiled import kernel
from shapegas.tracing.morphology import fill_holes, subsample

MOST_SEAMS = 8
_SAMPLES = 600
_FAINTEST = 0.06  # a crease is darker than both its sides by this share
_DEEPEST = 0.2  # darker counts no more, so that one dark spot cannot draw a seam out
_WEAKEST = 0.4  # the depths along a seam, less the faintest, add up to this or more
_PATIENCE = 0.5  # how much of that sum a seam may lose where its crease is broken
_STEPS, _LANES = 160, 121


def find_seams(outline: Points, pixels: Array, inside: Mask) -> tuple[Points, ...]:
    """The seams of the object whose pixels are `inside`, clearest first."""
    size = float(np.sqrt(np.count_nonzero(inside)))
    starts, directions = _notches(resample(outline, _SAMPLES), size)
    if not len(starts) or np.ptp(np.quantile(subsample(pixels[..., 0], inside), [0.25, 0.75])) < 5:
        return ()  # nothing to start from, or a flat silhouette
    unit = max(size / 220, 0.6)
    shade = ndimage.uniform_filter(
        pixels[..., pixels.shape[2] // 2].astype(np.float32), 2 * round(unit) + 1
    )
    shade = np.where(inside, np.log(shade + 20), np.float32(0))  # a hole is the deepest crease
    shade[~fill_holes(inside)] = np.nan

    found = []
    for start, inward in zip(starts, directions):
        forward, sideways = 2 * unit * inward, unit * np.array([-inward[1], inward[0]])
        lanes, score = _darkest_path(shade, start, forward, sideways)
        if score > _WEAKEST:
            lanes = ndimage.gaussian_filter1d(lanes, 1.5, mode="nearest")
            path = start + np.outer(np.arange(len(lanes)), forward) + np.outer(lanes, sideways)
            path[0] = start
            found.append((score, path))
    return tuple(path for _, path in sorted(found, key=lambda seam: -seam[0])[:MOST_SEAMS])


def _notches(contour: Points, size: float) -> tuple[Points, Points]:
    """The sharpest concave places, and the direction in which each points."""
    perimeter = np.linalg.norm(contour[1] - contour[0]) * _SAMPLES
    reach = int(np.clip(0.05 * size / perimeter * _SAMPLES, 2, _SAMPLES // 8))
    before, after = (
        contour - np.roll(contour, reach, axis=0),
        np.roll(contour, -reach, axis=0) - contour,
    )
    before, after = before @ [1, 1j], after @ [1, 1j]
    turn = -np.angle(after * before.conj(), deg=True)
    turn[turn < -170] += 360
    peaks = np.flatnonzero(
        (turn > 35) & (turn == ndimage.maximum_filter1d(turn, 2 * reach + 1, mode="wrap"))
    )
    peaks = peaks[np.argsort(-turn[peaks])[: 2 * MOST_SEAMS]]
    inward = np.exp(1j * np.angle(before[peaks] - after[peaks]))
    return contour[peaks], np.stack([inward.real, inward.imag], axis=1)


@kernel
def _darkest_path(
    shade: Array, start: Array, forward: Array, sideways: Array
) -> tuple[Array, float]:
    """Dynamic programming over steps forward and lanes aside; it ends where it scores best."""
    middle = _LANES // 2
    totals = np.full((_STEPS, _LANES), -np.inf)
    came_from = np.zeros((_STEPS, _LANES), np.int64)
    for lane in range(middle - 3, middle + 4):
        totals[0, lane] = 0
    profile = np.empty(_LANES)
    best, last, last_lane = 0.0, 0, middle
    for step in range(1, _STEPS):
        for lane in range(_LANES):
            x = int(start[0] + step * forward[0] + (lane - middle) * sideways[0] + 0.5)
            y = int(start[1] + step * forward[1] + (lane - middle) * sideways[1] + 0.5)
            within = 0 <= x < shade.shape[1] and 0 <= y < shade.shape[0]
            profile[lane] = shade[y, x] if within else np.nan
        for lane in range(5, _LANES - 5):
            left, right = profile[lane - 5], profile[lane + 5]
            depth = 0.8 * min(left, right) + 0.2 * max(left, right) - profile[lane]
            if np.isnan(left + profile[lane] + right):
                if step > 5:
                    continue
                depth = _FAINTEST
            gain = min(depth, _DEEPEST) - _FAINTEST
            for source in range(lane - 2, lane + 3):
                total = totals[step - 1, source] + gain - 0.01 * (source - lane) ** 2
                if total > totals[step, lane] and total > best - _PATIENCE:
                    totals[step, lane], came_from[step, lane] = total, source
            if totals[step, lane] > best:
                best, last, last_lane = totals[step, lane], step, lane
    lanes = np.empty(last + 1)
    for step in range(last, -1, -1):
        lanes[step] = last_lane - middle
        last_lane = came_from[step, last_lane]
    return lanes, best

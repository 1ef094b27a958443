"""Curves between named landmarks: traced on the examples, and then learned like any landmark."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import ndimage
from skimage.graph import route_through_array

from shapegas.arrays import Array
from shapegas.geometry.curves import resample
from shapegas.geometry.plane import as_complex, as_points, lattice
from shapegas.landmarking.appearance.model import Example, facing, finest
from shapegas.landmarking.appearance.prior import spread
from shapegas.runtime.workers import Workers

CHORD, SIDE = 128, 225  # samples between a curve's ends, and across the square about them
BLURS = (0.005, 0.01, 0.02)  # radii: about half the width of a line
FAINT = 0.15  # of the strength at the curve's ends: any line that is stronger will do
OFF_THE_LINE = 8  # times the cost of a step along one
CORRIDOR = 0.15  # chords, by which an example's curve may leave the usual one
MOST_TRIED = 5  # examples, to choose between lines and edges

_SQUARE = lattice(SIDE, SIDE) / CHORD + 0.5  # in which the curve runs from 0 to 1
_ENDS = [(SIDE // 2, SIDE // 2 + way * CHORD // 2) for way in (-1, 1)]


def traced(examples: Sequence[Example], ends: Array, count: int, workers: Workers) -> Array:
    """(examples, count): evenly along the line or the edge that joins two landmarks."""
    tried = workers.here(
        lambda row: [_path(cue) for cue in _cues(examples[row], ends)],
        spread(len(examples), MOST_TRIED),
    )
    cue = int(np.mean([[strength for _, strength in own] for own in tried], axis=0).argmax())
    paths = np.array([own[cue][0] for own in tried])
    usual = paths[np.abs(paths - paths[:, None]).mean(axis=2).sum(axis=1).argmin()]
    away = np.abs(_SQUARE[..., None] - usual[::2]).min(axis=-1)
    along = partial(_along, ends, count, cue, 1 + (away / CORRIDOR) ** 4)
    return np.array(workers.here(along, examples))


def _along(ends: Array, count: int, cue: int, toll: Array, example: Example) -> Array:
    start, end = example.facing()[ends]
    path = as_complex(
        resample(as_points(_path(_cues(example, ends)[cue], toll)[0]), count + 2, False)
    )
    return facing(example.picture, start + (end - start) * path[1:-1], example.mirrored)


def _cues(example: Example, ends: Array) -> Array:
    """How strongly each sample lies on a dark line, a light line, and an edge; in like units."""
    shape = example.facing()
    start, end = shape[ends]
    pyramid = finest(example.picture, shape.std(), True, example.mirrored)
    values, cues = pyramid.values(start + (end - start) * _SQUARE), []
    for blur in BLURS:
        sigma = np.clip(blur * shape.std() / max(abs(end - start), 1) * CHORD, 0.8, CHORD / 16)
        smooth = ndimage.gaussian_filter(values, sigma, axes=(1, 2))
        dy, dx = np.gradient(smooth, axis=(1, 2))
        (yy, xy), xx = np.gradient(dy[0]), np.gradient(dx[0], axis=1)
        mean, apart = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
        edge = sigma * np.hypot(dx, dy).max(axis=0)
        lines = sigma**2 * (apart + np.array([mean, -mean]))
        cues.append([*(lines - edge / 2).clip(0), edge])  # beside an edge lies no line
    return np.max(cues, axis=0)


def _path(cue: Array, toll: Array | float = 1) -> tuple[Array, float]:
    """The cheapest way from end to end, and the cue's usual strength along it."""
    near = ndimage.maximum_filter(cue, CHORD // 12)
    level = np.mean([near[end] for end in _ENDS]) + 1e-3
    on_a_line = cue / np.maximum(near, FAINT * level + cue.mean())
    route, _ = route_through_array(toll / (1 / OFF_THE_LINE + on_a_line**3), *_ENDS)
    steps = tuple(np.transpose(route))
    points = np.pad(as_points(_SQUARE[steps]), [(12, 12), (0, 0)], "reflect", reflect_type="odd")
    smooth = ndimage.gaussian_filter1d(points, 3, axis=0)[12:-12]
    return as_complex(resample(smooth, 100, closed=False)), float(np.median(cue[steps]))

"""Where a specimen was cut: an opening, or a flat face beyond which there is nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.meshes import directions

TRIED, ON = 192, 3072  # directions, and the samples that each is tried on
# RMS radii below the farthest point, and a cosine: at first, and once the face's tilt is known.
FLATNESS = (0.03, 0.95), (0.01, 0.98), (0.003, 0.99)
USUAL_CUT = 2, 0.003  # times the group's lower quartile, and this much more


class Cut(NamedTuple):
    """Its area over that of the surface, and its outward normal."""

    share: float
    normal: Array


def largest_cut(points: Points, normals: Array, opening: Array | None = None) -> Cut:
    """Of even points. A mesh's `opening` is as `Samples` has it."""
    step = 1 + len(points) // ON
    points, normals = (points[::step] - points[0]).astype("f4"), normals[::step].astype("f4")
    tried = normals[:: max(len(normals) // TRIED, 1)]
    for flatness in FLATNESS:
        on = on_faces(points, normals, tried, flatness)
        best = on.sum(axis=1).argsort()[-len(tried) // 2 :]
        tried, share = directions(on[best] @ normals + 1e-6 * tried[best]), on[best[-1]].mean()
    if opening is not None and (area := float(np.linalg.norm(opening))) > share:
        return Cut(area, opening / area)
    return Cut(float(share), tried[-1])


def on_faces(
    points: Points, normals: Array, outward: Array, flatness: tuple[float, float] = FLATNESS[1]
) -> Mask:
    """(directions, points): whether a point is on a flat face that ends the specimen that way."""
    heights, (depth, parallel) = outward @ points.T, flatness
    lowest = heights.max(axis=1, keepdims=True) - depth * np.sqrt(points.var(axis=0).sum())
    return (heights > lowest) & (outward @ normals.T > parallel)


def cut_limit(cuts: Sequence[Cut]) -> float:
    """The share past which a scan may be broken. What all have, as crowns do, is anatomy."""
    return float(USUAL_CUT[0] * np.quantile([cut.share for cut in cuts], 0.25) + USUAL_CUT[1])

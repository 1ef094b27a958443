"""Whether points lie on their photos as they are, or with y measured up from the bottom.

Landmarks are put where something shows, and one landmark looks alike from photo to photo.
"""

from collections.abc import Sequence

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.plane import as_complex, lattice
from shapegas.landmarking.appearance.model import pyramid_of
from shapegas.landmarking.appearance.prior import spread
from shapegas.landmarking.appearance.pyramid import samples
from shapegas.landmarking.examples.variation import pose_of
from shapegas.pictures.grid import size_of
from shapegas.pictures.picture import Picture

MOST_PHOTOS, MOST_POINTS = 12, 24
NEAR, AROUND = 0.04, 0.2  # radii


def evidence_for_up(pictures: Sequence[Picture], shapes: Array) -> tuple[float, float]:
    """How much sharper the photos are at the points with y up, and how much more alike.

    Both are in standard errors, and below 0 for y down. The shapes are complete.
    """
    rows, points = spread(len(pictures), MOST_PHOTOS), spread(shapes.shape[1], MOST_POINTS)
    shapes = as_complex(shapes)[rows][:, points]
    first = (shapes[0] - shapes[0].mean()) / shapes[0].std()
    seen = [_seen(pictures[row], shape, first) for row, shape in zip(rows, shapes)]
    sharpness, edges = (np.stack(part, axis=1) for part in zip(*seen))
    others = edges.sum(axis=1, keepdims=True) - edges
    likeness = (edges * others).sum(axis=-1) / (np.linalg.norm(others, axis=-1) + 1e-6)
    return _contrast(sharpness, 0.5), _contrast(likeness, 0.1) if len(rows) > 1 else 0.0


def _seen(picture: Picture, shape: Array, first: Array) -> tuple[Array, Array]:
    """With y down, and with y up."""
    pyramid, turn = pyramid_of(picture, shape.std()), pose_of(first, shape)[1]
    sharpness, edges = [], []
    for points, way in ((shape, turn), (shape.conj() + 1j * size_of(picture)[1], np.conj(turn))):
        near = pyramid.values(points[:, None] + way * NEAR / 3 * lattice(7, 7).ravel()[None])
        sharpness.append(np.log(near.std(axis=-1).max(axis=0) + 1))
        cells = pyramid.describe(points[:, None, None] + way * AROUND / 2 * samples(4, 4))
        cells = cells.reshape(len(points), -1)
        cells -= cells.mean(axis=1, keepdims=True)
        edges.append(cells / (np.linalg.norm(cells, axis=1, keepdims=True) + 0.1))
    return np.array(sharpness), np.array(edges)


def _contrast(values: Array, least: float) -> float:
    """Of (2, photos, landmarks). Landmarks count as independent, but photos of one kind do not."""
    gains = (values[1] - values[0]).mean(axis=0)
    return float(gains.mean() * np.sqrt(len(gains)) / np.hypot(gains.std(), least))

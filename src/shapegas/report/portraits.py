"""The mean picture of a study made with `picture`, bent to any shape."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from shapegas.arrays import Points
from shapegas.geometry.plane import as_points
from shapegas.geometry.spline import thin_plate_warp, warp_weights
from shapegas.models import LinearModel
from shapegas.pictures.grid import Grid
from shapegas.report.drawing import Drawing, Mark, Panel
from shapegas.report.shape_drawings import along_modes
from shapegas.report.style import Style
from shapegas.report.thumbnails import data_url
from shapegas.results.study import Study

MARGIN = 0.07  # of the shape's length
PIXELS, COARSER = 90_000, 4  # the spline is exact only at every few
MESH = 16  # points each way, between which a warp is taken as linear


def along_the_modes(study: Study, style: Style, shown: Sequence[int]) -> Drawing | None:
    if study.model.kind != "pictures":
        return None
    shapes = along_modes(study.model.linear, shown)
    box = _box(np.concatenate(list(shapes.values())))
    panels = [Panel([_bent(study, shape, box)], title) for title, shape in shapes.items()]
    return Drawing("mean-picture", panels, columns=3)


def for_the_explorer(study: Study, linear: LinearModel) -> dict[str, Any] | None:
    """The picture at the mean, and how each mode moves a mesh over it, in shares of its box."""
    if study.model.kind != "pictures":
        return None
    box = _box(linear.mean)
    weights = warp_weights(linear.mean, _mesh(box))
    moves = weights @ (linear.modes * linear.deviations[:, None, None]) / np.ptp(box, axis=0)
    return {"mark": _bent(study, linear.mean, box), "mesh": MESH, "moves": moves}


def _box(points: Points) -> Points:
    margin = MARGIN * np.ptp(points, axis=0).max()
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])


def _mesh(box: Points) -> Points:
    """Row by row."""
    return box[0] + np.ptp(box, axis=0) * np.indices((MESH, MESH)).T.reshape(-1, 2) / (MESH - 1)


def _bent(study: Study, shape: Points, box: Points) -> Mark:
    from shapegas.landmarking.picture.landmarker import PictureLandmarker

    landmarker = study.model.landmarker
    assert isinstance(landmarker, PictureLandmarker)
    portrait, sites = landmarker.portrait, as_points(landmarker.picture.mean[landmarker.rows])
    extent = np.ptp(box, axis=0)
    size = (extent * np.sqrt(PIXELS / extent.prod())).round().astype(int)
    coarse = Grid(np.empty(size[::-1] // COARSER), box)
    sources = thin_plate_warp(shape, sites, coarse.centres.reshape(-1, 2)).T
    pixels = Grid(np.empty(size[::-1]), box).centres
    places = np.dstack([coarse.holding(a.reshape(coarse.values.shape)).at(pixels) for a in sources])
    rgb = np.dstack([Grid(portrait.rgb[..., n], portrait.box).at(places) for n in range(3)])
    image = Image.fromarray(rgb.round().astype(np.uint8))
    return Mark("picture", box, pixels=data_url(image, "jpeg"), smooth=True)

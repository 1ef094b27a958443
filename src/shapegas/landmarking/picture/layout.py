"""Growing Neural Gas on the mean picture, with signals drawn from the edges that photos share."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from shapegas.arrays import Array, Mask
from shapegas.gas.growing import growing_neural_gas
from shapegas.gas.network import Network
from shapegas.geometry.plane import as_complex, as_points
from shapegas.landmarking.appearance.cells import CELL
from shapegas.landmarking.picture.levels import Canvas, CanvasWarp
from shapegas.landmarking.picture.registration import GroupMatch

FIRST_SITES = 120
BEYOND = 0.1  # radii: the first sites also cover so much round the object
FINE = 0.015  # radii, between signals
NEAR = 0.2  # radii from the first sites, within which there are signals
CORNERS = 3  # how much more a corner draws than a line, along which a landmark can slide
UNSHARED = 0.2  # of the edges' energy: where the mean holds no more, there are no signals
IN_FRAME = 0.8  # of the photos must show a place, or its edge may be that of their frame
SIGNALS = 300  # for each new neuron


def first_sites(region: Array, seed: int) -> Array:
    """Evenly over the object."""
    around = region[:, None] + BEYOND * np.exp(2j * np.pi * np.arange(8) / 8)
    points = as_points(around.ravel())
    return as_complex(
        growing_neural_gas(points, FIRST_SITES, seed=seed, insert_every=200).positions
    )


def grown_layout(group: GroupMatch, count: int, contrast: float, seed: int) -> Network:
    """The lower the `contrast`, a power, the more neurons go to faint edges."""
    canvas = Canvas.about(group.mean, FINE, margin=int(NEAR / FINE))
    places = as_points(canvas.centres)
    distances = KDTree(as_points(group.mean)).query(places)[0]
    inside = distances < NEAR
    lines, corners = _shared_edges(group, canvas, distances < NEAR / 2)
    lines = np.minimum(lines / (np.quantile(lines[inside], 0.97) + 1e-9), 1)
    corners = corners / (np.quantile(corners[inside], 0.99) + 1e-9)
    weights = (
        lines**contrast * (1 + CORNERS * corners) * (_shared(group, canvas) - UNSHARED).clip(1e-4)
    )
    weights *= _in_frame(group, canvas) > IN_FRAME
    return growing_neural_gas(
        places[inside], count, weights=weights[inside] + 1e-12, seed=seed, insert_every=SIGNALS
    )


def _shared_edges(group: GroupMatch, canvas: Canvas, core: Mask) -> tuple[Array, Array]:
    """The energy of the photos' mean gradient; and its weaker direction's, as at a corner."""
    warp, (rows, columns) = CanvasWarp(canvas, group.mean), canvas.shape
    total = np.zeros((3, rows, columns), complex)
    for sight, shape in zip(group.sights, group.shapes):
        values = sight.pyramid.values(warp.places(shape))
        values = values.reshape(3, rows, CELL, columns, CELL).mean(axis=(2, 4))
        x, y = (ndimage.gaussian_filter(values, (0, 0.7, 0.7), o) for o in ((0, 0, 1), (0, 1, 0)))
        strength = np.sqrt((x * x + y * y).sum(axis=0))
        total += (x + 1j * y) / (strength + np.quantile(strength[core], 0.9) + 1e-3)
    energy, directed = np.square(np.abs(total)).sum(axis=0), np.square(total).sum(axis=0)
    corners = ndimage.gaussian_filter(energy, 2) - np.abs(ndimage.gaussian_filter(directed, 2))
    return ndimage.gaussian_filter(energy, 0.7), corners.clip(0)


def _in_frame(group: GroupMatch, canvas: Canvas) -> Array:
    warp = CanvasWarp(canvas, group.mean)
    shown = [
        sight.shows(warp.places(shape)[::CELL, ::CELL], FINE * shape.std())
        for sight, shape in zip(group.sights, group.shapes)
    ]
    return np.mean(shown, axis=0)


def _shared(group: GroupMatch, canvas: Canvas) -> Array:
    """The share of the edges' energy that is left in their mean."""
    seen = group.seen(canvas)
    seen -= seen.mean(axis=-1, keepdims=True)
    in_mean, in_each = np.square(seen.mean(axis=0)).sum(axis=-1), np.square(seen).sum(axis=-1)
    return ndimage.gaussian_filter(in_mean, 1) / ndimage.gaussian_filter(in_each.mean(0) + 0.01, 1)

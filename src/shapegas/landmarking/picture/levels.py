"""One coarseness of the mean picture: how a photo looks on it, and where that moves each site."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from shapegas.arrays import Array
from shapegas.geometry.plane import as_complex, as_points, lattice
from shapegas.geometry.spline import warp_weights
from shapegas.landmarking.appearance.cells import CELL
from shapegas.landmarking.picture.correlation import correlate
from shapegas.landmarking.picture.sight import Sight

MESH = 0.06  # radii, between the points at which a warp is computed exactly
SHARPNESS = 25  # log-odds for each unit of correlation
FINEST = 0.08  # the least variance of a shift, in squared cells
TRUST = 1.5
FAINT = 0.3  # the energy of a window of edges, below which its correlation counts for less


class Shifts(NamedTuple):
    """For each site: its move in radii, the (2, 2) precision of that, and how well it fits now."""

    moves: Array
    precisions: Array
    fits: Array


@dataclass(frozen=True, eq=False)
class Canvas:
    """A grid of cells about the mean's sites, each `cell` radii wide, from the centre `first`.

    On it lie the network's features, or else edges.
    """

    first: Array
    cell: float
    shape: tuple[int, ...]
    by_network: bool = False

    @classmethod
    def about(cls, mean: Array, cell: float, by_network: bool = False, margin: int = 6) -> "Canvas":
        points = as_points(mean)
        counts = np.ptp(points, axis=0) / cell + 2 * margin + 2
        first = points.min(axis=0) - margin * cell
        return cls(first, cell, tuple(counts[::-1].astype(int).tolist()), by_network)

    @property
    def half(self) -> int:
        """Of a window's side, in cells. A patch's features already tell of those around it."""
        return 1 if self.by_network else 3

    @property
    def reach(self) -> int:
        return 3 if self.by_network else 2

    def axes(self, fine: int = 1) -> list[Array]:
        """The y and the x of so many samples in each cell."""
        return [
            start + self.cell * ((np.arange(fine * count) + 0.5) / fine - 0.5)
            for start, count in zip(self.first[::-1], self.shape)
        ]

    @property
    def centres(self) -> Array:
        y, x = self.axes()
        return x + 1j * y[:, None]


class CanvasWarp:
    """From a canvas to any photo, by the thin-plate spline through the sites."""

    def __init__(self, canvas: Canvas, mean: Array) -> None:
        self.canvas, self._mean = canvas, mean
        fine = canvas.axes(1 if canvas.by_network else CELL)
        y, x = (np.linspace(one[0], one[-1], int(np.ptp(one) / MESH) + 2) for one in fine)
        mesh = as_points((x + 1j * y[:, None]).ravel())
        self._weights = warp_weights(as_points(mean), mesh).astype(np.float32)
        self._down, self._across = _between(y, fine[0]), _between(x, fine[1])

    def places(self, shape: Array) -> Array:
        """Where each sample lies."""
        mesh = self._weights @ as_points(shape).astype(np.float32)
        lines = self._across @ mesh.reshape(self._down.shape[1], -1, 2)
        return (self._down @ lines.reshape(len(lines), -1)).view(np.complex64)

    def seen(self, sight: Sight, shape: Array) -> Array:
        """(rows, columns, channels)"""
        if self.canvas.by_network:
            return sight.features_at(self.places(shape))
        edges = sight.pyramid.describe(self.places(shape)[None])[0]
        return np.ascontiguousarray(edges.transpose(1, 2, 0))


class Matcher:
    """The windows of a `template`, which is what the canvas usually shows, about each site."""

    def __init__(self, canvas: Canvas, mean: Array, template: Array) -> None:
        self._canvas, half, reach = canvas, canvas.half, canvas.reach
        side, border = 2 * half + 1, half + reach
        cells = ((as_points(mean) - canvas.first) / canvas.cell)[:, ::-1].round().astype(int)
        within = cells.clip(border, np.subtract(canvas.shape, border + 1))
        self._corners = within - border
        self._weights = np.exp(-(np.abs(lattice(side, side)) ** 2) / (0.9 * half**2), dtype="f4")

        windows = sliding_window_view(template, (side, side), (0, 1))[tuple((within - half).T)]
        windows, weights = windows.transpose(0, 2, 3, 1).astype("f4"), self._weights[..., None]
        area, each = weights.sum(), (1, 2, 3)
        if not canvas.by_network:
            windows -= (weights * windows).sum(each, keepdims=True) / area / windows.shape[3]
        floor = (0.01 if canvas.by_network else FAINT) * area
        windows *= weights / np.sqrt((weights * windows**2).sum(each, keepdims=True) + floor)
        windows[(cells != within).any(axis=1)] = 0  # an anchor far from the object
        self._windows = np.ascontiguousarray(windows).reshape(len(mean), side, -1)

    def shifts(self, seen: Array) -> Shifts:
        """Each correlation surface is read as a likelihood: along a line, it says nothing."""
        canvas, count = self._canvas, len(self._windows)
        side = 2 * canvas.reach + 1
        scores = np.empty((count, side, side), np.float32)
        correlate(seen, self._windows, self._weights, self._corners, not canvas.by_network, scores)
        steps, flat = as_points(lattice(side, side).ravel()), scores.reshape(count, -1)
        prior = -np.square(steps).sum(axis=1) / (2 * (0.7 * canvas.reach) ** 2)
        moves, covariances = _moments(SHARPNESS * flat + prior, steps)
        variances, axes = np.linalg.eigh(covariances)
        gained = 1 / (variances + FINEST) - 1 / _moments(prior[None], steps)[1][0, 0, 0]
        precisions = (axes * gained.clip(1e-4)[:, None]) @ axes.swapaxes(1, 2)
        return Shifts(
            as_complex(moves) * canvas.cell,
            precisions * TRUST / canvas.cell**2,
            flat[:, side**2 // 2],
        )


def _moments(log_odds: Array, steps: Array) -> tuple[Array, Array]:
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True), dtype=float)
    odds /= odds.sum(axis=1, keepdims=True)
    means = odds @ steps
    squares = odds @ (steps[:, :, None] * steps[:, None]).reshape(-1, 4)
    return means, squares.reshape(-1, 2, 2) - means[:, :, None] * means[:, None]


def _between(coarse: Array, fine: Array) -> Array:
    """The (fine, coarse) matrix of linear interpolation."""
    apart = np.abs(fine[:, None] - coarse) / (coarse[1] - coarse[0])
    return np.maximum(1 - apart, 0).astype(np.float32)

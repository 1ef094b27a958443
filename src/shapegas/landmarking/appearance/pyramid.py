"""A photo at every coarseness, and the grids on which it is looked at."""

import math
from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.plane import lattice
from shapegas.landmarking.appearance import cells
from shapegas.landmarking.appearance.cells import CELL, CHANNELS, DIRECTIONS


@dataclass(frozen=True, eq=False)
class Pyramid:
    """Places are in the pixels of the whole photo, of `size`, even if less of it was decoded.

    A `mirrored` pyramid shows the photo flipped from left to right.
    """

    levels: tuple[Array, ...]
    size: tuple[int, int]
    mirrored: bool = False

    @classmethod
    def of(cls, rgb: Array, size: tuple[int, int], colour: bool = True) -> "Pyramid":
        levels: list[Array] = [np.empty(rgb.shape[:2], np.uint32)]
        cells.pack(rgb.ravel(), colour, levels[0].ravel())
        while min(levels[-1].shape) >= 8:
            levels.append(np.empty(np.array(levels[-1].shape) // 2, np.uint32))
            cells.halve(*levels[-2:])
        return cls(tuple(levels), size)

    def facing(self, points: Array) -> Array:
        """From the photo's own pixels to the pyramid's, or back."""
        return self.size[0] - 1 - points.conj() if self.mirrored else points

    def describe(self, places: Array, inside: Array | None = None, rows: int = 0) -> Array:
        """(grids, channels, cells down, cells across), for (grids, samples down, samples across).

        `inside` says how surely each sample lies on the object; without it, only edges are given.
        """
        count, height, width = places.shape
        channels = DIRECTIONS if inside is None else CHANNELS
        inside = np.empty(0) if inside is None else inside.reshape(height * width)
        described = np.empty((count, channels, height * width // CELL**2), np.float32)
        places, inside = np.ascontiguousarray(places, np.complex64), np.asarray(inside, np.float32)
        level, zoom = self._level_for(places)
        cells.describe(level, places, zoom, rows or height, inside, described)
        return described.reshape(count, channels, height // CELL, width // CELL)

    def values(self, places: Array) -> Array:
        """(3, samples down, samples across): brightness, and two colour differences."""
        level, zoom = self._level_for(places)
        values = np.empty((3, places.size), np.float32)
        cells.sample(level, places.astype(np.complex64).ravel(), zoom, values)
        return values.reshape(3, *places.shape)

    def _level_for(self, places: Array) -> tuple[Array, Array]:
        """The level with about a pixel for each sample, and the scales and shifts into it."""
        spans = np.abs(places[..., 0, -1] - places[..., 0, 0])
        step, (height, width) = (
            float(spans.sum()) / spans.size / places.shape[-1],
            self.levels[0].shape,
        )
        level = min(
            int(math.log2(max(1, step * width / self.size[0] * 2**0.5))), len(self.levels) - 1
        )
        across, down = width / self.size[0] / 2**level, height / self.size[1] / 2**level
        left, top = (across - 1) / 2, (down - 1) / 2
        if self.mirrored:
            across, left = -across, left + across * (self.size[0] - 1)
        zoom = np.array([across, down, left, top], np.float32)
        return self.levels[level], zoom


def samples(rows: int, columns: int) -> Array:
    """The samples of so many cells, each one unit wide, about zero."""
    return lattice(CELL * rows, CELL * columns) * (1 / CELL)

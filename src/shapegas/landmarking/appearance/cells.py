"""The inner loops: sample a picture on any grid, and describe each cell of 4 by 4 samples.

Planes are flat and each loop does one thing, so that the compiler can vectorise them.
"""

from typing import Any

import numpy as np
from numpy import float32

from shapegas.arrays import Array
from shapegas.runtime.compiled import kernel

CELL = 4
DIRECTIONS = 8
CHANNELS = DIRECTIONS + 4  # edges; then brightness, two colour differences, likeness to the inside


@kernel
def pack(rgb: Array, colour: bool, packed: Array) -> None:
    """Brightness and two colour differences, as three bytes of one integer."""
    for i in range(len(packed)):
        red, green, blue = np.int32(rgb[3 * i]), np.int32(rgb[3 * i + 1]), np.int32(rgb[3 * i + 2])
        warm: Any = min(max(128 + (red - green) * colour, 0), 255)
        yellow: Any = min(max(128 + (green - blue) * colour, 0), 255)
        packed[i] = (red + 2 * green + blue) >> 2 | warm << 8 | yellow << 16


@kernel
def halve(packed: Array, half: Array) -> None:
    for y in range(half.shape[0]):
        upper, lower = packed[2 * y], packed[2 * y + 1]
        for x in range(half.shape[1]):
            a, b, c, d = upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]
            middle = (a & 0xFF00) + (b & 0xFF00) + (c & 0xFF00) + (d & 0xFF00)
            outer = a + b + c + d - middle
            half[y, x] = (outer + 0x20002) >> 2 & 0xFF00FF | (middle + 0x200) >> 2 & 0xFF00


@kernel
def describe(
    packed: Array, places: Array, zoom: Array, rows: int, inside: Array, cells: Array
) -> None:
    """Fill `cells` (grids, channels, cells) from `places` (grids, samples down, samples across).

    A grid may be a stack of patches, each of `rows` samples. With no `inside`, a weight from 0 to 1
    for each sample, only the edges are described.
    """
    width = places.shape[2]
    planes = np.empty((CHANNELS, places[0].size), float32)
    values = planes[DIRECTIONS : CHANNELS - 1]
    for grid in range(len(places)):
        sample(packed, places[grid].reshape(-1), zoom, values)
        _edges(values, width, rows, planes)
        if len(inside):
            _standardise(values)
            _likeness(values, inside, planes[CHANNELS - 1])
        for channel in range(cells.shape[1]):
            _pool(planes[channel], width, cells[grid, channel])
        _even_contrast(cells[grid], width // CELL)


@kernel
def sample(packed: Array, places: Array, zoom: Array, values: Array) -> None:
    """Bilinear, at `places` scaled and shifted by `zoom`. The border goes on for ever."""
    height, width = packed.shape
    count, zero = len(places), float32(0)
    scale_x, scale_y, shift_x, shift_y = zoom[0], zoom[1], zoom[2], zoom[3]
    right, bottom = float32(width - 1.01), float32(height - 1.01)
    parts, corners = np.empty((2, count), float32), np.empty((4, count), np.uint32)
    for i in range(count):
        x, y = places[i].real * scale_x + shift_x, places[i].imag * scale_y + shift_y
        x, y = min(x if x > zero else zero, right), min(y if y > zero else zero, bottom)
        parts[0, i], parts[1, i] = x - np.floor(x), y - np.floor(y)
        corners[0, i] = np.int32(y) * np.int32(width) + np.int32(x)
    flat = packed.reshape(-1)
    beside, below, across = flat[1:], flat[width:], flat[width + 1 :]
    for i in range(count):
        at = corners[0, i]
        corners[0, i], corners[1, i] = flat[at], beside[at]
        corners[2, i], corners[3, i] = below[at], across[at]
    for channel in range(3):
        shift = np.uint32(8 * channel)
        for i in range(count):
            a, b = np.uint8(corners[0, i] >> shift), np.uint8(corners[1, i] >> shift)
            c, d = np.uint8(corners[2, i] >> shift), np.uint8(corners[3, i] >> shift)
            upper = float32(a) + parts[0, i] * (float32(b) - float32(a))
            lower = float32(c) + parts[0, i] * (float32(d) - float32(c))
            values[channel, i] = upper + parts[1, i] * (lower - upper)


@kernel
def _edges(values: Array, width: int, rows: int, planes: Array) -> None:
    """The gradient of the channel that changes most, shared between the two nearest directions."""
    count = values.shape[1]
    dx, dy, least = np.zeros(count, float32), np.zeros(count, float32), np.empty(count, float32)
    inner_x, inner_y = dx[width:], dy[width:]
    for channel in range(3):
        plane = values[channel]
        left, right, below = plane[width - 1 :], plane[width + 1 :], plane[2 * width :]
        for i in range(count - 2 * width):
            x, y = right[i] - left[i], below[i] - plane[i]
            stronger = x * x + y * y > inner_x[i] * inner_x[i] + inner_y[i] * inner_y[i]
            inner_x[i] = x if stronger else inner_x[i]
            inner_y[i] = y if stronger else inner_y[i]
    for row in range(count // width):  # at the rim of a patch, a neighbour is from somewhere else
        step = 1 if row % rows == 0 or row % rows == rows - 1 else width - 1
        for i in range(row * width, (row + 1) * width, step):
            dx[i] = dy[i] = 0
    for i in range(count):
        least[i] = float32(0.7) * np.sqrt(dx[i] * dx[i] + dy[i] * dy[i])
    for direction in range(DIRECTIONS):
        angle = 2 * np.pi * direction / DIRECTIONS
        cos, sin = float32(np.cos(angle)), float32(np.sin(angle))
        for i in range(count):
            planes[direction, i] = max(dx[i] * cos + dy[i] * sin - least[i], float32(0))


@kernel
def _standardise(values: Array) -> None:
    count, squares = values.shape[1], float32(0)
    for channel in range(3):
        plane = values[channel]
        total = float32(0)
        for i in range(count):
            total += plane[i]
        mean = total / float32(count)
        for i in range(count):
            plane[i] -= mean
            squares += plane[i] * plane[i]
    factor = float32(0.25 / (np.sqrt(squares / count) + 2))
    for channel in range(3):
        plane = values[channel]
        for i in range(count):
            plane[i] *= factor


@kernel
def _likeness(values: Array, inside: Array, likeness: Array) -> None:
    """How far each sample's colour belongs to the object, going by this grid's own histograms."""
    count = len(likeness)
    bins, tallies = np.zeros(count, np.uint32), np.full((2, 16**3), float32(0.2))
    for channel in range(3):
        gain = float32(24 if channel else 12)
        for i in range(count):
            level = min(max(values[channel, i] * gain + float32(8.5), float32(0)), float32(15))
            bins[i] = np.uint32(bins[i] << 4) | np.uint32(np.int32(level))
    for i in range(0, count, 3):  # neighbours are alike, so a third of them will do
        tallies[0, bins[i]] += inside[i] * inside[i]
        tallies[1, bins[i]] += (float32(1) - inside[i]) * (float32(1) - inside[i])
    for i in range(16**3):
        tallies[0, i] /= tallies[0, i] + tallies[1, i]
    for i in range(count):
        likeness[i] = tallies[0, bins[i]]


@kernel
def _pool(plane: Array, width: int, cells: Array) -> None:
    """A tent of weights over each cell and half of its neighbours, so that cells vary smoothly."""
    height = len(plane) // width
    sums = np.zeros(len(plane) // CELL + 2 * CELL, float32)
    for row in range(height // CELL):
        into = sums[2 + row * width :]
        for tap in range(2 * CELL):
            source = plane[min(max(CELL * row - 2 + tap, 0), height - 1) * width :]
            weight = float32((CELL - abs(tap - 3.5)) / CELL**4)
            for x in range(width):
                into[x] += weight * source[x]
    for i in range(len(cells)):
        total = float32(0)
        for tap in range(2 * CELL):
            total += float32(CELL - abs(tap - 3.5)) * sums[CELL * i + tap]
        cells[i] = total


@kernel
def _even_contrast(cells: Array, width: int) -> None:
    """Edges relative to those around them, so that faint ones count nearly as much as strong."""
    count, total = cells.shape[1], float32(0)
    energy, around = np.zeros(count + 2 * width + 2, float32), np.zeros(count, float32)
    centred = energy[width + 1 :]
    for direction in range(DIRECTIONS):
        for i in range(count):
            centred[i] += cells[direction, i]
            total += cells[direction, i]
    for neighbour in range(9):
        shifted = energy[neighbour // 3 * width + neighbour % 3 :]
        for i in range(count):
            around[i] += shifted[i] / float32(9)
    floor = float32(0.5 * total / count + 0.02)
    for direction in range(DIRECTIONS):
        for i in range(count):
            cells[direction, i] = np.sqrt(cells[direction, i] / (around[i] + floor))

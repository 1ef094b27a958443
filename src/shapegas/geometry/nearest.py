"""The nearest of many points with normals: rows of up to six numbers.

A k-d tree takes one row at a time. Here its leaves are blocks, each of which is searched at once,
and that is several times faster.
"""

import numpy as np

from shapegas.arrays import Array
from shapegas.runtime.compiled import kernel

BLOCK = 64
SLACK = np.float32(0.9)  # of the squared distance: a block that cannot get so near is passed over


class NearestRows:
    def __init__(self, rows: Array) -> None:
        self._numbers, self._blocks, self._boxes = _in_blocks(_six_wide(rows))

    def to(self, others: Array) -> Array:
        """The number of the nearest row to each, or of one that is nearly as near."""
        return self._numbers[_nearest(self._blocks, self._boxes, _six_wide(others))]


def _six_wide(rows: Array) -> Array:
    wide = np.zeros((len(rows), 6), np.float32)
    wide[:, : rows.shape[1]] = rows
    return wide


@kernel
def _in_blocks(rows: Array) -> tuple[Array, Array, Array]:
    """Stretches are halved along their widest axis, until each is one block."""
    count = -(-len(rows) // BLOCK)
    numbers, keys = np.arange(count * BLOCK) % len(rows), np.empty(count * BLOCK, np.float32)
    stretches = [(0, count)]
    while stretches:
        first, last = stretches.pop()
        if last - first > 1:
            own, middle = numbers[first * BLOCK : last * BLOCK], (first + last) // 2
            axis = _widest(rows, own[:: 1 + len(own) // 32])
            for i in range(len(own)):
                keys[i] = rows[own[i], axis]
            _partition(keys[: len(own)], own, (middle - first) * BLOCK)
            stretches.append((first, middle))
            stretches.append((middle, last))
    blocks, boxes = np.empty((count, 6, BLOCK), np.float32), np.empty((2, 6, count), np.float32)
    for block in range(count):
        for axis in range(6):
            low, high = np.float32(np.inf), np.float32(-np.inf)
            for i in range(BLOCK):
                blocks[block, axis, i] = value = rows[numbers[block * BLOCK + i], axis]
                low, high = min(low, value), max(high, value)
            boxes[0, axis, block], boxes[1, axis, block] = low, high
    return numbers, blocks, boxes


@kernel
def _widest(rows: Array, numbers: Array) -> int:
    widest, most = 0, 0.0
    for axis in range(6):
        low, high = np.inf, -np.inf
        for number in numbers:
            low, high = min(low, rows[number, axis]), max(high, rows[number, axis])
        if high - low > most:
            widest, most = axis, high - low
    return widest


@kernel
def _partition(keys: Array, numbers: Array, place: int) -> None:
    """So that the smallest keys come before this place, and their numbers with them."""
    first, last = 0, len(keys)
    for attempt in range(20):  # nearly will do
        pivot, smaller = keys[first + (7 + 13 * attempt) % 16 * (last - first) // 16], first
        for i in range(first, last):  # every one is swapped, as a branch would be slower
            key, number = keys[i], numbers[i]
            keys[i], numbers[i] = keys[smaller], numbers[smaller]
            keys[smaller], numbers[smaller] = key, number
            smaller += key < pivot
        if smaller == place:
            return
        first, last = (smaller, last) if smaller < place else (first, smaller)


@kernel
def _nearest(blocks: Array, boxes: Array, rows: Array) -> Array:
    found, bounds = np.zeros(len(rows), np.int64), np.empty(len(blocks), np.float32)
    squares, zero = np.empty(BLOCK, np.float32), np.float32(0)
    for number in range(len(rows)):
        for block in range(len(blocks)):
            bound = zero
            for axis in range(6):
                value = rows[number, axis]
                gap = max(max(boxes[0, axis, block] - value, value - boxes[1, axis, block]), zero)
                bound += gap * gap
            bounds[block] = bound
        best, block = np.float32(np.inf), _least(bounds)
        while bounds[block] < SLACK * best:
            bounds[block] = np.inf
            for i in range(BLOCK):
                square = zero
                for axis in range(6):
                    square += (blocks[block, axis, i] - rows[number, axis]) ** 2
                squares[i] = square
            nearest = _least(squares)
            if squares[nearest] < best:
                best, found[number] = squares[nearest], block * BLOCK + nearest
            block = _least(bounds)
    return found


@kernel
def _least(values: Array) -> int:
    """Of floats that are not negative. Their bits are in the same order, and that vectorises."""
    bits, packed = values.view(np.int32), np.int64(2**63 - 1)
    for i in range(len(bits)):
        packed = min(packed, np.int64(bits[i]) << 32 | np.int64(i))
    return int(packed & 0xFFFFFFFF)

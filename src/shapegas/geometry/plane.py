"""Points in the plane as complex numbers, in which turning and scaling are one product."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shapegas.arrays import Array, Points


class Pose(NamedTuple):
    """It takes a place on the object, in radii, to the photo's pixels."""

    centre: complex
    turn: complex
    mirrored: bool
    score: float = 0.0

    def of(self, places: Array) -> Array:
        return self.centre + self.turn * (places.conj() if self.mirrored else places)

    def differs_from(self, other: "Pose") -> bool:
        apart = abs((self.centre - other.centre) / other.turn) + abs(np.log(self.turn / other.turn))
        return self.mirrored != other.mirrored or apart > 0.7


def as_complex(points: Points) -> Array:
    return points[..., 0] + 1j * points[..., 1]


def as_points(numbers: Array) -> Points:
    return np.stack([numbers.real, numbers.imag], axis=-1)


def lattice(rows: int, columns: int) -> Array:
    """Points one unit apart, about zero."""
    points = np.empty((rows, columns), np.complex64)
    points.real = np.arange((1 - columns) / 2, columns / 2)
    points.imag = np.arange((1 - rows) / 2, rows / 2)[:, None]
    return points


def reading_order(objects: Sequence[Points]) -> list[int]:
    """Rows from the top, each from the left. A row is what lies level with its highest object."""
    middles = np.array([points.mean(axis=0) for points in objects]).reshape(-1, 2)
    rows: list[list[int]] = []
    bottom = -np.inf
    for number in np.argsort(middles[:, 1], kind="stable").tolist():
        if middles[number, 1] > bottom:
            rows.append([])
            bottom = objects[number][:, 1].max()
        rows[-1].append(number)
    return [number for row in rows for number in sorted(row, key=lambda n: middles[n, 0])]

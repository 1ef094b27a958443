"""Distances between all the rows of two arrays, by one matrix product."""

from math import ceil

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.meshes import dot

BLOCK = 2**18  # distances that fit in the processor's cache


def nearest_rows(first: Array, second: Array) -> Array:
    """For each row of the first, the nearest of the second."""
    rows, columns = _as_rows(first), _as_columns(second)
    blocks = np.array_split(rows, ceil(first.shape[-2] * second.shape[-2] / BLOCK), axis=-2)
    return np.concatenate([(block @ columns).argmin(axis=-1) for block in blocks], axis=-1)


def gaussian_kernel(first: Array, second: Array, width: float) -> Array:
    """A Gaussian of the distances between rows. Its floor avoids slow, subnormal numbers."""
    logs = _as_rows(first) @ (_as_columns(second) * (-0.5 / width**2))
    return np.exp(np.clip(logs, -30, 0, out=logs), out=logs)


def _as_rows(values: Array) -> Array:
    """Rows times columns are the squared distances, all in one matrix product."""
    squares = dot(values, values)[..., None]
    return np.concatenate([values, squares, np.ones_like(squares)], axis=-1)


def _as_columns(values: Array) -> Array:
    squares = dot(values, values)[..., None]
    return np.concatenate([-2 * values, np.ones_like(squares), squares], axis=-1).swapaxes(-1, -2)

"""The plain background behind the objects, and how each pixel differs from it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy import ndimage

from shapegas.arrays import Array, Mask
from shapegas.pictures.crops import Crop
from shapegas.runtime.compiled import kernel

_DEGREE = 4
_ORDERS = np.add.outer(np.arange(_DEGREE + 1), np.arange(_DEGREE + 1)).ravel()
_SAMPLES = 64  # along the picture's longer side


class Contrast(NamedTuple):
    """In grey levels. Shadow and glare change `light` alone; `colour` is the rest."""

    colour: Array
    light: Array
    total: Array


@dataclass(frozen=True, eq=False)
class Background:
    """A polynomial in x and y for each channel, and the contrast that its own noise reaches."""

    terms: Array  # (channels, y, x)
    size: tuple[int, int]
    colour_noise: float
    light_noise: float

    def contrast(self, view: Crop) -> Contrast:
        across, down = _bases(view, self.size)
        expected = (down @ self.terms).astype(np.float32) @ across.T.astype(np.float32)
        return Contrast(*_split_difference(view.pixels, expected))


def fit_background(view: Crop, size: tuple[int, int], within: Mask | None = None) -> Background:
    """The background is what most of the border shows, and all that joins it without an edge.

    The border is the picture's, or that of the part `within`.
    """
    stride = -(-max(view.pixels.shape[:2]) // _SAMPLES)
    pixels = view.pixels[::stride, ::stride]
    across, down = (basis[::stride] for basis in _bases(view, size))
    design = np.einsum("yj,xi->yxji", down, across).reshape(*pixels.shape[:2], -1)

    area = np.ones(pixels.shape[:2], bool) if within is None else within[::stride, ::stride]
    rim = area & ~ndimage.binary_erosion(area, iterations=2)
    agrees = np.zeros_like(rim)
    _, agrees[rim] = _robust_fit(design[rim], pixels[rim], degrees=(1, 2, 2, 3))

    highest, lowest = (
        f(pixels, (2, 2, 1)) for f in (ndimage.maximum_filter, ndimage.minimum_filter)
    )
    slope = np.linalg.norm(highest - lowest, axis=2)
    patches, count = ndimage.label(slope <= 3 + 3 * np.median(slope[agrees]))
    votes = np.bincount(patches[rim], np.where(agrees[rim], 1, -1), count + 1)
    plain = agrees | ((votes > 0)[patches] & (patches > 0))
    terms, _ = _robust_fit(design[plain], pixels[plain], degrees=(2, 2, 3, 4, 4))

    colour, light = 4 * np.quantile(_misfits(pixels[plain], design[plain] @ terms), 0.75, axis=1)
    return Background(
        terms.T.reshape(-1, _DEGREE + 1, _DEGREE + 1), size, float(colour), float(light)
    )


def _bases(view: Crop, size: tuple[int, int]) -> list[Array]:
    return [legvander(2 * axis / length - 1, _DEGREE) for axis, length in zip(view.axes(), size)]


def _robust_fit(design: Array, colours: Array, degrees: tuple[int, ...]) -> tuple[Array, Any]:
    """From the median colour, fit ever more freely to the samples that the last fit came near."""
    fitted = np.broadcast_to(np.median(colours, axis=0), colours.shape)
    for degree in degrees:
        misfits = _misfits(colours, fitted)
        kept = (misfits <= 1 + 3.5 * np.median(misfits, axis=1, keepdims=True)).all(axis=0)
        near = design[kept]
        # Stiffness keeps the polynomial tame where an object hides the background.
        stiffness = np.where(degree >= _ORDERS, 1e-6 * _ORDERS**4, 1e6) * len(near)
        terms = np.linalg.solve(near.T @ near + np.diag(stiffness), near.T @ colours[kept])
        fitted = design @ terms
    return terms, kept


def _misfits(colours: Array, fitted: Array) -> Array:
    """In colour, and in light."""
    expected = np.ascontiguousarray(fitted.T[:, None], np.float32)
    return np.abs(_split_difference(colours[None], expected)[:2, 0])


@kernel
def _split_difference(pixels: Array, background: Array) -> Array:
    """Each pixel's difference from the background: across its colour, along it, and in all."""
    rows, columns, channels = pixels.shape
    contrast = np.empty((3, rows, columns), np.float32)
    zero, share = np.float32(0), np.float32(1 / channels)
    for y in range(rows):
        hues, along, squares = contrast[0, y], contrast[1, y], contrast[2, y]
        for x in range(columns):
            hues[x] = along[x] = squares[x] = zero
        for channel in range(channels):
            for x in range(columns):
                difference = np.float32(pixels[y, x, channel]) - background[channel, y, x]
                hue = max(background[channel, y, x], zero) + np.float32(8)  # black is taken as grey
                hues[x] += share * hue * hue
                along[x] += share * difference * hue
                squares[x] += share * difference * difference
        for x in range(columns):
            light = along[x] / np.sqrt(hues[x])
            hues[x] = np.sqrt(max(squares[x] - light * light, zero))
            along[x], squares[x] = light, np.sqrt(squares[x])
    return contrast

"""Where a picture is striped, by the spectra of small tiles. Points are complex numbers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from shapegas.arrays import Array

TILE = 64
CANDIDATES = 5
NARROWEST = 4.2  # pixels from stripe to stripe: the grain of a picture is often as even, but finer


def stripes(image: Array, may_be_squares: bool) -> Iterator[tuple[complex, complex]]:
    """The middles of the most striped tiles, and the way across their stripes."""
    padded = np.pad(image, TILE // 2, "edge")
    tiles = sliding_window_view(padded, (TILE, TILE))[:: TILE // 2, :: TILE // 2]
    taper = np.outer(np.hanning(TILE), np.hanning(TILE)).astype(np.float32)
    tiles = (tiles - (tiles * taper).sum(axis=(2, 3), keepdims=True) / taper.sum()) * taper
    power = np.abs(fft.rfft2(tiles)) ** 2
    waves = fft.rfftfreq(TILE) + 1j * fft.fftfreq(TILE)[:, None]
    # An edge has power all along one line of the spectrum, but stripes only at their own place.
    around = 0.3 * power.mean(axis=(2, 3), keepdims=True) + 500
    for way in (-1, 1):
        beside = (waves * TILE + 2.2 * way * _way(waves)).round()
        columns = np.abs(beside.real).clip(0, TILE // 2).astype(int)
        around = around + power[..., beside.imag.astype(int), columns]
    in_range = (np.abs(waves) > 3 / TILE) & (np.abs(waves) < 1 / NARROWEST)
    peaks = (power * in_range / around).reshape(*tiles.shape[:2], -1)
    scores = peaks.max(axis=2)
    scores *= scores == ndimage.maximum_filter(scores, 3)
    for best in np.argsort(-scores, axis=None)[:CANDIDATES]:
        row, column = np.unravel_index(best, scores.shape)
        wave = waves.ravel()[peaks[row, column].argmax()]
        if scores[row, column] > 2:
            near = power[row, column] * (np.abs(waves - wave) < 1.5 / TILE)
            middle, across = complex(column, row) * (TILE // 2), _way((near * waves).sum())
            yield middle, across
            if may_be_squares:  # which show their direction best by their sides
                edges = power[row, column] * np.abs(waves) ** 2
                side = _way((edges * _way(waves) ** 4).sum()) ** 0.25
                ways = (way for way in (side, 1j * side) if abs((way / across).real) > 0.5)
                yield from ((middle, way) for way in ways)


def _way(vector: Any) -> Any:
    return np.exp(1j * np.angle(vector))

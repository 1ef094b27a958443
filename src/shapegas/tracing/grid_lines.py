"""Ruled paper and cutting mats, whose lines would join the object to the frame."""

from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image
from scipy import ndimage

from shapegas.arrays import Array
from shapegas.pictures.crops import Crop, Cropper

_WIDEST = 7  # pixels of the coarse view


def without_grid_lines(picture: Cropper, view: Crop) -> Cropper:
    """If evenly spaced lines run from side to side, they go, and all else that is as thin."""
    widths = [0]
    for rows in (view.pixels, view.pixels.swapaxes(0, 1)):
        # Two rows at each side, as one may lie along a line. A ruler's ticks are at one side only.
        found = [_lines_across(rows[place].mean(axis=1)) for place in (0, 3, -4, -1)]
        widths += found if any(found[:2]) and any(found[2:]) else []
    if not (width := max(widths, key=abs) * view.step):
        return picture
    erase = ndimage.grey_opening if width > 0 else ndimage.grey_closing

    @cache
    def decode(shrink: int) -> Image.Image:
        pixels, side = np.asarray(picture.decode(shrink)), 2 * (abs(width) // shrink) + 3
        return Image.fromarray(erase(pixels, (side, side, 1)[: pixels.ndim]))

    return replace(picture, decode=decode)


def _lines_across(levels: Array) -> int:
    """Their width, which is negative if they are dark; or 0 if there are none."""
    relief = levels - ndimage.median_filter(levels, 2 * _WIDEST + 1)
    sign = 1 if np.sum(relief**3) > 0 else -1
    lines = sign * relief > max(6, 0.3 * np.abs(relief).max())
    starts = np.flatnonzero(lines[1:] & ~lines[:-1])
    if len(starts) < 4 or np.ptp(starts) < 0.6 * len(levels):
        return 0
    gaps = np.diff(starts)
    even = np.mean(np.abs(gaps - np.median(gaps)) <= max(1, 0.1 * np.median(gaps))) > 0.8
    return sign * round(lines.sum() / len(starts)) if even else 0

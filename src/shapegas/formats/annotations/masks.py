"""Outlines of the masks that annotation files hold, where object and background are known."""

import math
from typing import Any

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.errors import ShapegasError
from shapegas.specimen import Curve

TRACED_PIXELS = 16 * 10**6  # tracing takes 10 bytes a pixel, so a larger object is sampled


def mask_outlines(mask: Mask, origin: Array) -> list[Curve]:
    """The outer outline of each part. `origin` is where the mask's first pixel lies."""
    from contourpy import FillType, contour_generator

    if not mask.any():
        raise ShapegasError("a mask in it is empty")
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    box = mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    step = math.ceil(math.sqrt(box.size / TRACED_PIXELS))
    sampled = np.pad(box[step // 2 :: step, step // 2 :: step], 1)
    filled: Any = contour_generator(z=sampled, fill_type=FillType.OuterOffset).filled(0.5, 2)
    if not filled[0]:
        raise ShapegasError("a mask in it holds only specks")
    shift = origin + np.array([columns[0], rows[0]]) + step // 2 - step
    return [Curve(points[: offsets[1] - 1] * step + shift) for points, offsets in zip(*filled)]

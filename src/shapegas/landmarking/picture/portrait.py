"""The mean picture in colour, for people to look at."""

from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.landmarking.appearance.cells import CELL
from shapegas.landmarking.picture.levels import Canvas, CanvasWarp
from shapegas.landmarking.picture.registration import GroupMatch

PIXELS = 120_000
MARGIN = 0.3  # radii


@dataclass(frozen=True, eq=False)
class Portrait:
    """`rgb` fills the `box`, which is two corners in the mean's coordinates."""

    rgb: Array
    box: Points

    @classmethod
    def of(cls, group: GroupMatch) -> "Portrait":
        area = (np.ptp(group.mean.real) + 2 * MARGIN) * (np.ptp(group.mean.imag) + 2 * MARGIN)
        cell = CELL * float(np.sqrt(area / PIXELS))
        canvas = Canvas.about(group.mean, cell, margin=int(MARGIN / cell))
        places = map(CanvasWarp(canvas, group.mean).places, group.shapes)
        seen = [sight.pyramid.values(own) for sight, own in zip(group.sights, places)]
        light, warm, yellow = np.mean(seen, axis=0) - np.reshape([0, 128, 128], (3, 1, 1))
        green = light - (warm - yellow) / 4
        rgb = np.dstack([green + warm, green, green - yellow]).round().clip(0, 255)
        box = canvas.first + cell * (np.array([(0, 0), canvas.shape[::-1]]) - 0.5)
        return cls(rgb.astype(np.uint8), box)

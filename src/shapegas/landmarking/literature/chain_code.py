"""An 8-connected Freeman chain code, from a reference point (Angelopoulou and Psarrou, 2004).

Landmarks are an equal number of links apart. A diagonal link is the longer, so their spacing
depends on how the specimen is turned. The authors follow a picture's own pixels from a point that
is given; here the outline is drawn on a grid of fixed size, and the point is the bottom-left one.
"""

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.curves import at_indices
from shapegas.landmarking.literature.common.separately import Separately, from_bottom_left

GRID = 1024  # pixels along the longer side
MOVES = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])


class ChainCode(Separately):
    @staticmethod
    def landmarks_of(outline: Points, count: int, seed: int) -> Points:
        corner, pixel = outline.min(axis=0), np.ptp(outline, axis=0).max() / GRID
        start, code = freeman_code(np.rint((outline - corner) / pixel))
        pixels = from_bottom_left(start + np.cumsum(MOVES[code], axis=0))
        return corner + pixel * at_indices(pixels, np.linspace(0, len(code), count, endpoint=False))


def freeman_code(polygon: Points) -> tuple[Array, Array]:
    """The first pixel of a polygon with whole coordinates, and the direction of each link."""
    links = np.abs(np.roll(polygon, -1, axis=0) - polygon).max(axis=1)
    before = np.append(0, np.cumsum(links))
    indices = np.interp(np.arange(before[-1]), before, np.arange(len(before)))
    pixels = np.rint(at_indices(polygon, indices))
    across, up = (np.roll(pixels, -1, axis=0) - pixels).T
    return pixels[0], np.rint(np.arctan2(up, across) / (np.pi / 4)).astype(int) % 8

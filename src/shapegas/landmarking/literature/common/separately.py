"""Methods that look at each outline on its own, and number its landmarks from the bottom left."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shapegas.arrays import Points
from shapegas.geometry.plane import as_complex
from shapegas.landmarking.literature.common.method import Method, compared_with
from shapegas.landmarking.literature.common.outlines import (
    count_of,
    outline_of,
    rings_of,
    similarities,
)
from shapegas.landmarking.prepare import usual_frame
from shapegas.landmarks import Placement
from shapegas.options import LandmarkOptions
from shapegas.specimen import Frame, Specimen


@dataclass(frozen=True, eq=False, kw_only=True)
class Separately(Method):
    """They learn only which way is `up`, and a typical specimen's landmarks to judge others by."""

    up: int
    typical: Points

    @staticmethod
    @abstractmethod
    def landmarks_of(outline: Points, count: int, seed: int) -> Points:
        """On an anticlockwise outline, with y pointing up."""

    @classmethod
    def fields(cls, sample: Sequence[Specimen], options: LandmarkOptions) -> dict[str, Any]:
        up = -1 if usual_frame(sample) == Frame.Y_DOWN else 1
        typical = sample[similarities(rings_of(sample, options)).sum(axis=1).argmax()]
        return {"up": up, "typical": cls._landmarks(typical, options, up)}

    def place(self, specimen: Specimen) -> Placement:
        landmarks = self._landmarks(specimen, self.options, self.up)
        return compared_with(as_complex(self.typical), landmarks)

    @classmethod
    def _landmarks(cls, specimen: Specimen, options: LandmarkOptions, up: int) -> Points:
        upright = (outline_of(specimen, options) * [1, up])[::up]
        return cls.landmarks_of(upright, count_of(options), options.seed) * [1, up]


def from_bottom_left(points: Points) -> Points:
    """The same ring, from the point that is nearest to that corner of its box."""
    first = np.square(points - points.min(axis=0)).sum(axis=1).argmin()
    return np.roll(points, -first, axis=0)

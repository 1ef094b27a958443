"""What the literature's methods share: they hold no anchors, and learn from a small sample."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.errors import ShapegasError
from shapegas.geometry.curves import at_fractions, links_along
from shapegas.geometry.plane import as_complex
from shapegas.landmarking.checks.grading import graded
from shapegas.landmarking.contract import OutlineLandmarker
from shapegas.landmarking.literature.common.outlines import SAMPLES, count_of, curve_of, unit
from shapegas.landmarking.sampling import by_slenderness, evenly_spaced
from shapegas.landmarks import Layout, Placement
from shapegas.options import LandmarkOptions
from shapegas.runtime.workers import Workers
from shapegas.specimen import Specimen

MOST_COMPARED = 48  # since these methods compare each outline with every other
UNLIKE = 0.6  # the Procrustes distance from a typical specimen that no true match reaches


@dataclass(frozen=True, eq=False, kw_only=True)
class Method(OutlineLandmarker):
    @classmethod
    def learn(cls, group: Sequence[Specimen], options: LandmarkOptions, workers: Workers) -> Self:
        if options.trim:
            raise ShapegasError(f"the method {options.method} cannot trim: use the method elastic")
        for specimen in group:  # refuse anchors now, or those specimens alone would be skipped
            curve_of(specimen, options)
        count, closed = count_of(options), group[0].curve.closed
        layout = Layout(tuple(map(str, range(count))), links=links_along(count, closed))
        sample = evenly_spaced(by_slenderness(group), MOST_COMPARED)
        return cls(options=options, layout=layout, closed=closed, **cls.fields(sample, options))

    @classmethod
    @abstractmethod
    def fields(cls, sample: Sequence[Specimen], options: LandmarkOptions) -> dict[str, Any]:
        """The values of the method's own fields."""


def compared_with(typical: Array, landmarks: Points) -> Placement:
    """The quality is the share of the typical landmarks' spread that these fit."""
    own = unit(as_complex(landmarks))
    share = min(1.0, float(abs(np.vdot(own, unit(typical))) / len(typical)) ** 2)
    misfit, departure = np.sqrt(1 - share) / UNLIKE, lambda: np.abs(own) - np.abs(unit(typical))
    return replace(graded(Placement(landmarks), misfit, departure=departure), quality=share)


def placed_at(outline: Points, places: Array, typical: Array) -> Placement:
    return compared_with(typical, at_fractions(outline, places / SAMPLES))

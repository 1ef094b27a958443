"""Equal spacing from where the principal axis crosses the outline (Baumberg and Hogg, 1994).

Their pedestrians stand upright, so they start at the lower end of the axis. Specimens may lie any
way round, so here it is the end that better fits a typical one. An open curve starts at an end.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shapegas.arrays import Points
from shapegas.geometry.curves import at_fractions, resample
from shapegas.landmarking.literature.common.method import Method, compared_with
from shapegas.landmarking.literature.common.outlines import (
    count_of,
    curve_of,
    outline_of,
    unit,
)
from shapegas.landmarks import Placement
from shapegas.options import LandmarkOptions
from shapegas.specimen import Specimen

DETAIL = 2048


@dataclass(frozen=True, eq=False, kw_only=True)
class EqualSpacing(Method):
    typical: Points

    @classmethod
    def fields(cls, sample: Sequence[Specimen], options: LandmarkOptions) -> dict[str, Any]:
        choices = np.array([_from_both_ends(specimen, options) for specimen in sample])
        shapes = unit(choices @ [1, 1j])
        fits = np.abs(shapes @ np.concatenate(shapes).conj().T).max(axis=1)
        return {"typical": np.concatenate(choices)[fits.sum(axis=0).argmax()]}

    def place(self, specimen: Specimen) -> Placement:
        typical = self.typical @ [1, 1j]
        choices = [
            compared_with(typical, landmarks)
            for landmarks in _from_both_ends(specimen, self.options)
        ]
        return max(choices, key=lambda choice: choice.quality)


def _from_both_ends(specimen: Specimen, options: LandmarkOptions) -> list[Points]:
    curve, count = curve_of(specimen, options), count_of(options)
    if not curve.closed:
        return [resample(curve.points[::way], count, closed=False) for way in (1, -1)]
    outline = outline_of(specimen, options)
    ring = unit(resample(outline, DETAIL) @ [1, 1j])
    level = ring * np.exp(-0.5j * np.angle(np.sum(ring**2)))  # the principal axis is now real
    here, ahead = level.imag, np.roll(level.imag, -1)
    (crossings,) = np.nonzero((here < 0) != (ahead < 0))
    ends = crossings[np.argsort(level.real[crossings])[[0, -1]]]
    starts = (ends + here[ends] / (here[ends] - ahead[ends])) / DETAIL
    return [at_fractions(outline, start + np.arange(count) / count) for start in starts]

"""How well a specimen matches, judged by how well the rest of its group does."""

from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array, Mask

OUTLIER_RATIO = 3.5  # times the usual misfit
OVER_THE_BEST = 6.0  # times the lower quartile, so that half a group cannot vouch for itself
FAIR_MISFIT = 0.03  # never an outlier, however alike the others are
FAIR_PART = 0.06  # and never an odd part


@dataclass(frozen=True, eq=False)
class SurfaceLimits:
    """The misfit past which a specimen is an outlier, and that past which a part of it is odd."""

    outlier_misfit: float
    part_misfit: float

    @classmethod
    def of(cls, misfits: Array, worst_parts: Array) -> "SurfaceLimits":
        parts = worst_parts[typical(misfits)]
        best, middle, upper = np.quantile(parts, [0.25, 0.5, 0.8], method="lower")
        odd = max(FAIR_PART, min(2 * middle + 5 * (upper - middle), OVER_THE_BEST * best))
        return cls(_outlier_misfit(misfits), float(odd))

    def misfits(self, whole: float, worst_part: float) -> tuple[float, float]:
        """As shares of their limits."""
        return float(whole / self.outlier_misfit), float(worst_part / self.part_misfit)


def typical(misfits: Array) -> Mask:
    """False for outliers, which must not bend the template."""
    return misfits <= _outlier_misfit(misfits)


def _outlier_misfit(misfits: Array) -> float:
    best, middle = np.quantile(misfits, [0.25, 0.5])
    return float(max(min(OUTLIER_RATIO * middle, OVER_THE_BEST * best), FAIR_MISFIT))

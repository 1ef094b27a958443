"""How well a photo matches the mean picture, between a usual match and a wrong one."""

from dataclasses import dataclass, replace

import numpy as np

from shapegas.arrays import Array
from shapegas.landmarking.checks.grading import ODD_PART, POOR_MATCH
from shapegas.landmarks import Placement
from shapegas.specimen import Doubt, Severity

CLEAR_MARGIN = 0.15  # of correlation, on both levels together, between usual and wrong matches
POOR, LOST = 0.4, 0.65  # of the way from a usual match to a wrong one
PART = 8  # landmarks
ODD = 0.3  # of correlation, which a part may lack at least; or else
ODD_RATIO = 2.5  # times what a photo's worst part usually lacks

NOTHING_SHARED = Doubt(
    "its match is no better than a wrong one: the photos share too little", Severity.FAILED
)
NO_MATCH = Doubt("it does not match the others: the object may be absent, or lost", Severity.FAILED)


@dataclass(frozen=True, eq=False)
class PictureLimits:
    """`usual` is the correlation on each (level, landmark), and `wrong` its mean in a wrong pose.

    Each row of `parts` is a landmark and its neighbours. `fair` is the edges' mean correlation on
    the poorer photos of the sample.
    """

    usual: Array
    wrong: Array
    parts: Array
    fair: float
    odd: float = ODD

    @classmethod
    def of(cls, landmarks: Array, fits: Array, wrong_fits: Array) -> "PictureLimits":
        """Both kinds of fits are (photos, levels, landmarks)."""
        parts = np.abs(landmarks[:, None] - landmarks).argsort(axis=1)[:, :PART]
        wrong, fair = np.median(wrong_fits.mean(axis=2), 0), np.quantile(fits[:, 0].mean(1), 0.1)
        limits = cls(np.median(fits, axis=0), wrong, parts, float(fair))
        worst = np.median([limits._worst_part(one) for one in fits])
        return replace(limits, odd=max(ODD, ODD_RATIO * float(worst)))

    @property
    def is_clear(self) -> bool:
        return bool((self.usual.mean(axis=1) - self.wrong).sum() > CLEAR_MARGIN)

    def misfit(self, fits: Array) -> float:
        """0 for a usual match, and 1 for a wrong one."""
        usual = self.usual[: len(fits)].mean(axis=1)
        margin = max((usual - self.wrong[: len(fits)]).sum(), CLEAR_MARGIN * len(fits) / 2)
        return float((usual - fits.mean(axis=1)).sum() / margin)

    def is_ordinary(self, fits: Array) -> bool:
        """Whether the edges alone leave no doubt."""
        fair = fits[0].mean() > self.fair - 0.03 and self.misfit(fits[:1]) < POOR
        return bool(fair and self._worst_part(fits) < self.odd)

    def graded(self, placement: Placement, fits: Array) -> Placement:
        misfit, part = max(self.misfit(fits), 0), self._worst_part(fits) / self.odd
        signs = {
            NOTHING_SHARED: not self.is_clear,
            NO_MATCH: misfit > LOST,
            POOR_MATCH: misfit > POOR,
            ODD_PART: part > 1,
        }
        doubts = [doubt for doubt, shown in signs.items() if shown][:1]
        quality = 1 / (1 + max(misfit / POOR, part, 0) ** 2)
        return replace(placement, quality=quality, doubts=(*doubts, *placement.doubts))

    def _worst_part(self, fits: Array) -> float:
        return float((self.usual[0] - fits[0])[self.parts].mean(axis=1).max())

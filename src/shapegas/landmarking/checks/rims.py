"""Whether landmarks on outlines that the networks found lie on like parts: a head on a head."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.plane import as_complex
from shapegas.landmarking.sampling import evenly_spaced
from shapegas.landmarks import Placement
from shapegas.specimen import Doubt, RimFeatures, Severity, Specimen

MOST_LEARNED_FROM, MOST_LANDMARKS = 200, 48
ALIKE = 0.5  # correlation with the group's mean

OTHER_PARTS = Doubt(
    "its landmarks seem to lie on other parts of the object than the others' do", Severity.FAILED
)


@dataclass(frozen=True, eq=False)
class RimNorms:
    """`usual` is (landmarks, features), at unit length."""

    usual: Array

    @classmethod
    def of(cls, seen: Sequence[tuple[RimFeatures, Placement]]) -> "RimNorms":
        seen = sorted(seen, key=lambda pair: pair[0].points.tobytes())
        total = np.sum([_along(*pair) for pair in evenly_spaced(seen, MOST_LEARNED_FROM)], axis=0)
        return cls(total / (np.linalg.norm(total) + 1e-9))

    def correlation(self, rim: RimFeatures, placement: Placement) -> float:
        return float(np.vdot(self.usual, _along(rim, placement)))

    def doubts(
        self, specimens: Sequence[Specimen], placements: Sequence[Placement]
    ) -> list[tuple[Doubt, ...]]:
        return [
            (OTHER_PARTS,) if one.rim and self.correlation(one.rim, placement) < ALIKE else ()
            for one, placement in zip(specimens, placements)
        ]


def _along(rim: RimFeatures, placement: Placement) -> Array:
    """How each landmark's part differs from the specimen's others."""
    landmarks = as_complex(placement.landmarks[:: 1 + len(placement.landmarks) // MOST_LANDMARKS])
    nearest = np.abs(np.nan_to_num(landmarks)[:, None] - as_complex(rim.points)).argmin(axis=1)
    features = rim.features[nearest] - rim.features.mean(axis=0, dtype=float)
    features[np.isnan(landmarks)] = 0
    return features / (np.linalg.norm(features) + 1e-9)

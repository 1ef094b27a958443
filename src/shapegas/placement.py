"""What a landmarking method gives for one specimen."""

from dataclasses import dataclass

from shapegas.arrays import Array, Mask, Points


@dataclass(frozen=True, eq=False, slots=True)
class Placement:
    """Landmarks in the specimen's own coordinates, and how far to trust them.

    `mirrored` specimens are reflected before they are aligned. `quality` runs from 0 to 1, which is
    a perfect match. Any of `doubts` asks for a check; a `stray` also stays out of the model.
    `unseen` marks landmarks on a cut stretch, which the model estimates as if they were missing.
    `trimmed` is the share of the outline that was set aside. `departure` says how a specimen that
    is merely unusual differs from the rest, so that others of its kind can be found.
    """

    landmarks: Points
    mirrored: bool = False
    quality: float = 1.0
    doubts: tuple[str, ...] = ()
    stray: bool = False
    unseen: Mask | None = None
    trimmed: float = 0.0
    departure: Array | None = None

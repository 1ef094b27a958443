"""From how badly a specimen fits to its quality and its doubts, for outlines and surfaces alike."""

from collections.abc import Callable, Sequence

from shapegas.arrays import Array, Points
from shapegas.placement import Placement

POOR = 0.85  # of a stray's misfit


def judged(
    landmarks: Points,
    mirrored: bool,
    misfits: tuple[float, float],
    doubtful_pose: bool,
    other_doubts: Sequence[str],
    departure: Callable[[], Array],
) -> Placement:
    """`misfits` are the whole's, as a share of a stray's, and the worst part's, of an odd one's."""
    whole, part = misfits
    quality, doubts = 1 / (1 + max(whole / POOR, part) ** 2), []
    if whole > 1:
        doubts.append("unlike the others: it may be another object, a fragment, or badly traced")
    elif whole > POOR:
        doubts.append("it matches the group poorly")
    elif part > 1:
        doubts.append("one part is unlike the others': it may be damaged")
    if doubtful_pose and whole <= 1:
        doubts.append("its pose is in doubt: it fits about as well turned or mirrored")
        quality = min(quality, 0.49)
    stray = whole > 1 or doubtful_pose
    how = departure() if whole > POOR or part > 1 else None
    return Placement(landmarks, mirrored, quality, (*doubts, *other_doubts), stray, departure=how)

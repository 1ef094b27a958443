"""From how badly a specimen fits to its quality and its doubts."""

from collections.abc import Callable
from dataclasses import replace

from shapegas.arrays import Array
from shapegas.landmarks import Placement
from shapegas.specimen import Doubt, Severity

MANY_OUTLIERS = 0.25  # of a group, which then holds several kinds of shape
POOR = 0.85  # of an outlier's misfit

UNLIKE = Doubt(
    "unlike the others: it may be another object, a fragment, or badly traced", Severity.UNUSUAL
)
POOR_MATCH = Doubt("it matches the group poorly")
ODD_PART = Doubt("one part is unlike the others': it may be damaged")
DOUBTFUL_POSE = Doubt(
    "its pose is in doubt: it fits about as well turned or mirrored", Severity.FAILED
)


def graded(
    placement: Placement,
    whole: float,
    part: float = 0.0,
    doubtful_pose: bool = False,
    departure: Callable[[], Array] | None = None,
) -> Placement:
    """The misfits of the `whole` and of the worst `part` are 1 at their limits."""
    doubts = []
    if whole > 1:
        doubts.append(UNLIKE)
    elif whole > POOR:
        doubts.append(POOR_MATCH)
    elif part > 1:
        doubts.append(ODD_PART)
    if doubts and departure:
        placement = replace(placement, departure=departure(), is_odd=True)
    if doubtful_pose and whole <= 1:
        doubts.append(DOUBTFUL_POSE)
    quality = 1 / (1 + max(whole / POOR, part) ** 2)
    return replace(placement, quality=quality, doubts=(*doubts, *placement.doubts))

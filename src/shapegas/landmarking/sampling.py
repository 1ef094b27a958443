"""A bounded sample of a group, which does not depend on the order of the input."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from shapegas.landmarking.prepare import curve_measures
from shapegas.specimen import Specimen

Item = TypeVar("Item")


def evenly_spaced(items: Sequence[Item], most: int) -> list[Item]:
    count = min(len(items), most)
    return [items[(2 * step + 1) * len(items) // (2 * count)] for step in range(count)]


def by_slenderness(specimens: Sequence[Specimen]) -> list[Specimen]:
    """By a measure of shape that neither pose, units nor the way it was traced can change."""
    return sorted(specimens, key=_slenderness)


def showing_every_anchor(specimens: Sequence[Specimen], most: int) -> list[Specimen]:
    """A sample of those with anchors, and any more that it takes to have each label on one."""
    anchored = [one for one in specimens if one.landmarks is not None and one.named_points]
    chosen = evenly_spaced(anchored, most)
    shown = {label for specimen in chosen for label in specimen.named_points}
    for specimen in anchored:
        if not shown.issuperset(specimen.named_points):
            chosen.append(specimen)
            shown.update(specimen.named_points)
    return chosen


def _slenderness(specimen: Specimen) -> float:
    if specimen.surface is None:
        return curve_measures(specimen.curve)[1]
    spreads = np.linalg.eigvalsh(np.cov(specimen.surface.vertices.T))
    return float(spreads[-1] / spreads.sum())

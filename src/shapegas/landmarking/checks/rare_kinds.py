"""Unusual is not wrong: specimens that differ from the rest in the same way are a kind of shape."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shapegas.landmarking.checks.grading import UNLIKE
from shapegas.landmarking.sampling import evenly_spaced
from shapegas.landmarks import Placement
from shapegas.specimen import Doubt, Severity, Skipped

ALIKE = 0.75  # of the way to the usual shape: two specimens that are nearer are of one kind
SAME_GAP = 0.5  # of what either lacks, the share that both do
MOST_COMPARED = 2000
RARE_KIND = Doubt("unlike most, but like some others, so it stays in the model as a rare kind")


def with_rare_kinds_kept(placements: Sequence[Placement]) -> list[Placement]:
    rows = [
        row
        for row, one in enumerate(placements)
        if one.departure is not None and one.severity < Severity.FAILED
    ]
    kept, others = list(placements), evenly_spaced(rows, MOST_COMPARED)
    theirs = np.array([placements[row].departure for row in others])
    for row in rows:
        one = placements[row]
        if one.severity == Severity.UNUSUAL and one.departure is not None:
            apart = np.linalg.norm(theirs - one.departure, axis=1)
            apart[np.equal(others, row)] = np.inf
            if apart.min() < ALIKE * np.linalg.norm(one.departure):
                doubts = [Doubt(doubt.reason) for doubt in one.doubts if doubt != UNLIKE]
                kept[row] = replace(one, doubts=(RARE_KIND, *doubts))
    return kept


def lacking_alike(found: Sequence[Placement | Skipped]) -> list[bool]:
    """Those that lack the same part as another, with no sign of a break: that is their shape."""
    gaps = {
        row: one.estimated
        for row, one in enumerate(found)
        if isinstance(one, Placement) and one.may_be_shape and one.estimated is not None
    }
    others, alike = evenly_spaced(list(gaps), MOST_COMPARED), [False] * len(found)
    theirs = np.array([gaps[row] for row in others])
    for row, gap in gaps.items():
        shared = (theirs & gap).sum(axis=1) > SAME_GAP * (theirs | gap).sum(axis=1)
        alike[row] = bool(shared[np.not_equal(others, row)].any())
    return alike

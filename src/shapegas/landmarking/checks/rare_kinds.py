"""Unusual is not wrong: specimens that differ from the rest in the same way are a kind of shape."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shapegas.landmarking.checks.grading import UNLIKE
from shapegas.landmarking.sampling import evenly_spaced
from shapegas.landmarks import Placement
from shapegas.specimen import Doubt, Severity

ALIKE = 0.75  # of the way to the usual shape: two specimens that are nearer are of one kind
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

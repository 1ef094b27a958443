"""Which holes the group has, and which is which: by their places in the whole, not their sizes."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from shapegas.arrays import Array
from shapegas.specimen import HOLE, hole_name

Places = Mapping[str, Array]  # by hole: its middle and its radius, in the pose of the whole


def usual_holes(group: Sequence[Places]) -> dict[str, Array]:
    """In each part, as many as over half of the specimens have."""
    usual: dict[str, Array] = {}
    for part in dict.fromkeys(HOLE.sub("", name) for places in group for name in places):
        own = [_within(part, places) for places in group]
        count = sorted(map(len, own))[(len(own) - 1) // 2]
        typical = [places for places in own if len(places) == count]
        if count:
            first = {hole_name(part, n): place for n, place in enumerate(typical[0].values())}
            named = [
                {k: places[v] for k, v in matched(first, places).items()} for places in typical
            ]
            usual |= {name: np.median([one[name] for one in named], axis=0) for name in first}
    return usual


def matched(usual: Places, found: Places) -> dict[str, str]:
    """For each usual hole that a specimen has, what the specimen calls it."""
    names: dict[str, str] = {}
    for part in dict.fromkeys(HOLE.sub("", name) for name in usual):
        wanted, own = _within(part, usual), _within(part, found)
        if own:
            gaps = np.array([*wanted.values()])[:, None] - np.array([*own.values()])
            pairs = zip(*linear_sum_assignment(np.square(gaps).sum(axis=2)))
            names |= {list(wanted)[one]: list(own)[other] for one, other in pairs}
    return names


def _within(part: str, places: Places) -> dict[str, Array]:
    return {name: place for name, place in places.items() if HOLE.sub("", name) == part}

"""A binary tree of pairwise polygon matches (Hill, Taylor and Brett, 2000).

The most similar outlines are paired and averaged, level by level. Landmarks are laid on the mean at
the root and carried down to the leaves. The authors match polygons by a greedy search, and here it
is dynamic programming. A specimen outside the tree is matched to the leaf that is most like it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.curves import arc_lengths
from shapegas.geometry.plane import as_points
from shapegas.landmarking.literature.common.exemplars import ByExemplars, exemplar_fields
from shapegas.landmarking.literature.common.outlines import (
    EVERY,
    SAMPLES,
    at,
    count_of,
    even_places,
    rings_of,
    similarities,
    turn_onto,
    unit,
)
from shapegas.landmarking.literature.common.polygons import corners, match_polygon
from shapegas.options import LandmarkOptions
from shapegas.specimen import Specimen


@dataclass(frozen=True, eq=False)
class Node:
    """A mean ring, and by leaf, how far ahead of each of its samples the same place lies there."""

    ring: Array
    slides: dict[int, Array]

    def on_leaves(self, places: Array) -> dict[int, Array]:
        return {leaf: places + at(slides, places) for leaf, slides in self.slides.items()}


@dataclass(frozen=True, eq=False, kw_only=True)
class MatchTree(ByExemplars):
    @classmethod
    def fields(cls, sample: Sequence[Specimen], options: LandmarkOptions) -> dict[str, Any]:
        rings = rings_of(sample, options)
        level = [Node(ring, {leaf: np.zeros(SAMPLES)}) for leaf, ring in enumerate(rings)]
        while len(level) > 1:
            level = _level_above(level)
        layout = even_places(count_of(options))
        places = level[0].on_leaves(layout)
        in_order = np.array([places[leaf] for leaf in range(len(rings))])
        return exemplar_fields(rings, in_order, at(level[0].ring, layout))


def _level_above(level: list[Node]) -> list[Node]:
    similarity = similarities(np.array([node.ring for node in level]))
    firsts, seconds = np.triu_indices(len(level), 1)
    single, parents = dict(enumerate(level)), []
    for pair in np.argsort(-similarity[firsts, seconds], kind="stable"):
        if firsts[pair] in single and seconds[pair] in single:
            parents.append(_parent(single.pop(firsts[pair]), single.pop(seconds[pair])))
    return [*parents, *single.values()]


def _parent(one: Node, other: Node) -> Node:
    match = match_polygon(one.ring, corners(one.ring), other.ring)
    partners = unit(at(other.ring, match.carry(EVERY)))
    mean = len(one.slides) * one.ring + len(other.slides) * partners * turn_onto(partners, one.ring)
    arc = arc_lengths(as_points(mean))
    even = np.interp(EVERY / SAMPLES * arc[-1], arc, np.arange(SAMPLES + 1))
    places = one.on_leaves(even) | other.on_leaves(match.carry(even))
    return Node(unit(at(mean, even)), {leaf: found - EVERY for leaf, found in places.items()})

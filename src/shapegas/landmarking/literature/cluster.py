"""Clustering, then sparse-to-dense matching in each cluster (Duta, Jain and Dubuisson-Jolly).

Each outline of a cluster, trimmed to a polygon, is matched to all the others, and the one with the
least mean alignment error gives them its landmarks. The authors make a model of each cluster. One
model needs one numbering, so here the clusters' prototypes are matched to that of the largest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.cluster.vq import kmeans, vq

from shapegas.arrays import Array
from shapegas.geometry.plane import as_points
from shapegas.landmarking.literature.common.exemplars import ByExemplars, exemplar_fields
from shapegas.landmarking.literature.common.outlines import (
    at,
    count_of,
    even_places,
    most_typical,
    overlaps,
    rings_of,
    turn_onto,
)
from shapegas.landmarking.literature.common.polygons import corners, match_polygon
from shapegas.options import LandmarkOptions
from shapegas.specimen import Specimen

CLUSTER_SIZE = 10  # on average


@dataclass(frozen=True, eq=False, kw_only=True)
class ClusterMatching(ByExemplars):
    @classmethod
    def fields(cls, sample: Sequence[Specimen], options: LandmarkOptions) -> dict[str, Any]:
        rings = rings_of(sample, options)
        clusters = sorted(_clusters(rings, options.seed), key=len, reverse=True)
        prototypes = np.array(list(map(_prototype, clusters)))
        first, layout = prototypes[0], even_places(count_of(options))
        places = [match_polygon(first, corners(first), ring).carry(layout) for ring in prototypes]
        return exemplar_fields(prototypes, np.array(places), at(first, layout))


def _clusters(rings: Array, seed: int) -> list[Array]:
    """By k-means, once the rings start and face as a typical one does."""
    typical = most_typical(rings)
    started = [np.roll(ring, -overlaps(ring, typical).argmax()) for ring in rings]
    rows = np.array([as_points(ring * turn_onto(ring, typical)).ravel() for ring in started])
    centres, _ = kmeans(rows, -(-len(rows) // CLUSTER_SIZE), seed=seed)
    labels, _ = vq(rows, centres)
    return [rings[labels == label] for label in np.unique(labels)]


def _prototype(rings: Array) -> Array:
    errors = [
        sum(match_polygon(ring, sparse, dense).error for dense in rings)
        for ring, sparse in zip(rings, map(corners, rings))
    ]
    return rings[np.argmin(errors)]

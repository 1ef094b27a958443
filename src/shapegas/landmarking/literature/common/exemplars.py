"""Placing landmarks by way of the most similar of several rings that already have them."""

from dataclasses import dataclass

from shapegas.arrays import Array, Points
from shapegas.geometry.plane import as_complex, as_points
from shapegas.landmarking.literature.common.method import Method, placed_at
from shapegas.landmarking.literature.common.outlines import outline_of, overlaps, ring_of
from shapegas.landmarking.literature.common.polygons import corners, match_polygon
from shapegas.landmarks import Placement
from shapegas.specimen import Specimen


@dataclass(frozen=True, eq=False, kw_only=True)
class ByExemplars(Method):
    rings: Array
    places: Array
    typical: Points

    def place(self, specimen: Specimen) -> Placement:
        outline, rings = outline_of(specimen, self.options), as_complex(self.rings)
        ring = ring_of(outline)
        nearest = overlaps(rings, ring).max(axis=1).argmax()
        match = match_polygon(rings[nearest], corners(rings[nearest]), ring)
        return placed_at(outline, match.carry(self.places[nearest]), as_complex(self.typical))


def exemplar_fields(rings: Array, places: Array, typical: Array) -> dict[str, Array]:
    return {"rings": as_points(rings), "places": places, "typical": as_points(typical)}

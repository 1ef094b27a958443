"""A self-organising map (Kohonen) on the filled shape, keeping the neurons on the contour.

That is how Angelopoulou, García and Psarrou compare it. They do not give the lattice: here it is
hexagonal, in the proportions of the shape. A sheet cannot part between fingers, so the neurons are
taken in their order along the outline, and not along the sheet's own edge.
"""

from shapegas.arrays import Points
from shapegas.gas.fixed import kohonen_map, sheet_lattice
from shapegas.gas.network import Network
from shapegas.landmarking.literature.common.region import landmarks_by
from shapegas.landmarking.literature.common.separately import Separately


class KohonenMap(Separately):
    @staticmethod
    def landmarks_of(outline: Points, count: int, seed: int) -> Points:
        def train(points: Points, neurons: int) -> Network:
            return kohonen_map(points, sheet_lattice(points, neurons), seed)

        return landmarks_by(train, outline, count)

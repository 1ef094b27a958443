"""Any mesh or point cloud as the same number of evenly spread points with outward normals."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree

from shapegas.arrays import Array, Points
from shapegas.geometry.meshes import area_vectors, directions, dot, lengths
from shapegas.geometry.topology import agreeing_signs, winding
from shapegas.specimen import Surface

SAMPLES = 12_288
NEIGHBOURS = 10  # that give a cloud's point its normal
_PLASTIC = 1.324717957244746  # whose inverse powers spread pairs of fractions evenly


@dataclass(frozen=True, eq=False)
class Samples:
    """A mesh's `opening` points out of its holes, and is their area over that of the surface."""

    points: Points
    normals: Array
    area: float
    opening: Array = field(default_factory=lambda: np.zeros(3))

    def joined(self, weight: float) -> Array:
        """Positions beside normals: in this space the two sides of a thin wall lie apart."""
        return np.hstack([self.points, weight * self.normals])

    def mapped(self, matrix: Array) -> "Samples":
        vectors = self.normals @ np.linalg.inv(matrix).T * abs(np.linalg.det(matrix))
        area = self.area * float(lengths(vectors).mean())
        return Samples(self.points @ matrix, directions(vectors), area)

    @property
    def spacing(self) -> float:
        return float(np.sqrt(self.area / len(self.points)))


def sample_surface(surface: Surface) -> Samples:
    """The samples follow the order of the file, so they move and turn with the specimen."""
    samples = _sample_mesh(surface) if len(surface.faces) else _sample_cloud(surface.vertices)
    outward = dot(samples.points - samples.points.mean(axis=0), samples.normals).sum() >= 0
    return (
        samples if outward else replace(samples, normals=-samples.normals, opening=-samples.opening)
    )


def scatter(centres: Points, normals: Array, areas: Array, weights: Array, count: int) -> Samples:
    """Points on small discs, as many on each as its weight says."""
    discs, first, second = _draw(weights, count)
    normals = normals[discs]
    # The tangent towards the centroid turns with the specimen.
    across = directions(np.cross(normals, centres[discs] - centres.mean(axis=0)))
    angles, radii = 2 * np.pi * first, np.sqrt(second * areas[discs, None] / np.pi)
    offsets = radii * (np.cos(angles) * across + np.sin(angles) * np.cross(normals, across))
    return Samples(centres[discs] + offsets, normals, float(areas.sum()))


def disc_areas(distances: Array) -> Array:
    """The area that each point stands for, from the distances to its nearest, itself included."""
    areas = np.pi * distances[:, -1] ** 2 / (distances.shape[1] - 0.5)
    return np.minimum(areas, 4 * np.quantile(areas, 0.95))  # a speck of noise has no neighbours


def _draw(weights: Array, count: int) -> tuple[Array, Array, Array]:
    """Indices as frequent as the weights, and two columns of evenly spread fractions."""
    steps, totals = np.arange(count) + 0.5, np.cumsum(weights)
    first, second = (steps[:, None] / _PLASTIC**power % 1 for power in (1, 2))
    return np.searchsorted(totals, steps / count * totals[-1]), first, second


def _sample_mesh(surface: Surface) -> Samples:
    vectors = area_vectors(surface.vertices, surface.faces)
    areas = lengths(vectors)
    vectors *= winding(surface.faces, areas)[:, None]
    chosen, first, second = _draw(areas, SAMPLES)
    a, b, c = surface.vertices[surface.faces[chosen].T]
    points = a + np.sqrt(first) * (b - a + second * (c - b))
    area = float(areas.sum())
    return Samples(points, vectors[chosen] / areas[chosen, None], area, -vectors.sum(axis=0) / area)


def _sample_cloud(points: Points) -> Samples:
    points = points[np.sort(np.unique(points, axis=0, return_index=True)[1])]
    if len(points) > 2 * SAMPLES:
        points = points[np.random.default_rng(0).choice(len(points), 2 * SAMPLES, replace=False)]
    count = min(NEIGHBOURS, len(points))
    distances, near = KDTree(points).query(points, count)
    offsets = points[near] - points[near].mean(axis=1, keepdims=True)
    normals = np.linalg.eigh(offsets.swapaxes(1, 2) @ offsets)[1][..., 0]
    areas = disc_areas(distances)
    # Normals are made to agree along the links where the surface is flattest.
    steps = directions(points[near] - points[:, None])
    coefficients = (
        2 - np.abs(dot(normals[near], normals[:, None])) + np.abs(dot(steps, normals[:, None]))
    )
    links = np.arange(len(points), dtype=np.int32).repeat(count), near.ravel().astype(np.int32)
    one, other = minimum_spanning_tree(coo_array((coefficients.ravel(), links))).nonzero()
    outwardness = areas * dot(normals, points - np.average(points, 0, areas))
    signs = agreeing_signs(one, other, dot(normals[one], normals[other]) < 0, outwardness)
    return scatter(points, normals * signs[:, None], areas, areas, SAMPLES)

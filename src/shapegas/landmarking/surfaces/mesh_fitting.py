"""The template's mesh follows the landmarks onto a specimen, and then settles on its surface."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.folds import ASLANT, unfolded, without_folds
from shapegas.geometry.meshes import dot
from shapegas.geometry.nearest import NearestRows
from shapegas.geometry.topology import averaging_neighbours, rim_edges, summed_by, vertex_normals
from shapegas.landmarking.surfaces.refinement import SIDES, Target
from shapegas.landmarking.surfaces.sampling import Samples

NEIGHBOURS = 8  # landmarks that a vertex follows
SMOOTHINGS = (16, 6, 2, 1)  # of the pull, at each step: the mesh is stiff at first
RIM_PULL = 2  # a rim goes outwards to whatever lies beyond it
SAG = 1 / 11  # flat triangles cut inside a curved surface, by this share of bend times length


@dataclass(frozen=True, eq=False)
class TemplateMesh:
    """Each vertex follows the `nearest` landmarks, by these `weights`."""

    vertices: Points
    faces: Array
    nearest: Array
    weights: Array

    @classmethod
    def of(cls, vertices: Points, faces: Array, neurons: Samples) -> "TemplateMesh":
        places = np.hstack([vertices, SIDES * vertex_normals(vertices, faces)])
        count = min(NEIGHBOURS, len(neurons.points))
        distances, nearest = KDTree(neurons.joined(SIDES)).query(places, count)
        weights = np.square(1 - distances / (distances[:, -1:] * 1.001))
        weights /= weights.sum(axis=1, keepdims=True)
        return cls(vertices.astype("f4"), faces, nearest.astype("i2"), weights.astype("f4"))

    def spread(self, values: Array) -> Array:
        """From the landmarks to the vertices."""
        return np.einsum("vk,vk...->v...", self.weights, values[self.nearest])

    def settled(self, start: Points, target: Target, seen: Mask | None = None) -> Points:
        """Each surface pulls on the other. Vertices that are not `seen` only follow the rest."""
        vertices, averaging, theirs = start, self._averaging, target.patches
        sought = np.hstack([theirs.points, SIDES * theirs.normals])
        shown = np.ones((len(start), 1)) if seen is None else seen[:, None]
        for smoothings in SMOOTHINGS:
            normals = vertex_normals(vertices, self.faces)
            pulls = target.projected(vertices, normals) - vertices
            rows = NearestRows(np.hstack([vertices, SIDES * normals])).to(sought)
            gaps = theirs.points - vertices[rows]
            across = theirs.normals * dot(gaps, theirs.normals)[:, None]
            gaps = np.where(self._on_rim[rows, None], RIM_PULL * gaps, across)
            pulls += summed_by(rows, gaps, len(start))
            pulls *= shown / (1 + np.bincount(rows, minlength=len(start))[:, None])
            for _ in range(smoothings):
                pulls = averaging @ pulls
            moves = vertices + pulls - self.vertices
            slides = averaging @ (averaging @ moves) - moves
            vertices = vertices + pulls + slides - normals * dot(slides, normals)[:, None]

        normals = vertex_normals(vertices, self.faces)

        def project(points: Points, rows: Array) -> Points:
            return np.where(shown[rows], target.projected(points, normals[rows]), points)

        vertices = project(vertices, np.arange(len(start)))
        vertices = unfolded(vertices, self.vertices, self.faces, ASLANT, project=project)
        vertices += normals * SAG * self._bends(vertices, normals)[:, None] * shown
        return without_folds(vertices, self.vertices, self.faces)

    def _bends(self, vertices: Points, normals: Array) -> Array:
        """At each vertex, the mean over its edges of (change of normal) . (change of place)."""
        own, averaging = dot(vertices, normals), self._averaging
        across = dot(averaging @ vertices, normals) + dot(averaging @ normals, vertices)
        return own + averaging @ own - across

    @cached_property
    def _on_rim(self) -> Mask:
        return np.isin(np.arange(len(self.vertices)), rim_edges(self.faces))

    @cached_property
    def _averaging(self) -> csr_array:
        return averaging_neighbours(self.faces, len(self.vertices))

"""Triangles that have turned over, and how they are turned back."""

from collections.abc import Callable

import numpy as np

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.meshes import area_vectors, directions, dot
from shapegas.geometry.topology import averaging_neighbours

STEPS = 12
MOST_ROUNDS = 10
ASLANT = 0.15  # the cosine of the greatest turn that a triangle of a dense mesh may make


def unfolded(
    points: Points,
    rest: Points,
    faces: Array,
    least: float = 0.0,
    free: Mask | None = None,
    project: Callable[[Points, Array], Points] = lambda points, numbers: points,
    rings: int = 0,
) -> Points:
    """Geometry-constrained diffusion, at the `free` corners of triangles that have turned over.

    Each, and so many `rings` of its neighbours, takes on the mean displacement from `rest` of those
    round it. `project` puts it back onto the surface.
    """
    points, upright = points.copy(), directions(area_vectors(rest, faces))
    averaging, doubted = averaging_neighbours(faces, len(points)), np.arange(len(faces))
    for _ in range(STEPS):
        turns = dot(directions(area_vectors(points, faces[doubted])), upright[doubted])
        moving = np.bincount(faces[doubted[turns < least]].ravel(), minlength=len(points)) > 0
        if not moving.any():
            break
        for _ in range(rings):
            moving = averaging @ moving > 0
        doubted = np.flatnonzero(moving[faces[:, 0]] | moving[faces[:, 1]] | moving[faces[:, 2]])
        corners = np.flatnonzero(moving if free is None else moving & free)
        usual = rest[corners] + (averaging @ (points - rest))[corners]
        points[corners] = project((points[corners] + usual) / 2, corners)
    return points


def without_folds(vertices: Points, rest: Points, faces: Array) -> Points:
    """For a mesh that lies as `rest` does. What will not yield is smoothed ever more widely."""
    for rings in range(MOST_ROUNDS):
        before, vertices = vertices, unfolded(vertices, rest, faces, ASLANT, rings=rings)
        if np.array_equal(before, vertices):
            break
    return vertices

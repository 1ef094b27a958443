"""Small drawn solids and cuts, for the tests of whole anatomy."""

import numpy as np
import trimesh

from shapegas import Surface
from shapegas.geometry.meshes import closest_points


def solid(surface):
    return trimesh.Trimesh(surface.vertices, surface.faces, process=False)


def gaps(surface, points):
    return np.linalg.norm(closest_points(surface, points, 1) - points, axis=1)


def ellipsoid(radii, centre=0, detail=3):
    ball = trimesh.creation.icosphere(detail)
    return Surface(ball.vertices * radii + centre, ball.faces)


def cut(bone, share, end, capped=False):
    """Without this share of its length, at the head (0) or at the condyles (-1)."""
    vertices = bone.surface.vertices
    axis = np.linalg.eigh(np.cov(vertices.T))[1][:, 2]
    axis *= np.sign((bone.landmarks[end] - vertices.mean(axis=0)) @ axis)
    height = (vertices @ axis).max() - share * np.ptp(vertices @ axis)
    points, faces, _ = trimesh.intersections.slice_faces_plane(
        vertices, np.array(bone.surface.faces), -axis, height * axis
    )
    rest = trimesh.Trimesh(points, faces)
    points, faces = rest.vertices, rest.faces
    if capped:
        rim = rest.edges[trimesh.grouping.group_rows(rest.edges_sorted, require_count=1)]
        faces = np.vstack([faces, np.c_[rim[:, ::-1], np.full(len(rim), len(points))]])
        points = np.vstack([points, points[rim[:, 0]].mean(axis=0)])
    return Surface(np.array(points), np.array(faces))

"""A study's dense meshes, with what is known at each vertex."""

import numpy as np
from scipy.spatial import KDTree

from shapegas.arrays import Array, Points, Shapes
from shapegas.errors import ShapegasError
from shapegas.geometry.meshes import dot
from shapegas.geometry.superimpose import superimpose
from shapegas.geometry.topology import vertex_normals
from shapegas.models.mesh import carried_along
from shapegas.results.model import Model
from shapegas.results.study import Study
from shapegas.specimen import Surface, signs_of

SHOWN_MODES = 5


def mesh_of(study: Study, row: int) -> Surface:
    """A study of format version 1 has only the triangles between its landmarks."""
    model, layout, landmarks = study.model, study.model.layout, study.landmarks[row]
    if not len(model.faces):
        raise ShapegasError("these results have no meshes, as their specimens are not surfaces")
    order = slice(None, None, -1 if study.mirrored[row] else 1)
    if study.vertices is None or model.mesh is None:
        return Surface(landmarks, model.faces[:, order])
    vertices, faces = study.vertices[row].astype(float), layout.mesh_faces[:, order]
    signs = signs_of(study.specimens[row : row + 1], study.mirrored[[row]], model.frame, 3)[0]
    mean, under = np.empty_like(vertices), np.empty(len(vertices), int)
    for _, own, rows, _ in layout.pieces:
        shape = landmarks[own] * signs
        mean[rows] = superimpose(model.linear.mean[own], shape, model.mesh.mean[rows]) * signs
        under[rows] = np.flatnonzero(own)[KDTree(landmarks[own]).query(vertices[rows])[1]]
    values = {"outward_of_mean": dot(vertices - mean, vertex_normals(mean, faces))}
    values["estimated"] = study.estimated[row, under]
    if study.radii is not None:
        values["radius_90"] = np.nan_to_num(study.radii[row, under])
    return Surface(vertices, faces, values=values | part_values(model))


def model_mesh(model: Model, shape: Points, scale: float) -> Surface:
    """For a shape of the model, at so many times its size, and how the first modes move it."""
    surface = model.surface_of(shape)
    values = part_values(model)
    if model.mesh is not None:
        moves = zip(model.mesh.modes[:SHOWN_MODES], model.linear.deviations)
        values |= {f"PC{n}": scale * sd * mode for n, (mode, sd) in enumerate(moves, start=1)}
        offsets, normals = surface.vertices - model.mesh.mean, mean_normals(model)
        values["outward_of_mean"] = scale * dot(offsets, normals)
    return Surface(scale * surface.vertices, surface.faces, values=values)


def mean_normals(model: Model) -> Array:
    assert model.mesh is not None
    return vertex_normals(model.mesh.mean.astype(float), model.layout.mesh_faces)


def nearest_vertices(model: Model) -> Array:
    """For each landmark of the mean."""
    assert model.mesh is not None
    return KDTree(model.mesh.mean).query(model.linear.mean)[1]


def aligned_vertices(study: Study) -> Shapes:
    assert study.vertices is not None
    signs = signs_of(study.specimens, study.mirrored, study.model.frame, 3)
    own = study.vertices * signs.astype(np.float32), study.landmarks * signs
    return carried_along(*own, study.aligned, study.model.layout)


def part_values(model: Model) -> dict[str, Array]:
    return {"part": model.layout.mesh_parts} if model.layout.parts else {}

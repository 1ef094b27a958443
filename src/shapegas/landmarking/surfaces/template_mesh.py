"""One real surface, evenly meshed, is taken back to the template: the mesh that all will share."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from shapegas.arrays import Array, Points
from shapegas.formats import read_template
from shapegas.geometry.meshes import dot, lengths
from shapegas.geometry.remeshing import even_mesh
from shapegas.geometry.topology import (
    averaging_neighbours,
    manifold,
    topology_of,
    vertex_normals,
    volume_of,
)
from shapegas.landmarking.surfaces.averaging import Group
from shapegas.landmarking.surfaces.deformation import NO_CONSTRAINTS, DeformationModel
from shapegas.landmarking.surfaces.refinement import Target, refine_deformation
from shapegas.landmarking.surfaces.registration import Registrar
from shapegas.landmarking.surfaces.sampling import Samples, sample_surface
from shapegas.landmarking.surfaces.scan import Scan
from shapegas.options import LandmarkOptions
from shapegas.specimen import Specimen, Surface

VERTICES = 5000
PLAIN_AREA = 12  # in squared RMS radii: a more intricate surface gets more vertices
MOST_DONORS = 9
INVERSIONS = 4
SMOOTHINGS = 4
MOST_VOXELS = 96  # along a cloud


def template_mesh(
    group: Group, specimens: Sequence[Specimen], scans: Sequence[Scan], options: LandmarkOptions
) -> Surface:
    """The user's own mesh keeps its vertices and triangles."""
    if options.template:
        given = read_template(options.template[0])
        assert given.surface is not None
        scan, surface = Scan.of(given), given.surface.whole
    else:
        number, surface = _donor_among([specimens[n].surface for n in group.ordinary])
        scan = scans[group.ordinary[number]]
    registrar = Registrar(group.template)
    fit = registrar.fit(scan.patches, group.prior, NO_CONSTRAINTS, options.mirror)[0]
    bend = refine_deformation(registrar, Target(scan, fit.turn), fit.deformation, NO_CONSTRAINTS)
    inward = np.linalg.inv(scan.axes) @ fit.turn
    vertices = _taken_back((surface.vertices - scan.centre) @ inward, registrar.deformations, bend)
    faces = surface.faces[:, :: 1 if volume_of(vertices, surface.faces) >= 0 else -1]
    back = Surface(vertices, faces.astype(np.int32))
    return back if options.template else _remeshed(back, group.template.areas.sum())


def _donor_among(surfaces: Sequence[Surface | None]) -> tuple[int, Surface]:
    """The first of those with the commonest topology, or else the simplest; and it, mended."""
    meshes = {n: one for n, one in enumerate(surfaces) if one and len(one.faces)}
    mended = {n: manifold(meshes[n]) for n in list(meshes)[:MOST_DONORS]}
    if not mended and surfaces[0]:
        return 0, manifold(_skin(sample_surface(surfaces[0])))
    topologies = {n: topology_of(one) for n, one in mended.items()}
    counts = Counter(topologies.values())
    best = min(topologies, key=lambda n: (-counts[topologies[n]], sum(topologies[n])))
    return best, mended[best]


def _taken_back(points: Points, deformations: DeformationModel, deformation: Array) -> Points:
    """The places on the template that the bend takes to these points."""
    places = points
    for _ in range(INVERSIONS):
        places = places + points - deformations.deformed(deformation, places)
    return places


def _remeshed(surface: Surface, area: float) -> Surface:
    """Evenly, and without the finest of its own details (Taubin's smoothing)."""
    mesh = even_mesh(surface, int(VERTICES * np.clip(area / PLAIN_AREA, 1, 4)))
    vertices, averaging = mesh.vertices, averaging_neighbours(mesh.faces, len(mesh.vertices))
    for _ in range(SMOOTHINGS):
        normals, pulls = vertex_normals(vertices, mesh.faces), averaging @ vertices - vertices
        vertices = vertices + (pulls - normals * dot(pulls, normals)[:, None]) / 2
        for step in (0.5, -0.53):
            vertices = vertices + step * (averaging @ vertices - vertices)
    return Surface(vertices, mesh.faces.astype(np.int32))


def _skin(cloud: Samples) -> Surface:
    """Where the height above the nearest points is zero (Hoppe and others, 1992)."""
    from skimage.measure import marching_cubes

    step = max(np.ptp(cloud.points, axis=0).max() / MOST_VOXELS, cloud.spacing)
    corner = cloud.points.min(axis=0) - 3 * step
    shape = tuple((np.ptp(cloud.points, axis=0) / step).astype(int) + 7)
    places, tree = corner + step * np.indices(shape).reshape(3, -1).T, KDTree(cloud.points)
    near = np.isfinite(tree.query(places, distance_upper_bound=5 * step)[0])
    found, heights = tree.query(places[near], 8)[1], np.full(len(places), step)
    heights[near] = dot(places[near, None] - cloud.points[found], cloud.normals[found]).mean(axis=1)
    indices, faces, *_ = marching_cubes(heights.reshape(shape), 0)
    vertices = corner + step * indices
    on_it = lengths(vertices - cloud.points[tree.query(vertices)[1]]) < 2.5 * step
    return Surface(vertices, faces[on_it[faces].all(axis=1)])

"""The holes in an outline and the inner walls of a surface, told apart from what holds them."""

from dataclasses import replace

import numpy as np

from shapegas.arrays import Points
from shapegas.geometry.curves import is_inside, signed_area
from shapegas.specimen import Specimen, Surface

SMALLEST = 0.01  # of the whole's area or volume: a smaller hole is a flaw, and is filled


def split_off_holes(specimen: Specimen) -> tuple[Specimen, list[Specimen]]:
    """The specimen without any, and the larger holes, largest first."""
    hole = Specimen(specimen.name, specimen.source, frame=specimen.frame)
    if specimen.surface and len(specimen.surface.faces):
        outer, walls = _walls(specimen.surface)
        return replace(specimen, surface=outer), [replace(hole, surface=one) for one in walls]
    rings = [one for one in specimen.curves if one.closed and one.points.shape[1] == 2]
    rings.sort(key=lambda ring: -abs(signed_area(ring.points)))
    inner = [one for one in rings[1:] if is_inside(rings[0].points, one.points[::8]).all()]
    least = SMALLEST * abs(signed_area(rings[0].points)) if inner else 0
    holes = [replace(hole, curves=(one,)) for one in inner if abs(signed_area(one.points)) > least]
    return replace(specimen, curves=tuple(c for c in specimen.curves if c not in inner)), holes


def _walls(surface: Surface) -> tuple[Surface, list[Surface]]:
    from shapegas.geometry.topology import edges_of, pieces_of, volume_of, with_faces

    vertices, faces = np.asarray(surface.vertices, float), np.asarray(surface.faces)
    numbers = pieces_of(edges_of(faces)[0], len(vertices))[faces[:, 0]]
    order = numbers.argsort(kind="stable")
    pieces = np.split(faces[order], np.flatnonzero(np.diff(numbers[order])) + 1)
    meshes = [with_faces(vertices, piece) for piece in pieces]
    volumes = np.abs([volume_of(one.vertices, one.faces) for one in meshes])
    first, *rest = np.argsort(-volumes, kind="stable").tolist()
    corners = meshes[first].vertices[meshes[first].faces]
    inner = {n: meshes[n] for n in rest if abs(_winding(corners - meshes[n].vertices[0])) > 0.5}
    if not inner:
        return surface, []
    outer = np.vstack([piece for n, piece in enumerate(pieces) if n not in inner])
    walls = [one for n, one in inner.items() if volumes[n] > SMALLEST * volumes[first]]
    return with_faces(vertices, outer), walls


def _winding(corners: Points) -> float:
    """How often these triangles wrap round the origin (Van Oosterom and Strackee)."""
    units = corners / np.maximum(np.linalg.norm(corners, axis=2, keepdims=True), 1e-300)
    cosines = (units * np.roll(units, 1, axis=1)).sum(axis=(1, 2))
    return float(np.arctan2(np.linalg.det(units), 1 + cosines).sum() / (2 * np.pi))

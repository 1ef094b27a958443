"""How the triangles of a mesh join, and a scan's triangles made into a proper surface."""

from functools import lru_cache

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.meshes import area_vectors, directions, dot, lengths
from shapegas.specimen import Surface

CRUMB = 0.02  # of the area: a smaller piece is debris
PINHOLE = 0.25  # of the root of the area: a hole with a shorter rim is a flaw of the scan


def edges_of(faces: Array) -> tuple[Array, Array]:
    """The distinct edges, and the numbers of each face's three; side k starts at corner k."""
    starts, ends = faces.ravel().astype(np.int64), np.roll(faces, -1, axis=1).ravel()
    keys = np.minimum(starts, ends) << 32 | np.maximum(starts, ends)
    keys, sides = np.unique(keys, return_inverse=True)
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]), sides.reshape(-1, 3)


def rim_edges(faces: Array) -> Array:
    """The edges that have one triangle, running as they do in it."""
    sides = edges_of(faces)[1]
    return np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1)[
        np.bincount(sides.ravel())[sides] == 1
    ]


def pieces_of(pairs: Array, count: int) -> Array:
    """For each of so many items, the number of the piece that these pairs join it to."""
    graph = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), (count, count))
    return connected_components(graph, directed=False)[1]


def averaging_neighbours(faces: Array, count: int) -> csr_array:
    """The matrix that gives each vertex the mean of its neighbours' values."""
    return _averaging(np.asarray(faces, np.int32).tobytes(), count)


@lru_cache(maxsize=16)  # one template's faces serve every specimen
def _averaging(corners: bytes, count: int) -> csr_array:
    faces = np.frombuffer(corners, np.int32).reshape(-1, 3)
    own, others = faces[:, [0, 0, 1, 1, 2, 2]].ravel(), faces[:, [1, 2, 0, 2, 0, 1]].ravel()
    return csr_array((1 / np.bincount(own)[own], (own, others)), (count, count))


def summed_by(groups: Array, values: Array, count: int) -> Array:
    return np.stack([np.bincount(groups, column, count) for column in values.T], axis=1)


def vertex_normals(vertices: Points, faces: Array) -> Array:
    vectors = area_vectors(vertices, faces).repeat(3, axis=0)
    return directions(summed_by(faces.ravel(), vectors, len(vertices)))


def volume_of(vertices: Points, faces: Array) -> float:
    """Negative if the triangles face inwards."""
    return float(
        dot(area_vectors(vertices, faces), vertices[faces[:, 0]] - vertices.mean(0)).sum() / 3
    )


def with_faces(vertices: Points, faces: Array) -> Surface:
    """Without the vertices that they do not use."""
    used, numbers = np.unique(faces, return_inverse=True)
    return Surface(vertices[used], numbers.reshape(-1, 3))


def topology_of(surface: Surface) -> tuple[int, int, int]:
    """The numbers of pieces, rims and handles of a manifold mesh."""
    count, edges, rims = len(surface.vertices), edges_of(surface.faces)[0], rim_edges(surface.faces)
    pieces, loops = pieces_of(edges, count).max() + 1, len(set(pieces_of(rims, count)[rims[:, 0]]))
    return pieces, loops, (2 * pieces - loops - (count - len(edges) + len(surface.faces))) // 2


def manifold(surface: Surface) -> Surface:
    """Facing outwards, with at most two triangles at an edge, and no pinch, debris or pinhole."""
    vertices, faces = surface.vertices, surface.faces
    faces = faces[np.sort(np.unique(np.sort(faces), axis=0, return_index=True)[1])]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    areas = lengths(area_vectors(vertices, faces))
    faces = np.where(winding(faces, areas)[:, None] < 0, faces[:, ::-1], faces)
    sides = edges_of(faces)[1]
    ways = 2 * sides + (faces < np.roll(faces, -1, axis=1))
    alone = (np.bincount(ways.ravel())[ways] == 1).all(axis=1)
    split, areas = _unpinched(vertices, faces[alone]), areas[alone]
    pieces = pieces_of(edges_of(split.faces)[0], len(split.vertices))[split.faces[:, 0]]
    shares = np.bincount(pieces, areas)
    large = with_faces(split.vertices, split.faces[shares[pieces] >= CRUMB * shares.max()])
    whole = closed_up(large, PINHOLE * np.sqrt(areas.sum()))
    outward = volume_of(whole.vertices, whole.faces) >= 0
    return whole if outward else Surface(whole.vertices, whole.faces[:, ::-1])


def closed_up(surface: Surface, longest: float = np.inf) -> Surface:
    """With a fan of triangles in each hole whose rim is shorter than this."""
    vertices, rims = surface.vertices, rim_edges(surface.faces)
    loops = pieces_of(rims, len(vertices))[rims[:, 0]]
    short = (
        np.bincount(loops, lengths(vertices[rims[:, 0]] - vertices[rims[:, 1]]))[loops] < longest
    )
    rims, loops = rims[short], np.unique(loops[short], return_inverse=True)[1]
    middles = summed_by(loops, vertices[rims[:, 0]], 0) / np.bincount(loops)[:, None]
    fans = np.column_stack([rims[:, ::-1], len(vertices) + loops])
    return Surface(np.vstack([vertices, middles]), np.vstack([surface.faces, fans]))


def winding(faces: Array, areas: Array) -> Array:
    """-1 for the triangles that are wound against the rest of their piece, and 1 for the others."""
    one, other = _twins(faces)
    return agreeing_signs(one // 3, other // 3, faces.ravel()[one] == faces.ravel()[other], areas)


def agreeing_signs(one: Array, other: Array, opposed: Mask, votes: Array) -> Array:
    """A sign for each item, equal or opposed in these pairs; a piece's votes sum to a positive.

    Each item is a node as it is and a node reversed, so that each piece falls into two components.
    """
    count = len(votes)
    if not opposed.any() and votes.min() >= 0:
        return np.ones(count)
    links = np.r_[one, one + count], np.r_[other + count * opposed, other + count * ~opposed]
    components = pieces_of(np.column_stack(links), 2 * count)
    support = np.bincount(components, np.r_[votes, -votes])
    return np.where(support[components[:count]] >= 0, 1.0, -1.0)


def _twins(faces: Array) -> tuple[Array, Array]:
    """Pairs of sides, numbered through all faces, that are the only two at an edge."""
    starts, ends = faces.ravel().astype(np.int64), np.roll(faces, -1, axis=1).ravel()
    edges = np.minimum(starts, ends) << 32 | np.maximum(starts, ends)
    order = edges.argsort()
    repeats = np.diff(edges[order], prepend=-1, append=-1) == 0
    twins = np.flatnonzero(repeats[1:-1] & ~repeats[:-2] & ~repeats[2:])
    return order[twins], order[twins + 1]


def _unpinched(vertices: Points, faces: Array) -> Surface:
    """A vertex at which separate fans of triangles meet becomes one for each fan."""
    one, other = _twins(faces)
    onward = np.roll(np.arange(faces.size).reshape(-1, 3), -1, axis=1).ravel()
    same = np.column_stack([np.r_[one, other], np.r_[onward[other], onward[one]]])
    fans = pieces_of(same, faces.size)
    return Surface(
        vertices[faces.ravel()[np.unique(fans, return_index=True)[1]]], fans.reshape(-1, 3)
    )

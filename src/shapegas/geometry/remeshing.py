"""An even mesh of the same surface: the dual of a centroidal Voronoi diagram that lies in it.

Cells grow along the surface, so a thin wall is never bridged. Where every cell is a disc, and any
two meet along one line at most, the dual has the surface's own topology (Edelsbrunner and Shah).
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from shapegas.arrays import Array, Mask
from shapegas.geometry.meshes import area_vectors, farthest_first, lengths
from shapegas.geometry.topology import edges_of, rim_edges, summed_by, vertex_normals, with_faces
from shapegas.specimen import Surface

FINER = 2.0  # times shorter than the wanted edges are the longest that the cells are made of
RELAXATIONS = 6
REPAIRS = 20
CANDIDATES = 5  # for each seed


def even_mesh(surface: Surface, count: int) -> Surface:
    """Of a manifold mesh. It has so many vertices, and more where the topology needs them."""
    area = lengths(area_vectors(surface.vertices, surface.faces)).sum()
    edge = np.sqrt(area / count / np.sin(np.pi / 3))
    cells = Cells(_refined(surface, edge / FINER))
    seeds = cells.spread(count, edge)
    for _ in range(RELAXATIONS):
        seeds = cells.middles(cells.around(seeds)[0])
    for _ in range(REPAIRS):
        owners, distances = cells.around(seeds)
        farthest = _least_in_each(owners, -distances)
        more = np.setdiff1d(farthest[cells.faulty(owners)], seeds)
        if not len(more):
            break
        seeds = np.append(seeds, more)
    return with_faces(cells.vertices[seeds], cells.dual(cells.around(seeds)[0]))


class Cells:
    """Ways to share the vertices of a fine mesh among seeds. `owners` gives each one's cell."""

    def __init__(self, fine: Surface) -> None:
        self.vertices, self.faces, count = fine.vertices, fine.faces, len(fine.vertices)
        self.edges, self.rims = edges_of(fine.faces)[0], rim_edges(fine.faces)
        steps = lengths(np.subtract(*self.vertices[self.edges.T])) + 1e-12
        self.graph = csr_array((steps, tuple(self.edges.T.astype(np.int32))), (count, count))
        areas = lengths(area_vectors(fine.vertices, fine.faces)).repeat(3)
        self.areas = np.bincount(fine.faces.ravel(), areas, count) + 1e-30
        self.on_rim = np.isin(np.arange(count), self.rims)

    def spread(self, count: int, edge: float) -> Array:
        totals = np.cumsum(self.areas)
        some = np.unique(np.searchsorted(totals, np.linspace(0, totals[-1], CANDIDATES * count)))
        normals = vertex_normals(self.vertices, self.faces)[some]
        places = np.hstack([self.vertices[some] - self.vertices[0], edge / 2 * normals])
        return some[np.unique(farthest_first(places, count), return_index=True)[1]]

    def around(self, seeds: Array) -> tuple[Array, Array]:
        """The owners, and each vertex's distance from its seed."""
        distances, _, sources = dijkstra(self.graph, False, seeds, True, min_only=True)
        numbers = np.zeros(len(self.vertices), int)
        numbers[seeds] = np.arange(len(seeds))
        return numbers[sources.clip(0)], distances

    def middles(self, owners: Array) -> Array:
        """A cell that touches a rim keeps its seed on it."""
        allowed = self.on_rim | (np.bincount(owners, self.on_rim) == 0)[owners]
        weights = self.areas * allowed
        centres = summed_by(owners, weights[:, None] * self.vertices, 0)
        centres /= np.bincount(owners, weights)[:, None]
        return _least_in_each(
            owners, np.where(allowed, lengths(self.vertices - centres[owners]), np.inf)
        )

    def dual(self, owners: Array) -> Array:
        corners = owners[self.faces]
        return corners[(corners != np.roll(corners, 1, axis=1)).all(axis=1)]

    def faulty(self, owners: Array) -> Mask:
        """By counting: a disc, like a line, has one more vertex and face than it has edges."""
        count, ends, rims = owners.max() + 1, np.sort(owners[self.edges]), owners[self.rims]
        low, middle, high = np.sort(owners[self.faces]).T

        def tally(cells: Array) -> Array:
            return np.bincount(cells, minlength=count)

        inner = ends[:, 0] == ends[:, 1]
        faulty = tally(owners) - tally(ends[inner, 0]) + tally(low[low == high]) != 1
        arcs = tally(owners[self.on_rim]) - tally(rims[rims[:, 0] == rims[:, 1], 0])
        faulty |= (arcs > 1) | (tally(self.dual(owners).ravel()) < 3 - 2 * arcs)
        pairs, crossings = np.unique(ends[~inner] @ [count, 1], return_counts=True)
        between = (low * count + high)[(low == middle) != (middle == high)]
        lines = crossings - np.bincount(np.searchsorted(pairs, between), minlength=len(pairs))
        faulty[np.concatenate(np.divmod(pairs[lines != 1], count))] = True
        return faulty


def _refined(surface: Surface, longest: float) -> Surface:
    """Edges are halved that are too long, and the longest in their triangles."""
    vertices, faces = surface.vertices, surface.faces
    while True:
        edges, sides = edges_of(faces)
        sizes = lengths(np.subtract(*vertices[edges.T]))
        if sizes.max() <= longest:
            return Surface(vertices, faces)
        halved = sizes > max(longest, sizes.max() / 1.5)
        middles = np.where(halved, len(vertices) + halved.cumsum() - 1, -1)[sides]
        vertices, sizes = np.vstack([vertices, vertices[edges[halved]].mean(axis=1)]), sizes[sides]
        while (cut := middles.max(axis=1) >= 0).any():
            first = np.where(middles[cut] < 0, 0, sizes[cut]).argmax(axis=1)
            order = np.flatnonzero(cut), (first + np.arange(3)[:, None]) % 3
            (a, b, c), (m, bc, ca), (_, bc_size, ca_size) = (
                faces[order],
                middles[order],
                sizes[order],
            )
            none = np.full(len(a), -1)
            faces = np.vstack([faces[~cut], np.c_[a, m, c], np.c_[m, b, c]])
            middles = np.vstack([middles[~cut], np.c_[none, none, ca], np.c_[none, bc, none]])
            sizes = np.vstack([sizes[~cut], np.c_[none, none, ca_size], np.c_[none, bc_size, none]])


def _least_in_each(owners: Array, values: Array) -> Array:
    least = np.full(owners.max() + 1, np.inf)
    np.minimum.at(least, owners, values)
    found = np.flatnonzero(values == least[owners])
    return found[np.unique(owners[found], return_index=True)[1]]

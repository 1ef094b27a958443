"""Shafts that were cut at different heights: each is cut again where the shortest one ends."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.meshes import area_vectors, lengths, merged, usable
from shapegas.landmarking.completion.fragments import best_fit
from shapegas.landmarking.completion.posterior import Evidence
from shapegas.landmarking.completion.wholes import Wholes
from shapegas.landmarking.skin import skin_of
from shapegas.landmarking.surfaces.scan import OPEN, Scan
from shapegas.specimen import Specimen, Surface

MARGIN = 0.1  # of the shortest one's length, since the others are not just like it
STUMP_POINTS, SKIN_POINTS = 2000, 4000
DIFFERENCE = 0.025  # between two specimens, in the stump's radii


@dataclass(frozen=True, eq=False)
class Trimming:
    """The shortest scan's points and normals, which end on a plane that faces along `onward`."""

    points: Points
    normals: Array
    onward: Array

    @classmethod
    def of(cls, specimens: Sequence[Specimen], scans: Sequence[Scan]) -> "Trimming | None":
        stumps = []
        for specimen, scan in zip(specimens, scans):
            if scan.cut.share > OPEN:
                points, normals = skin_of(specimen)
                heights = points @ scan.cut.normal
                kept = np.flatnonzero(heights < heights.max() - MARGIN * np.ptp(heights))
                kept = kept[:: 1 + len(kept) // STUMP_POINTS]
                stumps.append(cls(points[kept], normals[kept], scan.cut.normal.astype(float)))
        return min(stumps, key=lambda stump: stump.slenderness, default=None)

    @property
    def slenderness(self) -> float:
        """Its length over the breadth at its far end, which no cut changes."""
        heights = self.points @ self.onward
        across = self.points - heights[:, None] * self.onward
        breadth = np.sqrt(across.var(axis=0).sum())
        far = heights < heights.min() + 3 * breadth
        return float(np.ptp(heights) / np.sqrt(across[far].var(axis=0).sum()))

    def applied_to(self, specimen: Specimen) -> Specimen:
        """The stump is fitted into the specimen as a fragment of it."""
        assert specimen.surface is not None
        points, normals = skin_of(specimen)
        step, centre = 1 + len(points) // SKIN_POINTS, points.mean(axis=0)
        radius, own = (np.sqrt(one.var(axis=0).sum()) for one in (points, self.points))
        whole = Wholes(
            mean=(points[::step] - centre) / radius,
            normals=normals[::step],
            modes=np.empty((0, len(points[::step]), 3)),
            unlearned=(DIFFERENCE * min(own / radius, 1)) ** 2,
            log_radius=np.array([np.log(radius), 1.0]),
        )
        evidence = Evidence(self.points, self.normals, np.empty(0, int), np.empty((0, 3)))
        pose = best_fit(whole, evidence, True, [])[0].pose
        onward = self.onward @ pose.turn
        height = ((centre + radius * pose.of(self.points)) @ onward).max()
        surface = specimen.surface
        reload = surface.reload and partial(_whole_below, surface, onward, height)
        return replace(specimen, surface=replace(below(surface, onward, height), reload=reload))


def area_of(specimen: Specimen) -> float:
    """A cloud's is its count of points."""
    assert specimen.surface is not None
    vertices, faces = specimen.surface.vertices, specimen.surface.faces
    return float(lengths(area_vectors(vertices, faces)).sum() or len(vertices))


def _whole_below(surface: Surface, onward: Array, height: float) -> Surface:
    return below(surface.whole, onward, height)


def below(surface: Surface, onward: Array, height: float) -> Surface:
    from trimesh.intersections import slice_faces_plane

    vertices, faces = surface.vertices, surface.faces
    if not len(faces):
        return usable(Surface(vertices[vertices @ onward <= height], faces))
    vertices, faces, _ = slice_faces_plane(vertices, faces, -onward, height * onward)
    # The triangles on the two sides of an edge each make their own vertex on it.
    keys = np.round((vertices - vertices[0]) * (2**22 / np.ptp(vertices))).astype(np.int32)
    return usable(merged(Surface(vertices, faces), keys))

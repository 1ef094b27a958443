"""Even points with outward normals, whether a specimen is an outline or a surface."""

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.curves import outward_normals, resample
from shapegas.specimen import Specimen

ALONG = 768  # points of an outline


def skin_of(specimen: Specimen) -> tuple[Points, Array]:
    """Without where an outline leaves its picture. Bare landmarks have normals of no length."""
    if specimen.surface is not None:
        from shapegas.landmarking.surfaces.sampling import sample_surface

        samples = sample_surface(specimen.surface)
        return samples.points, samples.normals
    if not specimen.curves:
        points = np.array(list(specimen.named_points.values()))
        return points, np.zeros_like(points)
    curve = specimen.curve
    points = resample(curve.points, ALONG, curve.closed)
    normals, shown = outward_normals(points), np.ones(ALONG, bool)
    shown[[0, -1]] = curve.closed
    if curve.cut is not None:
        from scipy.spatial import KDTree

        shown &= ~curve.cut[KDTree(curve.points).query(points)[1]]
    return points[shown], normals[shown]

"""Whether two shapes differ only in the way up, or the side, in which they were matched.

Where a shape is nearly symmetric, one specimen cannot show which way round it is, and is matched as
it lay. The mean of a group can show it. So the means are compared afresh, as bare curves or
surfaces, in every other pose.
"""

from itertools import product

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.curves import resample
from shapegas.geometry.plane import as_complex
from shapegas.geometry.superimpose import centred, preshape, superimpose
from shapegas.landmarks import Layout

SAMPLES = 1024
ANOTHER_POSE = 0.5  # radians
STEPS = 12  # of iterative closest points


def misfits(shape: Points, other: Points, layout: Layout) -> tuple[float, float, float]:
    """Squared distances: as the two were matched, at the best other turn, and mirrored."""
    if shape.shape[1] == 2:
        count = int(layout.links.max()) + 1
        return _of_curves(shape[:count], other[:count], closed=len(layout.links) == count)
    return _of_surfaces(preshape(shape), preshape(other), layout.faces)


def _of_curves(shape: Points, other: Points, closed: bool) -> tuple[float, float, float]:
    own, theirs = (as_complex(preshape(resample(one, SAMPLES, closed))) for one in (shape, other))
    if not closed:
        ways = [own], [own[::-1]], [own.conj(), own[::-1].conj()]
        same, turned, mirrored = (max(abs(np.vdot(one, theirs)) for one in way) for way in ways)
    else:
        spectra = np.fft.fft([own, own[::-1].conj()]) * np.fft.fft(theirs).conj()
        direct, reflected = np.abs(np.fft.ifft(spectra))
        shifts = np.abs(np.fft.fftfreq(SAMPLES)) * 2 * np.pi
        same, turned = direct[shifts < ANOTHER_POSE].max(), direct[shifts >= ANOTHER_POSE].max()
        mirrored = reflected.max()
    return float(1 - same**2), float(1 - turned**2), float(1 - mirrored**2)


def _of_surfaces(shape: Points, other: Points, faces: Array) -> tuple[float, float, float]:
    from scipy.spatial import KDTree

    from shapegas.geometry.meshes import area_vectors, directions, dot

    normals = np.zeros_like(other)
    np.add.at(normals, faces, area_vectors(other, faces)[:, None])
    tree, normals = KDTree(other), directions(normals)

    def misfit(points: Points) -> float:
        for _ in range(STEPS):
            nearest = tree.query(points)[1]
            gaps = dot(other[nearest] - points, normals[nearest])
            points = superimpose(points, points + gaps[:, None] * normals[nearest])
        return float(np.square(gaps).sum())

    axes = np.linalg.svd(centred(shape), full_matrices=False)[2]
    flips = [np.diag(signs) for signs in product((1, -1), repeat=3)][1:]
    turned, mirrored = (
        min(misfit(shape @ axes.T @ flip @ axes) for flip in flips if np.linalg.det(flip) == side)
        for side in (1, -1)
    )
    return misfit(shape), turned, mirrored

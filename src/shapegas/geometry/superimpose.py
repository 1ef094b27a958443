"""Least-squares fits of corresponding points, for one shape or a stack, in any dimension."""

import numpy as np

from shapegas.arrays import Array


def centroid(shapes: Array) -> Array:
    """As a shape of one point. On a stack, a product is many times faster than `mean`."""
    return np.ones((1, shapes.shape[-2]), np.float32) @ shapes / shapes.shape[-2]


def centred(shapes: Array) -> Array:
    return shapes - centroid(shapes)


def centroid_size(shapes: Array) -> Array:
    """The root of the summed squared distances from the centroid (the Frobenius norm)."""
    offsets = centred(shapes)
    return np.sqrt(np.einsum("...kd,...kd->...", offsets, offsets))


def preshape(shapes: Array) -> Array:
    """Centred, and scaled to a centroid size of 1."""
    return centred(shapes) / centroid_size(shapes)[..., None, None]


def best_rotation(shapes: Array, target: Array) -> Array:
    """The rotation R, never a reflection, that brings centred `shapes @ R` nearest the target."""
    return nearest_rotation(shapes.swapaxes(-1, -2) @ target)


def nearest_rotation(matrices: Array) -> Array:
    if matrices.shape[-1] == 2:  # the plane has a closed form, many times faster than the SVD
        (a, b), (c, d) = np.moveaxis(matrices, (-2, -1), (0, 1))
        cos, sin = np.cos(angle := np.arctan2(b - c, a + d)), np.sin(angle)
        return np.stack([cos, sin, -sin, cos], axis=-1).reshape(matrices.shape)
    left, _, right = np.linalg.svd(matrices)
    left[..., -1] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right


def superimpose(shapes: Array, target: Array, points: Array | None = None) -> Array:
    """Move, turn and scale shapes onto the target; or give `points` that same movement."""
    centre = centroid(shapes)
    source, goal = shapes - centre, centred(target)
    rotation = best_rotation(source, goal)
    overlap = np.einsum("...kd,...kd->...", source @ rotation, goal)
    scale = (overlap / centroid_size(source) ** 2)[..., None, None]
    moved = source if points is None else points - centre
    return scale * moved @ rotation + centroid(target)

"""Generalised Procrustes analysis: every shape has size 1, and none is ever reflected."""

import numpy as np

from shapegas.arrays import Array, Points, Shapes
from shapegas.errors import ShapegasError
from shapegas.geometry.superimpose import nearest_rotation, preshape

MOST_ROUNDS = 500
SETTLED = 1e-12


def procrustes_mean(shapes: Shapes) -> Points:
    """The shape, centred and of size 1, that is nearest to all the others."""
    axes = _unit_axes(shapes)
    rows = axes.reshape(-1, axes.shape[2])
    mean = axes[0].T
    for _ in range(MOST_ROUNDS):
        # Only the rotations change, so a round is two matrix products and copies no shape.
        rotations = _rotations(axes, mean)
        previous, mean = mean, rows.T @ rotations.reshape(len(rows), -1)
        mean /= np.linalg.norm(mean)
        if np.linalg.norm(mean - previous) < SETTLED:
            break
    return mean @ _usual_rotation(rotations).T


def turned_to(shapes: Shapes, target: Points) -> Shapes:
    """Each shape centred, scaled to size 1, and turned to fit the centred target."""
    axes = _unit_axes(shapes)
    return axes.swapaxes(1, 2) @ _rotations(axes, target)


def to_tangent(shapes: Shapes, reference: Points, tangent: str) -> Shapes:
    """Flatten the sphere of unit shapes onto the plane that touches it at the reference."""
    if tangent == "none":
        return shapes
    overlap = np.tensordot(shapes, reference)[:, None, None]
    return shapes / overlap if tangent == "scaled" else shapes + (1 - overlap) * reference


def from_tangent(shapes: Shapes, reference: Points, tangent: str) -> Shapes:
    """The shapes, of size 1, that have these tangent coordinates."""
    if tangent == "orthogonal":
        offsets = shapes - reference
        squares = np.einsum("...kd,...kd->...", offsets, offsets)[..., None, None]
        shapes = offsets + np.sqrt(np.clip(1 - squares, 0, 1)) * reference
    return preshape(shapes)


def _unit_axes(shapes: Shapes) -> Array:
    """Preshapes as (specimens, dimensions, landmarks), the layout in which sums run fastest."""
    axes = np.array(shapes.swapaxes(1, 2), float, order="C")
    axes -= axes.mean(axis=2, keepdims=True)
    sizes = np.sqrt(np.einsum("ndk,ndk->n", axes, axes))
    if not np.isfinite(sizes).all():
        raise ShapegasError("shapes with missing or infinite coordinates cannot be aligned")
    if not sizes.all():
        raise ShapegasError("a shape whose landmarks all lie at one point cannot be aligned")
    axes /= sizes[:, None, None]
    return axes


def _rotations(axes: Array, target: Points) -> Array:
    count, dimensions, landmarks = axes.shape
    cross = (axes.reshape(-1, landmarks) @ target).reshape(count, dimensions, dimensions)
    return nearest_rotation(cross)


def _usual_rotation(rotations: Array) -> Array:
    """An average that a minority lying another way hardly moves."""
    rows = rotations.reshape(len(rotations), -1)
    weights = np.ones(len(rows))
    for _ in range(10):
        usual = nearest_rotation((weights @ rows).reshape(rotations.shape[1:]))
        squared_distances = 2 * (len(usual) - rows @ usual.ravel())
        weights = 1 / (squared_distances + 0.1)
    return usual

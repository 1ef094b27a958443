"""Parts that move against each other: their shapes without their poses, and the poses alone."""

import numpy as np

from shapegas.alignment.procrustes import procrustes_mean
from shapegas.arrays import Array, Points, Shapes
from shapegas.geometry.superimpose import best_rotation, centred, centroid_size

ROUNDS = 4


def usual_posture(shapes: Shapes, bodies: Array) -> Points:
    """Each part's mean shape, where it usually lies. A plain mean shrinks one that swings."""
    posture = procrustes_mean(shapes)
    for _ in range(ROUNDS):
        posture = procrustes_mean(in_posture(shapes, posture, bodies))
    return posture


def in_posture(shapes: Shapes, posture: Points, bodies: Array) -> Shapes:
    """Each part moved and turned to its place in the posture. All keep their sizes."""
    posed, scales = np.empty_like(shapes), _scales(shapes, posture, bodies)
    for rows in _rows(bodies):
        own, place = centred(shapes[:, rows]), posture[rows].mean(axis=0)
        posed[:, rows] = own @ best_rotation(own, posture[rows] - place) + scales * place
    return posed


def relative_poses(shapes: Shapes, posture: Points, bodies: Array) -> tuple[Array, Array]:
    """By specimen and part, once the first part is in its place: turns and shifts from the posture.

    A turn is about the part's centroid, as `points @ turn`. Shifts are in the shapes' own unit.
    """
    rows, scales = _rows(bodies), _scales(shapes, posture, bodies)
    facing = best_rotation(centred(shapes[:, rows[0]]), centred(posture[rows[0]]))
    shapes = (shapes - shapes[:, rows[0]].mean(axis=1, keepdims=True)) @ facing
    posture = posture - posture[rows[0]].mean(axis=0)
    turns = [best_rotation(centred(posture[own]), centred(shapes[:, own])) for own in rows]
    shifts = [(shapes[:, own] - scales * posture[own]).mean(axis=1) for own in rows]
    return np.stack(turns, axis=1), np.stack(shifts, axis=1)


def poses_alone(shapes: Shapes, posture: Points, bodies: Array) -> Shapes:
    """The posture's own parts, lying as each specimen's do."""
    turns, shifts = relative_poses(shapes, posture, bodies)
    posed, shifts = np.empty_like(shapes), shifts / _scales(shapes, posture, bodies)
    for number, rows in enumerate(_rows(bodies)):
        place = posture[rows].mean(axis=0) + shifts[:, number, None]
        posed[:, rows] = centred(posture[rows]) @ turns[:, number] + place
    return posed


def _rows(bodies: Array) -> list[Array]:
    return [bodies == number for number in range(bodies.max() + 1)]


def _scales(shapes: Shapes, posture: Points, bodies: Array) -> Array:
    """Of each specimen over the posture, by its parts' own sizes, which no pose changes."""
    sizes = [
        [centroid_size(one[..., rows, :]) for rows in _rows(bodies)] for one in (shapes, posture)
    ]
    return (np.linalg.norm(sizes[0], axis=0) / np.linalg.norm(sizes[1]))[:, None, None]

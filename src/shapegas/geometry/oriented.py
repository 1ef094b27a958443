"""Points with outward normals, on an outline or a surface, and how one such set lies on another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import permutations, product

import numpy as np

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.meshes import directions, dot, farthest_first
from shapegas.geometry.rows import nearest_rows
from shapegas.geometry.superimpose import best_rotation, nearest_rotation


@dataclass(frozen=True, eq=False)
class Similarity:
    """`scale * points @ turn + shift`, where the turn may reflect; or a stack of such."""

    scale: Array
    turn: Array
    shift: Array

    def of(self, points: Points) -> Points:
        return self.scale[..., None, None] * points @ self.turn + self.shift[..., None, :]

    def undone(self, points: Points) -> Points:
        return (points - self.shift) @ self.turn.T / self.scale

    def __getitem__(self, rows: int | Array | Mask) -> "Similarity":
        return Similarity(self.scale[rows], self.turn[rows], self.shift[rows])

    @classmethod
    def between(cls, points: Points, goals: Points, mirrored: bool = False) -> "Similarity":
        """By least squares, for corresponding points."""
        flip = np.diag([-1.0 if mirrored else 1, 1, 1][: points.shape[1]])
        own, theirs = (points - points.mean(axis=0)) @ flip, goals - goals.mean(axis=0)
        turn, scale = (
            flip @ best_rotation(own, theirs),
            np.linalg.norm(theirs) / np.linalg.norm(own),
        )
        return cls(np.array(scale), turn, goals.mean(axis=0) - scale * points.mean(axis=0) @ turn)


def spread_out(points: Points, count: int) -> Array:
    """The numbers of so many points, in an order in which the first few are evenly spread."""
    places = np.pad(points - points[0], ((0, 0), (0, 6 - points.shape[1])))
    return np.unique(farthest_first(places, min(count, len(points))), return_index=True)[1]


def principal_axes(points: Points, weights: Array | None = None) -> Array:
    return np.linalg.eigh(np.cov(points.T, aweights=weights))[1]


@cache
def starting_turns(dimensions: int) -> Array:
    """Every way to match principal axes, on either side, and some turns between them."""
    if dimensions == 2:
        cos, sin = np.cos(angles := np.arange(24) * np.pi / 12), np.sin(angles)
        turns = np.stack([cos, sin, -sin, cos], axis=1).reshape(-1, 2, 2)
        return np.concatenate([turns, turns * [[-1], [1]]])
    from scipy.spatial.transform import Rotation

    flips = np.array([np.diag(signs) for signs in product((1, -1), repeat=3)])
    swaps = np.array(list(permutations(np.eye(3))))
    axes = np.array([[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]])
    twists = Rotation.from_rotvec(axes * np.pi / 4).as_matrix()
    return (flips[:, None] @ np.concatenate([swaps, twists])).reshape(-1, 3, 3)


def iterated_closest_points(
    own: Sequence[Array], theirs: Sequence[Array], poses: Similarity, steps: int, scaling: bool
) -> tuple[Similarity, Array]:
    """Every pose is improved at once. Also gives their misfits, in the unit of `own`.

    Each set is its points, its normals, and further columns that only say which points may match.
    Normals count for as much as their length. Points that find no match hardly count.
    """
    points, normals, tags = own
    places = np.hstack(theirs, dtype=np.float32)
    for _ in range(steps):
        tagged = np.broadcast_to(tags, (len(poses.scale), *tags.shape))
        moved = np.concatenate([poses.of(points), normals @ poses.turn, tagged], -1, dtype="f4")
        found = nearest_rows(moved.reshape(-1, moved.shape[-1]), places).reshape(moved.shape[:2])
        squares = dot(gaps := moved - places.take(found, axis=0), gaps) + 1e-12
        weights = 1 / (1 + squares / (4 * np.median(squares, axis=1, keepdims=True)))
        weights = (weights / weights.sum(axis=1, keepdims=True))[:, None]
        goals, facing = theirs[0].take(found, axis=0), theirs[1].take(found, axis=0)
        middle, goal = weights @ points, weights @ goals
        offsets, goals = points - middle, goals - goal
        levers = poses.scale[:, None, None] * offsets.swapaxes(1, 2)
        pulls = levers * weights @ goals + normals.T * weights @ facing
        turn = poses.turn @ nearest_rotation(poses.turn.swapaxes(1, 2) @ pulls)  # on its own side
        scale = poses.scale
        if scaling:
            spreads = [dot(weights[:, 0], dot(one, one)) for one in (goals, offsets)]
            scale = np.sqrt(spreads[0] / spreads[1]) + 1e-9
        poses = Similarity(scale, turn, (goal - scale[:, None, None] * middle @ turn)[:, 0])
    across = dot(poses.of(points) - theirs[0][found], directions(theirs[1][found]))
    aslant = np.square(normals @ poses.turn - theirs[1][found]).sum(axis=-1)
    misfits = (across**2 + squares / 4) / poses.scale[:, None] ** 2 + aslant
    return poses, np.square(np.sqrt(misfits).mean(axis=1))


def distinct(poses: Similarity, misfits: Array, most: int, apart: float = 0.3) -> Array:
    """The numbers of the best poses, of which no two are within this angle or distance."""
    rows = np.column_stack([poses.turn.reshape(len(misfits), -1) / np.sqrt(2), poses.shift])
    left, kept = np.argsort(misfits, kind="stable"), list[int]()
    while len(left) and len(kept) < most:
        kept.append(left[0])
        left = left[np.linalg.norm(rows[left] - rows[left[0]], axis=1) > apart]
    return np.array(kept)

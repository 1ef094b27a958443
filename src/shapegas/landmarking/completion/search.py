"""Where on the mean shape a fragment may lie: at any angle and size, and on either side."""

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.oriented import (
    Similarity,
    distinct,
    iterated_closest_points,
    principal_axes,
    spread_out,
    starting_turns,
)
from shapegas.landmarking.completion.wholes import Wholes
from shapegas.landmarking.pose import is_mirrored

SIZES = (0.85, 0.55)  # the fragment's radius over the whole's, besides what its real size suggests
SMALLEST = 0.15
MOST_PLACES = 12
FACING = 0.3  # the weight on normals, in the fragment's radii
# Points of the fragment and of the mean, steps, and the poses that go on.
STAGES = {2: ((24, 96, 5, 24), (64, 256, 10, 4)), 3: ((40, 256, 5, 60), (160, 1024, 12, 6))}


def likely_poses(wholes: Wholes, points: Points, normals: Array, mirror: bool) -> Similarity:
    """They take the fragment's points onto the mean; the best first."""
    centre, radius = points.mean(axis=0), np.sqrt(points.var(axis=0).sum())
    points, real = (points - centre) / radius, radius / np.exp(wholes.log_radius[0])
    sizes = [size for size in SIZES if abs(np.log(size / real)) > 0.15]
    sizes += [real] * bool(SMALLEST < real < 1.2)
    stages = STAGES[points.shape[1]]
    own, theirs = spread_out(points, stages[-1][0]), spread_out(wholes.skin, stages[-1][1])
    starts = [_starts(wholes.skin[theirs], points, size, mirror) for size in sizes]
    poses = Similarity(*map(np.concatenate, zip(*starts)))
    for stage, (few, many, steps, most) in enumerate(stages):
        sets = [
            (places[rows], FACING * facing[rows], places[rows, :0])
            for places, facing, rows in [
                (points, normals, own[:few]),
                (wholes.skin, wholes.normals, theirs[:many]),
            ]
        ]
        poses, misfits = iterated_closest_points(sets[0], sets[1], poses, steps, stage > 0)
        poses = poses[distinct(poses, misfits, most)]
    scale = poses.scale / radius
    return Similarity(scale, poses.turn, poses.shift - scale[:, None] * (centre @ poses.turn))


def _starts(skin: Points, points: Points, size: float, mirror: bool) -> tuple[Array, Array, Array]:
    """The fragment is laid on stretches of the mean that have its size."""
    turns, shifts = [], []
    counts = np.linspace(len(skin) // 20, len(skin), 20).astype(int)
    unturned = principal_axes(points) @ starting_turns(skin.shape[1])
    for seed in skin[: min(int(3 / size**2), MOST_PLACES)]:
        near = skin[np.linalg.norm(skin - seed, axis=1).argsort()]
        means, squares = (one.cumsum(axis=0)[counts - 1].T / counts for one in (near, near**2))
        near = near[: counts[np.abs(np.sqrt((squares - means**2).sum(axis=0)) - size).argmin()]]
        own = unturned @ principal_axes(near).T
        turns += list(own := own[mirror | ~is_mirrored(own)])
        shifts += [near.mean(axis=0)] * len(own)
    return np.full(len(turns), size), np.array(turns), np.array(shifts)

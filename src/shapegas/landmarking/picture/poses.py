"""Which of a photo's candidate poses to try, by what is usual in the group and by any anchors."""

from collections.abc import Sequence

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.plane import Pose
from shapegas.landmarking.picture.views import Views, fitted_pose
from shapegas.landmarking.pose import PosePrior, is_handed, learn_prior
from shapegas.pictures.grid import Grid
from shapegas.runtime.workers import Workers

ANCHOR_ERROR = 0.15  # radii, from where the pose alone would put it
UNSEEN = 8.0  # log-odds against a side that the group never showed


def learn_poses(
    views: Views, patches: Sequence[Grid], mirror: bool, workers: Workers
) -> tuple[Views, PosePrior, list[list[Pose]]]:
    """The views, facing as most photos do; what is usual; and each photo's candidates."""
    for _ in range(2):
        found = workers.here(views.poses, patches)
        costs, turns = map(np.array, zip(*map(_costs_and_turns, found)))
        prior = learn_prior(costs, turns, mirror and is_handed(costs, turns))
        if 2 * sum(ranked(prior, poses)[0][0].mirrored for poses in found) <= len(found):
            break
        views = views.other_side()
    return views, prior, found


def ranked(
    prior: PosePrior,
    poses: Sequence[Pose],
    places: Array | None = None,
    points: Array | None = None,
) -> list[tuple[Pose, float]]:
    """Those that differ, with their log-odds, best first. Anchors at `places` lie at `points`."""
    misses = np.zeros(len(poses))
    if places is not None and points is not None and len(points):
        if len(points) > 1 and np.abs(places - places[0]).max() > 3 * ANCHOR_ERROR:
            score, even = min(one.score for one in poses), np.ones(len(points))
            fitted = (fitted_pose(places, points, even, side) for side in (False, True))
            poses = [*poses, *(one._replace(score=score) for one in fitted)]
        misses = np.array(
            [np.square(np.abs((points - p.of(places)) / p.turn)).sum() for p in poses]
        )
    costs, turns = _costs_and_turns(poses)
    odds = np.maximum(prior.log_odds(costs, turns), -prior.evidence * np.log(costs) - UNSEEN)
    odds -= misses / (2 * ANCHOR_ERROR**2)
    kept: list[tuple[Pose, float]] = []
    for row in np.argsort(-odds):
        if all(poses[row].differs_from(other) for other, _ in kept):
            kept.append((poses[row], float(odds[row])))
    return kept


def _costs_and_turns(poses: Sequence[Pose]) -> tuple[Array, Array]:
    """As `PosePrior` takes them."""
    angles = np.angle([one.turn for one in poses])
    sides = np.array([-1 if one.mirrored else 1 for one in poses])
    cos, sin = np.cos(angles), np.sin(angles)
    turns = np.array([[cos, -sin * sides], [sin, cos * sides]]).transpose(2, 0, 1)
    return np.array([one.score for one in poses]) ** -2, turns

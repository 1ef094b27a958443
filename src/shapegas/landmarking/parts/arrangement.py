"""How a specimen lies as a whole. A round or a plain part cannot show that, but the others can."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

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
from shapegas.landmarking.pose import PosePrior, is_handed, is_mirrored, learn_prior
from shapegas.landmarking.skin import skin_of
from shapegas.runtime.workers import Workers
from shapegas.specimen import Frame, Specimen, axis_signs

POINTS = {2: 16, 3: 48}  # of each part; the reference has more
DENSER = 4
STEPS, KEPT = 6, 4
FACING, APART = 0.15, 10  # the weight on normals, and the distance between the parts' tags
SLIGHT = 1e-3  # a misfit that says nothing
CLEAR_SIDE = 3.0  # times the misfit on the other side


class Sketch(NamedTuple):
    """A few points of each part, at an RMS radius of 1. `tags` keep the parts from matching."""

    points: Points
    normals: Array
    tags: Array
    few: Array
    centre: Array
    radius: float
    signs: Array  # that take the specimen's coordinates to these

    @classmethod
    def of(cls, names: Sequence[str], specimen: Specimen) -> "Sketch":
        skins = [skin_of(specimen.parts[name]) for name in names]
        dimensions = skins[0][0].shape[1]
        count, signs = POINTS[dimensions], axis_signs(specimen.frame, Frame.LPS, dimensions)
        rows = [
            np.resize(spread_out(points, DENSER * count), DENSER * count) for points, _ in skins
        ]
        points, normals = (
            np.vstack([skin[n][own] for skin, own in zip(skins, rows)]) * signs for n in (0, 1)
        )
        centre, radius = points.mean(axis=0), float(np.sqrt(points.var(axis=0).sum()))
        tags, ranks = np.divmod(np.arange(len(points)), DENSER * count)
        places = (points - centre) / radius
        return cls(
            places, FACING * normals, APART * tags[:, None], ranks < count, centre, radius, signs
        )

    @property
    def proportions(self) -> Array:
        """The parts' sizes and distances, which no pose changes."""
        parts = self.points.reshape(len(np.unique(self.tags)), -1, self.points.shape[1])
        middles = parts.mean(axis=1)
        distances = np.linalg.norm(middles[:, None] - middles, axis=2)
        return np.r_[np.sqrt(parts.var(axis=1).sum(axis=1)), distances.ravel()]


class Lie(NamedTuple):
    """The best turn of each side, the first not mirrored; and the likelier side."""

    turns: Array
    mirrored: bool
    is_clear: bool


@dataclass(frozen=True, eq=False)
class Arrangement:
    """The sketch of the most ordinary specimen, and how the others lay."""

    points: Points
    normals: Array
    tags: Array
    prior: PosePrior

    @classmethod
    def learn(cls, sketches: Sequence[Sketch], mirror: bool, workers: Workers) -> "Arrangement":
        measures = np.array([one.proportions for one in sketches])
        usual = sketches[int(np.abs(measures - np.median(measures, axis=0)).sum(axis=1).argmin())]
        upright = np.array([np.diag([side, 1.0, 1.0][: len(usual.centre)]) for side in (1, -1)])
        for flip in upright:  # the reference takes the side of most
            reference = usual.points @ flip, usual.normals @ flip, usual.tags
            tried = workers.map(partial(_candidates, reference, upright), sketches)
            costs, turns = (np.array(column) for column in zip(*tried))
            handed = mirror and is_handed(costs, turns)
            if not handed or is_mirrored(turns[range(len(costs)), costs.argmin(1)]).mean() <= 0.5:
                break
        return cls(*reference, learn_prior(costs, turns, handed))

    def lie_of(self, sketch: Sketch) -> Lie:
        costs, turns = _candidates((self.points, self.normals, self.tags), self.prior.usual, sketch)
        odds, sides = self.prior.log_odds(costs, turns), is_mirrored(turns)
        mirrored = bool(sides[odds.argmax()])
        ranks = np.where(np.isfinite(odds), odds, -1e6 - costs)
        best = [np.where(sides == side, ranks, -np.inf).argmax() for side in (False, True)]
        lead = costs[sides != mirrored].min() / costs[sides == mirrored].min()
        return Lie(turns[best], mirrored, self.prior.is_handed and lead > CLEAR_SIDE)


def _candidates(reference: Sequence[Array], usual: Array, sketch: Sketch) -> tuple[Array, Array]:
    """Misfits and turns: those from the usual turns, and the best few others of each side."""
    dimensions = len(sketch.centre)
    turns = principal_axes(sketch.points) @ starting_turns(dimensions)
    turns = np.concatenate([usual, turns @ principal_axes(reference[0]).T])
    starts = Similarity(np.ones(len(turns)), turns, np.zeros((len(turns), dimensions)))
    own = [one[sketch.few] for one in sketch[:3]]
    poses, misfits = iterated_closest_points(own, reference, starts, STEPS, scaling=False)
    rows = [np.arange(len(usual))]
    for side in (False, True):
        those = np.flatnonzero(is_mirrored(turns) == side)
        rows.append(np.resize(those[distinct(poses[those], misfits[those], KEPT)], KEPT))
    kept = np.concatenate(rows)
    return misfits[kept] + SLIGHT, poses.turn[kept]

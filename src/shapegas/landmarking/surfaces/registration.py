"""Bend the template onto a specimen by soft matches: coarsely in every pose, finely in the best."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.oriented import principal_axes, starting_turns
from shapegas.geometry.superimpose import best_rotation
from shapegas.landmarking.pose import PosePrior, is_mirrored
from shapegas.landmarking.surfaces.deformation import (
    ANCHOR_WEIGHT,
    NO_CONSTRAINTS,
    Constraints,
    DeformationModel,
)
from shapegas.landmarking.surfaces.matches import dissimilarity, misfit, soft_matches
from shapegas.landmarking.surfaces.patches import Patches, turned


class Resolution(NamedTuple):
    patches: int
    rank: int  # how many of the bend's fields are used, smoothest first
    blur: float  # how far a patch looks for its like
    stiffness: float
    poses: int  # of each side, that go on to the next stage
    margin: float  # times the best cost, past which a pose is dropped


ROUGH = Resolution(96, 4, 0.3, 3e-3, poses=10, margin=1.8)
COARSE = Resolution(256, 30, 0.2, 6e-4, poses=4, margin=1.4)
FINE = Resolution(512, 80, 0.12, 1.2e-4, poses=4, margin=np.inf)
STAGES = ROUGH, COARSE, FINE
STEPS = 4  # at each stage
OVERSHOOT = 1.7  # soft matches creep, so each step goes further than they ask
HOPELESS = 1.6  # times the best cost
PARTS = 48
SAME_POSE = 0.3  # radians
SHARPNESS = 5  # costs have a floor of noise, so small ratios between them mean much
MIRROR = np.diag([-1.0, 1, 1])
UNTURNED = np.array([np.eye(3), MIRROR])  # on each side


@dataclass(frozen=True, eq=False)
class Registration:
    """The specimen's `points @ turn` lie near the bent template.

    The `cost` is the misfit, with what the bend and any anchors add to it.
    """

    turn: Array
    deformation: Array = field(default_factory=lambda: np.zeros((0, 3), np.float32))
    misfit: float = 0
    cost: float = 0

    def is_near(self, turn: Array, radians: float = 1) -> bool:
        return bool(np.vdot(self.turn, turn) > 1 + 2 * np.cos(radians))


class Registrar:
    """A template, with all that can be worked out before a specimen is seen."""

    def __init__(self, template: Patches) -> None:
        self.template = template
        self.deformations = DeformationModel(template.points)
        self._parts = template.pooling(PARTS)
        self._levels = {stage: self._level(stage) for stage in STAGES}

    def fit(
        self, patches: Patches, prior: PosePrior, constraints: Constraints, mirror: str
    ) -> tuple[Registration, bool]:
        """In the pose that the group makes likeliest; and whether another is nearly as likely."""
        either = mirror == "auto" and (prior.is_handed or len(constraints.template) > 3)
        usual = prior.usual[either | ~is_mirrored(prior.usual)]
        fits = self.search(patches, usual, constraints, each_side=False)
        costs, turns = odds_of(fits)
        [best], [doubtful] = prior.choose(costs[None], turns[None])
        if fits[best].cost > 2 * fits[0].cost:  # anchors can show a side that the group did not
            best, doubtful = 0, False
        return fits[best], bool(doubtful)

    def search(
        self, patches: Patches, usual: Array, constraints: Constraints, each_side: bool = True
    ) -> list[Registration]:
        """The best few distinct poses, best first, on the sides of the `usual` turns.

        Unless one is wanted of `each_side`, a side that fits far worse is given up.
        """
        own, theirs = (principal_axes(one.points, one.areas) for one in (patches, self.template))
        turns = own @ starting_turns(3) @ theirs.T
        turns = turns[np.isin(is_mirrored(turns), is_mirrored(usual))]
        fits = [Registration(turn) for turn in (*usual, *turns)]
        for stage in STAGES:
            fits = _survivors(self._relax(patches, fits, stage, constraints), usual, stage)
            if not each_side and stage != ROUGH:
                least = min(fit.cost for fit in fits)
                fits = [fit for fit in fits if fit.cost <= HOPELESS * least]
        return sorted(fits, key=lambda fit: fit.cost)

    def fit_from(self, patches: Patches, turn: Array) -> Registration:
        """From a pose that is already known."""
        fits = [Registration(turn)]
        for stage in STAGES:
            fits = self._relax(patches, fits, stage, NO_CONSTRAINTS)
        return fits[0]

    def worst_part(self, patches: Patches, fit: Registration) -> float:
        """The misfit of the part of the template that finds least like itself."""
        unlike = dissimilarity(self.moved(fit.deformation), turned(patches.values, fit.turn))
        return float((self._parts @ unlike).max())

    def departure(self, patches: Patches, fit: Registration) -> Array:
        """How far each part of the template was bent, and how unlike the specimen it remains."""
        unlike = dissimilarity(self.moved(fit.deformation), turned(patches.values, fit.turn))
        shifts = self.deformations.deformed(fit.deformation) - self.template.points
        return (self._parts @ np.column_stack([shifts, np.sqrt(unlike)])).ravel()

    def moved(self, deformation: Array) -> Array:
        """The template's patches, where the bend takes them."""
        return np.hstack([self.deformations.deformed(deformation), self.template.values[:, 3:]])

    def _relax(
        self,
        patches: Patches,
        fits: list[Registration],
        stage: Resolution,
        constraints: Constraints,
    ) -> list[Registration]:
        """Alternate between soft matches, and the turn and the bend that suit them."""
        own, basis, shrinkage = self._levels[stage]
        theirs = patches.pooling(stage.patches) @ patches.values
        starts = np.vstack([own[:, :3], constraints.template], dtype=np.float32)
        weights = np.full(len(starts), ANCHOR_WEIGHT, np.float32)
        weights[: len(own)] = 1 / len(own)
        fields = np.vstack(
            [basis, self.deformations.basis_at(constraints.template)[:, : stage.rank]]
        )
        normal = fields.T * weights @ fields + stage.stiffness * np.eye(stage.rank)
        inverse, levers = np.float32(np.linalg.inv(normal)), _levers(own, constraints)
        turns, coefficients = (
            np.array([fit.turn for fit in fits]),
            np.array([fit.deformation for fit in fits]),
        )
        moved = np.tile(own, (len(fits), 1, 1))
        moved[..., :3] += basis[:, : coefficients.shape[1]] @ coefficients
        supply = np.ones_like(moved[..., :1])
        for _ in range(STEPS):
            matched, trust = soft_matches(moved, turned(theirs, turns), stage.blur, supply)
            pull = OVERSHOOT * trust * (matched[..., :3] - shrinkage - moved[..., :3])
            goals = np.concatenate([moved[..., :3] + pull, constraints.specimen @ turns], axis=1)
            turn = best_rotation(np.concatenate([goals, matched[..., 3:]], axis=1), levers)
            wanted = np.float32(goals @ turn - starts)
            turns, coefficients = turns @ turn, inverse @ (fields.T * weights @ wanted)
            moved[..., :3] = own[:, :3] + basis @ coefficients

        if stage == ROUGH:
            misfits = misfit(moved, turned(theirs, turns), len(own))
        else:
            pairs = (
                (self.moved(b), turned(patches.values, t)) for b, t in zip(coefficients, turns)
            )
            misfits = np.array([misfit(*pair, len(own)) for pair in pairs])
        slips = np.square(fields @ coefficients - wanted)[:, len(own) :].sum(axis=(1, 2))
        costs = (
            misfits
            + stage.stiffness * np.square(coefficients).sum(axis=(1, 2))
            + ANCHOR_WEIGHT * slips
        )
        return [
            Registration(*parts)
            for parts in zip(turns, coefficients, misfits.tolist(), costs.tolist())
        ]

    def _level(self, stage: Resolution) -> tuple[Array, Array, Array]:
        """Coarse patches, their basis, and how far soft matches with themselves move them."""
        pooling = self.template.pooling(stage.patches)
        own = (pooling @ self.template.values)[None]
        supply = np.ones_like(own[..., :1])
        matched = [soft_matches(own, own, stage.blur, supply)[0] for _ in range(2)][-1]
        shrinkage = matched[0, :, :3] - own[0, :, :3]
        return own[0], pooling @ self.deformations.basis[:, : stage.rank], shrinkage


def odds_of(fits: Sequence[Registration]) -> tuple[Array, Array]:
    """Costs and turns, as the prior on poses takes them."""
    costs = np.array([fit.cost for fit in fits]).clip(1e-4)
    return costs**SHARPNESS, np.array([fit.turn for fit in fits])


def _levers(own: Array, constraints: Constraints) -> Array:
    """What positions, anchors and normals each count for in the turn.

    Ridges and tips count most, since flat stretches and cut rims vary without meaning.
    """
    salience = np.square(Patches.bulges_in(own)[:, 0].clip(max=0)) + 1e-9
    weights = (0.1 + salience / salience.mean()) / len(own)
    points = np.vstack([own[:, :3], constraints.template])
    all_weights = np.r_[weights, [ANCHOR_WEIGHT] * len(constraints.template)]
    offsets = points - np.average(points, 0, all_weights)
    return np.vstack([offsets * all_weights[:, None], Patches.normals_in(own) * weights[:, None]])


def _survivors(fits: list[Registration], usual: Array, stage: Resolution) -> list[Registration]:
    """The best distinct poses of each side. One near a usual turn goes first, as it wins ties."""
    limit, kept = stage.margin * min(fit.cost for fit in fits), []
    mirrored = is_mirrored(np.array([fit.turn for fit in fits]))

    def rank(fit: Registration) -> float:
        return fit.cost * (0.9 if any(fit.is_near(turn, 0.5) for turn in usual) else 1)

    for side in np.unique(mirrored):
        best, *rest = sorted(compress(fits, mirrored == side), key=rank)
        distinct = [best]
        for fit in rest:
            if fit.cost < limit and not any(fit.is_near(f.turn, SAME_POSE) for f in distinct):
                distinct.append(fit)
        kept += distinct[: stage.poses]
    return kept

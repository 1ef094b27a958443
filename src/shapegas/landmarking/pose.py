"""Which way a group's specimens face, and whether it mixes left and right; in 2D and 3D.

Alone, a nearly symmetric specimen fits the template almost as well turned round or mirrored. So
each keeps several candidate poses, and the group settles what is usual. A candidate is a positive
`cost` (a mean squared misfit, or infinity for none) and a `turn`: the orthogonal matrix that takes
the specimen's points to the template's, as `points @ turn`.
"""

from dataclasses import dataclass, replace

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.geometry.superimpose import best_rotation

EVIDENCE = 8.0  # log-odds for each factor of e between two costs
CLEARLY_HANDED = 2.0  # the typical cost ratio of the wrong side, below which nothing is mirrored
DECISIVE = 10.0  # log-odds of a lead that the whole group shows
DOUBTFUL = 1.0  # log-odds over the runner-up, below which a pose needs a check
SPREADS = (0.12, 0.4)  # radians: the least and the most that still count as a similar angle
MOST_BATCHES = 4  # each of which lay at an angle of its own
ANOTHER_BATCH = 6.0  # the gain in log-likelihood for which a further angle is believed
ASTRAY = 0.01  # the share of posed specimens that are expected at any other angle
SETTLED = 1e-3
RARE = 0.1  # specimens' worth of belief in what the group never showed
NO_CLEAR_POSE = (
    "Many specimens fit about as well when turned, being nearly symmetric or very unlike. If their "
    "landmarks do not correspond, settle their poses with --anchors."
)


@dataclass(frozen=True, eq=False)
class PosePrior:
    """The usual turns, and how many specimens keep near each.

    The first is of the template's own side and the second of its mirror image. Any others are
    of batches that lay at another angle.
    """

    usual: Array  # (turns, d, d)
    spreads: Array  # (turns,)
    shares: Array  # (turns, 2): at a similar angle, and at any angle
    evidence: float

    @property
    def is_handed(self) -> bool:
        """Whether mirror images are to be expected."""
        return bool(self.shares[1].any())

    def log_odds(self, costs: Array, turns: Array) -> Array:
        """The log-odds of each candidate."""
        density = self._densities(turns).sum(axis=(-2, -1))
        with np.errstate(divide="ignore"):
            return np.log(density) - self.evidence * np.log(costs)

    def choose(self, costs: Array, turns: Array) -> tuple[Array, Mask]:
        """Each specimen's best candidate, and whether a quite different one is nearly as good."""
        log_odds = self.log_odds(costs, turns)
        best = np.arange(len(costs)), log_odds.argmax(axis=1)
        different = _squared_angles(turns, turns[best][:, None]) > 1
        return best[1], (different & (log_odds > log_odds[best][:, None] - DOUBTFUL)).any(axis=1)

    def _densities(self, turns: Array) -> Array:
        """Near each usual turn and at any angle, relative to an even spread over all rotations."""
        turns = turns[..., None, :, :]
        width = self.spreads / np.sqrt(2 * np.pi)
        volume = width if turns.shape[-1] == 2 else np.pi * width**3
        near = np.exp(-_squared_angles(turns, self.usual) / (2 * self.spreads**2)) / volume
        same_side = is_mirrored(turns) == is_mirrored(self.usual)
        return self.shares * same_side[..., None] * np.stack([near, np.ones_like(near)], axis=-1)


def learn_prior(
    costs: Array, turns: Array, mirror: bool, trust_shape: bool = False, posed: bool = False
) -> PosePrior:
    """Fit the prior to (specimens, candidates) costs and their turns, by expectation maximisation.

    Allow `mirror` images only for a group that `is_handed`. The likelier side may turn out to be
    the mirrored one: `shares` shows it, and the caller then reflects its template.
    With `trust_shape`, the lead of one pose over another is known to be real, however small.
    Specimens that were `posed` alike keep to one angle, unless their shapes clearly say otherwise.
    """
    mirrored = is_mirrored(turns)
    allowed = np.array([True, mirror])
    costs = np.where(allowed[mirrored.astype(int)], costs, np.inf)
    evidence = EVIDENCE if posed else _evidence(costs, turns, trust_shape)
    weights = _softmax(-evidence * np.log(costs))
    usual = np.array([_densest(turns, weights * (mirrored == side)) for side in (False, True)])
    usual[is_mirrored(usual) != [False, True], -1] *= -1  # where no candidate had that side
    prior = PosePrior(usual, np.full(2, SPREADS[1]), np.outer(allowed, [0.25, 0.25]), evidence)
    prior, parts, likelihood = _converged(prior, costs, turns)
    if posed:  # or the chance bulges of a round part would turn it
        shares = np.outer(prior.shares.sum(axis=1), [1 - ASTRAY, ASTRAY])
        return replace(prior, shares=shares)
    for _ in range(MOST_BATCHES - 1):
        scattered = parts[..., 1].sum(axis=-1)
        if scattered.sum() < 2:
            break
        wider = PosePrior(
            np.array([*prior.usual, _densest(turns, scattered)]),
            np.append(prior.spreads, SPREADS[1]),
            np.array([*prior.shares, [scattered.sum() / len(costs), 0]]),
            evidence,
        )
        wider, parts, gained = _converged(wider, costs, turns)
        if gained < likelihood + ANOTHER_BATCH:
            break
        prior, likelihood = wider, gained
    return prior


def is_mirrored(turns: Array) -> Array:
    if turns.shape[-1] == 2:  # many times faster
        return turns[..., 0, 0] * turns[..., 1, 1] < turns[..., 0, 1] * turns[..., 1, 0]
    return np.linalg.det(turns) < 0


def is_handed(costs: Array, turns: Array, clearly: float = CLEARLY_HANDED) -> bool:
    """Whether specimens typically fit one side far better than the other.

    A template of few specimens takes on their chance asymmetries, so they must show more.
    """
    mirrored = is_mirrored(turns)
    best = [np.where(mirrored == side, costs, np.inf).min(axis=1) for side in (False, True)]
    ratio = np.median(np.maximum(*best) / np.minimum(*best))
    return bool(clearly * (1 + 3 / len(costs)) < ratio < np.inf)


def _evidence(costs: Array, turns: Array, trust_shape: bool) -> float:
    """A small lead over the runner-up counts for more when every specimen has about the same.

    Leads that come by chance reach down to nothing; those from a real feature do not.
    """
    best = turns[np.arange(len(costs)), costs.argmin(axis=1)]
    rivals = np.where(_squared_angles(turns, best[:, None]) > 1, costs, np.inf).min(axis=1)
    leads = np.log(np.minimum(rivals / costs.min(axis=1), 10))
    if trust_shape:  # the log-odds between normal distributions about plus and minus the mean
        return float(max(EVIDENCE, 2 * leads.mean() / (leads.var() + 1e-9)))
    low, usual = np.quantile(leads, [0.1, 0.5])
    steady = len(leads) >= 8 and low > 0.5 * usual > 0.02
    return float(max(EVIDENCE, DECISIVE / usual if steady else 0))


def _converged(prior: PosePrior, costs: Array, turns: Array) -> tuple[PosePrior, Array, float]:
    """The fitted prior, how much each of its parts explains each candidate, and its likelihood."""
    for _ in range(20):
        parts = prior._densities(turns)
        density = np.maximum(parts.sum(axis=(-2, -1)), np.finfo(float).tiny)
        parts *= (_softmax(np.log(density) - prior.evidence * np.log(costs)) / density)[
            ..., None, None
        ]
        before, prior = prior, _fitted(prior, turns, parts)
        changes = (
            vars(prior)[name] - vars(before)[name] for name in ("usual", "spreads", "shares")
        )
        if all(abs(change).max() < SETTLED for change in changes):
            break
    return prior, parts, float(np.logaddexp.reduce(prior.log_odds(costs, turns), axis=1).sum())


def _fitted(prior: PosePrior, turns: Array, parts: Array) -> PosePrior:
    usual, spreads, counts = prior.usual.copy(), prior.spreads.copy(), np.zeros_like(prior.shares)
    freedom = 1 if turns.shape[-1] == 2 else 3
    for k in np.flatnonzero(prior.shares.any(axis=1)):
        own = parts[:, :, k]
        # One specimen is left out of the count, or it would vouch for its own odd pose.
        counts[k] = own.sum(axis=(0, 1)) * (1 - 1 / max(own.sum(), 1))
        counts[k] += RARE * (prior.shares[k] > 0)
        near = own[..., 0]
        mean = np.einsum("sc,scij->ij", near, turns) + RARE * usual[k]
        usual[k] = usual[k] @ best_rotation(usual[k], mean)
        squares = (near * _squared_angles(turns, usual[k])).sum() / freedom + SPREADS[1] ** 2
        spreads[k] = np.clip(np.sqrt(squares / (near.sum() + 1)), *SPREADS)
    return replace(prior, usual=usual, spreads=spreads, shares=counts / counts.sum())


def _densest(turns: Array, weights: Array) -> Array:
    """The turn with the most weight near it."""
    seeds = turns[np.arange(len(turns)), weights.argmax(axis=1)]
    near = np.exp(-_squared_angles(turns, seeds[:, None, None]) / (2 * SPREADS[1] ** 2))
    return seeds[(near * weights).sum(axis=(1, 2)).argmax()]


def _squared_angles(turns: Array, others: Array) -> Array:
    """The squared chord of the angle between turns; at least 2 between different sides."""
    return turns.shape[-1] - np.einsum("...ij,...ij->...", turns, others)


def _softmax(logs: Array) -> Array:
    odds = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)

"""How well a specimen matches, judged by how well the rest of its group does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array
from shapegas.landmarking.elastic.contour import contours_of
from shapegas.landmarking.elastic.forward_backward import STIFFNESS
from shapegas.landmarking.elastic.matching import Match, match
from shapegas.landmarking.elastic.template import EVEN, NODES, Template
from shapegas.specimen import Curve

MARGIN = (1.5, 3.0)  # the least and the most by which an outlier's cost exceeds the median
OUTLIER_RATIO = 3.5  # times the median cost, within those bounds
FENCE = 5  # times the distance from the median to the 70th percentile: 2.6 standard deviations
FEATURELESS = 0.4  # an outlier also costs more than this share of what a plain circle does
BENT = 1.0  # the strain below which a specimen is only bent, as a worm is, whatever its cost
ODD_PART = 4.0  # times the strain that the group has there; more in a small group
STRAIGHT, FAIRLY_STRAIGHT = 0.02, 0.05  # radians of turning, and a share of the outline
PART = 7  # nodes

_OVER_A_PART = np.mean([np.roll(np.eye(NODES), k - PART // 2, axis=0) for k in range(PART)], 0)


@dataclass(frozen=True, eq=False)
class OutlineLimits:
    """The cost past which a specimen is an outlier, and the strain past which each part is odd."""

    outlier_cost: float
    strain_limits: Array
    straight_limit: float = np.inf  # the share that is straight, past which it may have been cut

    @classmethod
    def of(cls, template: Template, matches: Sequence[Match]) -> "OutlineLimits":
        limit = max(outlier_cost(matches), FEATURELESS * _cost_of_a_circle(template))
        strains = np.array([_strains(template, one) for one in matches if one.cost <= limit])
        floor = 0.2 + np.median(strains.mean(axis=1)) / 2
        usual = np.quantile(strains, 0.75, axis=0, method="lower") + floor
        worst = np.median((strains / usual).max(axis=1))
        straight = 1.5 * np.median(list(map(straight_share, matches))) + FAIRLY_STRAIGHT
        return cls(limit, (ODD_PART + 25 / len(matches)) * max(worst, 1) * usual, straight)

    def misfits(self, template: Template, found: Match) -> tuple[float, float]:
        """Of the whole and of its worst part, as shares of their limits."""
        strains = _strains(template, found)
        whole = min(found.cost / self.outlier_cost, strains.mean() / BENT)
        return float(whole), float((strains / self.strain_limits).max())


def straight_share(found: Match) -> float:
    return np.count_nonzero((np.abs(found.features[:, 5]) < STRAIGHT) & found.seen) / NODES


def departure(template: Template, found: Match) -> Array:
    """How each stretch differs from the template: in place, in spacing, and in how much it turns.

    Teeth or lobes need not match one for one, so only the amount of fine turning counts.
    """
    differences = (found.features - template.nodes) * np.sqrt(template.weights)
    turning = (np.abs(found.features) - np.abs(template.nodes))[:, 4:] * np.sqrt(
        template.weights[:, 4:]
    )
    spacing = np.sqrt(STIFFNESS) * (np.sqrt(found.stretch) - 1)
    values = np.column_stack([differences[:, :2], turning, spacing])
    values[~found.seen | template.free] = 0
    return (_OVER_A_PART @ _OVER_A_PART @ values)[::4].ravel()


def outlier_cost(matches: Sequence[Match]) -> float:
    """Several times the usual cost, and far out in the group's own spread."""
    middle, upper = np.quantile([one.cost for one in matches], [0.5, 0.7], method="lower")
    margin = np.clip((OUTLIER_RATIO - 1) * middle, *MARGIN)
    return float(middle + max(margin, min(FENCE * (upper - middle), OUTLIER_RATIO * middle)))


def inlier_weights(matches: Sequence[Match]) -> Array:
    """1 for most, falling to nothing for outliers, which must not bend the template."""
    costs = np.array([one.cost for one in matches])
    return np.clip(3 * (1 - costs / outlier_cost(matches)), 1e-9, 1)


def _cost_of_a_circle(template: Template) -> float:
    angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    [circle] = contours_of(Curve(np.stack([np.cos(angles), np.sin(angles)], axis=1)))
    return match(template, circle, EVEN).cost


def _strains(template: Template, found: Match) -> Array:
    """Misfit in turning and spacing, around each node. Damage shows; posture and noise do not."""
    misfits = (np.square(found.features - template.nodes) * template.weights)[:, 5:].sum(axis=1)
    misfits += 2 * STIFFNESS * (np.sqrt(found.stretch) - 1) ** 2
    return _OVER_A_PART @ (misfits * found.seen * ~template.free)

"""Each specimen's pose and side, learned together with a rough template."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from shapegas.arrays import Array
from shapegas.landmarking.elastic.averaging import update_template
from shapegas.landmarking.elastic.half_turns import turned_over
from shapegas.landmarking.elastic.limits import inlier_weights
from shapegas.landmarking.elastic.matching import UPRIGHT, Match, candidates, costs_and_turns
from shapegas.landmarking.elastic.similarity import Contours, asymmetry
from shapegas.landmarking.elastic.template import Template
from shapegas.landmarking.pose import PosePrior, is_handed, learn_prior

MOST_PROBES = 41  # the most specimens that are asked whether the group is handed
SLIGHT = np.array([0.002, 0.05])  # an offset and a cost that say nothing about the side
CLEAR_COST = 2.4  # how many times worse the wrong side must fit, in cost
CLEAR_OFFSET = (0.15, 0.3), (3.5, 1.7)  # or in offset, by the shape's asymmetry
STRAIGHT = 0.3  # of the usual asymmetry: a specimen below it is neither left nor right
SLENDER = 0.3  # breadth over length

Tried = Sequence[Sequence[Match]]  # each specimen's candidates

_cost = attrgetter("pose_cost")


def first_template(group: Contours, distances: Array) -> tuple[Template, bool]:
    """A specimen to start from, on the side that most have; and whether the group is handed."""
    central = group[int(np.round(np.median(distances, axis=1), 6).argmin())]
    template = Template.of(central[0])
    if not central[-1].mirrored:
        return template, False

    probes = group[:: 1 + len(group) // MOST_PROBES]
    for rounds in (2, 1, 0):
        tried = _try_all(template, probes)
        template, best = update_template(
            template, [min(matches, key=_cost) for matches in tried], rounds
        )

    asymmetries = np.array([asymmetry(contours) for contours in group])
    straight = Template.of(group[int(asymmetries.argmin())][0])
    if asymmetries.min() < STRAIGHT * np.median(asymmetries) and _bends(straight, template, probes):
        return straight.for_bending(), False

    fair = np.flatnonzero(inlier_weights(best) > 0.5).tolist()
    handed = _is_handed([probes[i] for i in fair], [tried[i] for i in fair])
    mirrored = np.mean([best[i].contour.mirrored for i in fair])
    reflected = handed and mirrored > 0.5
    return Template.of(central[len(central) // 2 if reflected else 0]), handed


def find_poses(
    template: Template, group: Contours, handed: bool, posed: bool
) -> tuple[Template, list[Match], PosePrior, float]:
    """The template, each specimen's match, the prior on poses, and the share that are in doubt."""
    tried = _try_all(template, group, handed)
    prior, chosen, doubtful = _chosen(tried, handed, posed=posed)
    if not posed and (turned := turned_over(chosen, tried)):
        template = update_template(template, turned, rounds=2)[0]
        prior, chosen, doubtful = _chosen(
            _try_all(template, group, handed), handed, trust_shape=True
        )
    return *update_template(template, chosen, rounds=2), prior, doubtful


def _chosen(
    tried: Tried, handed: bool, trust_shape: bool = False, posed: bool = False
) -> tuple[PosePrior, list[Match], float]:
    costs, turns = costs_and_turns(tried)
    prior = learn_prior(costs, turns, handed, trust_shape, posed)
    best, doubtful = prior.choose(costs, turns)
    return prior, [matches[row] for matches, row in zip(tried, best)], float(doubtful.mean())


def choose(prior: PosePrior, matches: Sequence[Match]) -> tuple[Match, bool]:
    [best], [doubtful] = prior.choose(*costs_and_turns([matches]))
    return matches[best], bool(doubtful)


def _try_all(template: Template, group: Contours, mirror: bool = True) -> Tried:
    return [candidates(template, contours, UPRIGHT, mirror) for contours in group]


def _bends(straight: Template, mean: Template, group: Contours) -> bool:
    """Whether this is a worm that bends to either side, and not an outlier among handed shapes."""
    narrow, long = np.linalg.eigvalsh(np.cov(straight.nodes[~straight.free, :2].T))
    if narrow > SLENDER**2 * long:
        return False
    own, usual = (
        np.median(
            [
                min(one.cost for one in matches)
                for matches in _try_all(template.for_bending(), group)
            ]
        )
        for template in (straight, mean)
    )
    return bool(own < 2 * usual + 0.5)


def _is_handed(group: Contours, tried: Tried) -> bool:
    """In a rough shape only position shows the side; in a smooth one, detail shows it best."""
    least, asymmetries = np.quantile([asymmetry(contours) for contours in group], [0.03, 0.5])
    if least < STRAIGHT * asymmetries:
        return False
    misfits = np.array([[_misfits(matches, side) for side in (False, True)] for matches in tried])
    turns = np.broadcast_to(UPRIGHT, (len(tried), 2, 2, 2))
    limits = float(np.interp(asymmetries, *CLEAR_OFFSET)), CLEAR_COST
    return any(is_handed(misfits[..., n], turns, limit) for n, limit in enumerate(limits))


def _misfits(matches: Sequence[Match], mirrored: bool) -> Array:
    """The offset and the cost on one side."""
    found = min((one for one in matches if one.contour.mirrored == mirrored), key=_cost)
    return SLIGHT + np.array([found.offset, found.cost])

"""A fragment's skin against the model of whole specimens: its best fit, and what it lacks."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.curves import is_inside
from shapegas.geometry.meshes import dot, lengths
from shapegas.geometry.oriented import Similarity
from shapegas.geometry.topology import pieces_of
from shapegas.landmarking.completion.posterior import SAME_UNIT, SIDES, Evidence, Posterior, fitted
from shapegas.landmarking.completion.search import likely_poses
from shapegas.landmarking.completion.wholes import Wholes
from shapegas.landmarking.pose import is_mirrored

# For outlines and for surfaces: points, steps, and the fits that go on.
ROUNDS = {2: ((128, 5, 2), (400, 15, 2)), 3: ((300, 6, 2), (1000, 25, 2))}
GLANCE = 100, 5
SLIGHT = 0.55  # of the depth of a loss
LAST_ROUND = 3000, 30
CLEAR = 6.0  # log-odds by which a fit must beat one that lies elsewhere
ELSEWHERE = 0.4  # RMS radii
APART = 5  # times the noise, past which a point is not on the other surface
LEAST_GAP = 0.012  # RMS radii
DEEP = 0.05, 1.5  # RMS radii, and times the group's variation: a loss is deeper than both
NEIGHBOURS = 10
FADING = 12  # rounds of smoothing, over which the completion joins the skin that was seen
ABRUPT = 0.85  # the cosine of the angle between a fracture and the skin
FEWEST_ON = 0.3
OPEN = 0.03  # a break whose face has less than this share of the area that is lacking
FLAT = 0.08  # the thickness of a cut face, over its breadth


@dataclass(frozen=True, eq=False)
class Remains:
    """`shape` is the whole's landmarks and skin, put on the specimen where it was `seen`.

    The shares are of the specimen's own skin: that inside the whole, as a fracture is, and that
    outside it. A break `is_clean` if it is open or flat, and `is_abrupt` if it meets the skin at
    an edge; a shape that is merely different leaves the skin gently. `fracture` marks the
    specimen's points that lie on the break.
    """

    shape: Points
    seen: Mask
    inside: float
    outside: float
    fracture: Mask
    is_clean: bool
    is_abrupt: bool


def best_fit(
    wholes: Wholes, evidence: Evidence, mirror: bool, starts: list[Similarity]
) -> tuple[Posterior, bool]:
    """From these poses and others that are searched for; and whether it could lie elsewhere."""
    some = evidence.thinned(2000)
    poses = likely_poses(wholes, some.points, some.normals, mirror)
    starts = [*starts, *(poses[number] for number in range(len(poses.scale)))]
    fits, few = [Posterior(pose, np.zeros(wholes.freedom)) for pose in starts], evidence.thinned(50)
    for count, steps, most in ROUNDS[evidence.points.shape[1]]:
        some = evidence.thinned(count)
        best, *others = sorted((fitted(wholes, some, one, steps) for one in fits), key=_cost)
        places = best.pose.of(few.points)
        apart = [lengths(one.pose.of(few.points) - places).mean() for one in others]
        rivals = [one for one, gap in zip(others, apart) if gap > ELSEWHERE / 10]
        fits = [best, *(one for one in rivals if one.cost < best.cost + 20 * CLEAR)][:most]
    doubtful = any(gap > ELSEWHERE and o.cost < best.cost + CLEAR for o, gap in zip(others, apart))
    return best, doubtful


def lacks_nothing(wholes: Wholes, evidence: Evidence, pose: Similarity) -> bool:
    """Whether a quick fit to a closed outline lies close to it all round, or inside it."""
    start = Posterior(pose, np.zeros(wholes.freedom))
    fit = fitted(wholes, evidence.thinned(GLANCE[0]), start, GLANCE[1])
    points, skin = fit.pose.of(evidence.points), wholes.shape_at(fit.scores)[wholes.count :]
    far = skin[KDTree(points).query(skin)[0] > SLIGHT * _depth_of_a_loss(wholes)]
    return not len(far) or bool(is_inside(points, far).all())


def _depth_of_a_loss(wholes: Wholes) -> float:
    return max(DEEP[0], DEEP[1] * wholes.variation)


def refined(wholes: Wholes, evidence: Evidence, fit: Posterior, fracture: Mask) -> Posterior:
    """Without the fracture every point can be believed, even one that fitted badly so far.

    It starts again from the mean, since a bend that the first fit took would stay. It keeps that
    fit's uncertainty, which is the nearer to the real errors.
    """
    sound = replace(evidence.without(fracture).thinned(LAST_ROUND[0]), is_sound=True)
    whole, (usual, spread) = fit.pose.undone(wholes.shape_at(fit.scores)), wholes.log_radius
    pose = Similarity.between(whole, wholes.mean, bool(is_mirrored(fit.pose.turn)))
    if abs(np.log(pose.scale) + usual) < SAME_UNIT * spread:
        middle, scale = sound.points.mean(axis=0) @ pose.turn, np.exp(-usual)
        pose = Similarity(scale, pose.turn, pose.shift + (pose.scale - scale) * middle)
    start = Posterior(pose, np.zeros(wholes.freedom))
    return replace(fitted(wholes, sound, start, LAST_ROUND[1]), precision=fit.precision)


def remains_of(wholes: Wholes, evidence: Evidence, fit: Posterior) -> Remains | None:
    """None if most of the specimen is not on the fit."""
    shape, count = wholes.shape_at(fit.scores).astype(float), wholes.count
    points, normals = fit.pose.of(evidence.points), evidence.normals @ fit.pose.turn
    skin, reach = shape[count:], max(APART * fit.noise, LEAST_GAP)
    rows, is_on = _on(points, normals, skin, wholes.normals, reach)
    if is_on.mean() < FEWEST_ON:
        return None
    is_off = ~is_on & ~wholes.ends[rows]  # what lies beyond a trimmed outline says nothing
    outside = is_off & (dot(points - skin[rows], wholes.normals[rows]) > reach)
    inside = is_off & ~outside
    near = KDTree(np.hstack([skin, SIDES * wholes.normals]))
    near = near.query(near.data, NEIGHBOURS)[1]

    rows, seen = _on(skin, wholes.normals, points[is_on], normals[is_on], reach)
    for _ in range(3):
        seen = seen[near].mean(axis=1) > 0.5
    depths = KDTree(points).query(skin)[0]
    seen |= _shallow(~seen, near, depths < _depth_of_a_loss(wholes))
    facing = normals[is_on][rows]
    gaps = facing * dot(points[is_on][rows] - skin, facing).clip(-reach, reach)[:, None]
    moves = np.zeros_like(skin)
    for _ in range(FADING):
        moves = np.where(seen[:, None], gaps, moves[near].mean(axis=1))
    under = np.r_[KDTree(skin).query(shape[:count])[1], np.arange(len(skin))]
    whole = fit.pose.undone(shape + moves[under])
    depths, nearest = KDTree(skin).query(points)
    fracture = inside & ~seen.all()
    if fracture.any():
        fracture &= KDTree(skin[~seen]).query(points)[0] < 1.5 * depths + reach
    is_open = bool(fracture.mean() < OPEN * (~seen).mean())
    rim = fracture & (reach < depths) & (depths < 3 * reach)
    slants = dot(normals[rim], wholes.normals[nearest[rim]])
    return Remains(
        whole,
        seen[under],
        float(inside.mean()),
        float(outside.mean()),
        fracture,
        is_clean=is_open or _is_flat(points[fracture]),
        is_abrupt=is_open or bool(len(slants) and np.median(slants) < ABRUPT),
    )


def _shallow(lacking: Mask, near: Array, is_slight: Mask) -> Mask:
    """The stretches that are nowhere far from the specimen: they only match badly."""
    pairs = np.column_stack([np.arange(len(near)).repeat(near.shape[1]), near.ravel()])
    stretches = pieces_of(pairs[lacking[pairs].all(axis=1)], len(near))
    return ~np.isin(stretches, stretches[lacking & ~is_slight])


def _on(
    points: Points, normals: Array, others: Points, facing: Array, reach: float
) -> tuple[Array, Mask]:
    """The nearest of the others to each point, and whether the point lies on their surface."""
    spacing = 2 * np.median(KDTree(others).query(others[::20], 3)[0][:, 2])
    tree = KDTree(np.hstack([others, SIDES / 2 * facing]))
    rows = tree.query(np.hstack([points, SIDES / 2 * normals]), eps=0.5)[1]
    offsets = points - others[rows]
    heights = np.abs(dot(offsets, facing[rows]))
    is_over = lengths(offsets) < heights + spacing
    return rows, (heights < reach) & is_over & (dot(normals, facing[rows]) > 0.3)


def _is_flat(points: Points) -> bool:
    """Most of them, since a few that lie elsewhere are only badly matched."""
    for _ in range(4):
        if len(points) <= 2 * points.shape[1]:
            return False
        offsets = points - np.median(points, axis=0)
        points = points[lengths(offsets) <= np.quantile(lengths(offsets), 0.85)]
    spreads = np.linalg.eigvalsh(np.cov(points.T))
    return bool(spreads[0] < FLAT**2 * spreads[1])


def _cost(fit: Posterior) -> float:
    return fit.cost

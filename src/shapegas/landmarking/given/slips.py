"""The slips that people make: a mirror image, two points swapped, one astray, a digit mistyped."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.superimpose import centroid_size, preshape, superimpose
from shapegas.landmarking.checks.grading import graded
from shapegas.landmarking.given.usual_shape import UsualShape, fit_both_sides, mirror_image
from shapegas.landmarks import Placement
from shapegas.specimen import Doubt, Severity

FEWEST_TO_JUDGE = 5  # specimens
SUSPECT, ORDINARY, ASTRAY = 3.5, 4.5, 7.0  # times a landmark's usual distance from its place
NOTICEABLE = 0.08  # radii: a smaller slip is within what people may mean
MOST_SLIPS = 4
MOST_TRIED = 8  # landmarks
DOMINATING = 3.0  # times the usual distance: such a slip would make a mode of its own
UNLIKE_RATIO, UNLIKE_DISTANCE = 4.0, 0.4  # a shape past both is unlike the others

MIRROR_IMAGE = Doubt("it is a mirror image of the others, and was not reflected")


def checked(points: Points, usual: UsualShape, labels: Sequence[str], mirror: bool) -> Placement:
    known = np.isfinite(points[:, 0] + usual.points[:, 0])
    if known.sum() <= points.shape[1] or not centroid_size(points[known]):
        return Placement(points)
    own, target = points[known], preshape(usual.points[known])
    scale = centroid_size(usual.points[known])
    spreads = usual.spreads[known] / scale
    fitted, squares = fit_both_sides(preshape(own), target)
    side = _side(squares, usual.lead)
    placement = Placement(points, mirrored=mirror and bool(side))
    unlike = max(UNLIKE_RATIO * usual.distance, UNLIKE_DISTANCE)
    ratios = np.linalg.norm(fitted[side] - target, axis=1) / spreads
    if usual.count >= FEWEST_TO_JUDGE and ratios.max() > SUSPECT:
        if found := _slips(own, target, spreads, ratios, usual.lead > 0):
            wrong, expected, side = found
            named = [label for label, kept in zip(labels, known) if kept]
            is_grave = np.sqrt(squares[side]) > DOMINATING * usual.distance
            placement = replace(placement, mirrored=mirror and bool(side))
            placement = _with_slips(placement, own, expected, wrong, named, is_grave)
        elif np.sqrt(squares[side]) > unlike:
            placement = graded(placement, np.sqrt(squares[side]) / unlike)
    if side and not mirror:
        placement = replace(placement, doubts=(MIRROR_IMAGE, *placement.doubts))
    if placement.severity == Severity.UNUSUAL:
        departure = np.zeros(points.shape)
        departure[known] = fitted[int(placement.mirrored)] - target
        placement = replace(placement, departure=departure.ravel())
    return placement


def _side(squares: Array, lead: float) -> int:
    """1 for a clear mirror image: that side leads about as far as the others' own sides do."""
    return int(lead > 0 and squares[0] - squares[1] > lead / 2 and squares[0] > 2 * squares[1])


def _slips(
    own: Points, target: Points, spreads: Array, ratios: Array, either_side: bool
) -> tuple[Mask, Points, int] | None:
    """The few points without which the rest are ordinary; where all should lie; and the side."""
    from_middle = np.linalg.norm(own - np.median(own, axis=0), axis=1)
    suspects = dict.fromkeys([*np.argsort(-from_middle)[:2], *np.argsort(-ratios)[:MOST_TRIED]])
    most = min(MOST_SLIPS, max(2, len(own) // 6), len(own) - own.shape[1] - 1)
    for count in range(1, most + 1):
        chosen = np.array(list(combinations(suspects, count)))
        kept = np.ones((len(chosen), len(own)), bool)
        kept[np.arange(len(chosen))[:, None], chosen] = False
        rest = np.nonzero(kept)[1].reshape(len(chosen), -1)
        for side, usual in enumerate([target, mirror_image(target)][: 2 if either_side else 1]):
            with np.errstate(all="ignore"):
                expected = superimpose(usual[rest], own[rest], usual)
                misses = np.linalg.norm(own - expected, axis=2) / centroid_size(expected)[:, None]
            worst_kept = np.where(kept, np.nan_to_num(misses / spreads, nan=np.inf), 0).max(axis=1)
            best = worst_kept.argmin()
            wrong = ~kept[best]
            limit = ORDINARY if _swapped(own, expected[best], wrong) else ASTRAY
            limits = np.maximum(limit * spreads, NOTICEABLE / np.sqrt(len(own)))
            if worst_kept[best] < ORDINARY and (misses[best] > limits)[wrong].all():
                return wrong, expected[best], side
    return None


def _swapped(own: Points, expected: Points, wrong: Mask) -> bool:
    """Whether each of these points lies near the place of another of them."""
    apart = np.linalg.norm(own[wrong][:, None] - expected[wrong], axis=2)
    return bool((apart.min(axis=1) < apart.diagonal() / 2).all())


def _with_slips(
    placement: Placement,
    own: Points,
    expected: Points,
    wrong: Mask,
    labels: Sequence[str],
    is_grave: bool,
) -> Placement:
    names = [label for label, astray in zip(labels, wrong) if astray]
    offsets = np.abs(own - expected)[wrong][0]
    severity = Severity.FAILED
    if _swapped(own, expected, wrong):
        reason = f"landmarks {', '.join(names[:-1])} and {names[-1]} seem to be swapped"
    elif len(names) == 1 and np.sort(offsets)[-2] < offsets.max() / 10:
        axis = offsets.argmax()
        reason = (
            f"landmark {names[0]} is far from its place, in {'xyz'[axis]} alone: is "
            f"{own[wrong][0, axis]:g} a slip for about {expected[wrong][0, axis]:.3g}?"
        )
        severity = Severity.UNUSUAL
    else:
        which = (
            "landmark {} is far from its" if len(names) == 1 else "landmarks {} are far from their"
        )
        reason, severity = which.format(", ".join(names)) + " usual place", Severity.UNUSUAL
    doubt = Doubt(reason, severity if is_grave else Severity.CHECK)
    return replace(placement, quality=0.1 if is_grave else 0.4, doubts=(doubt,))

"""Parts that touch. The picture offers seams; those that make the match better are opened."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.curves import arc_lengths, signed_area
from shapegas.landmarking.elastic.contour import SAMPLES, Contour, contours_of
from shapegas.landmarking.elastic.matching import MISSED_ANCHOR, Match, match
from shapegas.landmarking.elastic.template import EVEN, NODES, Template
from shapegas.specimen import Curve

SEAM_PENALTY = 1.03  # an open seam must lower the cost by this factor
WIDTH = 0.001  # of the perimeter: the two sides of an open seam stay apart

Anchors = Mapping[str, Array]


def sampled_contours(curve: Curve, mirror: bool) -> list[Contour]:
    """The contours to find a pose from: each side, with no seam open and with all."""
    choices = dict.fromkeys([frozenset(), frozenset(range(len(curve.seams) * curve.closed))])
    return [
        contour
        for mirrored in (False, True)[: 1 + mirror]
        for opened in choices
        for contour in _contours(curve, {}, opened, mirrored)
    ]


def choose_seams(template: Template, curve: Curve, anchors: Anchors, best: Match) -> Match:
    """Open or close one seam at a time, while that improves the match."""
    untried = set(range(len(curve.seams) * curve.closed))
    while untried:
        trials = {seam: _toggled(template, curve, anchors, best, seam) for seam in untried}
        seam = min(trials, key=lambda seam: _seam_cost(trials[seam]))
        if _seam_cost(trials[seam]) >= _seam_cost(best):
            break
        best, untried = trials[seam], untried - {seam}
    return best


def _seam_cost(found: Match) -> float:
    return (
        found.cost * SEAM_PENALTY ** len(found.contour.opened) + MISSED_ANCHOR * found.contour.miss
    )


def _toggled(
    template: Template, curve: Curve, anchors: Anchors, earlier: Match, seam: int
) -> Match:
    before = earlier.contour
    [contour] = _contours(curve, anchors, before.opened ^ {seam}, before.mirrored)
    # The path has changed, so the guess starts from where the earlier match's ends lay.
    last = NODES - 1 - int(template.free.sum())
    start, end = contour.places_of(before.points_at(earlier.places[[0, last]]))
    reach = (end - start) % SAMPLES if template.free.any() else EVEN[last]
    guess = start + np.interp(EVEN, [0, EVEN[last], SAMPLES], [0, reach, SAMPLES])
    return match(template, contour, match(template, contour, guess).places)


def _contours(
    curve: Curve, anchors: Anchors, opened: frozenset[int], mirrored: bool
) -> list[Contour]:
    curve = reduce(_opened, (curve.seams[seam] for seam in sorted(opened)), curve)
    found = [contour.marked(anchors) for contour in contours_of(curve, mirrored)]
    return [replace(contour, opened=opened) for contour in found] if opened else found


def _opened(curve: Curve, seam: Points) -> Curve:
    """The outline, led down one side of the seam and up the other."""
    points = curve.points
    mouth = int(np.square(points - seam[0]).sum(axis=1).argmin())
    heading = (seam[-1] - seam[0]) / max(float(np.linalg.norm(seam[-1] - seam[0])), 1e-300)
    side = np.sign(signed_area(points)) * np.array([-heading[1], heading[0]])
    side *= WIDTH * arc_lengths(points)[-1] / 2
    slit = np.concatenate([seam[1:-1] + side, seam[-1:], seam[-2:0:-1] - side])
    cut = None if curve.cut is None else np.insert(curve.cut, [mouth] * (len(slit) - 1), False)
    return Curve(np.concatenate([points[:mouth], slit, points[mouth + 1 :]]), cut=cut)

"""The template, re-adapted to one specimen."""

from dataclasses import replace

import numpy as np

from shapegas.arrays import Named
from shapegas.landmarking.elastic.anchors import anchored_match, hold, with_numbered
from shapegas.landmarking.elastic.checks import Norms, departure
from shapegas.landmarking.elastic.matching import candidates, converged
from shapegas.landmarking.elastic.pins import pins_of
from shapegas.landmarking.elastic.posing import choose
from shapegas.landmarking.elastic.ring import Ring
from shapegas.landmarking.elastic.seams import choose_seams, readings
from shapegas.landmarking.elastic.trimming import standardised
from shapegas.landmarking.labels import points_of
from shapegas.landmarking.pose import PosePrior
from shapegas.landmarking.verdict import judged
from shapegas.placement import Placement
from shapegas.settings import Placing
from shapegas.specimen import Specimen

SWAPPED = 0.1  # of many anchors, a few may land on the wrong side of a narrow gap
SLIGHT_CUT = 0.02  # of the landmarks: so few are estimated without a check
CUT = "its outline is cut by the edge of the picture"


def place(template: Named, placing: Placing, specimen: Specimen) -> Placement:
    curve, named = specimen.curves[0], points_of(specimen)
    template = with_numbered(template, named)
    ring, prior = Ring.from_arrays(template), PosePrior.from_arrays(template)
    anchors = {label: point for label, point in named.items() if label in ring.anchors}

    contours = readings(curve, prior.is_handed)
    found, doubtful = choose(prior, candidates(ring, contours, prior.usual, prior.is_handed))
    found = standardised(ring, choose_seams(ring, curve, {}, converged(ring, found)))
    if anchors:
        found = anchored_match(ring, prior, curve, anchors, found, placing.mirror)

    pins = pins_of(ring, found.contour, found.places)
    places = pins.through(found.places, template["layout"])
    landmarks = hold(template, named, found.contour.points_at(places))

    doubts = []
    if pins.disordered > SWAPPED * len(anchors):
        doubts.append("its anchors are not in the same order as the others'")
    if unknown := [label for label in named if label not in template["held_labels"]]:
        doubts.append(f"the model has no anchor {unknown[0]!r}, so it was not held")
    unseen, trimmed = None, 0.0
    if curve.cut is not None and curve.cut.any():
        on_the_cut = ~found.contour.seen_at(places)
        unseen = np.zeros(len(landmarks), bool)
        unseen[: len(places)] = on_the_cut & template["mostly_seen"]
        unseen &= unseen.mean() < 0.75  # or too little is left to estimate them from
        if on_the_cut.mean() > SLIGHT_CUT:
            doubts.append(CUT + ("; the landmarks there are estimated" if unseen.any() else ""))
    if curve.closed and ring.free.any():
        first, last = found.contour.length_to(places[[0, -1]])
        trimmed = float(1 - (last - first) / found.contour.lengths[-1])

    misfits = Norms.from_arrays(template).misfits(ring, found)
    doubtful = doubtful and bool(template["clear_pose"]) and not anchors
    placement = judged(
        landmarks, found.contour.mirrored, misfits, doubtful, doubts, lambda: departure(ring, found)
    )
    return replace(placement, unseen=unseen, trimmed=trimmed)

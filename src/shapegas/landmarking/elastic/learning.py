"""From a sample of outlines to the template, its landmarks, and what is normal for the group."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shapegas.arrays import Array, Mask, Named
from shapegas.geometry.curves import links_along
from shapegas.landmarking.elastic.anchors import Anchors, anchor_layout, learn_anchors, sort_labels
from shapegas.landmarking.elastic.averaging import settle
from shapegas.landmarking.elastic.checks import FAIR_COST, Norms
from shapegas.landmarking.elastic.contour import SAMPLES, Contour
from shapegas.landmarking.elastic.layout import lay_out
from shapegas.landmarking.elastic.likeness import Readings, holds_several_kinds, rigid_distances
from shapegas.landmarking.elastic.matching import Match
from shapegas.landmarking.elastic.posing import find_poses, first_template
from shapegas.landmarking.elastic.ring import NODES, Ring, places_at
from shapegas.landmarking.elastic.seams import choose_seams, readings
from shapegas.landmarking.elastic.trimming import cut_stretch, stalk_stretch, standardised
from shapegas.landmarking.labels import points_of
from shapegas.runtime.progress import stages
from shapegas.runtime.workers import Workers
from shapegas.settings import OUTLINE_LANDMARKS, Placing
from shapegas.specimen import Specimen

UNDECIDED = 0.05  # with more poses than this in doubt, the shape itself has no clear way up

NO_CLEAR_POSE = (
    "Many specimens fit about as well when turned, being nearly symmetric or very unlike. If their "
    "landmarks start at different places, settle that with --anchors."
)
CUT_SHORT = (
    "Many specimens run out of the picture at the same part, such as a limb, a stalk or a holder. "
    "Landmarks stop short of it on all, so that the cut is not taken for shape."
)
TRIMMED = "A stalk or a limb that ends at different lengths was trimmed, and is not shape."
NOTHING_TO_TRIM = "Nothing was trimmed: no narrow, blunt end varies in length more than the rest."
MAY_BE_A_STALK = (
    "A narrow end varies greatly in length, and counts as shape. If it is a stalk or a limb that "
    "was cut by chance, build again with --trim."
)


def learn(sample: Sequence[Specimen], placing: Placing, workers: Workers) -> Named:
    """The template owes nothing to anchors that agree with it, so they renumber nothing."""
    done = stages("Learning the template", 4)
    curves, (on, off) = [specimen.curves[0] for specimen in sample], sort_labels(sample)
    anchors = [{k: point for k, point in points_of(s).items() if k in on} for s in sample]
    group = [readings(curve, placing.mirror == "auto") for curve in curves]
    # At first a cut counts as outline: where most specimens share one, it shows their pose.
    whole = [[_uncut(contour) for contour in contours] for contours in group]
    distances = rigid_distances(whole)
    ring, handed = first_template(whole, distances)
    done()
    ring, matches, *_ = find_poses(ring, whole, handed)
    remarks: list[str] = []
    if curves[0].closed:
        free, remarks = _trimming(ring, group, matches, anchors, placing.trim)
        ring = ring.opened(free)
    done()
    ring, matches, prior, doubtful = find_poses(ring, group, handed)
    done()
    for rounds in (2, 4):
        matches = [choose_seams(ring, curve, {}, one) for curve, one in zip(curves, matches)]
        ring, matches = settle(ring, [standardised(ring, one) for one in matches], rounds)
    ring, matches = learn_anchors(ring, prior, curves, anchors, matches, placing.mirror)
    done()

    layout = lay_out(ring, placing.landmarks or OUTLINE_LANDMARKS, placing.seed)
    anchored = anchor_layout(ring, layout, off, sample, matches)
    norms, costs = Norms.of(ring, matches), np.array([one.cost for one in matches])
    mixed = np.mean(costs > norms.stray_cost) > 0.25 and len(costs) > 8
    mixed = mixed or (np.median(costs) > FAIR_COST / 2 and holds_several_kinds(whole, distances))
    clear_pose = doubtful * len(sample) < max(3, UNDECIDED * len(sample))
    if not (clear_pose or mixed or all(anchors)):
        remarks.append(NO_CLEAR_POSE)
    if mixed:
        remarks.append("These look like several kinds of shape.")
    return {
        **ring.to_arrays(),
        **prior.to_arrays(),
        **norms.to_arrays(),
        **anchored,
        "layout": layout,
        "links": links_along(len(layout), closed=not ring.free.any()),
        "clear_pose": np.array(clear_pose),
        "several_kinds": np.array(mixed),
        "mostly_seen": np.mean([_seen(one, layout) for one in matches], axis=0) > 0.5,
        "remarks": np.append(anchored["remarks"], np.array(remarks, str)),
    }


def _trimming(
    ring: Ring, group: Readings, matches: Sequence[Match], anchors: Sequence[Anchors], asked: bool
) -> tuple[Mask, list[str]]:
    """The nodes to set aside, and what to say of it."""
    anchored = np.zeros(NODES, bool)
    for one, named in zip(matches, anchors):
        for places in one.contour.marked(named).marks.values():
            anchored[(round(one.node_at(places[0])) + np.arange(-1, 2)) % NODES] = True
    free = cut_stretch(ring, matches, anchored, _cut_share(group, matches))
    if free.any():
        return free, [CUT_SHORT]
    stalk = stalk_stretch(ring, matches, anchored, asked)
    if asked:
        return stalk, [TRIMMED if stalk.any() else NOTHING_TO_TRIM]
    return free, [MAY_BE_A_STALK] if stalk.any() else []


def _uncut(contour: Contour) -> Contour:
    return replace(contour, seen=np.ones(SAMPLES, bool)) if contour.closed else contour


def _cut_share(group: Readings, matches: Sequence[Match]) -> Array:
    """For each node, the share of specimens that are cut there."""
    originals = [
        next(c for c in contours if c.path is one.contour.path)
        for contours, one in zip(group, matches)
    ]
    return 1 - np.mean([c.seen_at(one.places) for c, one in zip(originals, matches)], axis=0)


def _seen(found: Match, layout: Array) -> Array:
    return found.contour.seen_at(places_at(found.places, layout))

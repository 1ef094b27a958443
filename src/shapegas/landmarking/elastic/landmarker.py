"""Learning the template from a sample of outlines, and placing its landmarks on one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.curves import links_along
from shapegas.landmarking.anchor_labels import held_landmarks, landmark_labels, unknown_anchors
from shapegas.landmarking.checks.grading import graded
from shapegas.landmarking.completion.wholes import Wholes
from shapegas.landmarking.contract import OutlineLandmarker
from shapegas.landmarking.elastic.anchors import anchored_match, learn_anchors, on_outline
from shapegas.landmarking.elastic.averaging import update_template
from shapegas.landmarking.elastic.contour import SAMPLES, Contour
from shapegas.landmarking.elastic.layout import anchored_layout, carried, lay_out
from shapegas.landmarking.elastic.limits import OutlineLimits, departure, straight_share
from shapegas.landmarking.elastic.matching import Match, candidates, converged
from shapegas.landmarking.elastic.pins import pins_of
from shapegas.landmarking.elastic.poses import choose, find_poses, first_template
from shapegas.landmarking.elastic.seams import choose_seams, sampled_contours
from shapegas.landmarking.elastic.similarity import holds_several_kinds, rigid_distances
from shapegas.landmarking.elastic.template import NODES, Template, places_at
from shapegas.landmarking.elastic.trimming import standardised, trimming
from shapegas.landmarking.pose import NO_CLEAR_POSE, PosePrior
from shapegas.landmarking.sampling import by_slenderness, evenly_spaced, showing_every_anchor
from shapegas.landmarks import Layout, Placement
from shapegas.options import OUTLINE_LANDMARKS, LandmarkOptions
from shapegas.runtime.progress import stages
from shapegas.runtime.workers import Workers
from shapegas.specimen import Curve, Doubt, Specimen

MOST_LEARNED_FROM = 200
UNDECIDED = 0.05  # with more poses than this in doubt, the shape itself has no clear way up
DISORDERED = 0.1  # of many anchors, a few may land on the wrong side of a narrow gap
SLIGHT_CUT = 0.02  # of the landmarks: so few are estimated without a check
MOSTLY_CUT = 0.75  # too little is then left to estimate them from
CUT = "its outline is cut by the edge of the picture"


@dataclass(frozen=True, eq=False, kw_only=True)
class ElasticLandmarker(OutlineLandmarker):
    """`nodes` are the landmarks' places on the template, and `mean` their positions there.

    The mean goes on with any further landmarks, which anchors put off the outline.
    """

    template: Template
    prior: PosePrior
    limits: OutlineLimits
    nodes: Array
    mean: Points
    clear_pose: bool
    mostly_seen: Mask

    @classmethod
    def learn(cls, group: Sequence[Specimen], options: LandmarkOptions, workers: Workers) -> Self:
        """The template owes nothing to anchors that agree with it, so they renumber nothing."""
        done, group = stages("Learning the template", 4), by_slenderness(group)
        sample = evenly_spaced(group, MOST_LEARNED_FROM)
        curves, closed = [one.curve for one in sample], sample[0].curve.closed
        anchored = showing_every_anchor(group, MOST_LEARNED_FROM)
        anchors, off = on_outline(anchored)
        contours = [sampled_contours(curve, options.mirror == "auto") for curve in curves]
        # At first a cut counts as outline: where most specimens share one, it shows their pose.
        whole = [[_uncut(contour) for contour in own] for own in contours]
        distances = rigid_distances(whole)
        template, handed = first_template(whole, distances)
        done()
        template, matches, prior, _ = find_poses(template, whole, handed, options.posed)
        remarks: list[str] = []
        if closed:
            marked = [(_matched(template, prior, s.curve)[0], anchors[s.name]) for s in anchored]
            free, remarks = trimming(template, contours, matches, marked, options.trim)
            template = template.opened(free)
        done()
        template, matches, prior, doubtful = find_poses(template, contours, handed, options.posed)
        done()
        for rounds in (2, 4):
            matches = [
                choose_seams(template, curve, {}, one) for curve, one in zip(curves, matches)
            ]
            matches = [standardised(template, one) for one in matches]
            template, matches = update_template(template, matches, rounds)
        found = {one.name: match for one, match in zip(sample, matches)}
        found |= {one.name: _matched(template, prior, one.curve)[0] for one in anchored}
        template, found = learn_anchors(template, prior, anchored, anchors, found, options.mirror)
        matches = [found[one.name] for one in sample]
        done()

        nodes = lay_out(template, options.landmarks or OUTLINE_LANDMARKS)
        held, mean = anchored_layout(template, nodes, off, [(s, found[s.name]) for s in anchored])
        labels, renamed = landmark_labels(len(mean), held)
        limits = OutlineLimits.of(template, matches)
        mixed = holds_several_kinds(whole, distances, [one.cost for one in matches], limits)
        clear_pose = doubtful * len(sample) < max(3, UNDECIDED * len(sample))
        if not (clear_pose or mixed or all(anchors.get(one.name) for one in sample)):
            remarks.append(NO_CLEAR_POSE)
        seen = [one.contour.seen_at(places_at(one.places, nodes)) for one in matches]
        return cls(
            options=options,
            layout=Layout(labels, links=links_along(len(nodes), closed=not template.free.any())),
            held=held,
            several_kinds=mixed,
            remarks=(*renamed, *remarks),
            closed=closed,
            template=template,
            prior=prior,
            limits=limits,
            nodes=nodes,
            mean=mean,
            clear_pose=clear_pose,
            mostly_seen=np.mean(seen, axis=0) > 0.5,
        )

    @property
    def is_handed(self) -> bool:
        return self.prior.is_handed

    def informed(self, placements: Sequence[Placement]) -> Self:
        return replace(self, wholes=Wholes.of(placements, self.layout, self.closed))

    def place(self, specimen: Specimen) -> Placement:
        curve, named, count = specimen.curve, specimen.named_points, len(self.nodes)
        held = held_landmarks(self, named)
        nodes = {
            label: self.nodes[number] % NODES for label, number in held.items() if number < count
        }
        template = replace(self.template, anchors=nodes) if nodes else self.template
        found, doubtful = _matched(self.template, self.prior, curve, self.options.mirror == "auto")
        if nodes:
            anchors = {label: named[label] for label in nodes}
            found = anchored_match(template, self.prior, curve, anchors, found, self.options.mirror)

        pins = pins_of(template, found.contour, found.places)
        places = pins.through(found.places, self.nodes)
        landmarks = found.contour.points_at(places)
        if len(self.mean) > count:
            further = carried(self.mean[:count], landmarks, self.mean[count:])
            landmarks = np.concatenate([landmarks, further])
        doubts = unknown_anchors(named, held)
        if pins.disordered > DISORDERED * len(nodes):
            doubts.append(Doubt("its anchors are not in the same order as the others'"))
        if curve.cut is not None:
            on_the_cut = ~found.contour.seen_at(places)
            if (on_the_cut & self.mostly_seen).mean() < MOSTLY_CUT:
                landmarks[:count][on_the_cut & self.mostly_seen] = np.nan
            if on_the_cut.mean() > SLIGHT_CUT:
                doubts.append(Doubt(CUT))
        for label, number in held.items():
            landmarks[number] = named[label]

        trimmed = 0.0
        if curve.closed and template.free.any():
            first, last = found.contour.length_to(places[[0, -1]])
            trimmed = float(1 - (last - first) / found.contour.lengths[-1])
        return graded(
            Placement(
                landmarks,
                found.contour.mirrored,
                doubts=tuple(doubts),
                trimmed=trimmed,
                looks_cut=curve.closed and straight_share(found) > self.limits.straight_limit,
            ),
            *self.limits.misfits(template, found),
            doubtful_pose=doubtful and self.clear_pose and not nodes,
            departure=lambda: departure(template, found),
        )


def _matched(
    template: Template, prior: PosePrior, curve: Curve, mirror: bool = True
) -> tuple[Match, bool]:
    """Without regard to anchors; and whether a quite different pose is nearly as likely."""
    contours = sampled_contours(curve, mirror and prior.is_handed)
    found, doubtful = choose(prior, candidates(template, contours, prior.usual, prior.is_handed))
    found = choose_seams(template, curve, {}, converged(template, found))
    return standardised(template, found), doubtful


def _uncut(contour: Contour) -> Contour:
    return replace(contour, seen=np.ones(SAMPLES, bool)) if contour.closed else contour

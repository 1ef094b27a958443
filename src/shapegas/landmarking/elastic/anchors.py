"""Users' points on the outline: where each lies on the template, and how it guides a match."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.geometry.curves import at_indices, centre_and_radius, nearest_indices
from shapegas.landmarking.anchor_labels import new_labels
from shapegas.landmarking.elastic.averaging import update_template
from shapegas.landmarking.elastic.contour import Contour, ring_distance
from shapegas.landmarking.elastic.matching import Match, candidates, converged
from shapegas.landmarking.elastic.pins import pins_of
from shapegas.landmarking.elastic.poses import choose
from shapegas.landmarking.elastic.seams import choose_seams, sampled_contours
from shapegas.landmarking.elastic.template import LAST_OPEN_NODE, NODES, STEP, Template, places_at
from shapegas.landmarking.elastic.trimming import standardised
from shapegas.landmarking.pose import PosePrior
from shapegas.specimen import Curve, Specimen

ON_OUTLINE, FAR = 0.08, 3.0  # radii
AGREEING = 3 * STEP  # samples from its node, within which an anchor only corrects a match

Anchors = Mapping[str, Array]


def agrees(template: Template, found: Match, marked: Contour) -> bool:
    """Whether each anchor lies about where a match that knew nothing of them puts its node."""
    expected = places_at(
        found.places, np.array([template.anchors[label] for label in marked.marks])
    )
    return all(
        ring_distance(*pair).min() < AGREEING for pair in zip(marked.marks.values(), expected)
    )


def anchored_match(
    template: Template, prior: PosePrior, curve: Curve, anchors: Anchors, found: Match, mirror: str
) -> Match:
    """Anchors near the match that was `found` adjust it. Only others choose the pose afresh."""
    marked = found.contour.marked(anchors)
    if agrees(template, found, marked) and not pins_of(template, marked, found.places).disordered:
        return converged(template, replace(found, contour=marked))
    contours = [contour.marked(anchors) for contour in sampled_contours(curve, mirror == "auto")]
    found = choose(prior, candidates(template, contours, prior.usual, prior.is_handed))[0]
    return standardised(
        template, choose_seams(template, curve, anchors, converged(template, found))
    )


def learn_anchors(
    template: Template,
    prior: PosePrior,
    anchored: Sequence[Specimen],
    anchors: Mapping[str, Anchors],
    matches: Mapping[str, Match],
    mirror: str,
) -> tuple[Template, dict[str, Match]]:
    """The template with a node for each label. It changes only if anchors overrule some poses.

    Anchors and matches are by the specimens' names.
    """
    curves = {one.name: one.curve for one in anchored if anchors[one.name]}
    if not curves:
        return template, dict(matches)
    # The first to be followed is the one whose anchors lie most like the others'.
    usual = _median_nodes([(matches[name], anchors[name]) for name in curves])
    ranks = {n: (-len(anchors[n]), _disagreement(matches[n], anchors[n], usual)) for n in curves}
    held, nodes = dict(matches), dict[str, float]()
    for name in sorted(curves, key=ranks.__getitem__):
        if known := {label: point for label, point in anchors[name].items() if label in nodes}:
            guided = replace(template, anchors=nodes)
            found = anchored_match(guided, prior, curves[name], known, matches[name], mirror)
            held[name] = converged(
                template, found
            )  # or it would only repeat the first one's places
        nodes = _median_nodes([(held[name], anchors[name])]) | nodes
    if any(np.abs(held[name].turn - matches[name].turn).max() > 0.5 for name in curves):
        template, updated = update_template(
            template, list(held.values()), rounds=4, keep_start=True
        )
        held = dict(zip(held, updated))
    return replace(template, anchors=_median_nodes([(held[n], anchors[n]) for n in curves])), held


def _nodes_of(found: Match, anchors: Anchors) -> dict[str, list[float]]:
    marks = found.contour.marked(anchors).marks
    return {label: [found.node_at(place) for place in places] for label, places in marks.items()}


def _median_nodes(pairs: Sequence[tuple[Match, Anchors]]) -> dict[str, float]:
    """For each label, the node of the specimen that has it nearest to where the others do."""
    found: dict[str, list[float]] = {}
    for pair in pairs:
        for label, nodes in _nodes_of(*pair).items():
            found.setdefault(label, []).append(nodes[0])
    medians = {}
    for label, nodes in found.items():
        places = STEP * np.array(nodes)
        medians[label] = nodes[ring_distance(places, places[:, None]).sum(axis=1).argmin()]
    if not pairs[0][0].contour.closed:  # an anchor at an end is that end
        ends = {0: 0, NODES: 0, LAST_OPEN_NODE: LAST_OPEN_NODE}
        medians = {label: ends.get(round(node), node) for label, node in medians.items()}
    return medians


def _disagreement(found: Match, anchors: Anchors, usual: dict[str, float]) -> float:
    return sum(
        ring_distance(STEP * np.array(nodes), STEP * usual[label]).min()
        for label, nodes in _nodes_of(found, anchors).items()
    )


def on_outline(sample: Sequence[Specimen]) -> tuple[dict[str, Anchors], list[str]]:
    """Each specimen's anchors whose labels usually lie on the outline; and the other labels."""
    gaps: dict[str, list[float]] = {}
    for specimen in sample:
        if named := new_labels(specimen):
            curve, points = specimen.curve, np.array(list(named.values()))
            lines = [(curve.points, curve.closed), *((seam, False) for seam in curve.seams)]
            nearest = [at_indices(p, nearest_indices(p, points, c), c) for p, c in lines]
            radius = centre_and_radius(curve.points, curve.closed)[1]
            for label, gap in zip(named, np.linalg.norm(nearest - points, axis=2).min(axis=0)):
                gaps.setdefault(label, []).append(gap / radius)
    for label, found in gaps.items():
        if np.median(found) > FAR:
            raise ShapegasError(
                f"the anchor {label!r} lies far from its specimens: check its units"
            )
    off = [label for label, found in gaps.items() if np.median(found) > ON_OUTLINE]
    return {
        one.name: {label: point for label, point in new_labels(one).items() if label not in off}
        for one in sample
    }, off

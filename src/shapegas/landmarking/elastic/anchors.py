"""Users' points in the layout: on the outline, or off it, as further landmarks after its own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from shapegas.arrays import Array, Named, Points
from shapegas.errors import ShapegasError
from shapegas.geometry.curves import at_indices, centre_and_radius, nearest_indices
from shapegas.geometry.spline import thin_plate_warp
from shapegas.landmarking.elastic.averaging import settle
from shapegas.landmarking.elastic.contour import Contour, ring_distance
from shapegas.landmarking.elastic.layout import anchor_nodes
from shapegas.landmarking.elastic.matching import Match, candidates, converged
from shapegas.landmarking.elastic.pins import pins_of
from shapegas.landmarking.elastic.posing import choose
from shapegas.landmarking.elastic.ring import LAST_OPEN_NODE, NODES, STEP, Ring, places_at
from shapegas.landmarking.elastic.seams import choose_seams, readings
from shapegas.landmarking.elastic.trimming import standardised
from shapegas.landmarking.labels import name_landmarks, number_in, points_of
from shapegas.landmarking.pose import PosePrior
from shapegas.specimen import Curve, Specimen

ON_OUTLINE, FAR = 0.08, 3.0  # radii
AGREEING = 3 * STEP  # samples from its node, within which an anchor only corrects a match

Anchors = Mapping[str, Array]


def agrees(ring: Ring, found: Match, marked: Contour) -> bool:
    """Whether each anchor lies about where a match that knew nothing of them puts its node."""
    expected = places_at(found.places, np.array([ring.anchors[label] for label in marked.marks]))
    return all(
        ring_distance(*pair).min() < AGREEING for pair in zip(marked.marks.values(), expected)
    )


def anchored_match(
    ring: Ring, prior: PosePrior, curve: Curve, anchors: Anchors, found: Match, mirror: str
) -> Match:
    """Anchors near the match that was `found` adjust it. Only others choose the pose afresh."""
    marked = found.contour.marked(anchors)
    if agrees(ring, found, marked) and not pins_of(ring, marked, found.places).disordered:
        return converged(ring, replace(found, contour=marked))
    contours = [contour.marked(anchors) for contour in readings(curve, mirror == "auto")]
    found = choose(prior, candidates(ring, contours, prior.usual, prior.is_handed))[0]
    return standardised(ring, choose_seams(ring, curve, anchors, converged(ring, found)))


def learn_anchors(
    ring: Ring,
    prior: PosePrior,
    curves: Sequence[Curve],
    anchors: Sequence[Anchors],
    matches: Sequence[Match],
    mirror: str,
) -> tuple[Ring, list[Match]]:
    """The template with a node for each label. It changes only if anchors overrule some poses."""
    rows = sorted(range(len(matches)), key=lambda row: -len(anchors[row]))
    rows = [row for row in rows if anchors[row]]
    if not rows:
        return ring, list(matches)
    # The first to be followed is the one whose anchors lie most like the others'.
    usual = _median_nodes([(matches[row], anchors[row]) for row in rows])
    rows.sort(
        key=lambda row: (-len(anchors[row]), _disagreement(matches[row], anchors[row], usual))
    )
    held = list(matches)
    for row in rows:
        if known := {k: point for k, point in anchors[row].items() if k in ring.anchors}:
            held[row] = anchored_match(ring, prior, curves[row], known, matches[row], mirror)
        ring = replace(ring, anchors=_median_nodes([(held[row], anchors[row])]) | ring.anchors)
    overruled = [np.abs(held[row].turn - matches[row].turn).max() > 0.5 for row in rows]
    # Matches that were held to one specimen's anchors would only repeat its places.
    for row in rows:
        held[row] = converged(replace(ring, anchors={}), held[row])
    if any(overruled):
        ring, held = settle(replace(ring, anchors={}), held, rounds=4, keep_start=True)
    nodes = _median_nodes([(held[row], anchors[row]) for row in rows])
    return replace(ring, anchors=nodes), held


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


def sort_labels(sample: Sequence[Specimen]) -> tuple[list[str], list[str]]:
    """The labels that usually lie on the outline, and those that lie off it."""
    gaps: dict[str, list[float]] = {}
    for specimen in sample:
        if named := {k: point for k, point in points_of(specimen).items() if not number_in(k)}:
            curve, points = specimen.curves[0], np.array(list(named.values()))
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
    on = [label for label, found in gaps.items() if np.median(found) <= ON_OUTLINE]
    return on, [label for label in gaps if label not in on]


def anchor_layout(
    ring: Ring, layout: Array, off: list[str], sample: Sequence[Specimen], matches: Sequence[Match]
) -> Named:
    """Which landmark each label holds, where the further ones lie on the mean, and all labels."""
    nodes = anchor_nodes(ring, layout[0])
    held = {label: int(np.abs(layout - node).argmin()) for label, node in zip(ring.anchors, nodes)}
    held |= {label: number for number, label in enumerate(off, start=len(layout))}
    mean = np.stack(
        [np.interp(layout, np.arange(len(a)), a, period=len(a)) for a in ring.nodes.T], 1
    )
    found: dict[str, list[Points]] = {label: [] for label in off}
    for specimen, one in zip(sample, matches):
        if named := {label: p for label, p in points_of(specimen).items() if label in found}:
            own = one.contour.points_at(places_at(one.places, layout))
            for label, point in zip(named, _carried(own, mean[:, :2], list(named.values()))):
                found[label].append(point)
    further = [np.median(points, axis=0) for points in found.values()]
    return {
        "held_labels": np.array(list(held), str),
        "held_landmarks": np.array(list(held.values()), int),
        "mean": np.array([*mean[:, :2], *further]),
        **name_landmarks(len(layout) + len(off), held),
    }


def hold(template: Named, named: dict[str, Array], landmarks: Points) -> Points:
    """With the further landmarks added, and each of the specimen's anchors exactly in place."""
    mean, count = template["mean"], len(landmarks)
    if len(mean) > count:
        landmarks = np.concatenate([landmarks, _carried(mean[:count], landmarks, mean[count:])])
    for label, number in zip(template["held_labels"].tolist(), template["held_landmarks"]):
        landmarks[number] = named.get(label, landmarks[number])
    return landmarks


def with_numbered(template: Named, labels: Iterable[str]) -> Named:
    """The template, also holding each landmark that one of these labels names by its number."""
    layout, known = template["layout"], template["held_labels"].tolist()
    new = {label: int(n) for label in labels if (n := number_in(label)) and label not in known}
    new = {label: number for label, number in new.items() if number < len(template["mean"])}
    if not new:
        return template
    names, numbers = list(new), list(new.values())
    on = {label: layout[number] % NODES for label, number in new.items() if number < len(layout)}
    more: dict[str, Any] = {"held_labels": names, "held_landmarks": numbers}
    more |= {"anchor_labels": np.array(list(on), str), "anchor_nodes": list(on.values())}
    return template | {key: np.append(template[key], values) for key, values in more.items()}


def _carried(source: Points, target: Points, points: Points | list[Array]) -> Points:
    step = 1 + len(source) // 48  # a sparse warp is as good inside the outline, and far quicker
    return thin_plate_warp(source[::step], target[::step], np.asarray(points))

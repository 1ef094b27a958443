"""A forearm, a stalk or a sleeve: a part whose length is an accident of cutting, not shape."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.plane import as_complex
from shapegas.landmarking.elastic.contour import SAMPLES
from shapegas.landmarking.elastic.matching import Match, converged, match, measured
from shapegas.landmarking.elastic.similarity import Contours
from shapegas.landmarking.elastic.template import NODES, STEP, Template

U_TURN = 0.8 * np.pi
WIDEST_END = NODES // 8  # nodes on either side of an end's middle
VARYING = 0.12  # of the radius: the least spread in length that marks an end as cut by chance
STANDING_OUT = 3.5  # that spread, over the misfit of the rest
OFTEN_CUT = 1 / 4  # of the specimens; the landmarks of fewer are estimated instead
CORNER = np.radians(25)  # over two nodes either way
FLARING = 2.0  # a stalk is at most this much wider at its base
TAPER = 3.0  # nor, where the shortest ends, this much wider than at its tip
NARROW = 0.7  # of the body's width
SPARE_NODES = 4  # beyond each end, that keep the spacing of the rest
MARGIN = 0.04  # of the radius: how far short of the shortest stump the template stops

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


def trimming(
    template: Template,
    group: Contours,
    matches: Sequence[Match],
    marked: Sequence[tuple[Match, Mapping[str, Array]]],
    asked: bool,
) -> tuple[Mask, list[str]]:
    """The nodes to set aside, which spare any that are `marked` by anchors; and what to say."""
    anchored = np.zeros(NODES, bool)
    for one, anchors in marked:
        for places in one.contour.marked(anchors).marks.values():
            anchored[(round(one.node_at(places[0])) + np.arange(-1, 2)) % NODES] = True
    free = cut_stretch(template, matches, anchored, _cut_share(group, matches))
    if free.any():
        return free, [CUT_SHORT]
    stalk = stalk_stretch(template, matches, anchored, asked)
    if asked:
        return stalk, [TRIMMED if stalk.any() else NOTHING_TO_TRIM]
    return free, [MAY_BE_A_STALK] if stalk.any() else []


def cut_stretch(
    template: Template, matches: Sequence[Match], anchored: Mask, cut_share: Array
) -> Mask:
    """The nodes to set aside where many specimens leave the picture; otherwise none."""
    if cut_share.max() < OFTEN_CUT:
        return np.zeros(NODES, bool)
    end = _run(cut_share >= cut_share.max() / 2, int(cut_share.argmax()))
    return _set_aside(template, anchored, _measure(template, matches, end)[0], end)


def stalk_stretch(
    template: Template, matches: Sequence[Match], anchored: Mask, asked: bool
) -> Mask:
    """The nodes of a blunt, narrow end whose length varies, and that has no anchor; or none.

    Unless trimming was `asked` for, its length must vary far more than the rest of the shape does.
    """
    found = [(np.zeros(NODES, bool), 0.0 if asked else VARYING)]
    points = np.array([one.features[:, :2] for one in matches])
    for end in _ends(template):
        if (end & anchored).any() or not (asked or _is_flat(as_complex(template.nodes)[end])):
            continue
        if not asked and np.linalg.norm(points[:, end].mean(axis=1), axis=1).std() < VARYING / 5:
            continue  # plainly steady, even before the body is fitted without it
        free, spread, variation = _measure(template, matches, end)
        if spread > (1 if asked else STANDING_OUT) * variation and _is_stalk(template, end, free):
            found.append((_set_aside(template, anchored, free, end), spread))
    return max(found, key=lambda pair: pair[1])[0]


def standardised(template: Template, found: Match) -> Match:
    """Matched again, as if the part that is set aside had the template's own length.

    Samples are a share of the perimeter apart, so a long stalk would coarsen those of the blade.
    """
    if not (found.contour.closed and template.free.any()):
        return found
    used = NODES - int(template.free.sum())
    margin = min(SPARE_NODES, (NODES - used) / 3)
    for _ in range(2):
        lengths = found.contour.length_to(found.places[:used])
        spare = margin * (lengths[-1] - lengths[0]) / (used - 1)
        if lengths[-1] - lengths[0] + 2 * spare >= found.contour.length_to(np.array(SAMPLES)):
            spare = margin = 0
        span = STEP * (used - 1 + 2 * margin)
        contour = found.contour.stretched(lengths[[0, -1]] + [-spare, spare], span)
        places = contour.place_at(lengths)
        rest = np.linspace(places[-1], places[0] + SAMPLES, NODES - used + 2)[1:-1]
        found = converged(template, match(template, contour, np.append(places, rest)))
    return found


def _cut_share(group: Contours, matches: Sequence[Match]) -> Array:
    """For each node, the share of specimens that are cut there."""
    originals = [
        next(c for c in contours if c.path is one.contour.path)
        for contours, one in zip(group, matches)
    ]
    return 1 - np.mean([c.seen_at(one.places) for c, one in zip(originals, matches)], axis=0)


def _measure(template: Template, matches: Sequence[Match], end: Mask) -> tuple[Mask, float, float]:
    """The stretch to free, the spread of the end's reach, and the misfit of the rest."""
    free = end
    for _ in range(3):  # the body is fitted without the stump, which is measured from the body
        fitted = [
            measured(replace(template, free=free), one.contour, one.places) for one in matches
        ]
        points = np.array([one.features[:, :2] for one in fitted])
        mean = np.median(points, axis=0)
        centre = mean[~free].mean(axis=0)
        reaches = np.array([_along_stump(own, centre, end)[end].min() for own in points])
        beyond = _along_stump(mean, centre, end) > np.quantile(reaches, 0.05) - MARGIN
        wider = _run(beyond | end, int(end.argmax()))
        free = wider if wider.mean() <= 0.6 else free
    radius = np.sqrt(np.square(mean[~free] - centre).sum(axis=1).mean())
    variation = np.median(np.sqrt(np.square(points - mean)[:, ~free].sum(axis=2).mean(axis=1)))
    low, high = np.quantile(reaches, [0.16, 0.84])
    return free, float((high - low) / 2 / radius), float(variation / radius)


def _set_aside(template: Template, anchored: Mask, free: Mask, end: Mask) -> Mask:
    """The whole of a stalk that meets the body in two corners; of any other part, the `free`."""
    return _run(_to_its_base(template, free) & ~anchored | end, int(end.argmax()))


def _to_its_base(template: Template, free: Mask) -> Mask:
    """Follows both sides inwards, for as long as they run straight, and keep their distance."""
    points, turning = as_complex(template.nodes), template.nodes[:, 5]
    sides = []
    for way in (1, -1):
        start = int((~free & np.roll(free, way)).argmax())
        nodes = (start + way * np.arange(NODES // 4)) % NODES
        corner = int((turning[nodes] < -CORNER).argmax())
        if turning[nodes[corner]] >= -CORNER or (turning[nodes[:corner]] > CORNER).any():
            return free
        sides.append(nodes[: corner + int(turning[nodes[corner : corner + 3]].argmin()) + 1])
    base = abs(points[sides[0][-1]] - points[sides[1][-1]])
    if base > FLARING * _width(points, free) + 0.05:
        return free
    return free | np.isin(np.arange(NODES), [*sides[0][:-1], *sides[1][:-1]])


def _along_stump(points: Points, centre: Array, end: Mask) -> Array:
    axis = points[end].mean(axis=0) - centre
    return (points - centre) @ axis / np.linalg.norm(axis)


def _ends(template: Template) -> list[Mask]:
    """Short stretches in which the outline turns back."""
    points = as_complex(template.nodes)
    edges = np.roll(points, -1) - points
    turns = np.angle(edges * np.roll(edges, 1).conj())
    turns = np.where(turns < -U_TURN, turns + 2 * np.pi, turns)
    ends: list[Mask] = []
    for length in range(1, 2 * WIDEST_END):
        stretches = (np.arange(NODES)[:, None] + np.arange(length)) % NODES
        for nodes in stretches[turns[stretches].sum(axis=1) >= U_TURN]:
            if not any(end[nodes].any() for end in ends):
                ends.append(np.isin(np.arange(NODES), nodes))
    return ends


def _is_flat(points: Array) -> bool:
    """Or very thin."""
    offsets = points - points.mean()
    spread, along = np.mean(np.abs(offsets) ** 2), abs(np.mean(offsets**2))
    return bool(spread - along <= 0.3**2 * (spread + along) or np.abs(offsets).max() < 0.1)


def _is_stalk(template: Template, end: Mask, free: Mask) -> bool:
    """Unlike a spine it hardly tapers, and unlike a rod's end it is narrower than the body."""
    points = as_complex(template.nodes)
    axis = points[end].mean() - points[~free].mean()
    across = (points * axis.conj()).imag / abs(axis)
    tip, base = _width(points, end | np.roll(end, 1) | np.roll(end, -1)), _width(points, free)
    return bool(base < TAPER * tip and base < NARROW * np.ptp(across[~free]))


def _width(points: Array, run: Mask) -> float:
    """From the node before a run to the node after it."""
    return float(abs(points[~run & np.roll(run, -1)][0] - points[~run & np.roll(run, 1)][0]))


def _run(marked: Mask, node: int) -> Mask:
    """The unbroken stretch of marked nodes around one."""
    turned = np.roll(marked, -node)
    onward, back = np.logical_and.accumulate(turned), np.logical_and.accumulate(turned[::-1])
    return np.roll(onward | back[::-1], node)

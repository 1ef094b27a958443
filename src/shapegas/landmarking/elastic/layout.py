"""Where on the template the landmarks go: closer together where the mean shape bends."""

from collections.abc import Sequence

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.errors import ShapegasError
from shapegas.geometry.spline import thin_plate_warp
from shapegas.landmarking.elastic.matching import Match
from shapegas.landmarking.elastic.template import NODES, Template, places_at
from shapegas.specimen import Specimen

DETAIL = 8  # points of the mean shape for each node
CURVATURE = 2.0  # how strongly bends draw landmarks to them


def lay_out(template: Template, count: int) -> Array:
    """The landmarks' fractional nodes, rising. Each anchor takes the landmark nearest to it."""
    closed = not template.free.any()
    first, last = _span(template)
    nodes = np.linspace(first, last, DETAIL * NODES + 1)
    bend = _along(np.abs(template.nodes[:, 5]), nodes)
    density = np.sqrt(1 + CURVATURE * bend / max(bend.mean(), 0.01))
    mass = np.append(0, np.cumsum(density[1:] + density[:-1]))
    mass /= mass[-1]

    layout = np.interp(np.linspace(0, 1, count, endpoint=not closed), mass, nodes)
    return _onto_anchors(layout, anchor_nodes(template, first))


def anchored_layout(
    template: Template, layout: Array, off: list[str], anchored: Sequence[tuple[Specimen, Match]]
) -> tuple[dict[str, int], Points]:
    """Which landmark each label holds; and the mean, with the labels that lie `off` the outline."""
    nodes = anchor_nodes(template, layout[0])
    held = {
        label: int(np.abs(layout - node).argmin()) for label, node in zip(template.anchors, nodes)
    }
    held |= {label: number for number, label in enumerate(off, start=len(layout))}
    mean = np.stack([_along(axis, layout) for axis in template.nodes.T[:2]], axis=1)
    found: dict[str, list[Points]] = {label: [] for label in off}
    for specimen, one in anchored:
        if named := {label: p for label, p in specimen.named_points.items() if label in found}:
            own = one.contour.points_at(places_at(one.places, layout))
            for label, point in zip(named, carried(own, mean, np.array(list(named.values())))):
                found[label].append(point)
    return held, np.array([*mean, *(np.median(points, axis=0) for points in found.values())])


def carried(source: Points, target: Points, points: Points) -> Points:
    step = 1 + len(source) // 48  # a sparse warp is as good inside the outline, and far quicker
    return thin_plate_warp(source[::step], target[::step], points)


def anchor_nodes(template: Template, first: float) -> Array:
    """The anchors' nodes, within one lap from the first landmark."""
    return first + (np.array(list(template.anchors.values())) - first + 1e-9) % NODES - 1e-9


def _span(template: Template) -> tuple[float, float]:
    """From the mean's farthest point right round; or all that is not free, and every anchor."""
    if template.free.any():
        marks = [
            0,
            (~template.free).sum() - 1,
            *anchor_nodes(template, -(template.free.sum() + 1) / 2),
        ]
        return min(marks), max(marks)
    first = template.farthest_node
    return first, first + NODES


def _along(values: Array, nodes: Array) -> Array:
    return np.interp(nodes, np.arange(NODES), values, period=NODES)


def _onto_anchors(layout: Array, anchors: Array) -> Array:
    """The other landmarks stay where they are, unless anchors crowd them out of order."""
    if not len(anchors):
        return layout
    if len(anchors) > len(layout):
        raise ShapegasError(f"{len(anchors)} anchors need at least as many landmarks")
    nodes, rank = np.sort(anchors), np.arange(len(anchors))
    nearest = np.abs(layout - nodes[:, None]).argmin(axis=1)
    taken = np.maximum.accumulate(nearest - rank).clip(max=len(layout) - len(nodes)) + rank
    moved = layout.copy()
    moved[taken] = nodes
    for first, last in zip([0, *taken], [*taken, len(layout) - 1]):
        if (np.diff(moved[first : last + 1]) <= 0).any():
            moved[first : last + 1] = np.linspace(moved[first], moved[last], last - first + 1)
    return moved

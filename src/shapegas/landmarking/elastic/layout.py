"""Where on the template the landmarks go: one Growing Neural Gas, grown on the mean shape."""

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.errors import ShapegasError
from shapegas.gas.growing import growing_neural_gas
from shapegas.geometry.curves import nearest_indices
from shapegas.landmarking.elastic.ring import NODES, Ring

DETAIL = 8  # points of the mean shape for each node
CURVATURE = 2.0  # how strongly bends draw landmarks to them
MOST_NEURONS = 256  # a larger layout is interpolated from a network of this size


def lay_out(ring: Ring, count: int, seed: int) -> Array:
    """The landmarks' fractional nodes, rising. Each anchor takes the landmark nearest to it."""
    closed = not ring.free.any()
    first, last = _span(ring)
    nodes = np.linspace(first, last, DETAIL * NODES + 1)
    mean = np.stack([_along(axis, nodes) for axis in ring.nodes.T[:2]], axis=1)
    bend = _along(np.abs(ring.nodes[:, 5]), nodes)
    density = np.sqrt(1 + CURVATURE * bend / max(bend.mean(), 0.01))
    mass = np.append(0, np.cumsum(density[1:] + density[:-1]))
    mass /= mass[-1]

    # Neurons equalise their errors, which leaves them as dense as the cube root of the signals.
    neurons = _grown(mean, density**3, min(count, MOST_NEURONS), seed)
    shares = _relaxed(np.interp(neurons, np.arange(len(mass)), mass))
    wanted = np.linspace(0, len(shares) - 1, count, endpoint=not closed)
    layout = np.interp(np.interp(wanted, np.arange(len(shares)), shares), mass, nodes)
    return _onto_anchors(layout, anchor_nodes(ring, first))


def anchor_nodes(ring: Ring, first: float) -> Array:
    """The anchors' nodes, within one lap from the first landmark."""
    return first + (np.array(list(ring.anchors.values())) - first + 1e-9) % NODES - 1e-9


def _span(ring: Ring) -> tuple[float, float]:
    """From the mean's farthest point right round; or all that is not free, and every anchor."""
    if ring.free.any():
        marks = [0, (~ring.free).sum() - 1, *anchor_nodes(ring, -(ring.free.sum() + 1) / 2)]
        return min(marks), max(marks)
    first = ring.farthest_node
    return first, first + NODES


def _along(values: Array, nodes: Array) -> Array:
    return np.interp(nodes, np.arange(NODES), values, period=NODES)


def _grown(mean: Points, weights: Array, neurons: int, seed: int) -> Array:
    network = growing_neural_gas(mean, neurons, weights=weights, seed=seed, insert_every=100)
    return np.sort(nearest_indices(mean, network.positions, closed=False))


def _relaxed(shares: Array) -> Array:
    """From 0 to 1, after each neuron has moved towards the middle of its neighbours many times.

    Growth is chaotic, and relaxing forgets its accidents. All the moves are made at once, as each
    wave of unevenness dies away at its own rate.
    """
    gaps = np.diff(shares, append=shares[0] + 1)
    waves = np.fft.rfft(gaps)
    waves *= np.cos(np.pi * np.arange(len(waves)) / len(gaps)) ** (4 * len(gaps) ** 2)
    return np.append(0, np.cumsum(np.fft.irfft(waves, len(gaps))))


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

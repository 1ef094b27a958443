"""Growing Neural Gas, as Angelopoulou, García and Psarrou give it, after Fritzke (1995)."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from shapegas.arrays import Array
from shapegas.errors import ShapegasError, require_range
from shapegas.gas._growing_kernel import SLAB, Gas, Rules, learn
from shapegas.gas.network import Network, Source

MOST_NEURONS = 100_000
PATIENCE = 20  # insertions for each neuron that stays, before growth is given up


def growing_neural_gas(
    points: ArrayLike,
    neurons: int = 144,
    *,
    weights: ArrayLike | None = None,
    seed: int = 0,
    insert_every: int = 1000,
    winner_step: float = 0.1,
    neighbour_step: float = 0.005,
    split_decay: float = 0.5,
    error_decay: float = 0.9995,
    max_age: int = 50,
) -> Network:
    """Grow a network on a set of points.

    Parameters
    ----------
    points : (points, dimensions) array
    neurons : int, default 144
        Growth ends when an insertion is due and there are this many already.
    weights : (points,) array, optional
        How often each point is drawn as a signal.
    seed : int, default 0
    insert_every : int, default 1000
        Signals between new neurons: the paper's lambda.
    winner_step : float, default 0.1
        How far the nearest neuron moves towards a signal: epsilon w.
    neighbour_step : float, default 0.005
        How far its neighbours move: epsilon n.
    split_decay : float, default 0.5
        The factor on the errors at both ends of a split edge: alpha.
    error_decay : float, default 0.9995
        The factor on every error, after each signal: beta.
    max_age : int, default 50
        An older edge is removed: a max.

    Returns
    -------
    Network
        With (neurons, dimensions) `positions`, and (edges, 2) `edges`.

    Examples
    --------
    >>> turns = np.linspace(0, 2 * np.pi, 1000)
    >>> ring = growing_neural_gas(np.c_[np.cos(turns), np.sin(turns)], neurons=12)
    >>> ring.positions.shape, ring.edges.shape
    ((12, 2), (12, 2))
    """
    require_range("neurons", neurons, 2, MOST_NEURONS)
    require_range("insert_every", insert_every, 1, 10**7)
    require_range("winner_step", winner_step, 0, 1)
    require_range("neighbour_step", neighbour_step, 0, 1)
    require_range("split_decay", split_decay, 0, 1)
    require_range("error_decay", error_decay, 0.001, 1)
    require_range("max_age", max_age, 0, 10**12)
    rates = float(winner_step), float(neighbour_step), float(split_decay), float(error_decay)
    rules = Rules(int(neurons), int(insert_every), *rates, int(max_age))
    source = Source(points, weights, seed)
    # Short batches while neurons arrive quickly, since only between batches are they sorted.
    batch = min(2**15, 128 * rules.insert_every)
    batches = (source.draw(batch) for _ in range(0, PATIENCE * neurons * insert_every, batch))
    return source.restore(grow(source.draw(2), batches, rules))


def grow(start: Array, batches: Iterable[Array], rules: Rules) -> Network:
    """From two neurons at `start`, on batches of float32 signals."""
    size, dimensions = -(-rules.neurons // SLAB) * SLAB, start.shape[1]
    gas = Gas(
        place=_aligned(np.full((dimensions, size), np.inf, np.float32)),
        error=np.full(size, -np.inf),
        wins=np.zeros(size, np.int64),
        degree=np.zeros(size, np.int64),
        linked=np.zeros((size, 8), np.uint32),
        stamp=np.zeros((size, 8), np.int64),
    )
    gas.place[:, :2], gas.error[:2] = start.T, 0
    keys, seen = _aligned(np.zeros(SLAB, np.uint32)), 0
    for signals in batches:
        while len(signals):
            learned, complete = learn(gas, rules, signals, seen, (0,) * dimensions, keys)
            if complete:
                return _network(_sorted(gas), rules.neurons)
            signals, seen = signals[learned:], seen + learned
            if len(signals):
                wider = ((0, 0), (0, 8))
                gas = gas._replace(linked=np.pad(gas.linked, wider), stamp=np.pad(gas.stamp, wider))
        if np.count_nonzero(gas.degree) > SLAB:
            gas = _sorted(gas)
    raise ShapegasError(
        f"the network loses neurons as fast as it gains them, and cannot reach {rules.neurons:,}: "
        "give it more distinct points, or a larger max_age"
    )


def _sorted(gas: Gas) -> Gas:
    """Renumbered along the first axis, which makes the slabs thin and puts unused neurons last."""
    order = gas.place[0].argsort(kind="stable")
    number = np.empty(len(order), np.uint32)
    number[order] = np.arange(len(order))
    error, wins, degree, linked, stamp = (array.take(order, axis=0) for array in gas[1:])
    return Gas(_aligned(gas.place[:, order]), error, wins, degree, number.take(linked), stamp)


def _network(gas: Gas, count: int) -> Network:
    one, k = np.nonzero(np.arange(gas.linked.shape[1]) < gas.degree[:, None])
    other = gas.linked[one, k]
    return Network(gas.place[:, :count].T, np.stack([one, other], axis=1)[one < other])


def _aligned(array: Array) -> Array:
    """A copy that starts on a cache line, so that no vector straddles two."""
    spare = np.empty(array.size + 64, array.dtype)
    start = -spare.ctypes.data % 64 // array.itemsize
    spare[start : start + array.size] = array.ravel()
    return spare[start : start + array.size].reshape(array.shape)

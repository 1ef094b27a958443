"""The elastic match, as compiled kernels.

The template is a ring of nodes, each of which lies on some sample of the contour. A node prefers
samples with features like its own, and neighbours prefer their usual spacing. That is a hidden
Markov chain, and a node is put at its mean place over all matches (forward-backward, in a band).
Unlike the single best match, the mean lies between samples and cannot jump when the input changes.
"""

import math

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.runtime.compiled import kernel

BAND = 128  # samples that a node may choose from, around its guess
LAP = 12  # nodes by which the chain overlaps itself at each end, to close the ring
STIFFNESS = 10.0  # of the spacing: the weight of (sqrt(stretch) - 1) squared
UNSEEN = 3.0  # the misfit of a sample on a cut stretch: no better than a fair match
TAIL = 8  # the chance of a misfit m is (1 + m / TAIL) ** -TAIL, so that one flaw cannot rule
FAINT = 1e-120  # keeps every place possible, and products of two chances above underflow


@kernel
def expected_places(
    features: Array, seen: Mask, nodes: Array, weights: Array, free: Mask, guess: Array, pins: Array
) -> Array:
    """Each node's place on the contour, in samples, rising. `pins` fix those that are not NaN.

    Any `free` nodes come last. The chain is then open, and they are spread over what it leaves.
    """
    count, samples = len(nodes), len(seen)
    starts, used = np.empty(count, np.int64), 0
    for i in range(count):
        starts[i] = round(guess[i]) - BAND // 2
        used += not free[i]
    posed = pose_onto(features, seen, nodes, free, guess)[0]
    chances = _chances(posed, seen, nodes[:used], weights, starts, pins)
    steps = _step_chances(guess, free, samples)
    chain = _mean_places(chances, starts, steps, LAP if used == count else 0, samples)
    for i in range(1, len(chain)):
        chain[i] = max(chain[i], chain[i - 1] + 0.01)
    span = chain[-1] - chain[0]
    closing = samples / span if used == count else min(1, (samples - 1) / span)
    places = np.empty(count)
    for i in range(used):
        places[i] = chain[0] + closing * (chain[i] - chain[0])
    for i in range(used, count):
        places[i] = places[i - 1] + (places[0] + samples - places[i - 1]) / (count - i + 1)
    return places


@kernel
def pose_onto(
    features: Array, seen: Mask, nodes: Array, free: Mask, places: Array
) -> tuple[Array, complex]:
    """The features moved, turned and scaled onto the nodes at these places, and the turn."""
    total, own, goal, product, own_squares, goal_squares = 1e-9, 0j, 0j, 0j, 1e-9, 1e-9
    for i in range(len(nodes)):
        j = math.floor(places[i]) % len(seen)
        k, along = (j + 1) % len(seen), places[i] % 1
        if seen[j] and seen[k] and not free[i]:
            point = complex(features[0, j], features[1, j]) * (1 - along)
            point += complex(features[0, k], features[1, k]) * along
            node = complex(nodes[i, 0], nodes[i, 1])
            total, own, goal = total + 1, own + point, goal + node
            product += node * point.conjugate()
            own_squares += point.real**2 + point.imag**2
            goal_squares += node.real**2 + node.imag**2
    product += 1e-12 - goal * own.conjugate() / total
    turn = product / abs(product)
    ratio = (goal_squares - abs(goal) ** 2 / total) / (own_squares - abs(own) ** 2 / total)
    factor = turn * math.sqrt(ratio)
    shift = (goal - factor * own) / total
    posed = np.empty(features.shape, np.float32)
    for feature in range(4, len(features)):
        for j in range(len(seen)):
            posed[feature, j] = features[feature, j]
    for j in range(len(seen)):
        point = factor * complex(features[0, j], features[1, j]) + shift
        tangent = turn * complex(features[2, j], features[3, j])
        posed[0, j], posed[1, j] = point.real, point.imag
        posed[2, j], posed[3, j] = tangent.real, tangent.imag
    return posed, turn


@kernel
def measure_match(
    posed: Array, seen: Mask, nodes: Array, weights: Array, free: Mask, places: Array
) -> tuple[Array, Mask, Array, float, float]:
    """At each node the features, whether they are seen, and the stretch; then the means of the
    misfit and of the squared distance."""
    count, samples = len(nodes), len(seen)
    found, visible, stretch = np.empty(nodes.shape), np.empty(count, np.bool_), np.empty(count)
    usual, total, squares, counted = _usual_step(places, free, samples), 0.0, 0.0, 1e-9
    for i in range(count):
        j = math.floor(places[i]) % samples
        k, along, misfit = (j + 1) % samples, places[i] % 1, 0.0
        for feature in range(nodes.shape[1]):
            found[i, feature] = posed[feature, j] * (1 - along) + posed[feature, k] * along
            misfit += weights[i, feature] * (found[i, feature] - nodes[i, feature]) ** 2
        visible[i] = seen[j] if along < 0.5 else seen[k]
        stretch[i] = (places[(i + 1) % count] - places[i]) % samples / usual
        if not free[i]:
            misfit = TAIL * math.log1p(misfit / TAIL) + STIFFNESS * (math.sqrt(stretch[i]) - 1) ** 2
            total, counted = total + (misfit if visible[i] else UNSEEN), counted + 1
            for axis in range(2 * visible[i]):
                squares += (found[i, axis] - nodes[i, axis]) ** 2
    return found, visible, stretch, total / counted, squares / counted


@kernel
def _usual_step(places: Array, free: Mask, samples: int) -> float:
    total, steps = 1e-9, 1e-9
    for i in range(len(places)):
        if not (free[i - 1] or free[i]):
            total, steps = total + (places[i] - places[i - 1]) % samples, steps + 1
    return total / steps


@kernel
def _step_chances(guess: Array, free: Mask, samples: int) -> Array:
    """The chance of each step from a node to the next, in samples."""
    # The chances are skewed. Their mean must be the usual step, or an open chain would creep.
    likeliest = _usual_step(guess, free, samples) / (1 + 1.5 / STIFFNESS)
    longest = 3 * samples / len(guess)
    for i in range(len(guess)):  # anchors may ask for more
        if not (free[i - 1] or free[i]):
            longest = max(longest, 1 + (guess[i] - guess[i - 1]) % samples)
    chances = np.empty(min(4 * math.ceil(longest / 4), BAND // 2))
    for step in range(len(chances)):
        chances[step] = math.exp(-STIFFNESS * (math.sqrt(step / likeliest) - 1) ** 2)
    return chances


@kernel
def _chances(
    posed: Array, seen: Mask, nodes: Array, weights: Array, starts: Array, pins: Array
) -> Array:
    """How well each node suits each sample in its band."""
    samples = len(seen)
    unrolled = np.empty((len(posed), samples + BAND), np.float32)
    shown = np.empty(samples + BAND, np.bool_)
    for first, count in ((0, samples), (samples, BAND)):
        for feature in range(len(posed)):
            into, values = unrolled[feature, first:], posed[feature]
            for j in range(count):
                into[j] = values[j]
        for j in range(count):
            shown[first + j] = seen[j]
    chances, misfits = np.empty((len(nodes), BAND)), np.empty(BAND, np.float32)
    for i in range(len(nodes)):
        first, row = starts[i] % samples, chances[i]
        if not math.isnan(pins[i]):
            for j in range(BAND):
                row[j] = max(1 - abs(starts[i] + j - pins[i]), 0)
        else:
            misfits[:] = 0
            for feature in range(len(posed)):
                values = unrolled[feature, first:]
                wanted, weight = np.float32(nodes[i, feature]), np.float32(weights[i, feature])
                for j in range(BAND):
                    misfits[j] += weight * (values[j] - wanted) * (values[j] - wanted)
            visible = shown[first:]
            for j in range(BAND):
                misfit = misfits[j] if visible[j] else np.float32(UNSEEN)
                row[j] = (np.float32(TAIL) / (np.float32(TAIL) + misfit)) ** TAIL
    return chances


@kernel
def _mean_places(chances: Array, starts: Array, steps: Array, overlap: int, samples: int) -> Array:
    """The mean place of every node; on a ring, also that of the first once more, a lap later."""
    length = len(chances) + 2 * overlap + (overlap > 0)
    nodes, firsts = np.empty(length, np.int64), np.empty(length, np.int64)
    padded = np.zeros(5 * BAND)  # one band in the middle, so that no step leaves the array
    band, forward = padded[2 * BAND :], np.empty((length, BAND))
    forward[0, :] = 1
    reversed_steps = steps[::-1].copy()
    for link in range(length):
        lap, nodes[link] = divmod(link - overlap, len(chances))
        firsts[link] = starts[nodes[link]] + lap * samples
        if link:
            shift = min(max(firsts[link] - firsts[link - 1], -BAND), BAND) + 1 - len(steps)
            _spread(padded[2 * BAND + shift :], reversed_steps, forward[link])
        _weigh(forward[link], chances[nodes[link]], band)

    places, backward = np.empty(length), np.ones(BAND)
    for link in range(length - 1, overlap - 1, -1):
        _weigh(backward, chances[nodes[link]], band)
        total, moment, row = 1e-300, 0.0, forward[link]
        for j in range(BAND):
            total += row[j] * band[j]
            moment += row[j] * band[j] * j
        places[link] = firsts[link] + moment / total
        shift = min(max(firsts[link] - firsts[link - 1], -BAND), BAND)
        _spread(padded[2 * BAND - shift :], steps, backward)
    return places[overlap : length - overlap]


@kernel
def _spread(source: Array, steps: Array, target: Array) -> None:
    """Convolve. Taking four steps at a time saves most of the trips to memory."""
    target[:] = FAINT
    for first in range(0, len(steps), 4):
        a, b, c, d = steps[first], steps[first + 1], steps[first + 2], steps[first + 3]
        near = source[first:]
        for j in range(BAND):
            target[j] += a * near[j] + b * near[j + 1] + c * near[j + 2] + d * near[j + 3]


@kernel
def _weigh(row: Array, chances: Array, result: Array) -> None:
    total = 1e-300
    for j in range(BAND):
        result[j] = row[j] * chances[j]
        total += result[j]
    for j in range(BAND):
        result[j] /= total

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
NARROW_BAND = 64  # when the guess is an earlier match
LAP = 12  # nodes by which the chain overlaps itself at each end, to close the ring
STIFFNESS = 10.0  # of the spacing: the weight of (sqrt(stretch) - 1) squared
UNSEEN = 3.0  # the misfit of a sample on a cut stretch: no better than a fair match
TAIL = 8  # the chance of a misfit m is (1 + m / TAIL) ** -TAIL, so that one flaw cannot rule
# Chances are single floats. A row of them adds up to TOTAL, which leaves room below for FAINT.
TOTAL, FAINT = np.float32(1e18), np.float32(1e-17)  # the latter keeps every place possible


@kernel
def expected_places(
    features: Array,
    seen: Mask,
    nodes: Array,
    weights: Array,
    free: Mask,
    guess: Array,
    pins: Array,
    band: int,
) -> Array:
    """Each node's place on the contour, in samples, rising. `pins` fix those that are not NaN.

    Any `free` nodes come last. The chain is then open, and they are spread over what it leaves.
    """
    count, samples = len(nodes), len(seen)
    starts, used = np.empty(count, np.int64), 0
    for i in range(count):
        starts[i] = round(guess[i]) - band // 2
        used += not free[i]
    factor, shift = _pose(features, seen, nodes, free, guess)
    chances = _chances(features, seen, nodes[:used], weights, factor, shift, starts, pins, band)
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
def _pose(
    features: Array, seen: Mask, nodes: Array, free: Mask, places: Array
) -> tuple[complex, complex]:
    """The factor and the shift that bring the points at these places onto the nodes."""
    total, own, goal, product, own_squares, goal_squares = 1e-9, 0j, 0j, 0j, 1e-9, 1e-9
    for i in range(len(nodes)):
        j, k, along = _between(places[i], len(seen))
        if seen[j] and seen[k] and not free[i]:
            point = complex(features[0, j], features[1, j]) * (1 - along)
            point += complex(features[0, k], features[1, k]) * along
            node = complex(nodes[i, 0], nodes[i, 1])
            total, own, goal = total + 1, own + point, goal + node
            product += node * point.conjugate()
            own_squares += point.real**2 + point.imag**2
            goal_squares += node.real**2 + node.imag**2
    product += 1e-12 - goal * own.conjugate() / total
    ratio = (goal_squares - abs(goal) ** 2 / total) / (own_squares - abs(own) ** 2 / total)
    factor = product / abs(product) * math.sqrt(ratio)
    return factor, (goal - factor * own) / total


@kernel
def _between(place: float, samples: int) -> tuple[int, int, float]:
    """The samples on either side, and how far along it lies."""
    within = _on_ring(place, samples)
    before = min(int(within), samples - 1)
    return before, before + 1 if before + 1 < samples else 0, within - before


@kernel
def _on_ring(place: float, samples: int) -> float:
    """The same as `%`, which is many times slower."""
    return max(place - samples * np.floor(place / samples), 0.0)


@kernel
def measure_match(
    features: Array, seen: Mask, nodes: Array, weights: Array, free: Mask, places: Array
) -> tuple[Array, Mask, Array, float, float, complex]:
    """At each node the posed features, whether they are seen, and the stretch; then the means of
    the misfit and of the squared distance, and the turn."""
    count, samples = len(nodes), len(seen)
    factor, shift = _pose(features, seen, nodes, free, places)
    found, visible, stretch = np.empty(nodes.shape), np.empty(count, np.bool_), np.empty(count)
    usual, total, squares, counted = _usual_step(places, free, samples), 0.0, 0.0, 1e-9
    turn, odds = factor / abs(factor), 1.0
    for i in range(count):
        (j, k, along), misfit = _between(places[i], samples), 0.0
        for feature in range(nodes.shape[1]):
            found[i, feature] = features[feature, j] * (1 - along) + features[feature, k] * along
        point = factor * complex(found[i, 0], found[i, 1]) + shift
        tangent = turn * complex(found[i, 2], found[i, 3])
        found[i, 0], found[i, 1] = point.real, point.imag
        found[i, 2], found[i, 3] = tangent.real, tangent.imag
        for feature in range(nodes.shape[1]):
            misfit += weights[i, feature] * (found[i, feature] - nodes[i, feature]) ** 2
        visible[i] = seen[j] if along < 0.5 else seen[k]
        stretch[i] = _on_ring(places[i + 1 - count] - places[i], samples) / usual
        counted += not free[i]
        if visible[i] and not free[i]:
            total += STIFFNESS * (math.sqrt(stretch[i]) - 1) ** 2
            squares += (point.real - nodes[i, 0]) ** 2 + (point.imag - nodes[i, 1]) ** 2
            odds *= 1 + misfit / TAIL
        elif not free[i]:
            total += UNSEEN
        if odds > 1e100 or i == count - 1:  # one logarithm serves many nodes
            total, odds = total + TAIL * math.log(odds), 1.0
    return found, visible, stretch, total / counted, squares / counted, turn


@kernel
def _usual_step(places: Array, free: Mask, samples: int) -> float:
    total, steps = 1e-9, 1e-9
    for i in range(len(places)):
        if not (free[i - 1] or free[i]):
            total, steps = total + _on_ring(places[i] - places[i - 1], samples), steps + 1
    return total / steps


@kernel
def _step_chances(guess: Array, free: Mask, samples: int) -> Array:
    """The chance of each step from a node to the next, in samples."""
    # The chances are skewed. Their mean must be the usual step, or an open chain would creep.
    likeliest = _usual_step(guess, free, samples) / (1 + 1.5 / STIFFNESS)
    longest = 3 * samples / len(guess)
    for i in range(len(guess)):  # anchors may ask for more
        if not (free[i - 1] or free[i]):
            longest = max(longest, 1 + _on_ring(guess[i] - guess[i - 1], samples))
    chances = np.empty(min(4 * math.ceil(longest / 4), BAND // 2), np.float32)
    for step in range(len(chances)):
        chances[step] = math.exp(-STIFFNESS * (math.sqrt(step / likeliest) - 1) ** 2)
    return chances


@kernel
def _chances(
    features: Array,
    seen: Mask,
    nodes: Array,
    weights: Array,
    factor: complex,
    shift: complex,
    starts: Array,
    pins: Array,
    band: int,
) -> Array:
    """How well each node suits each sample in its band. The nodes, being fewer, are posed."""
    samples, tail, unseen = len(seen), np.float32(TAIL), np.float32(UNSEEN)
    unrolled = np.empty((len(features), samples + band), np.float32)
    shown = np.empty(samples + band, np.bool_)
    for first, count in ((0, samples), (samples, band)):
        for feature in range(len(features)):
            into, values = unrolled[feature, first:], features[feature]
            for j in range(count):
                into[j] = values[j]
        for j in range(count):
            shown[first + j] = seen[j]
    chances = np.empty((len(nodes), band), np.float32)
    goal, weight = np.empty(8, np.float32), np.empty(8, np.float32)
    back, size = 1 / factor, abs(factor)
    for i in range(len(nodes)):
        start, row = np.uint64(starts[i] % samples), chances[i]
        if not math.isnan(pins[i]):
            for j in range(band):
                row[j] = max(1 - abs(starts[i] + j - pins[i]), 0)
            continue
        for feature in range(8):
            goal[feature], weight[feature] = nodes[i, feature], weights[i, feature]
        point = (complex(nodes[i, 0], nodes[i, 1]) - shift) * back
        tangent = complex(nodes[i, 2], nodes[i, 3]) * back * size
        goal[0], goal[1], goal[2], goal[3] = point.real, point.imag, tangent.real, tangent.imag
        weight[0] = weight[1] = weights[i, 0] * size**2
        for k in range(np.uint64(band)):
            misfit = np.float32(0)
            for feature in range(8):
                gap = unrolled[feature, start + k] - goal[feature]
                misfit += weight[feature] * gap * gap
            row[k] = (tail / (tail + (misfit if shown[start + k] else unseen))) ** TAIL
    return chances


@kernel
def _mean_places(chances: Array, starts: Array, steps: Array, overlap: int, samples: int) -> Array:
    """The mean place of every node; on a ring, also that of the first once more, a lap later."""
    length, width = len(chances) + 2 * overlap + (overlap > 0), chances.shape[1]
    nodes, firsts = np.empty(length, np.int64), np.empty(length, np.int64)
    for link in range(length):
        lap, nodes[link] = divmod(link - overlap, len(chances))
        firsts[link] = starts[nodes[link]] + lap * samples
    # Each has one band in the middle, so that no step leaves the array.
    ahead, behind = np.zeros(5 * BAND, np.float32), np.zeros(5 * BAND, np.float32)
    forward, backward = np.empty((length, width), np.float32), np.empty((length, width), np.float32)
    forward[0, :] = backward[-1, :] = TOTAL
    reversed_steps = steps[::-1].copy()
    # The two ways go side by side: each step must wait for the last, and the other fills the wait.
    for link in range(length - 1 - overlap):
        other = length - 1 - link
        scale = _weigh(forward, link, chances, nodes[link], ahead)
        other_scale = _weigh(backward, other, chances, nodes[other], behind)
        shift = min(max(firsts[link + 1] - firsts[link], -BAND), BAND) + 1 - len(steps)
        _spread(ahead, 2 * BAND + shift, reversed_steps, scale, forward, link + 1)
        shift = min(max(firsts[other] - firsts[other - 1], -BAND), BAND)
        _spread(behind, 2 * BAND - shift, steps, other_scale, backward, other - 1)

    places = np.empty(length - 2 * overlap)
    for link in range(overlap, length - overlap):
        total, moment, node = np.float32(1e-37), np.float32(0), nodes[link]
        for j in range(width):
            both = forward[link, j] * chances[node, j] * (backward[link, j] * np.float32(1 / BAND))
            total, moment = total + both, moment + both * np.float32(j)
        places[link - overlap] = firsts[link] + moment / total
    return places


@kernel
def _spread(
    source: Array, start: int, steps: Array, scale: np.float32, rows: Array, row: int
) -> None:
    """Convolve into the row. Taking four steps at a time saves most of the trips to memory."""
    width, one = np.uint64(rows.shape[1]), np.uint64(1)  # unsigned indices need no check for a wrap
    for j in range(width):
        rows[row, j] = FAINT
    for first in range(0, len(steps), 4):
        a, b = scale * steps[first], scale * steps[first + 1]
        c, d = scale * steps[first + 2], scale * steps[first + 3]
        for j in range(width):
            k = np.uint64(start + first) + j
            rows[row, j] += a * source[k] + b * source[k + one]
            rows[row, j] += c * source[k + one + one] + d * source[k + one + one + one]


@kernel
def _weigh(rows: Array, row: int, chances: Array, node: int, padded: Array) -> np.float32:
    """And give the factor that brings the result back to its total."""
    total = np.float32(1e-19)
    for j in range(rows.shape[1]):
        padded[2 * BAND + j] = weighed = rows[row, j] * chances[node, j]
        total += weighed
    return TOTAL / total

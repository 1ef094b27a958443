"""The template as the mean of its matches."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shapegas.arrays import Array
from shapegas.landmarking.elastic.forward_backward import NARROW_BAND
from shapegas.landmarking.elastic.limits import inlier_weights
from shapegas.landmarking.elastic.matching import Match, match, measured
from shapegas.landmarking.elastic.template import NODES, Template, places_at


def update_template(
    template: Template, matches: Sequence[Match], rounds: int, keep_start: bool = False
) -> tuple[Template, list[Match]]:
    """In turn, average the matches and match again to the average."""
    for _ in range(rounds):
        start = 0 if keep_start or template.free.any() else template.farthest_node
        template, guesses = _averaged(template, matches, start)
        matches = [
            match(template, one.contour, guess, NARROW_BAND) for one, guess in zip(matches, guesses)
        ]
    return template, list(matches)


def _averaged(
    template: Template, matches: Sequence[Match], start: float
) -> tuple[Template, list[Array]]:
    """The nodes also move along, until their mean spacing is even: the first one's is lost."""
    weights = inlier_weights(matches)
    free, nodes = template.free, np.arange(NODES + 1.0) + start
    places = np.array([one.places for one in matches])
    mean = weights @ places_at(places, nodes)
    used = NODES - free.sum() if free.any() else NODES + 1
    even = np.linspace(mean[0], mean[used - 1], used)
    moved = np.append(np.interp(even, mean, nodes), nodes[used:])[:NODES]
    spaced = [
        np.interp(moved, np.arange(NODES), values, period=NODES) for values in template.nodes.T
    ]
    template = replace(template, nodes=np.stack(spaced, axis=1))
    places = np.ascontiguousarray(places_at(places, moved))
    matches = [measured(template, one.contour, own) for one, own in zip(matches, places)]

    shares = weights[:, None] * (np.array([one.seen for one in matches]) + 1e-6)
    features = np.array([one.features for one in matches])
    nodes = np.einsum("sn,snf->nf", shares / shares.sum(axis=0), features)
    shape = nodes[:, :2]
    shape -= shape[~free].mean(axis=0)
    shape /= np.sqrt(np.square(shape[~free]).sum(axis=1).mean())
    template = Template(np.ascontiguousarray(nodes), free, template.weights)
    return template, [one.places for one in matches]

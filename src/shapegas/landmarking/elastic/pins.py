"""Places that a match must pass through: users' anchors, and the ends of an open curve."""

from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array
from shapegas.landmarking.elastic.contour import SAMPLES, Contour, ring_distance
from shapegas.landmarking.elastic.template import LAST_OPEN_NODE, NODES, STEP, Template, places_at

_UNPINNED = np.full(NODES, np.nan)


@dataclass(frozen=True, eq=False)
class Pins:
    """Fractional nodes and their places, both rising. `disordered` counts anchors left out."""

    nodes: Array
    places: Array
    disordered: int = 0

    def through(self, places: Array, nodes: Array | None = None) -> Array:
        """The places of all nodes, or of these, stretched between the pins to meet each exactly."""
        wanted = places if nodes is None else places_at(places, nodes)
        if not len(self.nodes):
            return wanted
        now = places_at(places, self.nodes)
        return wanted + np.interp(wanted, now, self.places - now, period=SAMPLES)

    def at_nodes(self, places: Array) -> Array:
        """The places of the nodes nearest to the pins, and NaN for the others."""
        if not len(self.nodes):
            return _UNPINNED
        nearest = np.isin(np.arange(NODES), np.round(self.nodes) % NODES)
        return np.where(nearest, places, np.nan)


_NONE = Pins(np.empty(0), np.empty(0))


def pins_of(template: Template, contour: Contour, guess: Array | None = None) -> Pins:
    """Of the places that an anchor may mean, the one nearest to the guessed place of its node."""
    pairs = {}
    for label in filter(template.anchors.__contains__, contour.marks):
        node, marks = template.anchors[label], contour.marks[label]
        expected = marks[0] if guess is None else places_at(guess, np.array(node))
        pairs[node] = marks[ring_distance(marks, expected).argmin()]
    if contour.closed and not pairs:
        return _NONE
    if not contour.closed:
        pairs = {0: 0.0, LAST_OPEN_NODE: float(LAST_OPEN_NODE * STEP)} | pairs
    nodes, places = np.array(sorted(pairs.items())).T
    angles = np.exp(2j * np.pi * (places - STEP * nodes) / SAMPLES)
    start = np.angle(angles.sum()) / (2 * np.pi) * SAMPLES
    # One lap from the pin that agrees best with the rest, so that a rising order can be seen.
    trusted = (angles * angles.sum().conj()).real.argmax()
    first = places[trusted] + SAMPLES * np.round(
        (start + STEP * nodes[trusted] - places[trusted]) / SAMPLES
    )
    places = first + (places - first) % SAMPLES - SAMPLES * (nodes < nodes[trusted])
    while True:
        steps = np.diff(places, append=places[0] + SAMPLES)
        if (steps >= 0).all():
            return Pins(nodes, places, len(pairs) - len(nodes))
        culprits = (steps < 0) | np.roll(steps < 0, 1)
        worst = (np.abs(places - start - STEP * nodes) * culprits).argmax()
        nodes, places = np.delete(nodes, worst), np.delete(places, worst)

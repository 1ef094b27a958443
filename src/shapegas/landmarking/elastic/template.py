"""The template that specimens are matched to: a ring of nodes."""

from dataclasses import dataclass, field, replace

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.landmarking.elastic.contour import OPEN_SHARE, REACHES, SAMPLES, Contour

NODES = 128
STEP = SAMPLES // NODES
EVEN = np.arange(NODES, dtype=float) * STEP
LAST_OPEN_NODE = int(NODES * OPEN_SHARE)
# Of position, tangent and the four turning angles.
WEIGHTS = 20 * np.array([0.3, 0.3, 0.9, 0.9, 0.8, 0.6, 0.45, 0.35]) ** 2
BENDING_FACTORS = np.array([0.01, 0.01, 0.05, 0.05, 1, 1, 0.5, 0.1])  # for shapes that bend


@dataclass(frozen=True, eq=False)
class Template:
    """Each node has the mean features of what it matched.

    `free` nodes come last, and span a stretch that carries no shape. `anchors` gives the
    fractional node of each label.
    """

    nodes: Array  # (NODES, FEATURES)
    free: Mask
    weights: Array  # (NODES, FEATURES)
    anchors: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, contour: Contour) -> "Template":
        nodes = np.ascontiguousarray(contour.features.T[::STEP], float)
        free = np.arange(NODES) > (NODES if contour.closed else LAST_OPEN_NODE)
        return cls(nodes, free, np.tile(WEIGHTS, (NODES, 1)))

    def for_bending(self) -> "Template":
        """Blind to posture: a left bend turned half round must not pass for a right bend."""
        return replace(self, weights=self.weights * BENDING_FACTORS)

    def opened(self, free: Mask) -> "Template":
        """With one unbroken stretch set free, and its nodes turned to the end."""
        first = int((~free & np.roll(free, 1)).argmax())
        nodes, free = np.roll(self.nodes, -first, 0), np.roll(free, -first)
        # Turning that reaches past an end would see the cut, and draw the end towards it.
        inward = np.minimum(np.arange(NODES), NODES - 1 - free.sum() - np.arange(NODES))
        clear = (STEP * inward[:, None] >= [0, 0, 0, 0, *REACHES]) | ~free.any()
        return Template(nodes, free, self.weights * clear)

    @property
    def farthest_node(self) -> float:
        """A place that the shape itself sets: the middle of its farthest peak, not the very top."""
        reach = np.linalg.norm(self.nodes[:, :2], axis=1)
        reach = np.convolve(np.tile(reach, 3), [1, 4, 6, 4, 1], "same")[NODES:-NODES]
        peak, around = int(reach.argmax()), np.arange(-8, 9)
        heights = np.maximum(reach[(peak + around) % NODES] - 0.93 * reach[peak], 0) ** 2
        return peak + float(heights @ around / heights.sum())

    def __post_init__(self) -> None:
        """The kernels trust these shapes, and a stored file may be damaged."""
        if not self.nodes.shape == self.weights.shape == (len(self.free), len(WEIGHTS)):
            raise ValueError("the template's arrays differ in shape")
        self.free.reshape(NODES)


def places_at(places: Array, nodes: Array) -> Array:
    """The places of fractional nodes, rising from lap to lap; for one match or a stack."""
    laps, before = np.divmod(np.floor(nodes).astype(int), NODES)
    closed = np.concatenate([places, places[..., :1] + SAMPLES], axis=-1)
    first, second = closed[..., before], closed[..., before + 1]
    return first + nodes % 1 * (second - first) + laps * SAMPLES

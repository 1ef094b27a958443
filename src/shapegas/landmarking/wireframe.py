"""A user's lines between landmarks. One with semilandmarks is a curve, along which they slide."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.formats import read_wireframe


class Wire(NamedTuple):
    """Between two labels."""

    start: str
    end: str
    semilandmarks: int

    @property
    def between(self) -> list[str]:
        return [f"{self.start}-{self.end}.{n + 1}" for n in range(self.semilandmarks)]

    @property
    def labels(self) -> list[str]:
        return [self.start, *self.between, self.end]


def wires_of(source: Any, labels: Sequence[str]) -> list[Wire]:
    rows = [] if source is None else read_wireframe(source, labels).tolist()
    return [Wire(labels[start], labels[end], count) for start, end, count in rows]


def links_of(wires: Sequence[Wire], labels: Sequence[str]) -> Array:
    numbers = {label: number for number, label in enumerate(labels)}
    for wire in wires:
        if not numbers.keys() >= set(wire.labels):
            raise ShapegasError(
                f"the curve from {wire.start} to {wire.end} does not have {wire.semilandmarks} "
                "semilandmarks: they are traced on photos, so give the wireframe to train"
            )
    return np.array([[numbers[a], numbers[b]] for wire in wires for a, b in pairwise(wire.labels)])


def sliders_of(wires: Sequence[Wire]) -> list[tuple[str, ...]]:
    """Rows of before, slide and after."""
    return [row for wire in wires for row in zip(wire.labels, wire.between, wire.labels[2:])]

"""What every shape model can do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from shapegas.arrays import Array, Shapes
from shapegas.errors import ShapegasError

LIMIT = 3.0  # standard deviations within which a shape is plausible


@dataclass(frozen=True, eq=False)
class ShapeModel(ABC):
    """Methods take one aligned shape, or one row of scores, or a stack of either."""

    name: ClassVar[str]

    @abstractmethod
    def project(self, shapes: Shapes) -> Array:
        """The scores whose shapes come nearest to these."""

    @abstractmethod
    def reconstruct(self, scores: Array) -> Shapes:
        """The shapes at these scores. Those left off the end are 0."""

    @abstractmethod
    def nearest_plausible(self, shapes: Shapes, limit: float = LIMIT) -> Shapes:
        """The nearest shapes of the model within `limit` standard deviations."""

    @abstractmethod
    def sample(self, count: int, seed: int = 0) -> Shapes:
        """Plausible shapes, drawn at random."""

    @property
    @abstractmethod
    def deviations(self) -> Array:
        """The standard deviation of each score."""

    def bounds(self, limit: float = LIMIT) -> tuple[Array, Array]:
        """The least and the greatest plausible value of each score."""
        return -limit * self.deviations, limit * self.deviations

    def padded(self, scores: Array) -> Array:
        scores, count = np.atleast_1d(np.asarray(scores, float)), len(self.deviations)
        if scores.shape[-1] > count:
            raise ShapegasError(
                f"{scores.shape[-1]} scores were given, but the model takes at most {count}"
            )
        return np.pad(scores, [(0, 0)] * (scores.ndim - 1) + [(0, count - scores.shape[-1])])


def plausible_draws(random: np.random.Generator, count: int, scores: int) -> Array:
    return np.clip(random.standard_normal((count, scores)), -LIMIT, LIMIT)


def thinned(rows: Array, most: int) -> Array:
    """At most so many rows, evenly spread along the first column, whatever their order."""
    order = np.argsort(rows.reshape(len(rows), -1)[:, 0], kind="stable")
    return rows[order[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]]

"""Models whose shapes lie on a curved sheet in the space of the linear model's scores."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array, Shapes
from shapegas.models.base import LIMIT, ShapeModel, plausible_draws
from shapegas.models.least_squares import ANYWHERE, Bounds, least_squares_fit, squares
from shapegas.models.linear import LinearModel

MOST_SPECIMENS = 1000  # to learn from
_ROWS_AT_ONCE = 256
_STEPS = 12


@dataclass(frozen=True, eq=False)
class CurvedModel(ShapeModel):
    """The linear scores of a shape are `features(scores) @ weights`.

    `examples` are the scores of training shapes. Searches start from them, and the sheet is
    trusted only a little way beyond them.
    """

    linear: LinearModel
    examples: Array
    weights: Array

    @abstractmethod
    def features(self, scores: Array) -> Array: ...

    def project(self, shapes: Shapes) -> Array:
        return self._nearest(shapes, ANYWHERE)

    def reconstruct(self, scores: Array) -> Shapes:
        return self.linear.reconstruct(self.sheet(self.padded(scores)))

    def nearest_plausible(self, shapes: Shapes, limit: float = LIMIT) -> Shapes:
        return self.reconstruct(self._nearest(shapes, self.bounds(limit)))

    def sample(self, count: int, seed: int = 0) -> Shapes:
        random = np.random.default_rng(seed)
        known, scores = self.examples.shape
        blur = known ** (-1 / (scores + 4))  # Scott's rule
        drawn = random.choice(self.examples, count)
        drawn += blur * self.deviations * plausible_draws(random, count, scores)
        return self.reconstruct(np.clip(drawn / np.hypot(1, blur), *self.bounds()))

    @property
    def deviations(self) -> Array:
        return self.examples.std(axis=0)

    def _nearest(self, shapes: Shapes, bounds: Bounds) -> Array:
        targets = self.linear.project(shapes)
        rows = targets.reshape(-1, targets.shape[-1])
        starts = np.clip(self.examples, *bounds)
        places = self.sheet(starts)
        found = []
        for block in np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE):
            nearest = (squares(places) - 2 * block @ places.T).argmin(axis=1)
            found.append(least_squares_fit(self.sheet, starts[nearest], block, _STEPS, bounds))
        return np.concatenate(found).reshape(*targets.shape[:-1], starts.shape[1])

    def sheet(self, scores: Array) -> Array:
        return self.features(scores) @ self.weights

    def bounds(self, limit: float = LIMIT) -> tuple[Array, Array]:
        reach, margin = limit * self.deviations, 0.25 * self.deviations
        low, high = self.examples.min(axis=0) - margin, self.examples.max(axis=0) + margin
        return np.maximum(low, -reach), np.minimum(high, reach)


def standardised(scores: Array) -> Array:
    return (scores - scores.mean(axis=0)) / scores.std(axis=0)

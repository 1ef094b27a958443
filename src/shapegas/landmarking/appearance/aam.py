"""The active appearance model: from the texture under a shape, predict how the shape must move.

The photo is warped so that the shape becomes the mean. As in Cootes's model, the step is a linear
function of that texture, learned from shapes that were displaced on purpose.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import linalg

from shapegas.arrays import Array
from shapegas.landmarking.appearance.outlines import insideness
from shapegas.landmarking.appearance.prior import ShapePrior, bumps
from shapegas.landmarking.appearance.pyramid import Pyramid, samples

# For each stage: the stiffness of its warp, in radii, and the error that it learns to correct.
SCHEDULE = ((1.5, 1.3), (0.7, 0.8), (0.4, 0.45), (0.3, 0.2))
CELLS = 156
MARGIN = 0.3  # radii around the shape
KNOTS = 40
MOST_STEERED = 48  # directions of change
RIDGE = 0.012
SHAPE_WEIGHT = 0.3  # of the present shape, beside the texture


@dataclass(frozen=True, eq=False)
class Warp:
    """A `grid` over the mean shape, which follows any other shape smoothly."""

    grid: Array
    inside: Array
    to_knots: Array
    from_knots: Array

    @classmethod
    def of(
        cls, prior: ShapePrior, stiffness: float, cells: int = CELLS, margin: float = MARGIN
    ) -> "Warp":
        mean, margin = prior.mean, margin * max(stiffness, 1)
        width, height = np.ptp(mean.real) + 2 * margin, np.ptp(mean.imag) + 2 * margin
        cell = np.sqrt(width * height / cells)
        grid = box_centre(mean) + cell * samples(round(height / cell), round(width / cell))
        at_mean, at_grid = (bumps(mean, at, 1.4 * stiffness, KNOTS) for at in (mean, grid.ravel()))
        gram = at_mean @ at_mean.T + 0.1 * len(mean) / KNOTS * np.eye(len(at_mean))
        inside = insideness(mean, prior.links, grid, stiffness / 10)
        to_knots = np.linalg.solve(gram, at_mean).T
        return cls(grid.astype(np.complex64), inside, to_knots, at_grid.astype(np.float32))

    def places(self, prior: ShapePrior, shapes: Array) -> Array:
        centre, turn = prior.pose(shapes)
        knots = (shapes - centre - turn * prior.mean) @ self.to_knots
        places = centre.astype(np.complex64) + turn.astype(np.complex64) * self.grid.ravel()
        places.real += knots.real.astype(np.float32) @ self.from_knots
        places.imag += knots.imag.astype(np.float32) @ self.from_knots
        return places.reshape(-1, *self.grid.shape)

    def under(self, prior: ShapePrior, pyramid: Pyramid, shapes: Array) -> Array:
        """The shape-normalised texture under each shape, as a row."""
        return pyramid.describe(self.places(prior, shapes), self.inside).reshape(len(shapes), -1)


@dataclass(frozen=True, eq=False)
class Stage(Warp):
    """`weights` take the texture's difference from the `usual` to a step along `directions`."""

    error: Array
    directions: Array
    usual: Array = field(default_factory=lambda: np.empty(0))
    weights: Array = field(default_factory=lambda: np.empty(0))

    def step(self, prior: ShapePrior, pyramid: Pyramid, shapes: Array) -> Array:
        scores = (self._seen(prior, pyramid, shapes) - self.usual) @ self.weights
        return shapes + prior.pose(shapes)[1] * (scores @ self.directions).view(complex)

    def observe(
        self,
        prior: ShapePrior,
        pyramid: Pyramid,
        shape: Array,
        count: int,
        random: np.random.Generator,
    ) -> tuple[Array, Array]:
        """What is seen from displaced copies of the true shape, and the steps that lead back."""
        strength = self.error * random.uniform(0.3, 1.3, (count, 1))
        shapes = prior.perturbed(np.tile(shape, (count, 1)), strength, random)
        steps = ((shape - shapes) / prior.pose(shapes)[1]).view(float) @ self.directions.T
        return self._seen(prior, pyramid, shapes), steps.astype(np.float32)

    def trained(self, observed: Sequence[tuple[Array, Array]]) -> "Stage":
        seen, steps = map(np.concatenate, zip(*observed))
        usual = seen.mean(axis=0)
        seen -= usual
        squares, shape = np.einsum("ij,ij->j", seen, seen), np.s_[-len(self.directions) :]
        gains = np.ones_like(usual)
        gains[shape] = SHAPE_WEIGHT * np.sqrt(squares.sum() / squares[shape].sum())
        seen *= gains
        gram = seen @ seen.T
        gram[np.diag_indices_from(gram)] += RIDGE * np.trace(gram) / max(len(observed), 10)
        weights = seen.T @ linalg.cho_solve(linalg.cho_factor(gram), steps)
        return replace(self, usual=usual, weights=gains[:, None] * weights)

    def _seen(self, prior: ShapePrior, pyramid: Pyramid, shapes: Array) -> Array:
        scores = (prior.upright(shapes) - prior.mean).view(float) @ self.directions.T
        return np.hstack([self.under(prior, pyramid, shapes), scores], dtype=np.float32)


def untrained_stages(prior: ShapePrior) -> tuple[Stage, ...]:
    directions = np.linalg.svd(prior.moves.view(float), full_matrices=False)[2][:MOST_STEERED]
    return tuple(
        Stage(**vars(Warp.of(prior, stiffness)), error=np.array(error), directions=directions)
        for stiffness, error in SCHEDULE
    )


def box_centre(shape: Array) -> complex:
    return complex(shape.real.min() + shape.real.max(), shape.imag.min() + shape.imag.max()) / 2

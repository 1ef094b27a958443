"""The shapes to expect: the linear model's, with room for what a few examples cannot show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapegas.alignment import learn_alignment
from shapegas.arrays import Array, Shapes
from shapegas.geometry.plane import as_complex
from shapegas.landmarking.appearance.outlines import neighbours
from shapegas.models import fit_linear

MOST_MODES = 64
BENDS = ((0.4, 0.04, 24), (0.15, 0.012, 48))  # width and size, in radii, and the most of each
POSE_ERROR = 0.15  # in radii, in radians and in the logarithm of scale
SLIDING_STEPS = 16


@dataclass(frozen=True, eq=False)
class ShapePrior:
    """`mean` is centred, with an RMS radius of 1. Each of `moves` is one standard deviation."""

    mean: Array
    moves: Array
    links: Array

    @classmethod
    def of(cls, shapes: Shapes, links: Array) -> "ShapePrior":
        """From complete shapes, all on one side."""
        if len(shapes) == 1:
            shapes = np.concatenate([shapes, shapes])
        linear = fit_linear(learn_alignment(shapes).apply(shapes))
        mean = as_complex(linear.mean - linear.mean.mean(axis=0))
        radius = np.sqrt(np.mean(np.abs(mean) ** 2))
        mean = mean / radius
        modes = (as_complex(linear.modes) * linear.deviations[:, None])[:MOST_MODES] / radius
        unknown = 1 + 2 / (1 + len(modes))  # the fewer the examples, the more they leave out
        free = [unknown * size * bumps(mean, mean, width, most) for width, size, most in BENDS]
        both_ways = np.vstack([*free, POSE_ERROR * mean, np.full(len(mean), POSE_ERROR)])
        return cls(mean, np.vstack([modes, both_ways, 1j * both_ways]), links)

    def pose(self, shapes: Array) -> tuple[Array, Array]:
        """The centre and the turn, whose length is the scale, that bring the mean onto shapes."""
        both = shapes @ self._posing
        return both[..., :1], both[..., 1:]

    @cached_property
    def _posing(self) -> Array:
        return np.column_stack([np.ones(len(self.mean)), self.mean.conj()]) / len(self.mean)

    @cached_property
    def _neighbours(self) -> Array:
        return np.array(neighbours(self.links, len(self.mean)))

    def upright(self, shapes: Array) -> Array:
        """The shapes without their pose."""
        centre, turn = self.pose(shapes)
        return (shapes - centre) / turn

    def perturbed(
        self, shapes: Array, strength: Array | float, random: np.random.Generator
    ) -> Array:
        scores = strength * random.standard_normal((len(shapes), len(self.moves)))
        return shapes + self.pose(shapes)[1] * (scores @ self.moves.view(float)).view(complex)

    def normals(self, shapes: Array) -> Array:
        """Unit steps across the outline; for a landmark on none, along the mean's x axis."""
        before, after = self._neighbours
        across = -1j * (shapes[..., after] - shapes[..., before])
        return np.exp(1j * np.angle(np.where(across == 0, self.pose(shapes)[1], across)))

    def slid(self, shape: Array, angle: float) -> Array:
        """Turned about its centre, but with each landmark kept on its outline."""
        for _ in range(SLIDING_STEPS):
            along = 1j * self.normals(shape)
            turning = 1j * angle / SLIDING_STEPS * (shape - shape.mean())
            shape = shape + along * (turning / along).real
        return shape


def spread(count: int, most: int) -> Array:
    """At most so many indices, evenly spaced."""
    return np.arange(min(count, most)) * count // max(min(count, most), 1)


def bumps(mean: Array, places: Array, width: float, most: int) -> Array:
    """(knots, places): bells about some of the landmarks, whose squares add up to 1 near them."""
    knots = mean[spread(len(mean), most), None]
    bells = np.exp(-np.minimum(np.abs(places - knots) ** 2 / width**2, 30))
    return bells / np.sqrt(0.01 + np.square(bells).sum(axis=0))

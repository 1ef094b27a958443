"""Minimum description length (Davies, Twining, Cootes, Waterton and Taylor, 2002).

Points slide along every outline until the model of them all is shortest to describe. The length is
Thodberg's simpler form, and falls by its gradient, not by a genetic search. The slides average to
zero over the group, or all points would crowd where the outlines agree. Each specimen is then
placed on its own, where it adds least to the length of that model.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize

from shapegas.arrays import Array, Points
from shapegas.geometry.plane import as_points
from shapegas.landmarking.literature.common.method import Method, placed_at
from shapegas.landmarking.literature.common.outlines import (
    SAMPLES,
    at,
    count_of,
    even_places,
    most_typical,
    outline_of,
    ring_of,
    rings_of,
    unit,
)
from shapegas.landmarking.literature.common.polygons import best_start
from shapegas.landmarks import Placement
from shapegas.options import LandmarkOptions
from shapegas.specimen import Specimen

KNOTS = 16  # of each outline's piecewise-linear parameterisation
NODES = even_places(64)  # the points that are modelled
NOISE = 0.003**2  # a mode with less variance, at unit centroid size, is noise
STIFFNESS = 0.5  # keeps a stretch from shrinking to nothing

Length = Callable[[Array], tuple[float, Array]]  # from shapes, with its gradient


@dataclass(frozen=True, eq=False, kw_only=True)
class DescriptionLength(Method):
    reference: Points
    mean: Array
    modes: Array
    variances: Array

    @classmethod
    def fields(cls, sample: Sequence[Specimen], options: LandmarkOptions) -> dict[str, Any]:
        rings = rings_of(sample, options)
        reference = most_typical(rings)
        shapes = _shortest(rings, reference, _description_length)[1]
        _, spreads, modes = np.linalg.svd(shapes - shapes.mean(axis=0), full_matrices=False)
        model = {"mean": shapes.mean(axis=0), "modes": modes, "variances": spreads**2 / len(shapes)}
        return model | {"reference": as_points(reference)}

    def place(self, specimen: Specimen) -> Placement:
        outline, reference = outline_of(specimen, self.options), self.reference @ [1, 1j]
        modes, relief = self.modes, 1 - NOISE / self.variances.clip(NOISE)

        def added_length(shapes: Array) -> tuple[float, Array]:
            offsets = shapes - self.mean
            slopes = (offsets - (offsets @ modes.T * relief) @ modes) / NOISE
            return float(np.sum(offsets * slopes)), 2 * slopes

        knots = _shortest(ring_of(outline)[None], reference, added_length)[0][0]
        layout = even_places(count_of(self.options))
        return placed_at(outline, knots @ _hats(layout), at(reference, layout))


def _description_length(shapes: Array) -> tuple[float, Array]:
    offsets = shapes - shapes.mean(axis=0)
    variances, mixtures = np.linalg.eigh(offsets @ offsets.T / len(shapes))
    large = variances.clip(NOISE)
    length = len(shapes) * np.sum(np.log(large / NOISE) + variances / large)
    return float(length), 2 * (mixtures / large) @ mixtures.T @ offsets


def _shortest(rings: Array, reference: Array, length: Length) -> tuple[Array, Array]:
    """Each ring's knots, and its nodes in the reference's tangent space, as a row of numbers."""
    starts, hats = np.array([[best_start(ring, reference)] for ring in rings]), _hats(NODES)
    pole = unit(at(reference, NODES)) / np.sqrt(len(NODES))
    rows = np.arange(len(rings))[:, None]

    def attempt(flat: Array) -> tuple[float, Array, Array, Array]:
        """Of each row of parameters, the first moves the start, and the rest are log stretches."""
        free = _balanced(flat.reshape(len(rings), -1))
        shares = np.exp(free[:, 1:] - free[:, 1:].max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        knots = starts + SAMPLES * np.cumsum(np.c_[free[:, 0] / KNOTS, shares], axis=1)
        whole, part = np.divmod(knots @ hats, 1)
        before, after = (rings[rows, (whole.astype(int) + step) % SAMPLES] for step in (0, 1))
        points = before + part * (after - before)
        sizes = (points @ pole.conj())[:, None]
        shapes = (points - points.mean(axis=1, keepdims=True)) / sizes
        value, slopes = length(shapes.view(float))

        pulls = slopes.view(complex).conj()  # the chain rule, back through each line above
        pulls = pulls - pulls.mean(axis=1, keepdims=True)
        pulls = (pulls - np.sum(pulls * shapes, axis=1, keepdims=True) * pole.conj()) / sizes
        by_knot = SAMPLES * (pulls * (after - before)).real @ hats.T
        by_step = np.cumsum(by_knot[:, ::-1], axis=1)[:, ::-1]
        by_share = shares * (by_step[:, 1:] - np.sum(shares * by_step[:, 1:], 1, keepdims=True))
        gradient = _balanced(np.c_[by_step[:, 0] / KNOTS, by_share]) + 2 * STIFFNESS * free
        return value + STIFFNESS * np.sum(free**2), gradient.ravel(), knots, shapes.view(float)

    flat = np.zeros(len(rings) * (KNOTS + 1))
    settings = {"jac": True, "method": "L-BFGS-B", "options": {"maxiter": 60}}
    return attempt(minimize(lambda flat: attempt(flat)[:2], flat, **settings).x)[2:]


def _balanced(rows: Array) -> Array:
    return rows - rows.mean(axis=0) if len(rows) > 1 else rows


def _hats(places: Array) -> Array:
    """The weights by which places lie between the knots."""
    return np.maximum(0, 1 - np.abs(places * KNOTS / SAMPLES - np.arange(KNOTS + 1)[:, None]))

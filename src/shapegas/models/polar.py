"""A hybrid of polar and Cartesian coordinates for jointed shapes, after Heap and Hogg.

Each landmark hangs from a pivot, another landmark. Where it swings about that pivot, its arc is
unrolled into a straight line. A linear model then fits the straightened shapes.

A joint seldom lies on a landmark, so an arm that spans one does not swing in a circle. What that
leaves is nearly linear in the bent shape, and is learned by regression.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from shapegas.alignment.procrustes import from_tangent, to_tangent, turned_to
from shapegas.arrays import Array, Mask, Points, Shapes
from shapegas.geometry.superimpose import centred, preshape
from shapegas.models.base import LIMIT, ShapeModel, thinned
from shapegas.models.least_squares import ANYWHERE, Bounds, least_squares_fit
from shapegas.models.linear import LinearModel, fit_linear, principal_components
from shapegas.options import ModelOptions

_TINY = 1e-100
_NUDGE = 1e-4
_SPECIMENS_FOR_PIVOTS = 200
_SPECIMENS_FOR_CORRECTION = 500
_MODES_FOR_CORRECTION = 50
_MOST_REFINED = 4  # scores
_STEPS = 3
_ROUNDS = 4
_VALUES_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class PolarModel(ShapeModel):
    """`arms` are (pivot, landmark) pairs, parents first; `rest` is each one's usual offset.

    `polar` says which of them swing, and `axes` in what plane.
    `linear` is the model of the straightened shapes. Once bent again, a shape is moved by `shift`,
    and by each of `shifts` times its score in `bent`.
    """

    name: ClassVar[str] = "polar"
    linear: LinearModel
    reference: Points
    tangent: str
    arms: Array
    axes: Array
    rest: Points
    polar: Mask
    bent: LinearModel
    shift: Points
    shifts: Shapes

    def project(self, shapes: Shapes) -> Array:
        return self._nearest(shapes, ANYWHERE)

    def reconstruct(self, scores: Array) -> Shapes:
        return self._bend(self.linear.reconstruct(scores))

    def nearest_plausible(self, shapes: Shapes, limit: float = LIMIT) -> Shapes:
        return self.reconstruct(self._nearest(shapes, self.bounds(limit)))

    def sample(self, count: int, seed: int = 0) -> Shapes:
        return self._bend(self.linear.sample(count, seed))

    @property
    def deviations(self) -> Array:
        return self.linear.deviations

    def straighten(self, shapes: Shapes) -> Shapes:
        offsets = _offsets(from_tangent(shapes, self.reference, self.tangent), self.arms)
        offsets *= _length(self.rest).sum() / _length(offsets).sum(axis=-2, keepdims=True)
        return self._joined(offsets, _unroll(offsets, self.axes, self.rest))

    def refined(
        self, scores: Array, shapes: Shapes, steps: int, bounds: Bounds = ANYWHERE
    ) -> Array:
        """What is nearest once straightened is only nearly so when bent."""

        def sheet(scores: Array) -> Array:
            return self.reconstruct(scores).reshape(*scores.shape[:-1], -1)

        return least_squares_fit(
            sheet, scores, shapes.reshape(len(shapes), -1), steps, bounds, _MOST_REFINED
        )

    def _nearest(self, shapes: Shapes, bounds: Bounds) -> Array:
        stack = np.reshape(shapes, (-1, *self.reference.shape))
        found = [
            self.refined(self.linear.project(self.straighten(block)), block, _STEPS, bounds)
            for block in np.array_split(stack, min(len(stack), 1 + stack.size // _VALUES_AT_ONCE))
        ]
        return np.concatenate(found).reshape(*np.shape(shapes)[:-2], -1)

    def _bend(self, straight: Shapes) -> Shapes:
        offsets = _offsets(straight, self.arms)
        shapes = self._joined(offsets, _roll(offsets, self.axes, self.rest))
        turned = turned_to(shapes.reshape(-1, *self.reference.shape), self.reference)
        shapes = to_tangent(turned, self.reference, self.tangent).reshape(shapes.shape)
        return shapes + self.shift + np.tensordot(self.bent.project(shapes), self.shifts, axes=1)

    def _joined(self, cartesian: Array, polar: Array) -> Shapes:
        offsets = np.where(self.polar[:, None], polar, cartesian)
        shapes = np.zeros((*offsets.shape[:-2], *self.reference.shape))
        for arm, (pivot, landmark) in enumerate(self.arms):
            shapes[..., landmark, :] = shapes[..., pivot, :] + offsets[..., arm, :]
        return centred(shapes)


def fit_polar(aligned: Shapes, linear: LinearModel, options: ModelOptions, seed: int) -> PolarModel:
    reference = preshape(linear.mean)
    shapes = from_tangent(thinned(aligned, _SPECIMENS_FOR_PIVOTS), reference, options.tangent)
    # Bending changes centroid size, but not the length of a path through near neighbours.
    path = _spanning_tree(len(reference), lambda i: _length(reference - reference[i])[:, 0])
    sizes = _length(_offsets(shapes, path)).sum(axis=1, keepdims=True)
    shapes *= sizes.mean() / sizes

    def stretch(landmark: int) -> Array:
        lengths = _length(shapes - shapes[:, landmark, None])[..., 0]
        return (lengths.std(axis=0) + 1e-9) / lengths.mean(axis=0)

    arms = _spanning_tree(len(reference), stretch)
    offsets = _offsets(shapes, arms)
    rest = offsets.mean(axis=0)
    rest *= _length(offsets).mean(axis=0) / _length(rest)
    axes = _swing_axes(offsets)
    polar = _crookedness(_unroll(offsets, axes, rest)) < _crookedness(offsets)
    uncorrected = linear.truncate(count=0), np.zeros_like(reference), linear.modes[:0]
    model = PolarModel(linear, reference, options.tangent, arms, axes, rest, polar, *uncorrected)
    straight = fit_linear(model.straighten(aligned), options.divisor)
    model = plain = replace(model, linear=straight.kept(options))
    aligned = thinned(aligned, _SPECIMENS_FOR_CORRECTION)
    scores = plain.linear.project(plain.straighten(aligned))
    for _ in range(_ROUNDS):
        noise = np.square(aligned - model.reconstruct(scores)).sum() / len(aligned)
        model = _corrected(plain, plain.reconstruct(scores), aligned, noise)
        scores = model.refined(scores, aligned, steps=1)
    return model


def _corrected(model: PolarModel, rebuilt: Shapes, aligned: Shapes, stiffness: float) -> PolarModel:
    """Ridge regression of what the model leaves."""
    errors = aligned - rebuilt
    bent, scores = principal_components(rebuilt)
    bent, scores = bent.truncate(count=_MODES_FOR_CORRECTION), scores[:, :_MODES_FOR_CORRECTION]
    weights = scores / (np.square(scores).sum(axis=0) + stiffness)
    shifts = np.tensordot(weights.T, errors, axes=1)
    return replace(model, bent=bent, shift=errors.mean(axis=0), shifts=shifts)


def _spanning_tree(count: int, costs_from: Callable[[int], Array]) -> Array:
    """Prim's method, which needs only one row of costs at a time."""
    costs, pivots, free = np.full(count, np.inf), np.zeros(count, int), np.ones(count, bool)
    arms, newest = [], 0
    for _ in range(count - 1):
        free[newest] = False
        offers = costs_from(newest)
        pivots[offers < costs] = newest
        costs = np.minimum(costs, offers)
        newest = int(np.where(free, costs, np.inf).argmin())
        arms.append((pivots[newest], newest))
    return np.array(arms)


def _swing_axes(offsets: Array) -> Array:
    """For each arm, the directions in which its end moves, as rows, the greatest first."""
    scatters = _scatters(offsets)
    # An arm that moves too little to show its plane takes that of the whole shape.
    scatters += 0.1 * scatters.mean(axis=0)
    return np.linalg.eigh(scatters)[1].swapaxes(1, 2)[:, ::-1]


def _unroll(offsets: Array, axes: Array, rest: Points) -> Array:
    """Changes of length and angle, laid along the directions that they take at rest."""
    change = _spherical(offsets, axes) - (home := _spherical(rest, axes))
    change[..., 1] = (change[..., 1] + np.pi) % (2 * np.pi) - np.pi
    return rest + _times(change, _slopes(home, axes))


def _roll(offsets: Array, axes: Array, rest: Points) -> Array:
    home = _spherical(rest, axes)
    return _cartesian(home + _times(offsets - rest, np.linalg.pinv(_slopes(home, axes))), axes)


def _spherical(offsets: Array, axes: Array) -> Array:
    """Length, the angle of the swing, and in 3D the angle out of its plane."""
    x, y, *z = np.moveaxis(_times(offsets, axes.swapaxes(1, 2)), -1, 0)
    latitude = [np.arctan2(height, np.hypot(x, y)) for height in z]
    return np.stack([_length(offsets)[..., 0], np.arctan2(y, x), *latitude], axis=-1)


def _cartesian(spherical: Array, axes: Array) -> Array:
    length, swing, latitude = spherical[..., :1], spherical[..., 1:2], spherical[..., 2:]
    level = np.cos(latitude).prod(axis=-1, keepdims=True)
    direction = [level * np.cos(swing), level * np.sin(swing), np.sin(latitude)]
    return _times(length * np.concatenate(direction, axis=-1), axes)


def _slopes(spherical: Array, axes: Array) -> Array:
    nudges = _NUDGE * np.eye(spherical.shape[1])[:, None]
    moves = _cartesian(spherical + nudges, axes) - _cartesian(spherical - nudges, axes)
    return moves.swapaxes(0, 1) / (2 * _NUDGE)


def _times(vectors: Array, matrices: Array) -> Array:
    return np.einsum("...ac,acd->...ad", vectors, matrices)


def _crookedness(offsets: Array) -> Array:
    """For each arm, how far the path of its end is from a straight line."""
    return np.linalg.eigvalsh(_scatters(offsets))[:, :-1].sum(axis=1)


def _scatters(offsets: Array) -> Array:
    paths = centred(offsets.swapaxes(0, 1))
    return paths.swapaxes(1, 2) @ paths


def _offsets(shapes: Shapes, arms: Array) -> Array:
    return shapes[..., arms[:, 1], :] - shapes[..., arms[:, 0], :]


def _length(vectors: Array) -> Array:
    return np.linalg.norm(vectors, axis=-1, keepdims=True) + _TINY

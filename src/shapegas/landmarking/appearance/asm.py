"""The active shape model: each landmark looks about for its profile, and the shape model decides.

A profile is a patch of cells across the outline. Its filter is a linear discriminant between the
patch at the landmark and those beside it, so a response is close to a log-likelihood.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import linalg

from shapegas.arrays import Array
from shapegas.geometry.plane import lattice
from shapegas.landmarking.appearance.cells import CELL
from shapegas.landmarking.appearance.outlines import insideness
from shapegas.landmarking.appearance.prior import ShapePrior, spread
from shapegas.landmarking.appearance.pyramid import Pyramid, samples

# For each level: the width of a cell in radii, the least in pixels, and the most landmarks used.
# The second, which is cheap, also ranks rival shapes.
SCHEDULE = ((0.1, 2.0, 72), (0.045, 1.0, 56), (0.06, 1.4, 100), (0.035, 1.0, 100), (0.02, 0.7, 150))
PROFILE = 3, 5  # cells along the outline, and across it
REACH = 3, 7  # places tried, likewise
STRETCH = 1.5  # cells are this much longer than wide
SHRINKAGE = 0.6
TRUST = 0.9  # in responses, whose errors are not as independent as the filter assumes
LIKELY_REACH = 2.5  # cells


@dataclass(frozen=True, eq=False)
class Level:
    """Patches are sampled at `offsets`, in radii, about the landmarks that are `sites`."""

    sites: Array
    offsets: Array
    inside: Array
    filters: Array = field(default_factory=lambda: np.empty(0))
    typical: Array = field(default_factory=lambda: np.empty(0))  # each photo's held-out score

    @classmethod
    def of(cls, prior: ShapePrior, cell: float, most: int) -> "Level":
        sites = spread(len(prior.mean), most)
        offsets = cell * _stretched(samples(*np.add(PROFILE, REACH) - 1))
        places = (prior.mean + prior.normals(prior.mean) * offsets[..., None])[..., sites]
        inside = insideness(prior.mean, prior.links, np.moveaxis(places, -1, 0), 0.03)
        return cls(sites, offsets.astype(np.complex64), inside)

    def score(self, prior: ShapePrior, pyramid: Pyramid, shapes: Array) -> Array:
        """How well each shape's profiles match, allowing a cell's error across the outline."""
        trim = np.s_[..., CELL:-CELL, CELL:-CELL]
        narrow = replace(self, offsets=self.offsets[trim], inside=self.inside[trim].copy())
        return _peak(narrow._responses(prior, pyramid, shapes)[:, :, 0])

    def step(self, prior: ShapePrior, pyramid: Pyramid, shape: Array, along: float = 1) -> Array:
        """The likeliest shape, given where each profile seems to be and how sure that is.

        `along` is how much a profile's place along the outline counts.
        """
        tried = _stretched(lattice(*REACH)).ravel()
        nearness = -(np.abs(tried) ** 2) / (2 * LIKELY_REACH**2)
        responses = self._responses(prior, pyramid, shape[None]).reshape(len(self.sites), -1)
        axes = np.stack([tried.real, tried.imag], axis=1)
        found, variance = _moments(TRUST * responses + nearness, axes)
        # A flat response says nothing, although the few places tried have a small spread.
        variance = (variance + 0.05) / np.maximum(1 - variance / _moments(nearness, axes)[1], 0.1)

        centre, turn = prior.pose(shape)
        cell = CELL * abs(self.offsets[0, 1] - self.offsets[0, 0])
        to_cells = (turn / abs(turn) / prior.normals(shape) / cell)[self.sites]
        wanted = (to_cells * (prior.upright(shape) - prior.mean)[self.sites]).view(float)
        weights = (variance**-0.5 * [1, along]).ravel()
        moves = (to_cells * prior.moves.take(self.sites, axis=1)).view(float) * weights
        gram = moves @ moves.T + np.eye(len(moves))
        scores = np.linalg.solve(gram, moves @ (weights * (wanted + found.ravel())))
        return centre + turn * (prior.mean + scores @ prior.moves)

    def observe(self, prior: ShapePrior, pyramid: Pyramid, shape: Array) -> tuple[Array, Array]:
        """Each true profile, against all near it and as `score` sees it; and their covariance."""
        profiles = self._profiles(prior, pyramid, shape[None])[0]
        profiles = profiles.reshape(*profiles.shape[:3], -1)
        profiles = profiles - profiles.mean(axis=(1, 2), keepdims=True)
        some = profiles.reshape(-1, profiles.shape[-1])[::4]
        line = profiles[:, REACH[0] // 2, 1:-1]
        true = line[:, line.shape[1] // 2]
        return np.stack([true, true - line.mean(axis=1)]), some.T @ some / len(some)

    def trained(self, observed: Sequence[tuple[Array, Array]]) -> "Level":
        profiles, scored = np.stack([profile for profile, _ in observed], axis=1)
        covariance = np.mean([covariance for _, covariance in observed], axis=0)
        covariance += (SHRINKAGE * covariance.diagonal().mean() + 1e-6) * np.eye(len(covariance))
        whitened = profiles @ linalg.inv(covariance)
        filters, count = whitened.mean(axis=0), len(observed)
        others = (count * filters - whitened) / (count - 1) if count > 1 else whitened / 2
        return replace(self, filters=filters, typical=(others * scored).sum(axis=2).mean(axis=1))

    def _responses(self, prior: ShapePrior, pyramid: Pyramid, shapes: Array) -> Array:
        """(shapes, sites, places along, places across)"""
        profiles = self._profiles(prior, pyramid, shapes)
        flat = profiles.reshape(*profiles.shape[:2], -1, self.filters.shape[1])
        return (flat @ self.filters[..., None]).reshape(profiles.shape[:4])

    def _profiles(self, prior: ShapePrior, pyramid: Pyramid, shapes: Array) -> Array:
        """(shapes, sites, places along, places across, channels, *PROFILE)"""
        across = np.abs(prior.pose(shapes)[1]) * prior.normals(shapes)
        across, middles = (a[:, self.sites, None].astype(np.complex64) for a in (across, shapes))
        rows, columns = self.offsets.shape
        places = (middles + across * self.offsets.ravel()).reshape(len(shapes), -1, columns)
        cells = pyramid.describe(places, self.inside, rows)
        cells = cells.reshape(*cells.shape[:2], len(self.sites), rows // CELL, -1)
        return np.moveaxis(sliding_window_view(cells, PROFILE, (3, 4)), 1, 4)


def untrained_levels(prior: ShapePrior, radius: float) -> tuple[Level, ...]:
    """For objects of about this radius in pixels."""
    return tuple(Level.of(prior, max(cell, least / radius), most) for cell, least, most in SCHEDULE)


def _stretched(places: Array) -> Array:
    return places.real + 1j * STRETCH * places.imag


def _peak(responses: Array) -> Array:
    middle = responses.shape[-1] // 2
    near = responses[..., middle - 1 : middle + 2] - responses.mean(axis=-1, keepdims=True)
    return (near * [0.7, 1, 0.7]).max(axis=-1).mean(axis=-1)


def _moments(log_weights: Array, values: Array) -> tuple[Array, Array]:
    weights = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    mean = weights @ values
    return mean, weights @ values**2 - mean**2

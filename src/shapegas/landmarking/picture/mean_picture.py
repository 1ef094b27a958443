"""What the group's photos show once they are warped to one shape; and its match to a photo."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.plane import as_points
from shapegas.geometry.spline import warp_weights
from shapegas.landmarking.picture.deformation import covariance_of, deformed, pose_of
from shapegas.landmarking.picture.levels import Canvas, CanvasWarp, Matcher, Shifts
from shapegas.landmarking.picture.sight import Held, Sight

CELLS = (0.06, 0.035, 0.02, 0.012)  # radii, on the levels of edges
BY_NETWORK, BY_EDGES = slice(1), slice(1, None)
STEPS = (3, 2, 2, 2, 1)  # on the network's level, and on each of those
ROUGHLY = 0.2  # radii
JUDGE = 2  # the level on which a match is judged


@dataclass(frozen=True, eq=False)
class MeanPicture:
    """`mean` are the sites, `variation` the sample's departures from it, and `start` their usual
    places in a pose. Each of the `canvases` has a template, from coarse to fine.
    """

    mean: Array
    variation: Array
    start: Array
    canvases: tuple[Canvas, ...]
    templates: tuple[Array, ...]

    def with_sites(self, places: Array) -> "MeanPicture":
        """Further ones, after its own."""
        weights = carrying(self.mean, places)
        mean, variation, start = (
            np.append(own, own @ weights, axis=-1)
            for own in (self.mean, self.variation, self.start)
        )
        return replace(self, mean=mean, variation=variation, start=start)

    def roughly_through(self, rows: Array, points: Array) -> Array:
        """A start that takes only the broad shape from these sites.

        A site that starts at the wrong place along a line would stay there.
        """
        centre, turn = pose_of(self.mean[rows], points)
        precisions = np.tile(np.eye(2) / ROUGHLY**2, (len(self.mean), 1, 1))
        nothing = Shifts(np.zeros_like(self.mean), 1e-5 * precisions, np.empty(0))
        held = Held(rows, points, precisions[rows])
        return deformed(self.mean, self._covariance, centre + turn * self.mean, nothing, [held])

    def matched(self, sight: Sight, shape: Array, levels: slice) -> Array:
        for (warp, matcher), steps in list(zip(self._levels, STEPS))[levels]:
            for _ in range(steps):
                shifts = matcher.shifts(warp.seen(sight, shape))
                shape = deformed(self.mean, self._covariance, shape, shifts, sight.held)
        return shape

    def fits(self, sight: Sight, shape: Array) -> Array:
        """(levels, sites): the correlation of the edges, and then of any network's features."""
        judges = [self._levels[n] for n in ((JUDGE,) if sight.features is None else (JUDGE, 0))]
        return np.array([one.shifts(warp.seen(sight, shape)).fits for warp, one in judges])

    @cached_property
    def _levels(self) -> list[tuple[CanvasWarp, Matcher]]:
        return [
            (CanvasWarp(canvas, self.mean), Matcher(canvas, self.mean, template))
            for canvas, template in zip(self.canvases, self.templates)
        ]

    @cached_property
    def _covariance(self) -> Array:
        return covariance_of(self.mean, self.variation)


def carrying(sites: Array, places: Array) -> Array:
    """The (sites, places) matrix that takes any shape of the sites to one of the places."""
    return warp_weights(as_points(sites), as_points(places)).T

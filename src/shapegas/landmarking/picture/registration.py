"""A sample of photos, each matched again and again to the mean of the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shapegas.arrays import Array
from shapegas.landmarking.picture.deformation import covariance_of, deformed, departures
from shapegas.landmarking.picture.levels import Canvas, CanvasWarp, Matcher
from shapegas.landmarking.picture.mean_picture import carrying
from shapegas.landmarking.picture.sight import Sight
from shapegas.runtime.workers import Workers


@dataclass(frozen=True, eq=False)
class GroupMatch:
    """`shapes` are (photos, sites). Their `mean` is centred, with a radius of 1."""

    sights: Sequence[Sight]
    shapes: Array
    mean: Array
    workers: Workers

    @classmethod
    def of(
        cls, sights: Sequence[Sight], shapes: Array, like: Array, workers: Workers
    ) -> "GroupMatch":
        """The mean is turned `like` this shape."""
        mean = like + departures(like, shapes).mean(axis=0)
        return cls(sights, shapes, (mean - mean.mean()) / mean.std(), workers)

    @property
    def variation(self) -> Array:
        return departures(self.mean, self.shapes)

    def at(self, places: Array) -> "GroupMatch":
        """With other sites, given in the mean."""
        shapes = self.shapes @ carrying(self.mean, places)
        return self.of(self.sights, shapes, places, self.workers)

    def only(self, rows: Array) -> "GroupMatch":
        return self.of([self.sights[r] for r in rows], self.shapes[rows], self.mean, self.workers)

    def with_sights(self, sights: Sequence[Sight]) -> "GroupMatch":
        return replace(self, sights=sights)

    def seen(self, canvas: Canvas) -> Array:
        """(photos, rows, columns, channels)"""
        return np.array(
            self.workers.here(CanvasWarp(canvas, self.mean).seen, self.sights, self.shapes)
        )

    def improved(
        self, cell: float, by_network: bool = False, like: int | None = None
    ) -> "GroupMatch":
        """One step for each photo. At first the mean is a blur, so they are made `like` one."""
        canvas = Canvas.about(self.mean, cell, by_network)
        seen = self.seen(canvas)
        total = seen.sum(axis=0)
        covariance = covariance_of(self.mean, self.variation[: 0 if by_network else None])

        def step(sight: Sight, shape: Array, own: Array) -> Array:
            others = (total - own) / max(len(seen) - 1, 1) if like is None else seen[like]
            shifts = Matcher(canvas, self.mean, others).shifts(own)
            return deformed(self.mean, covariance, shape, shifts, sight.held)

        shapes = self.workers.here(step, self.sights, self.shapes, seen)
        return self.of(self.sights, np.array(shapes), self.mean, self.workers)

    def fits(self, cell: float, by_network: bool = False) -> Array:
        """(photos, sites): the correlation of each with the mean of the others."""
        canvas = Canvas.about(self.mean, cell, by_network)
        seen = self.seen(canvas)
        others = (seen.sum(axis=0) - seen) / max(len(seen) - 1, 1)
        return np.array(
            [Matcher(canvas, self.mean, a).shifts(b).fits for a, b in zip(others, seen)]
        )

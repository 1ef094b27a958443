"""The dense mesh that goes with a model's shapes, by regression on the linear model's scores."""

from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array, Points, Shapes
from shapegas.geometry.spline import thin_plate_warp
from shapegas.geometry.superimpose import superimpose
from shapegas.landmarks import Layout
from shapegas.models.linear import LinearModel

MOST_MODES = 100  # a spline carries the rest
MOST_KNOTS = 256


@dataclass(frozen=True, eq=False)
class MeshModel:
    """The vertices' `mean`, and how they move with one unit of each of the first scores."""

    mean: Points
    modes: Shapes

    @classmethod
    def of(cls, linear: LinearModel, aligned: Shapes, vertices: Shapes) -> "MeshModel":
        """From the shapes that the linear model is of, and the vertices that lie with them."""
        scores, mean = linear.truncate(count=MOST_MODES).project(aligned), vertices.mean(axis=0)
        slopes = (scores / np.square(scores).sum(axis=0)).T.astype(np.float32)
        return cls(mean, np.tensordot(slopes, vertices - mean, axes=1))

    def around(self, shape: Points, scores: Array, linear: LinearModel, layout: Layout) -> Points:
        """The vertices for landmarks that have these scores, in whatever pose they lie."""
        scores = scores[: len(self.modes)]
        landmarks = linear.reconstruct(scores)
        vertices = self.mean + np.tensordot(scores, self.modes, axes=1)
        for _, own, rows, _ in layout.pieces:
            knots = np.flatnonzero(own)[:: 1 + own.sum() // (MOST_KNOTS + 1)]
            vertices[rows] = thin_plate_warp(landmarks[knots], shape[knots], vertices[rows])
        return self.unfolded(vertices, layout)

    def unfolded(self, vertices: Points, layout: Layout) -> Points:
        """With no triangle turned over, as the mean shows it."""
        from shapegas.geometry.folds import without_folds

        vertices = vertices.astype(float)
        for _, _, rows, faces in layout.pieces:
            if rows.any():
                rest = superimpose(self.mean[rows].astype(float), vertices[rows])
                vertices[rows] = without_folds(vertices[rows], rest, faces)
        return vertices


def carried_along(vertices: Shapes, shapes: Shapes, aligned: Shapes, layout: Layout) -> Shapes:
    """Each part's vertices, moved as its landmarks were by the alignment."""
    moved = np.empty(vertices.shape, np.float32)
    for _, own, rows, _ in layout.pieces:
        for row, (shape, goal) in enumerate(zip(shapes[:, own], aligned[:, own])):
            moved[row, rows] = superimpose(shape, goal, vertices[row, rows])
    return moved

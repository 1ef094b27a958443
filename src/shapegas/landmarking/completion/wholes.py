"""What whole specimens look like: a Gaussian model of their landmarks and of their skin."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapegas.alignment.procrustes import procrustes_mean
from shapegas.arrays import Array, Mask, Points, Shapes
from shapegas.geometry.curves import at_indices, outward_normals
from shapegas.geometry.superimpose import centroid_size, superimpose
from shapegas.landmarks import Layout, Placement
from shapegas.models import fit_linear
from shapegas.specimen import FEWEST_SPECIMENS

MOST_MODES = 30
KNOTS = 60
ALONG = 512  # points of an outline's skin
BUMPS = {0.8: 0.7, 0.25: 0.3}  # the width of each kind, in RMS radii, and its share of the variance
UNLEARNED = 0.1, 30  # their variance over the group's: at least, and more for each 1 / specimens
LEAST_VARIATION = 0.01  # RMS radii


@dataclass(frozen=True, eq=False)
class Wholes:
    """At an RMS radius of 1. The `mean` has the landmarks, then a point for each of the `normals`.

    `modes` are one standard deviation long. A few specimens show few of the ways to vary, so
    smooth `bumps` of variance `unlearned` are allowed too (Lüthi and others, 2018). `log_radius`
    is the mean and the spread of the real ones, in the files' coordinates.
    """

    mean: Points
    normals: Array
    modes: Shapes
    unlearned: float
    log_radius: Array

    @classmethod
    def of(
        cls, placements: Sequence[Placement], layout: Layout, skin: bool = True
    ) -> "Wholes | None":
        """From those that are sound and complete, if they are enough. All face one way."""
        intact = [one for one in placements if one.is_intact]
        if len(intact) < FEWEST_SPECIMENS:
            return None
        landmarks = np.array([one.landmarks for one in intact])
        skins, count = np.array([_skin(one, layout, skin) for one in intact]), landmarks.shape[1]
        shapes = np.concatenate([landmarks, skins], axis=1)
        mean = procrustes_mean(landmarks) * np.sqrt(count)
        linear = fit_linear(superimpose(landmarks, mean, shapes)).truncate(count=MOST_MODES)
        modes = (linear.modes * linear.deviations[:, None, None]).astype(np.float32)
        variance = np.square(modes).sum(axis=0).mean() + LEAST_VARIATION**2
        radii = np.log(centroid_size(landmarks) / np.sqrt(count))
        return cls(
            linear.mean.astype(np.float32),
            _normals(linear.mean[count:], layout).astype(np.float32),
            modes,
            float(variance * (UNLEARNED[0] + UNLEARNED[1] / len(shapes))),
            np.array([radii.mean(), radii.std() + 0.02]),
        )

    @property
    def count(self) -> int:
        """Of the landmarks."""
        return len(self.mean) - len(self.normals)

    @property
    def skin(self) -> Points:
        return self.mean[self.count :]

    @property
    def ends(self) -> Mask:
        """The points of the skin at the two ends of an outline that is open."""
        steps = np.linalg.norm(self.skin - np.roll(self.skin, 1, axis=0), axis=1)
        is_open = self.skin.shape[1] == 2 and steps[0] > steps[1:].max() * 2
        return is_open & (np.minimum(rows := np.arange(len(steps)), rows[::-1]) < ALONG // 50)

    @cached_property
    def variation(self) -> float:
        """The RMS distance of a point from its mean."""
        return float(np.sqrt(np.square(self.modes).sum() / len(self.mean)) + LEAST_VARIATION)

    @cached_property
    def spacing(self) -> float:
        """Twice the usual distance between points of the skin."""
        from scipy.spatial import KDTree

        return 2 * float(np.median(KDTree(self.skin).query(self.skin[::20], 3)[0][:, 2]))

    @cached_property
    def _modes_by_point(self) -> Array:
        return np.ascontiguousarray(self.modes.transpose(1, 2, 0))

    @cached_property
    def bumps(self) -> Array:
        """(points, fields): each field moves the points along any one axis."""
        from shapegas.geometry.oriented import spread_out
        from shapegas.geometry.rows import gaussian_kernel

        knots, mean = spread_out(self.mean, KNOTS), self.mean.astype(float)
        kernel = sum(
            share * gaussian_kernel(mean, mean[knots], width) for width, share in BUMPS.items()
        )
        variances, fields = np.linalg.eigh(np.asarray(kernel)[knots])
        return (kernel @ (fields * np.sqrt(self.unlearned / variances.clip(1e-6)))).astype("f4")

    @property
    def freedom(self) -> int:
        return len(self.modes) + self.bumps.shape[1] * self.mean.shape[1]

    def shape_at(self, scores: Array) -> Points:
        """Scores are of the modes, and then for each axis of each bump."""
        own, others = np.split(scores.astype(np.float32), [len(self.modes)])
        bent = self.bumps @ others.reshape(self.mean.shape[1], -1).T
        return self.mean + np.tensordot(own, self.modes, 1) + bent

    def slopes(self, rows: Array, towards: Array) -> Array:
        """How far each score moves each of these points in its direction."""
        by_modes = (towards[:, None] @ self._modes_by_point[rows])[:, 0]
        by_bumps = towards[:, :, None] * self.bumps[rows, None]
        return np.hstack([by_modes, by_bumps.reshape(len(rows), self.freedom - len(self.modes))])


def _skin(placement: Placement, layout: Layout, wanted: bool) -> Points:
    """A surface's dense mesh, or points along the line through an outline's landmarks."""
    if placement.vertices is not None:
        return placement.vertices
    if not wanted:
        return placement.landmarks[:0]
    count = layout.links.max() + 1
    closed = len(layout.links) == count
    places = np.linspace(0, len(layout.links), ALONG, endpoint=not closed)
    return at_indices(placement.landmarks[:count], places, closed)


def _normals(skin: Points, layout: Layout) -> Array:
    if len(layout.mesh_faces):
        from shapegas.geometry.topology import vertex_normals

        return vertex_normals(skin, layout.mesh_faces)
    return outward_normals(skin) if len(skin) else skin

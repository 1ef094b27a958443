"""One photo as it is matched: on the group's side, and in the pose that was found for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.geometry.plane import Pose, as_points
from shapegas.landmarking.appearance.model import ENOUGH_RADIUS, pyramid_of
from shapegas.landmarking.appearance.pyramid import Pyramid
from shapegas.pictures.picture import Picture
from shapegas.vision.networks import unit
from shapegas.vision.patches import layers_of, posed_features

PATCHES = 800
MARGIN = 0.3  # radii
LAYERS = (5, 7, 9, 11)
FEATURES = 96
WHITENING = 0.25  # a power of each axis's variance
FINEST = 300  # samples in a radius, on the finest level


@dataclass(frozen=True, eq=False)
class Held:
    """What is known of some of the sites: their `rows`, `points` and (2, 2) `precisions`."""

    rows: Array = field(default_factory=lambda: np.empty(0, int))
    points: Array = field(default_factory=lambda: np.empty(0, complex))
    precisions: Array = field(default_factory=lambda: np.empty((0, 2, 2)))


@dataclass(frozen=True, eq=False)
class Sight:
    """Shapes on it are in the pyramid's pixels, which are flipped for a mirror image.

    Any `features` are (rows, columns, features), and `patch` takes one of them to those pixels.
    """

    pyramid: Pyramid
    features: Array | None = None
    patch: Pose | None = None
    held: tuple[Held, ...] = ()

    @classmethod
    def of(cls, picture: Picture, radius: float, mirrored: bool) -> "Sight":
        return cls(replace(pyramid_of(picture, radius * ENOUGH_RADIUS / FINEST), mirrored=mirrored))

    def holding(self, held: Held) -> "Sight":
        return replace(self, held=(*self.held, held))

    def shows(self, places: Array, margin: float = 0) -> Mask:
        """Whether each lies in the photo, by this margin."""
        points = as_points(places) + 0.5
        depths = np.minimum(points, self.pyramid.size - points)
        return np.minimum(depths[..., 0], depths[..., 1]) >= margin

    def features_at(self, places: Array) -> Array:
        """Bilinear, at unit length."""
        assert self.features is not None and self.patch is not None
        features, last = self.features, np.subtract(self.features.shape[:2], 1)
        places = (places - self.patch.centre) / self.patch.turn
        y, x = (
            np.clip(axis + end / 2, 0, end - 1e-3).astype(np.float32)
            for axis, end in zip((places.imag, places.real), last)
        )
        row, column, down, right = y.astype(int), x.astype(int), y[..., None] % 1, x[..., None] % 1
        upper, lower = (
            features[r, column] * (1 - right) + features[r, column + 1] * right
            for r in (row, row + 1)
        )
        return unit(upper * (1 - down) + lower * down)


@dataclass(frozen=True, eq=False)
class Framing:
    """The patches in which a posed object is seen: `shape` of them, each a `step` wide in radii.

    Their features are taken about their `middle` and along `axes`.
    """

    centre: Array
    step: float
    shape: tuple[int, ...]
    middle: Array | None = None
    axes: Array | None = None

    @classmethod
    def about(cls, region: Array) -> "Framing":
        low, high = (np.array([end(region.real), end(region.imag)]) for end in (np.min, np.max))
        extent = high - low + 2 * MARGIN
        step = float(np.sqrt(extent.prod() / PATCHES))
        return cls((low + high) / 2, step, tuple(round(side / step) for side in extent[::-1]))

    def reduced(self, sights: Sequence[Sight]) -> "Framing":
        """To the principal components of these, which it saw with every feature."""
        seen = np.array([one.features for one in sights])[:, ::2]
        some = seen.reshape(-1, seen.shape[-1])
        middle = some.mean(axis=0)
        variances, axes = np.linalg.eigh((some - middle).T @ (some - middle))
        axes = axes[:, -FEATURES:] / variances[-FEATURES:].clip(1e-6) ** WHITENING
        return replace(self, middle=middle, axes=axes)

    def sight(self, picture: Picture, pose: Pose) -> Sight:
        sight = Sight.of(picture, abs(pose.turn), pose.mirrored)
        patch = Pose(complex(pose.of(self.centre @ [1, 1j])), pose.turn * self.step, pose.mirrored)
        features = layers_of(
            posed_features(picture, patch, (self.shape[0], self.shape[1])), *LAYERS
        )
        centre, beside = sight.pyramid.facing(patch.of(np.arange(2.0)))
        sight = replace(sight, features=features, patch=Pose(centre, beside - centre, False))
        return sight if self.axes is None else self.reducing(sight)

    def reducing(self, sight: Sight) -> Sight:
        assert sight.features is not None
        return replace(sight, features=unit((sight.features - self.middle) @ self.axes))

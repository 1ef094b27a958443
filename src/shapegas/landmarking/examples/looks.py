"""Looks at a photo through DINOv2: wide ones to find the object, and close ones at its pose."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, ndimage

from shapegas.arrays import Array
from shapegas.geometry.plane import Pose, lattice
from shapegas.pictures.grid import size_of
from shapegas.pictures.picture import Picture
from shapegas.vision.networks import unit
from shapegas.vision.patches import PATCHES, posed_features

CLOSE_PATCHES, MOST_PATCHES = 800, 2400
MARGIN = 0.6  # radii, around the shape in a close look
SMALLEST_RADIUS = 3  # patches: a smaller object gets a wide look of more of them
FEATURES = 320
WHITENING = 0.25  # a power of each axis's variance
# Neighbours tell a patch from its like elsewhere: their ways, their distance, their features.
CONTEXT = (
    (((1, 1), (1, -1), (-1, 1), (-1, -1)), 1, 96),
    (((0, 1), (1, 0), (0, -1), (-1, 0)), 3, 64),
)
CONTEXT_WEIGHT = 0.7


class PatchWindow(NamedTuple):
    """So many rows and columns of patches. One is `step` wide, and the window is turned with it.

    It lies in the photo's pixels, which are flipped if it is `mirrored`.
    """

    centre: complex
    step: complex
    shape: tuple[int, int]
    mirrored: bool
    shear: complex = 0

    def places(self, each: int = 1) -> Array:
        """So many to a patch, along `each` of its sides."""
        places = lattice(each * self.shape[0], each * self.shape[1]).ravel() / each
        return self.centre + self.step * (places + self.shear * places.conj())


class Look(NamedTuple):
    window: PatchWindow
    features: Array


def wide_window(picture: Picture, share: float, mirrored: bool, quarters: int = 0) -> PatchWindow:
    """The whole photo, after so many quarter turns. The object's radius is this `share` of it."""
    width, height = size_of(picture)
    count = np.clip((SMALLEST_RADIUS / share) ** 2, PATCHES, MOST_PATCHES)
    step = np.sqrt(width * height / count)
    rows, columns = (int(np.clip(round(side / step), 3, count // 3)) for side in (height, width))
    shape = (columns, rows) if quarters % 2 else (rows, columns)
    return PatchWindow(complex(width - 1, height - 1) / 2, step * 1j**quarters, shape, mirrored)


def close_window(mean: Array, centre: complex, turn: complex, mirrored: bool) -> PatchWindow:
    low, high = (complex(end(mean.real), end(mean.imag)) for end in (np.min, np.max))
    extent = high - low + 2 * MARGIN * (1 + 1j)
    step = np.sqrt(extent.real * extent.imag / CLOSE_PATCHES)
    shape = round(extent.imag / step), round(extent.real / step)
    return PatchWindow(centre + turn * (low + high) / 2, turn * step, shape, mirrored)


def look_at(picture: Picture, window: PatchWindow) -> Look:
    """With all the features of every layer."""
    pose = Pose(window.centre, window.step, False)
    if window.mirrored:
        right = size_of(picture)[0] - 1
        pose = Pose(right - window.centre.conjugate(), -window.step.conjugate(), True)
    features = posed_features(picture, pose, window.shape, window.shear).values
    return Look(window, features.reshape(*window.shape, -1))


@dataclass(frozen=True, eq=False)
class Reduction:
    """To the principal components of some looks' features."""

    middle: Array
    axes: Array

    @classmethod
    def of(cls, looks: Sequence[Look]) -> "Reduction":
        rows = [row for look in looks for row in look.features[::2]]
        some = np.concatenate(rows, dtype=np.float32)
        middle = some.mean(axis=0)
        some -= middle
        last = len(middle) - 1
        variances, axes = linalg.eigh(some.T @ some, subset_by_index=(last - FEATURES + 1, last))
        return cls(middle, (axes / variances.clip(1e-6) ** WHITENING).astype(np.float32))

    def reduced(self, look: Look) -> Look:
        features = unit((look.features.astype(np.float32) - self.middle) @ self.axes)
        return look._replace(features=features.astype(np.float16))


def in_context(look: Look) -> Array:
    """A row for each patch of a reduced look: its own features, then its neighbours'."""
    own, (rows, columns) = look.features.astype(np.float32), look.window.shape
    parts = [own]
    for ways, far, count in CONTEXT:
        near = ndimage.gaussian_filter(own[..., -count:], 0.3 * far, axes=(0, 1))
        near = CONTEXT_WEIGHT * np.pad(near, [(far, far), (far, far), (0, 0)], "edge")
        parts += [near[far * (1 + y) :, far * (1 + x) :][:rows, :columns] for y, x in ways]
    return np.concatenate(parts, axis=2).reshape(rows * columns, -1)

"""A surface as small patches, each with a position, an area and a description of its curving."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from shapegas.arrays import Array, Points
from shapegas.geometry.meshes import dot, farthest_first, lengths
from shapegas.geometry.rows import BLOCK, gaussian_kernel, nearest_rows
from shapegas.landmarking.surfaces.sampling import Samples

PATCHES = 2048
NORMAL_WEIGHT = 0.5
OFFSET_WEIGHT = 0.3
BULGE_WEIGHT = 0.7
FEATURE_WEIGHT = 2.0  # how much more a patch of average curving counts than a flat one
# The radii of the neighbourhoods that describe curving, and how many patches they need.
SCALES = {0.06: PATCHES, 0.15: PATCHES // 4}
VECTORS = 12  # columns that turn with the specimen


@dataclass(frozen=True, eq=False)
class Patches:
    """In an order in which the first few, however many, are evenly spread.

    The columns of `values` are the position, the normal, the offset to the middle of the
    neighbourhood at each scale, and each offset's part along the normal; all weighted, so that
    distance between rows measures how unlike two patches are.
    """

    values: Array
    areas: Array

    @property
    def points(self) -> Points:
        return self.values[:, :3]

    @property
    def normals(self) -> Array:
        return self.normals_in(self.values)

    @staticmethod
    def normals_in(values: Array) -> Array:
        """Shorter where a patch is curved."""
        return values[..., 3:6] / NORMAL_WEIGHT

    @property
    def salience(self) -> Array:
        """1 where the surface is flat; far more on ridges and tips, in hollows and at rims."""
        curving = lengths(self.values[:, 6:9]) + 1e-9  # the finest offsets
        return 1 + FEATURE_WEIGHT * (curving / curving.mean()) ** 2

    @staticmethod
    def bulges_in(values: Array) -> Array:
        """Negative on ridges and tips, and positive in hollows."""
        return values[..., VECTORS:]

    def pooling(self, count: int) -> csr_array:
        """The matrix that averages these patches into fewer and larger ones."""
        weight = side_weight(self.areas.sum(), count)
        places = np.hstack([self.points, weight * self.normals])
        return _averaging(nearest_rows(places, places[:count]), self.areas, count)


def cut_into_patches(samples: Samples) -> Patches:
    places = samples.joined(side_weight(samples.area, PATCHES))
    owners = farthest_first(places, PATCHES)
    means = _averaging(owners, np.ones(len(owners)), PATCHES) @ samples.joined(1)
    points, normals = np.hsplit(means.astype(np.float32), 2)
    areas = np.bincount(owners, minlength=PATCHES).astype(np.float32) * (samples.area / len(owners))
    plain = Patches(np.c_[points, NORMAL_WEIGHT * normals], areas.astype(np.float32))
    offsets = [_offsets(plain, scale, count) for scale, count in SCALES.items()]
    bulges = [BULGE_WEIGHT * dot(offset, normals) for offset in offsets]
    columns = [plain.values, OFFSET_WEIGHT * np.hstack(offsets), *bulges]
    return Patches(np.column_stack(columns).astype(np.float32), plain.areas)


def turned(values: Array, turns: Array) -> Array:
    """Rows of values under one orthogonal matrix, or under each of a stack."""
    matrices = np.tile(np.eye(values.shape[-1], dtype=np.float32), (*turns.shape[:-2], 1, 1))
    for start in range(0, VECTORS, 3):
        matrices[..., start : start + 3, start : start + 3] = turns
    return values @ matrices


def _offsets(patches: Patches, scale: float, count: int) -> Array:
    """From each patch to the centroid of the surface near it."""
    points, areas = patches.points, patches.areas
    if count < len(points):
        pooling = patches.pooling(count)
        points, areas = pooling @ points, (pooling > 0) @ areas
    moments = np.c_[points * areas[:, None], areas]
    blocks = np.array_split(patches.points, PATCHES * count // BLOCK)
    sums = np.vstack([gaussian_kernel(block, points, scale) @ moments for block in blocks])
    return (sums[:, :3] / sums[:, 3:] - patches.points) / scale


def side_weight(area: float, count: int) -> float:
    """The weight on normals at which opposite ones are as far apart as neighbouring patches."""
    return float(np.sqrt(area / count)) / 2


def _averaging(owners: Array, weights: Array, count: int) -> csr_array:
    shares = (weights / np.bincount(owners, weights)[owners]).astype(np.float32)
    return csr_array((shares, (owners, np.arange(len(owners)))), (count, len(owners)))

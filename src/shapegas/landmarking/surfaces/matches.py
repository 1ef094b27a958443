"""Which patches of two surfaces go together, and how unlike they are. A row is a patch's values."""

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.meshes import dot
from shapegas.geometry.rows import gaussian_kernel, nearest_rows
from shapegas.landmarking.surfaces.patches import Patches

FEATURE_BLUR = 0.12  # at least: positions come together as the template bends, but features do not
BALANCE = 0.6  # 1 would make every patch match exactly its share; less forgives missing parts


def soft_matches(own: Array, theirs: Array, blur: float, supply: Array) -> tuple[Array, Array]:
    """The mean position and normal of what each row is like, and how far to trust it; by pose.

    Rows compete for their matches, so that the template covers the specimen. Each call is one more
    step of Sinkhorn's balancing, and updates `supply`.
    """
    widths = np.full(own.shape[-1], max(blur, FEATURE_BLUR), np.float32)
    widths[:3] = blur
    means, trust = np.empty_like(own[..., :6]), np.empty_like(supply)
    batch = max(1, 2**17 // own.shape[1] ** 2)  # poses that fit in the processor's cache
    for start in range(0, len(own), batch):
        some = slice(start, start + batch)
        alike = gaussian_kernel(own[some] / widths, theirs[some] / widths, 1)
        demand = (alike @ supply[some] + 1e-6) ** -BALANCE
        supply[some] = (demand.swapaxes(1, 2) @ alike + 1e-6).swapaxes(1, 2) ** -BALANCE
        sums = alike @ np.concatenate([theirs[some, :, :6] * supply[some], supply[some]], axis=-1)
        means[some], trust[some] = sums[..., :6] / sums[..., 6:], sums[..., 6:] * demand
    return means, np.minimum(1, trust / trust.mean(axis=1, keepdims=True))


def misfit(first: Array, second: Array, count: int) -> Array:
    """From the first few patches of each to all those of the other."""
    there = dissimilarity(first[..., :count, :], second)
    back = dissimilarity(second[..., :count, :], first)
    return (there + back).mean(axis=-1) / 2


def dissimilarity(some: Array, every: Array) -> Array:
    """How unlike each patch is to its likest. A slide along the surface costs nothing."""
    gaps = some - np.take_along_axis(every, nearest_rows(some, every)[..., None], axis=-2)
    return dot(gaps[..., :3], Patches.normals_in(some)) ** 2 + dot(gaps[..., 3:], gaps[..., 3:])


def counterparts(first: Array, second: Array) -> Array:
    """The likest rows, for surfaces that already lie together: position then counts for more."""
    emphasis = np.where(np.arange(first.shape[1]) < 3, 1, 0.6).astype(np.float32)
    return nearest_rows(first * emphasis, second * emphasis)

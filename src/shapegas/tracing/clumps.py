"""Parting a clump of touching objects at its necks."""

import numpy as np
from scipy import ndimage

from shapegas.arrays import Mask
from shapegas.tracing.morphology import connected_components, fill_holes

_NECK = 0.1  # a neck is narrower, by this share, than the bodies on both its sides


def split_clump(clump: Mask) -> list[Mask]:
    """The bodies between the necks, or none if there is only one."""
    from skimage.morphology import local_maxima, reconstruction
    from skimage.segmentation import watershed

    holes, areas = connected_components(fill_holes(clump) & ~clump)
    thickest = ndimage.distance_transform_edt(np.pad(clump, 1)).max()
    solid = clump | ((areas < 0.02 * thickest**2)[holes] & (holes > 0))  # glints, not gaps
    depth = ndimage.distance_transform_edt(np.pad(solid, 1))[1:-1, 1:-1]
    levelled = reconstruction((1 - _NECK) * depth - 0.5, depth)
    centres, areas = connected_components(local_maxima(levelled) & (depth > 0.35 * depth.max()))
    if len(areas) < 3:
        return []
    bodies = watershed(-depth, centres, mask=solid, connectivity=2)
    return [bodies == label for label in range(1, len(areas))]

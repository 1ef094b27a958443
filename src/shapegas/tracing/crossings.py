"""A label that another is painted across, as a lung is by a collarbone, made whole again."""

import numpy as np
from scipy import ndimage

from shapegas.arrays import Array, Mask

MOST_NEIGHBOURS = 12  # those with the longest borders
SPAN = 3  # the radius of the disc that bridges a band, over half the band's width
DEEP = 1.5  # widths: a shallower notch is only where a neighbour presses in
CRUMB = 0.002  # of the label


def whole_label(values: Array, label: int) -> tuple[Mask, list[float]]:
    """Its pixels or voxels, with those that other labels hide; and which labels those are.

    Another label hides it where it is a thinner band that cuts it in two. In a flat picture, where
    things lie over each other, a band that runs deep into it does so too.
    """
    whole = values == label
    if not whole.any():
        return whole, []
    (box,) = ndimage.find_objects(whole.view(np.uint8))
    box = tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in box)
    near, own, crossing = values[box], whole[box].copy(), []
    pieces = ndimage.label(own, np.ones((3,) * own.ndim))[0]
    pieces[(np.bincount(pieces.ravel()) < CRUMB * own.sum())[pieces]] = 0
    if own.ndim == 3 and len(np.unique(pieces)) < 3:
        return whole, []
    others, borders = np.unique(near[ndimage.binary_dilation(own) & ~own], return_counts=True)
    thickness = _half_width(own) if others.any() else 0
    for other in filter(None, others[np.argsort(-borders)][:MOST_NEIGHBOURS]):
        half = _half_width(near == other)
        if half >= thickness:
            continue
        bands, count = ndimage.label(_closed(own, SPAN * half) & (near == other))
        for band in (bands == number for number in range(1, count + 1)):
            joins = np.count_nonzero(np.unique(pieces[ndimage.binary_dilation(band)])) > 1
            if joins or (own.ndim == 2 and _is_deep_notch(band, own, half)):
                whole[box] |= band
                crossing.append(other.item())
    return whole, sorted(set(crossing))


def _is_deep_notch(band: Mask, own: Mask, half: float) -> bool:
    """A band that the label wholly encloses is a hole, and no notch."""
    if band.sum() < DEEP * (2 * half) ** 2 * np.pi / 4 or half < 2:
        return False
    return bool((ndimage.binary_dilation(band) & ~band & ~own).any())


def _half_width(mask: Mask) -> float:
    return float(ndimage.distance_transform_edt(np.pad(mask, 1)).max())


def _closed(mask: Mask, radius: float) -> Mask:
    margin = int(radius) + 2
    grown = ndimage.distance_transform_edt(~np.pad(mask, margin)) <= radius
    return (ndimage.distance_transform_edt(grown) > radius)[(slice(margin, -margin),) * mask.ndim]


def crossing_note(labels: list[float]) -> tuple[str, ...]:
    named = " and ".join(f"{label:g}" for label in labels)
    return (f"it was made whole where label {named} crosses it",) if labels else ()

"""The parts of an object that its main colour misses: a dark stalk, a pale fin, a black margin."""

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.pictures.pixels import border
from shapegas.tracing.background import Contrast
from shapegas.tracing.morphology import connected_components, dilate

_SIDES = np.array([[-1, 0], [1, 0], [0, -1], [0, 1]])


def appendages_of(
    field: Array, contrast: Contrast, body: Mask, least: float, on_frame: Mask
) -> Mask:
    """Where the field is above 1 beside the body, over at `least` this share of the body's area.

    A shadow is left out: its edge is soft, or it is dark, colourless and hugs one side of the body.
    So is what reaches the picture's frame, which is that part of the border that is `on_frame`.
    """
    size = np.sqrt(np.count_nonzero(body))
    blur = 2 + int(size / 200)  # the width of a sharp edge
    near_body = dilate(body, blur)
    labels, areas = connected_components((field > 1) & ~near_body)
    possible = areas > least * size**2
    possible[border(labels)] = True  # the rest of it is out of view
    possible[border(labels)[on_frame]] = False  # a sleeve, a clamp or the table's edge
    possible &= areas > 16
    if not possible.any():
        return np.zeros_like(body)
    parts = possible.take(labels)
    inner = np.flatnonzero(parts)
    places = np.flatnonzero(parts & dilate(~parts, 1))  # their edges
    owners = labels.take(places)

    def summed(values: Array) -> Array:
        return np.bincount(owners, values, len(areas))

    def total(values: Array) -> Array:
        return np.bincount(labels.take(inner), values.take(inner), len(areas))

    def beside(values: Array, steps: int) -> Array:
        """The values above, below, left and right of each of the places."""
        offsets = steps * _SIDES @ (labels.shape[1], 1)
        return values.take(places + offsets[:, None], mode="clip")

    touching = beside(near_body, 1)
    exposed = (beside(labels, 1) == 0) & ~touching
    contact, free = summed(touching.sum(axis=0)), summed(exposed.sum(axis=0))
    strength = total(field)[owners] / areas[owners]
    within = np.where(beside(labels, -blur) > 0, beside(field, -blur), field.take(places))
    steep = within - beside(field, blur + 1) > 0.55 * np.maximum(within, strength)
    sharp = summed((exposed & steep).sum(axis=0)) / np.maximum(free, 1)
    possible &= (contact > 0) & (sharp >= 0.6)

    shady = total(contrast.light) + 2 * total(contrast.colour) < 0
    # Any sliver of shadow has a steep edge, so a dark margin must be wide, and sharp all along.
    margin = possible & shady & (areas > 1.5 * blur * contact) & (sharp > 0.75)
    facing = np.array([summed(side)[margin].sum() for side in exposed])
    all_round = facing.sum() > 0.6 * size and np.abs(facing @ _SIDES).sum() < 0.35 * facing.sum()
    juts = (free > 2.2 * contact) | (areas > 0.2 * size * contact)
    kept = possible & (juts | ~shady | (margin & all_round))
    return dilate(kept.take(labels), blur + 1) if kept.any() else np.zeros_like(body)

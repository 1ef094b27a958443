"""Telling masks and label images from photos, and making a mask where the user asks for one."""

from functools import reduce

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.errors import ShapegasError
from shapegas.options import CHANNELS, ReadOptions
from shapegas.pictures.pixels import border, eight_bit


def channel_of(pixels: Array, name: str) -> Array:
    """One plane of (rows, columns, channels), in the picture's own range."""
    colours = without_alpha(pixels)
    if name == "alpha" and colours.shape == pixels.shape:
        raise ShapegasError("it has no alpha channel")
    if name == "alpha":
        return pixels[..., -1]
    if name == "saturation":
        return colours.max(axis=2) - colours.min(axis=2)
    if colours.shape[2] == 1:
        return colours[..., 0]
    if name == "grey":
        return colours.mean(axis=2, dtype=np.float32)
    return colours[..., CHANNELS.index(name) - 1]


def without_alpha(pixels: Array) -> Array:
    return pixels[..., : 3 if pixels.shape[2] > 2 else 1]


def as_mask(pixels: Array, options: ReadOptions) -> Array | None:
    """The objects in 8-bit white on black, if the picture or the user says just where they are."""
    colours = without_alpha(pixels)
    if options.label is not None:
        chosen = (colours == options.label).all(axis=2)
        if not chosen.any():
            raise ShapegasError(f"no pixel has the label {options.label}")
        return _white(chosen)
    if options.threshold is not None:
        above = np.subtract(channel_of(pixels, "grey"), options.threshold, dtype=np.float32)
        above *= (-500 if _is_ground(above > 0) else 500) / (np.abs(above).max() or 1)
        return (above + 127.99).clip(0, 255).astype(np.uint8)
    if colours.shape != pixels.shape:
        alpha = pixels[..., -1]
        opaque = alpha > alpha.max() / 2
        if 0 < opaque.mean() < 0.99 and not border(opaque).all():
            return eight_bit(alpha)
    if _is_two_valued(colours[::8, ::8]) and _is_two_valued(colours):
        other = _differs(colours, colours[0, 0])
        return _white(~other if _is_ground(other) else other)
    return None


def _is_two_valued(colours: Array) -> bool:
    other = _differs(colours, colours[0, 0])
    second = colours[np.unravel_index(other.argmax(), other.shape)]
    return not (other & _differs(colours, second)).any()


def _differs(colours: Array, colour: Array) -> Mask:
    return reduce(
        np.logical_or, (colours[..., index] != value for index, value in enumerate(colour))
    )


def _is_ground(mask: Mask) -> bool:
    """By its share of the border. The corners count most, as even a tight crop leaves them free."""
    return bool(border(mask).mean() + mask[[0, 0, -1, -1], [0, -1, 0, -1]].mean() > 1)


def _white(mask: Mask) -> Array:
    return mask * np.uint8(255)

"""Colours that stay apart for colour-blind readers."""

from collections.abc import Sequence

import numpy as np

from shapegas.arrays import Array

INK, GREY, FAINT, WASH, BONE = "#1f2933", "#8a949e", "#c9d0d6", "#eef2f5", "#efe9dc"
BLUE, RED = "#0072b2", "#d55e00"

# Okabe and Ito's set, with its yellow darkened for white paper. Symbols tell further groups apart.
GROUPS = (BLUE, "#e69f00", "#009e73", RED, "#cc79a7", "#56b4e9", "#3b3b3b", "#b5a800")
SYMBOLS = ("o", "^", "s", "D", "v")

AMOUNT = ("#ecdc7e", "#85c99f", "#38a3b5", "#2a62a8", "#2b2266")  # light to dark
SIGNED = ("#1b4f8f", "#6aaed6", "#fbfbfb", "#f0a070", "#a5330f")
IN_AND_OUT = ("#1b4f8f", "#6aaed6", BONE, "#f0a070", "#a5330f")
LOOP = ("#3b2a8c", "#1f78d1", "#5cd0e6", "#f4e04d", "#f08c1a", "#b8254f", "#3b2a8c")
PALE_LOOP = ("#9f95cf", "#8dbbea", "#aee6f0", "#f8efac", "#f7c389", "#dc91a6", "#9f95cf")


def ramp_pixels(stops: Sequence[str], fractions: Array) -> Array:
    """Red, green and blue bytes at fractions of the way along evenly spaced stops."""
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    places = np.linspace(0, 1, len(stops))
    mixed = [np.interp(fractions, places, channel) for channel in channels]
    return np.stack(mixed, axis=-1).round().astype(np.uint8)


def ramp(stops: Sequence[str], count: int) -> list[str]:
    return ["#" + rgb.tobytes().hex() for rgb in ramp_pixels(stops, np.linspace(0, 1, count))]

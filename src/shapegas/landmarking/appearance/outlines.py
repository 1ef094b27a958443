"""Which landmarks follow one another along an outline, and what the outlines enclose."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from shapegas.arrays import Array

SHARPEST_USUAL_TURN = np.radians(50)
JUMP = 4  # times the usual step: the start of another curve
_CANVAS, _PIXELS_PER_RADIUS = 400, 40


def find_links(mean: Array, labels: Sequence[str]) -> Array:
    """Pairs of neighbours. Labels such as `inner-3` name their outline; else the mean shows it.

    Points that lie on no smooth line, such as the joints of a wing's veins, get no links.
    """
    stems = groupby(range(len(mean)), lambda i: re.sub(r"\d+$", "", labels[i]))
    runs = [np.array(list(run)) for _, run in stems]
    if sum(len(run) for run in runs if len(run) > 3) < len(mean) / 2:
        runs = [np.arange(len(mean))]
    links: list[tuple[int, int]] = []
    while runs:
        run = runs.pop(0)
        count, closed = _first_curve(mean[run])
        curve = run[:count]
        steps = np.diff(mean[curve])
        turns = np.abs(np.angle(steps[1:] * steps[:-1].conj()))
        if count > 3 and np.median(turns) < SHARPEST_USUAL_TURN:
            links += zip(curve if closed else curve[:-1], np.roll(curve, -1))
        if count < len(run):
            runs.insert(0, run[count:])
    return np.array(links, int).reshape(-1, 2)


def neighbours(links: Array, count: int) -> Array:
    """(2, landmarks): the one before and the one after, or the landmark itself."""
    beside = np.tile(np.arange(count), (2, 1))
    beside[0, links[:, 1]], beside[1, links[:, 0]] = links.T
    return beside


def curves(links: Array) -> list[Array]:
    """The landmarks of each outline. Those of a closed one end with the first again."""
    breaks = np.flatnonzero(links[1:, 0] != links[:-1, 1]) + 1
    return [np.append(part[:, 0], part[-1, 1]) for part in np.split(links, breaks) if len(part)]


def insideness(mean: Array, links: Array, places: Array, blur: float) -> Array:
    """From 0 to 1, about a mean of unit radius. An outline within another makes a hole."""
    middle = _CANVAS / 2 * (1 + 1j)
    filled = np.zeros((_CANVAS, _CANVAS), bool)
    for curve in curves(links) or [np.argsort(np.angle(mean))]:
        corners, image = mean[curve] * _PIXELS_PER_RADIUS + middle, Image.new("1", filled.shape)
        ImageDraw.Draw(image).polygon(list(zip(corners.real + 0.5, corners.imag + 0.5)), fill=1)
        filled ^= np.asarray(image)
    soft = ndimage.gaussian_filter(filled, blur * _PIXELS_PER_RADIUS, output=np.float32)
    at = places * _PIXELS_PER_RADIUS + middle
    return ndimage.map_coordinates(soft, [at.imag, at.real], order=1)


def _first_curve(points: Array) -> tuple[int, bool]:
    """How many points it takes to come round to the first one, or to jump; and which it was."""
    steps = np.diff(points)
    lengths, away = np.abs(steps), np.abs(points - points[0])
    for last in range(3, len(points)):
        usual = max(np.median(lengths[:last]), lengths[0], lengths[last - 1])
        final = last == len(steps)
        near = away[last] < min((2.5 if final else 1.5) * usual, away[:last].max())
        # The other side of a thin part passes near the first point too, but the other way.
        onward = abs(np.angle(steps[last - 1] * steps[0].conj())) < np.radians(120)
        unfinished = len(steps) - last < 4 or away[last + 1] < away[last] / 2
        if near and (final or (onward and not unfinished)):
            return last + 1, True
        if not final and lengths[last] > JUMP * usual:
            return last + 1, False
    return len(points), False

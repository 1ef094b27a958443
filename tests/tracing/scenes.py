"""Pictures whose true outlines are known."""

import numpy as np
from scipy import ndimage

from shapegas.geometry.curves import at_indices, nearest_indices, resample
from shapegas.synthetic.camera import silhouette

SIZE = (320, 240)
Y, X = np.mgrid[: SIZE[1], : SIZE[0]]
WHITE = (235, 235, 230)


def blob(centre=(160, 120), radii=(100, 60), lobes=0.12):
    """A lopsided oval, which no turn or flip maps onto itself."""
    angle = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    radius = 1 + lobes * (np.sin(3 * angle) + 0.5 * np.cos(2 * angle + 1))
    return centre + radius[:, None] * np.stack([np.cos(angle), np.sin(angle)], axis=1) * radii


def cover(*outlines, size=SIZE):
    return np.max([np.asarray(silhouette(outline, size)) / 255 for outline in outlines], axis=0)


def photo(inside, colour, background=WHITE, shadow=0.0, softness=5, patch=None, noise=2):
    """`patch` is a mask and the colour that the object has there."""
    colours = np.ones((*inside.shape, 3)) * colour
    if patch:
        colours[patch[0]] = patch[1]
    shade = 1 - shadow * np.roll(ndimage.gaussian_filter(inside, softness), (7, 8), axis=(0, 1))
    pixels = inside[..., None] * colours + ((1 - inside) * shade)[..., None] * background
    light = 1 + (X - 160) / 2000 - 0.3 * ((X - 160) ** 2 + (Y - 120) ** 2) / 200**2
    pixels = pixels * light[..., None] + np.random.default_rng(0).normal(0, noise, pixels.shape)
    return pixels.clip(0, 255).astype(np.uint8)


def distances(points, line, closed=True):
    return np.linalg.norm(
        points - at_indices(line, nearest_indices(line, points, closed), closed), axis=1
    )


def gap(one, other):
    """The furthest that either outline lies from the other."""
    return max(distances(resample(a, 300), b).max() for a, b in ((one, other), (other, one)))

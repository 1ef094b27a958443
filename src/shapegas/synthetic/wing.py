"""Wings of a small fly under a microscope. The landmarks are where veins meet or end."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from shapegas.arrays import Array, Points
from shapegas.geometry.plane import as_complex, as_points
from shapegas.synthetic.camera import silhouette
from shapegas.synthetic.hand import Drawn

SIZE = 900, 500
_FINE = 3  # lines are drawn this much finer than the pixels
# In wing lengths, with y up. Names that start with _ only guide the curves.
_KNOTS = {
    **{"_hinge": 0.0 + 0.0j, "_collar": 0.012 + 0.04j, "humeral break": 0.11 + 0.088j},
    **{"L1 end": 0.27 + 0.135j, "_front": 0.56 + 0.172j, "L2 end": 0.84 + 0.135j},
    **{"_shoulder": 0.955 + 0.078j, "L3 end": 1.0 + 0.005j, "L4 end": 0.978 - 0.082j},
    **{"_corner": 0.86 - 0.185j, "L5 end": 0.67 - 0.245j, "_back": 0.42 - 0.25j},
    **{"_lobe": 0.235 - 0.19j, "_notch": 0.155 - 0.095j, "_flap": 0.06 - 0.075j},
    **{"_root": 0.1 + 0.022j, "fork": 0.22 + 0.048j, "_L2": 0.55 + 0.108j, "_L3": 0.72 + 0.03j},
    **{"anterior cross top": 0.375 + 0.036j, "anterior cross foot": 0.382 - 0.014j},
    **{"posterior cross top": 0.6 - 0.04j, "posterior cross foot": 0.58 - 0.142j},
    **{"L5 base": 0.19 - 0.03j, "_L1": 0.19 + 0.082j, "_L5": 0.38 - 0.085j, "_L4": 0.21 + 0.0j},
}
_MARGIN = list(_KNOTS)[:15]
_VEINS = (  # the width at the start and at the end, and the knots
    (0.013, 0.005, _MARGIN[:9]),
    (0.014, 0.007, ["_hinge", "_root", "_L1", "L1 end"]),
    (0.007, 0.004, ["fork", "_L2", "L2 end"]),
    (0.009, 0.004, ["_root", "fork", "anterior cross top", "_L3", "L3 end"]),
    (0.006, 0.004, ["_hinge", "_L4", "anterior cross foot", "posterior cross top", "L4 end"]),
    (0.008, 0.003, ["_hinge", "L5 base", "_L5", "posterior cross foot", "L5 end"]),
    (0.005, 0.005, ["anterior cross top", "anterior cross foot"]),
    (0.005, 0.005, ["posterior cross top", "posterior cross foot"]),
    (0.004, 0.004, ["_L4", "L5 base"]),
    (0.005, 0.004, ["humeral break", "_root"]),
)


@dataclass(frozen=True, eq=False)
class Wing(Drawn):
    """`group` is "north" or "south". Northern wings are broader, with a cross vein further out."""

    veins: tuple[Points, ...]


def wings(count: int, seed: int = 0) -> list[Wing]:
    """In turn from the north and from the south."""
    random = np.random.default_rng(seed)
    return [_wing(random, ("north", "south")[number % 2]) for number in range(count)]


def _wing(random: np.random.Generator, group: str) -> Wing:
    north = (1 if group == "north" else -1) + random.normal(0, 0.5)
    knots = np.array(list(_KNOTS.values()))
    knots += np.array(["posterior" in name for name in _KNOTS]) * north * (0.012 - 0.002j)
    knots += random.normal(0, 0.005, len(knots)) + 0.0015j * random.standard_normal(len(knots))
    knots = knots.real + 1j * knots.imag * (
        1 + 0.02 * north + random.normal(0, 0.04) * (knots.real - 0.5)
    )
    turn = 0.8 * SIZE[0] * np.exp(complex(*random.normal(0, [0.03, 0.06])))
    middle = complex(*np.divide(SIZE, 2) + random.normal(0, 8, 2))
    at = dict(zip(_KNOTS, middle + turn * (knots - 0.5 + 0.04j).conj()))
    labels = tuple(name for name in _KNOTS if name[0] != "_")
    outline = _through([at[name] for name in (*_MARGIN, _MARGIN[0])], 400)[:-1]
    veins = tuple(_through([at[name] for name in names], 120) for *_, names in _VEINS)
    return Wing(
        outline, as_points(np.array([at[name] for name in labels])), labels, group, SIZE, veins
    )


def _through(knots: list[complex], count: int) -> Points:
    from scipy.interpolate import CubicSpline

    along = np.append(0, np.cumsum(np.abs(np.diff(knots))))
    curve = CubicSpline(along, as_points(np.array(knots)), bc_type="natural")
    return np.asarray(curve(np.linspace(0, along[-1], count)))


def micrograph(wing: Wing, seed: int = 0) -> Array:
    """An 8-bit RGB picture by transmitted light, in which each layer takes away some of it."""
    random, (width, height) = np.random.default_rng(seed), wing.size
    length = float(np.ptp(wing.outline[:, 0]))
    membrane = np.asarray(silhouette(wing.outline, wing.size), np.float32) / 255
    veins, hairs = _veins(wing, length), _hairs(wing, length, random)
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    clouds = Image.fromarray(random.integers(0, 255, (7, 12, 3), np.uint8))
    clouds = clouds.resize(wing.size, Image.Resampling.BICUBIC)
    tint = (0.16, 0.23, 0.38) + (np.asarray(clouds) / 255 - 0.5).mean(2, keepdims=True) * 0.16
    tint = tint + (np.asarray(clouds) / 255 - 0.5) * 0.035
    depth = membrane[..., None] * tint * (1 + 1.2 * np.exp(-4 * (x + 0.8).clip(0)))[..., None]
    for layer, blur, colour in [
        (veins, 0.8, (0.8, 1.15, 1.6)),
        (veins, 5, (0.25, 0.38, 0.62)),
        (hairs, 0.5, (0.7, 0.8, 0.95)),
    ]:
        blurred = layer.reduce(_FINE).filter(ImageFilter.GaussianBlur(blur))
        depth = depth + np.asarray(blurred)[..., None] / 255 * colour
    light = 1 - 0.05 * (x * x + y * y) + 0.02 * (x * random.normal() + y * random.normal())
    pixels = light[..., None] * random.normal((236, 237, 235), 2) * np.exp(-depth)
    return (pixels + random.normal(0, 1.5, (height, width, 1))).clip(0, 255).astype(np.uint8)


def _veins(wing: Wing, length: float) -> Image.Image:
    image = Image.new("L", (_FINE * wing.size[0], _FINE * wing.size[1]))
    pen = ImageDraw.Draw(image)
    pen.line(_fine(as_complex(wing.outline)), 130, _FINE)
    for (first, last, _), vein in zip(_VEINS, wing.veins):
        line = as_complex(vein)
        for start, end, width in zip(line, line[2:], np.linspace(first, last, len(line))):
            pen.line(_fine(np.array([start, end])), 255, round(_FINE * length * width))
    return image


def _hairs(wing: Wing, length: float, random: np.random.Generator) -> Image.Image:
    """Tiny ones all over the membrane, and bristles along the margin."""
    image = Image.new("L", (_FINE * wing.size[0], _FINE * wing.size[1]))
    pen, rim = ImageDraw.Draw(image), as_complex(wing.outline)
    for root in as_complex(random.random((14_000, 2)) * wing.size):
        pen.line(_fine(root + np.array([0, 0.005 * length * (1 + 0.3j)])), 70, 2)
    cover = silhouette(wing.outline, wing.size).resize(image.size)
    pen = ImageDraw.Draw(image := Image.composite(image, Image.new("L", image.size), cover))
    for number, (root, step) in enumerate(zip(rim[10:-25], np.diff(rim)[10:-25])):
        slant = 0.5 if number < 0.46 * len(rim) else 2.4  # all lean towards the tip
        bristle = 0.011 * length * step / abs(step) * np.exp(-1j * random.normal(slant, 0.1))
        pen.line(_fine(np.array([root, root + bristle])), 200 if slant < 1 else 90, 2)
    return image


def _fine(line: Array) -> list[float]:
    return list((_FINE * (as_points(line) + 0.5) - 0.5).ravel().tolist())

"""Drawn wings: a pale blade with dark veins, whose junctions are the landmarks."""

import numpy as np
from PIL import Image, ImageDraw

LABELS = ("base", "fork", "upper", "lower", "tip", "edge")
JUNCTIONS = np.array([-85 + 5j, -35 - 5j, 15 - 35j, 25 + 15j, 85 - 15j, 40 + 48j])
VEINS = ((0, 1), (1, 2), (1, 3), (2, 3), (2, 4), (3, 5))
SIZE = 260, 200
BOW = 0.18  # of the vein from `upper` to `tip`, as a share of its chord
FINE = 3


def vein(start, end, bow, count=30):
    along = np.linspace(0, 1, count)
    return start + (end - start) * (along - 4j * bow * along * (1 - along))


def wing(seed, wobble=3.0):
    """A photo, and its landmarks."""
    random = np.random.default_rng(seed)
    noise = random.standard_normal((8, 2)) @ [1, 1j]
    turn, centre = np.exp(0.04 * noise[0]), 130 + 90j + 4 * noise[1]
    points = centre + turn * (JUNCTIONS + wobble * noise[2:])
    image = Image.new("RGB", (FINE * SIZE[0], FINE * SIZE[1]), (225, 228, 230))
    pen, angles = ImageDraw.Draw(image), np.linspace(0, 2 * np.pi, 60)

    def fine(line):
        return [(FINE * (z.real + 0.5) - 0.5, FINE * (z.imag + 0.5) - 0.5) for z in line]

    pen.polygon(fine(centre + turn * (105 * np.cos(angles) + 70j * np.sin(angles))), (200, 170, 90))
    for a, b in VEINS:
        line = vein(points[a], points[b], BOW * ((a, b) == (2, 4)))
        pen.line(fine(line), (70, 45, 20), 3 * FINE, "curve")
    pixels = np.array(image.reduce(FINE)) + random.normal(0, 2, (*SIZE[::-1], 1))
    return pixels.clip(0, 255).astype(np.uint8), np.stack([points.real, points.imag], axis=1)


def saved_wings(folder, count):
    """Their landmarks, by name and label."""
    folder.mkdir(parents=True)
    truth = {}
    for number in range(count):
        photo, points = wing(number)
        Image.fromarray(photo).save(folder / f"w{number:02}.png")
        truth[f"w{number:02}"] = dict(zip(LABELS, points))
    return truth


def as_array(named):
    return np.array([list(points.values()) for points in named.values()])


def first(named, count):
    return dict(list(named.items())[:count])

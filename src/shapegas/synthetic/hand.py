"""Articulated hands. They are laid out in palm widths, fingers up, and then put in a picture."""

from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array, Points

FINGERS = ("thumb", "index", "middle", "ring", "little")
_KNUCKLES = np.array([[-0.50, 0.50], [-0.37, 1.08], [-0.11, 1.13], [0.15, 1.09], [0.39, 0.98]])
_LENGTHS = np.array([0.58, 0.80, 0.89, 0.82, 0.64])
_HALF_WIDTHS = np.array([0.125, 0.112, 0.114, 0.108, 0.098])
_FAN = np.radians([28, 12, 10, 15])  # between neighbouring fingers, at rest
_ALONG = np.array([0.14, 0.45, 0.85])  # where a finger's side has a knot
_TAPER = np.array([1.0, 0.98, 0.83])
_STEPS = 10  # outline points from one knot to the next


@dataclass(frozen=True, eq=False)
class Drawn:
    """In a picture of `size` (width, height). A hand's landmarks lie on its outline, in order."""

    outline: Points
    landmarks: Points
    labels: tuple[str, ...]
    group: str
    size: tuple[int, int]


def hands(count: int, seed: int = 0, *, spread: float = 1.0, size: int = 400) -> list[Drawn]:
    """Hands that are in turn "slender" and "broad", each in a square of `size` pixels.

    `spread` scales the angles between fingers: at 0.1 they nearly touch.
    """
    random = np.random.default_rng(seed)
    return [_hand(random, ("slender", "broad")[index % 2], spread, size) for index in range(count)]


def _hand(random: np.random.Generator, group: str, spread: float, size: int) -> Drawn:
    build = (1 if group == "broad" else -1) + random.normal(0, 0.3)
    lengths = _LENGTHS * (1 - 0.06 * build) * random.normal(1, 0.02, 5)
    fan = _FAN * spread * random.uniform(0.6, 1.4) * random.uniform(0.75, 1.25, 4)
    fan[0] += np.radians(22)  # the thumb never lies along the palm
    angles = np.append(0, np.cumsum(fan)) - fan[:2].sum() + random.normal(0, 0.03)
    names, knots = zip(*_knots(angles, lengths))

    turn = random.normal(0, 0.12)
    to_picture = np.array([[np.cos(turn), np.sin(turn)], [np.sin(turn), -np.cos(turn)]])
    outline = _smooth_ring(np.array(knots) * [1 + 0.05 * build, 1]) @ to_picture
    outline -= (outline.min(axis=0) + outline.max(axis=0)) / 2
    outline = size * (0.5 + random.uniform(-0.02, 0.02, 2) + random.uniform(0.3, 0.35) * outline)
    landmarks = outline[[_STEPS * index for index, name in enumerate(names) if name]]
    return Drawn(outline, landmarks, tuple(filter(None, names)), group, (size, size))


def _knots(angles: Array, lengths: Array) -> list[tuple[str, Array]]:
    """Points round the hand, thumb first. Those with a name are its landmarks."""
    ahead = np.stack([np.sin(angles), np.cos(angles)], axis=1)
    across = _HALF_WIDTHS[:, None] * np.stack([np.cos(angles), -np.sin(angles)], axis=1)
    axes = _KNUCKLES[:, None] + _ALONG[:, None] * (lengths[:, None] * ahead)[:, None]
    left, right = (axes + side * _TAPER[:, None] * across[:, None] for side in (-1, 1))
    tips = _KNUCKLES + lengths[:, None] * ahead
    webs = (right[:-1, 0] + left[1:, 0]) / 2 - 0.05 * (ahead[:-1] + ahead[1:])
    webs[0] = -0.455, 0.70

    knots = [("wrist-thumb", (-0.31, -0.16)), ("", (-0.33, 0.04)), ("", (-0.47, 0.25))]
    for index, finger in enumerate(FINGERS):
        cap = tips[index] - 0.3 * _HALF_WIDTHS[index] * ahead[index]
        rising = [*left[index], cap - 0.58 * across[index]]
        falling = [cap + 0.58 * across[index], *right[index, ::-1][: 2 if index == 0 else 3]]
        knots += zip(["", f"{finger}-joint", "", ""], rising)
        knots += [(f"{finger}-tip", tips[index]), *(("", point) for point in falling)]
        if index < len(webs):
            knots.append((f"{finger}-web", webs[index]))
        if index == 0:
            knots.append(("", (-0.47, 0.92)))
    knots += [("", (0.50, 0.72)), ("", (0.46, 0.34)), ("", (0.35, 0.04))]
    knots += [("wrist-little", (0.33, -0.16)), ("", (0.2, -0.2)), ("", (-0.18, -0.2))]
    return [(name, np.asarray(point)) for name, point in knots]


def _smooth_ring(knots: Points) -> Points:
    """A cubic through the knots. Short tangents beside short spans keep it from looping."""
    spans = np.roll(knots, -1, axis=0) - knots
    lengths = np.linalg.norm(spans, axis=1, keepdims=True)
    # The long side of a knot sets its direction, so that the sides of fingers stay straight.
    heading = spans + np.roll(spans, 1, axis=0)
    heading /= np.linalg.norm(heading, axis=1, keepdims=True)
    reach = np.minimum(lengths, 2 * np.roll(lengths, 1, axis=0))
    reach_back = np.minimum(lengths, 2 * np.roll(lengths, -1, axis=0))
    leaving, arriving = reach * heading, reach_back * np.roll(heading, -1, axis=0)
    t = np.linspace(0, 1, _STEPS, endpoint=False)
    basis = np.stack([t * t * (3 - 2 * t), t * (1 - t) ** 2, t * t * (t - 1)], axis=1)
    return (knots[:, None] + basis @ np.stack([spans, leaving, arriving], axis=1)).reshape(-1, 2)

"""From heat maps to a shape: its pose in a wide look, then each landmark in a close one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import linalg, ndimage

from shapegas.arrays import Array
from shapegas.geometry.plane import as_points, lattice
from shapegas.landmarking.appearance.aam import box_centre
from shapegas.landmarking.appearance.model import facing
from shapegas.landmarking.appearance.prior import spread
from shapegas.landmarking.examples.heat_maps import HeatMaps, Lesson
from shapegas.landmarking.examples.looks import (
    Look,
    PatchWindow,
    close_window,
    look_at,
    wide_window,
)
from shapegas.landmarking.examples.variation import Variation
from shapegas.pictures.picture import Picture
from shapegas.runtime.workers import Workers

RADII = 1.7 * np.exp(0.17 * np.arange(13))  # patches
ANGLES = 0.2 * np.arange(-4, 5)
POSE_SITES = 24
UNUSUAL = 0.02  # heat that a pose loses for each unit of its log odds
SIZE_SPREAD, ANGLE_SPREAD = 0.5, 0.3
CLEARLY = 1.3  # times the heat, to take a side or a turn that the examples did not show
SURE, FAINT = 0.6, 0.4  # heats: with less, the other side is tried, and then every quarter turn
EVIDENCE = 11  # log odds for each unit of heat
TAILS = 8  # degrees of freedom, of the shape model's say on one landmark
ROUNDS = 8
ADAPTING_ROUNDS, SUREST = 2, 0.75
TRIED_EVERY_WAY = 2  # photos: if none is turned, the rest of those to learn from need not be


class Sighting(NamedTuple):
    """`deviations` are each landmark's, in radii. `heat` is the mean at the landmarks."""

    look: Look
    shape: Array
    deviations: Array
    heat: float


def find(
    maps: HeatMaps, picture: Picture, sides: Array, box: Array | None
) -> tuple[Sighting, Sighting]:
    """In a wide look, and in a close one. `sides` is the factor by which each must be better."""
    first = _in_box(maps, picture, sides, box) if box is not None else _search(maps, picture, sides)
    centre, turn = maps.variation.pose(first.shape)
    side = first.look.window.mirrored
    close = _close(maps, picture, (centre, turn), side)
    if not maps.is_small:
        return first, close
    # From afar, a small object shows little more than its place.
    if np.isfinite(sides).all():
        centre = complex(facing(picture, np.array(centre), True))
        other = _close(maps, picture, (centre, np.conj(turn) * np.exp(2j * maps.angle)), not side)
        if other.heat / np.sqrt(sides[int(not side)]) > close.heat / np.sqrt(sides[int(side)]):
            close, side = other, not side
    return close, _close(maps, picture, maps.variation.pose(close.shape), side)


def _close(maps: HeatMaps, picture: Picture, pose: tuple[complex, complex], side: bool) -> Sighting:
    window = close_window(maps.variation.mean, *pose, side)
    return _sighting(maps, _look(maps, picture, window), pose)


def adapted(
    maps: HeatMaps, pictures: Sequence[Picture], sides: Array, workers: Workers
) -> HeatMaps:
    """Self-training: the surer fits to these photos join the examples."""
    found = workers.here(partial(_search, maps, sides=sides), pictures[:TRIED_EVERY_WAY])
    turned = any(np.angle(one.look.window.step) for one in found)
    search, better = partial(_search, maps, sides=sides, may_be_turned=turned), maps
    found += workers.here(search, pictures[len(found) :], task="Learning from the photos")
    for number in range(ADAPTING_ROUNDS):
        if number:
            found = workers.here(partial(_sighting, better), [one.look for one in found])
        surest = sorted(found, key=lambda one: one.deviations.mean())[: int(SUREST * len(found))]
        better = maps.taught(Lesson(one.look, one.shape) for one in surest)
    return replace(better, is_adapted=True)


def _search(maps: HeatMaps, picture: Picture, sides: Array, may_be_turned: bool = True) -> Sighting:
    tried: list[tuple[float, Sighting]] = []
    usual, allowed = np.flatnonzero(sides == 1), np.flatnonzero(np.isfinite(sides))
    rounds = [
        (product(usual, [0]), SURE),
        (product(np.setdiff1d(allowed, usual), [0]), FAINT),
        (product(allowed, [1, 2, 3] * (may_be_turned and not maps.is_small)), 0),
    ]
    for poses, enough in rounds:
        for side, quarter in poses:
            window = wide_window(picture, maps.share, bool(side), quarter)
            one = _sighting(maps, _look(maps, picture, window))
            tried.append((one.heat / max(sides[side], CLEARLY if quarter else 1), one))
        best = max(tried, key=lambda pair: pair[0])[1]
        if best.heat > enough:
            break
    return best


def _in_box(maps: HeatMaps, picture: Picture, sides: Array, box: Array) -> Sighting:
    turned, tried = maps.variation.mean * np.exp(1j * maps.angle), []
    scale = abs(box[1] - box[0]) / np.hypot(np.ptp(turned.real), np.ptp(turned.imag))
    for side in np.flatnonzero(np.isfinite(sides)):
        middle = facing(picture, box, bool(side)).mean()
        pose = middle - scale * box_centre(turned), scale * np.exp(1j * maps.angle)
        one = _close(maps, picture, pose, bool(side))
        tried.append((one.heat / sides[side], one))
    return max(tried, key=lambda pair: pair[0])[1]


def _look(maps: HeatMaps, picture: Picture, window: PatchWindow) -> Look:
    return maps.reduction.reduced(look_at(picture, window))


def _sighting(maps: HeatMaps, look: Look, pose: tuple[complex, complex] | None = None) -> Sighting:
    heat, window = maps.of(look), look.window
    centre, turn = pose or _best_pose(maps, heat, window)
    finer = ndimage.zoom(heat, (2, 2, 1), order=1, mode="nearest", grid_mode=True)
    finer, places = finer.reshape(-1, heat.shape[2]).T, (window.places(2) - centre) / turn
    weights = _posteriors(maps.variation, EVIDENCE * finer, places, abs(window.step / turn) / 4)
    shape = weights @ places
    deviations = np.sqrt(np.maximum(weights @ np.abs(places) ** 2 - np.abs(shape) ** 2, 0))
    return Sighting(look, centre + turn * shape, deviations, float((weights * finer).sum(1).mean()))


def _best_pose(maps: HeatMaps, heat: Array, window: PatchWindow) -> tuple[complex, complex]:
    """That in which the mean shape gathers the most heat, of all places, sizes and near angles."""
    rows, columns = window.shape
    sites = spread(heat.shape[2], POSE_SITES)
    padded = np.pad(heat[..., sites], [(1, 1), (1, 1), (0, 0)])
    middles = lattice(rows, columns).reshape(-1, 1) + complex(columns + 1, rows + 1) / 2
    usual, tried = maps.share * np.sqrt(rows * columns), []
    for radius, angle in product(RADII, ANGLES):
        turn = radius * np.exp(1j * (maps.angle + angle))
        at = (middles + turn * maps.variation.mean[sites]).round()
        y, x = at.imag.clip(0, rows + 1).astype(int), at.real.clip(0, columns + 1).astype(int)
        scores = padded[y, x, np.arange(len(sites))].mean(axis=1)
        odds = ((np.log(radius / usual) / SIZE_SPREAD) ** 2 + (angle / ANGLE_SPREAD) ** 2) / 2
        tried.append((scores.max() - UNUSUAL * odds, scores.argmax(), turn))
    _, best, turn = max(tried, key=lambda one: one[0])
    return complex(window.places()[best]), complex(window.step * turn)


def _posteriors(variation: Variation, log_odds: Array, places: Array, least: float) -> Array:
    """(landmarks, places): where each is, given its own map and, through the shape, the others'.

    By expectation propagation (Minka, 2001): each map stands in the shape model as a Gaussian.
    """
    count, points = len(variation.mean), as_points(places)
    powers = np.hstack([points, (points[:, :, None] * points[:, None]).reshape(-1, 4)])
    stiffness, own = np.linalg.inv(variation.covariance), np.arange(count)
    precisions, pulls = np.zeros((count, 2, 2)), np.zeros((count, 2, 1))
    for _ in range(ROUNDS):
        joint = np.linalg.inv(stiffness + linalg.block_diag(*precisions))
        means = joint @ (stiffness @ as_points(variation.mean).ravel() + pulls.ravel())
        marginal = np.linalg.inv(joint.reshape(count, 2, count, 2)[own, :, own])
        others, others_pull = marginal - precisions, marginal @ means.reshape(-1, 2, 1) - pulls
        squares = np.hstack([-2 * others_pull[..., 0], others.reshape(-1, 4)]) @ powers.T
        squares += (others_pull * np.linalg.solve(others, others_pull)).sum(axis=1)
        odds = log_odds - (TAILS + 2) / 2 * np.log1p(np.maximum(squares, 0) / TAILS)
        weights = np.exp(odds - odds.max(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)

        moments = weights @ powers
        found = moments[:, :2, None]
        scatter = moments[:, 2:].reshape(-1, 2, 2) - found * found.swapaxes(1, 2)
        gains, axes = np.linalg.eigh(np.linalg.inv(scatter + least**2 * np.eye(2)) - others)
        gained = axes * gains.clip(1e-3)[:, None] @ axes.swapaxes(1, 2)
        precisions = (precisions + gained) / 2
        pulls = (pulls + (gained + others) @ found - others_pull) / 2
    return weights

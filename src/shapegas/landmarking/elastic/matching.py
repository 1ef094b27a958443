"""One specimen against the template: the poses worth trying, and the elastic match in each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.landmarking.elastic.contour import SAMPLES, Contour
from shapegas.landmarking.elastic.forward_backward import (
    BAND,
    NARROW_BAND,
    expected_places,
    measure_match,
)
from shapegas.landmarking.elastic.pins import pins_of
from shapegas.landmarking.elastic.starts import likely_starts
from shapegas.landmarking.elastic.template import EVEN, NODES, STEP, Template
from shapegas.landmarking.pose import is_mirrored

UPRIGHT = np.array([np.eye(2), np.diag([1.0, -1.0])])  # for each side, the turn of no rotation
POSITION = 14.0  # how much more position weighs in choosing a pose
MISSED_ANCHOR = 100.0  # so that a tenth of the radius costs as much as a fair match
BLIND_STARTS = 10
MOST_PASSES = 12
STILL = 0.1  # samples
NEGLIGIBLE = 0.15  # a cost that is too small to turn a specimen against its group


@dataclass(frozen=True, eq=False)
class Match:
    """Arrays have a row for each node; `features` are in the template's frame."""

    contour: Contour
    places: Array
    features: Array
    seen: Mask
    stretch: Array
    cost: float  # the mean misfit, of features and spacing
    offset: float  # the mean squared distance from the nodes
    pose_cost: float
    rotation: complex

    @property
    def turn(self) -> Array:
        """The rotation, after any reflection, as `landmarking.pose` takes it."""
        cos, sin, side = self.rotation.real, self.rotation.imag, 1 - 2 * self.contour.mirrored
        return np.array([[cos, sin], [-sin * side, cos * side]])

    def node_at(self, place: float) -> float:
        template = np.append(self.places, self.places[0] + SAMPLES)
        return float(
            np.interp((place - template[0]) % SAMPLES + template[0], template, np.arange(NODES + 1))
        )


def match(template: Template, contour: Contour, guess: Array, band: int = BAND) -> Match:
    """One pass of elastic matching, near the guessed places."""
    return measured(template, contour, _passed(template, contour, guess, band))


def converged(template: Template, found: Match) -> Match:
    """Each pass moves the band and the pose nearer to the match."""
    places, moved = found.places, np.inf
    for _ in range(MOST_PASSES):
        band = BAND if moved > NARROW_BAND / 8 else NARROW_BAND
        before, places = places, _passed(template, found.contour, places, band)
        if (moved := np.abs(places - before).max()) < STILL:
            break
    return measured(template, found.contour, places)


def _passed(template: Template, contour: Contour, guess: Array, band: int) -> Array:
    pins = pins_of(template, contour, guess)
    guess = pins.through(guess)
    arguments = (contour.features, contour.seen, template.nodes, template.weights, template.free)
    return expected_places(*arguments, guess, pins.at_nodes(guess), band)


def measured(template: Template, contour: Contour, places: Array) -> Match:
    features, seen, stretch, cost, offset, rotation = measure_match(
        contour.features, contour.seen, template.nodes, template.weights, template.free, places
    )
    # Position hardly guides a match, as posture moves it, but it does tell poses apart.
    pose_cost = NEGLIGIBLE + cost + POSITION * template.weights[0, 0] * offset
    pose_cost += MISSED_ANCHOR * contour.miss
    return Match(contour, places, features, seen, stretch, cost + 1e-9, offset, pose_cost, rotation)


def candidates(
    template: Template, contours: Sequence[Contour], usual: Array, mirror: bool
) -> list[Match]:
    """A match in every pose worth trying. `usual` are the turns that the group has shown.

    Anchors settle the start. Where their order fits only one side, they overrule `mirror`.
    """
    found = [
        match(template, contour, EVEN + start)
        for contour in contours
        if mirror or contour.marks or not contour.mirrored
        for start in _likely_starts(
            template, contour, usual[is_mirrored(usual) == contour.mirrored]
        )
    ]
    if not contours[0].marks:
        return found
    disordered = [pins_of(template, one.contour, one.places).disordered for one in found]
    fitting = [one for one, count in zip(found, disordered) if count == min(disordered)]
    return [one for one in fitting if mirror or not one.contour.mirrored] or fitting


def _likely_starts(template: Template, contour: Contour, usual: Array) -> list[float]:
    """Where the first node may lie: the peaks of rigid correlation, and the usual angle."""
    pins = pins_of(template, contour)
    pinned = [float(np.median(pins.places - STEP * pins.nodes))] if len(pins.nodes) else []
    if pinned and (not contour.closed or all(len(at) == 1 for at in contour.marks.values())):
        return pinned
    # A stump of unknown length blurs the correlation.
    spread = BLIND_STARTS * bool(contour.closed and template.free.any())
    arguments = (contour.features, contour.seen, template.nodes, template.free)
    return pinned + likely_starts(*arguments, usual, spread).tolist()


def costs_and_turns(group: Sequence[Sequence[Match]]) -> tuple[Array, Array]:
    """A row for each specimen, padded with infinite costs."""
    width = max(map(len, group))
    costs = np.full((len(group), width), np.inf)
    turns = np.full((len(group), width, 2, 2), UPRIGHT[0])
    for row, matches in enumerate(group):
        costs[row, : len(matches)] = [one.pose_cost for one in matches]
        turns[row, : len(matches)] = [one.turn for one in matches]
    return costs, turns

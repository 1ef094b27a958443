"""Matching a sparse polygon on one ring to the dense points of another, in order."""

from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array
from shapegas.landmarking.literature.common.outlines import SAMPLES, overlaps, turn_onto

CORNERS = 24
SLACK = np.arange(-28, 29)  # how far a vertex may slide from where equal spacing puts it
FIDELITY = 10  # the weight of standing for the outline as well as the reference's polygon does
STARTS, RIVAL = 3, 0.9  # a nearly symmetric outline fits about as well in several poses
ROUNDS = 2  # of matching and then fitting the pose again


@dataclass(frozen=True, eq=False)
class PolygonMatch:
    """`vertices` of the reference lie at `partners` of the other ring."""

    vertices: Array
    partners: Array
    error: float

    def carry(self, places: Array) -> Array:
        """Places on the reference to places on the other ring, evenly spaced between vertices."""
        slides = self.partners - self.vertices
        return places + np.interp(places, self.vertices, slides, period=SAMPLES)


def corners(ring: Array) -> Array:
    """The vertices of a sparse polygon: each new one is the point that it fits worst so far."""
    vertices, every = np.array([np.abs(ring).argmax()]), np.arange(SAMPLES)
    for _ in range(CORNERS - 1):
        gaps = np.abs(ring - np.interp(every, vertices, ring[vertices], period=SAMPLES))
        vertices = np.union1d(vertices, gaps.argmax())
    return vertices


def match_polygon(
    reference: Array, vertices: Array, ring: Array, penalties: Array | None = None
) -> PolygonMatch:
    """The polygon on the ring whose vertices and edges differ least from those of the reference.

    It should also cut no more corners. `penalties` is an extra cost for each vertex at each point.
    """
    fits = overlaps(ring, reference)
    peaks = np.where((fits >= np.roll(fits, 1)) & (fits >= np.roll(fits, -1)), fits, 0)
    starts = [
        s for s in np.argsort(-peaks, kind="stable")[:STARTS] if peaks[s] > RIVAL * fits.max()
    ]
    matches = (_match_from(start, reference, vertices, ring, penalties) for start in starts)
    return min(matches, key=lambda match: match.error)


def best_start(ring: Array, reference: Array) -> int:
    """The point of the ring that answers to the reference's first, if both are evenly spaced."""
    every = np.arange(SAMPLES)
    return round(np.mean(match_polygon(reference, corners(reference), ring).carry(every) - every))


def _match_from(
    start: int, reference: Array, vertices: Array, ring: Array, penalties: Array | None
) -> PolygonMatch:
    candidates, polygon = vertices[:, None] + start + SLACK, reference[vertices]
    arcs = np.diff(vertices, append=vertices[0] + SAMPLES)[:, None, None] / SAMPLES
    perimeter = _perimeter(reference)
    extra = 0 if penalties is None else np.take_along_axis(penalties, candidates % SAMPLES, axis=1)
    cuts = _short_cuts(ring, candidates) - _short_cuts(reference, vertices[:, None])
    match = PolygonMatch(vertices, vertices + start, np.inf)
    for _ in range(ROUNDS):
        partners = ring[match.carry(np.arange(SAMPLES)).round().astype(int) % SAMPLES]
        posed = (ring - partners.mean()) * turn_onto(partners, reference)
        misses = posed[candidates % SAMPLES] - polygon[:, None]
        bends = np.abs(np.roll(misses, -1, axis=0)[:, None] - misses[..., None]) / perimeter
        costs = (arcs[:, 0] * np.abs(misses) ** 2 + extra)[..., None] + (
            bends**2 + FIDELITY * cuts**2
        ) / arcs
        match = cheapest_cycle(vertices, candidates, costs)
    return match


def _short_cuts(ring: Array, candidates: Array) -> Array:
    """How much shorter each possible edge is than the stretch it stands for, in perimeters."""
    starts, ends = candidates[..., None], _following(candidates)[:, None]
    chords = np.abs(ring[ends % SAMPLES] - ring[starts % SAMPLES])
    return (ends - starts) / SAMPLES - chords / _perimeter(ring)


def _perimeter(ring: Array) -> float:
    return float(np.abs(ring - np.roll(ring, 1)).sum())


def _following(candidates: Array) -> Array:
    return np.concatenate([candidates[1:], candidates[:1] + SAMPLES])


def cheapest_cycle(vertices: Array, candidates: Array, costs: Array) -> PolygonMatch:
    """One candidate for each vertex, in rising order round the ring, by dynamic programming.

    `costs[v, a, b]` is for going from candidate a of vertex v to candidate b of the next. A first
    pass with free ends settles the middle vertex, and a second goes round from it and back.
    """
    costs = np.where(_following(candidates)[:, None] > candidates[..., None], costs, np.inf)
    middle, anywhere = len(vertices) // 2, np.zeros(candidates.shape[1])
    held = np.full(len(anywhere), np.inf)
    held[_cheapest_path(costs, anywhere)[0][middle]] = 0
    choices, error = _cheapest_path(np.roll(costs, -middle, axis=0), held)
    return PolygonMatch(
        vertices, candidates[np.arange(len(vertices)), np.roll(choices, middle)], error
    )


def _cheapest_path(costs: Array, ends: Array) -> tuple[Array, float]:
    """`ends` is the cost of starting, and of ending, at each candidate."""
    totals = [ends]
    for step in costs:
        totals.append((totals[-1][:, None] + step).min(axis=0))
    choices = [(totals[-1] + ends).argmin()]
    for step, total in zip(costs[::-1], totals[-2::-1]):
        choices.append((total + step[:, choices[-1]]).argmin())
    return np.array(choices[:0:-1]), float(totals[-1][choices[0]])

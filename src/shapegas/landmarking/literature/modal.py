"""Modal matching (Sclaroff and Pentland, 1995): points that vibrate alike correspond.

Each shape is an elastic sheet, a finite-element model with Gaussian Galerkin interpolants. Its
lowest modes give every point of the outline a list of displacements, to compare with a typical
specimen's. The authors integrate over the plane, and keep the pairs that choose each other. Here
integrals end at the outline, modes are paired by their likeness, and matches must be in order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.plane import as_points
from shapegas.landmarking.literature.common.method import Method, placed_at
from shapegas.landmarking.literature.common.outlines import (
    EVERY,
    SAMPLES,
    at,
    count_of,
    even_places,
    most_typical,
    outline_of,
    ring_of,
    rings_of,
    turn_onto,
)
from shapegas.landmarking.literature.common.polygons import SLACK, best_start, cheapest_cycle
from shapegas.landmarking.literature.common.region import filled
from shapegas.landmarks import Placement
from shapegas.options import LandmarkOptions
from shapegas.specimen import Specimen

MODES = 20
POISSON = 0.3
WIDTH = 0.3  # of an interpolant, in RMS radii
ALIKE = 0.6  # the least correlation of two modes that are taken for the same
STIFFNESS = 0.01  # against stretching, where the modes do not decide


@dataclass(frozen=True, eq=False, kw_only=True)
class ModalMatching(Method):
    reference: Points
    modes: Array

    @classmethod
    def fields(cls, sample: Sequence[Specimen], options: LandmarkOptions) -> dict[str, Any]:
        reference = most_typical(rings_of(sample, options))
        return {"reference": as_points(reference), "modes": as_points(vibrations(reference))}

    def place(self, specimen: Specimen) -> Placement:
        outline, reference = outline_of(specimen, self.options), self.reference @ [1, 1j]
        ring, known = ring_of(outline), self.modes @ [1, 1j]
        start = best_start(ring, reference)
        modes = vibrations(ring * turn_onto(np.roll(ring, -start), reference))
        correlations = (known.conj() @ np.roll(modes, -start, axis=1).T).real / SAMPLES
        best = np.abs(correlations).argmax(axis=1)
        fits = correlations[np.arange(len(known)), best]
        paired = np.sign(fits)[:, None] * modes[best]

        vertices = EVERY[::4]
        candidates = vertices[:, None] + start + SLACK
        misses = (paired[:, candidates % SAMPLES] - known[:, vertices, None])[np.abs(fits) > ALIKE]
        affinity = np.square(np.abs(misses)).sum(axis=0) / MODES
        costs = affinity[..., None] + STIFFNESS * (SLACK[:, None] - SLACK) ** 2
        layout = even_places(count_of(self.options))
        places = cheapest_cycle(vertices, candidates, costs).carry(layout)
        return placed_at(outline, places, at(reference, layout))


def vibrations(ring: Array) -> Array:
    """The lowest modes, as displacements of the ring with an RMS of 1. Three are nearly rigid."""
    rim = as_points(ring)
    sheet = filled(rim, 1200)
    nodes = np.concatenate([rim[::4], sheet[:: 1 + len(sheet) // 32]])
    gaussians = _gaussians(sheet, nodes)
    masses, mixtures = np.linalg.eigh(gaussians.T @ gaussians)
    distinct = masses > 1e-8 * masses[-1]
    basis = mixtures[:, distinct] / np.sqrt(masses[distinct])  # in which the mass matrix is 1
    dx, dy = ((gaussians * (nodes[:, axis] - sheet[:, [axis]])) @ basis for axis in (0, 1))
    shear = (1 - POISSON) / 2
    xx, yy, xy = dx.T @ dx, dy.T @ dy, POISSON * dx.T @ dy + shear * dy.T @ dx
    stiffness = np.block([[xx + shear * yy, xy], [xy.T, yy + shear * xx]])
    across, up = np.split(np.linalg.eigh(stiffness)[1][:, :MODES], 2)
    modes = (_gaussians(rim, nodes) @ basis @ (across + 1j * up)).T
    return modes / np.sqrt(np.mean(np.abs(modes) ** 2, axis=1, keepdims=True))


def _gaussians(points: Points, nodes: Points) -> Array:
    return np.exp(-0.5 * np.abs((points @ [1, 1j])[:, None] - nodes @ [1, 1j]) ** 2 / WIDTH**2)

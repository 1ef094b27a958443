"""Extrema of smoothed curvature, with equal spacing between them (Efford; Hicks and others, 2002).

They rely on every specimen having the same extrema. Few groups do, so here those of a typical
specimen are matched in order to the others', and one with no partner goes where the shape fits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.plane import as_points
from shapegas.landmarking.literature.common.method import Method, placed_at
from shapegas.landmarking.literature.common.outlines import (
    SAMPLES,
    at,
    count_of,
    most_typical,
    outline_of,
    ring_of,
    rings_of,
)
from shapegas.landmarking.literature.common.polygons import match_polygon
from shapegas.landmarks import Placement
from shapegas.options import LandmarkOptions
from shapegas.specimen import Specimen

SMOOTHING = 3  # the Gaussian's standard deviation, in samples
UNMATCHED = 0.01  # the cost of a vertex that does not land on an extremum of its own sign


@dataclass(frozen=True, eq=False, kw_only=True)
class CurvatureExtrema(Method):
    reference: Points
    vertices: Array
    places: Array

    @classmethod
    def fields(cls, sample: Sequence[Specimen], options: LandmarkOptions) -> dict[str, Any]:
        reference, count = most_typical(rings_of(sample, options)), count_of(options)
        peaks = extrema(reference)
        strongest = np.argsort(-np.abs(peaks), kind="stable")[: count // 2]
        vertices = np.sort(strongest[: max(2, np.count_nonzero(peaks))])
        ends = np.append(vertices, vertices[0] + SAMPLES)
        between = np.rint((ends - ends[0]) / SAMPLES * (count - len(vertices)))
        places = np.interp(np.arange(count), between + np.arange(len(ends)), ends)
        return {"reference": as_points(reference), "vertices": vertices, "places": places}

    def place(self, specimen: Specimen) -> Placement:
        outline, reference = outline_of(specimen, self.options), self.reference @ [1, 1j]
        ring, vertices, places = ring_of(outline), self.vertices, self.places
        unlike = extrema(reference)[vertices, None] * extrema(ring) <= 0
        match = match_polygon(reference, vertices, ring, UNMATCHED * unlike)
        return placed_at(outline, match.carry(places), at(reference, places))


def extrema(ring: Array) -> Array:
    """Curvature where it peaks, outward or inward, above a circle's 1; zero elsewhere."""
    waves = 2 * np.pi * np.fft.fftfreq(SAMPLES)
    smooth = np.fft.fft(ring) * np.exp(-0.5 * (SMOOTHING * waves) ** 2)
    velocity, acceleration = np.fft.ifft(1j * waves * smooth), np.fft.ifft(-(waves**2) * smooth)
    curvature = (velocity.conj() * acceleration).imag / (np.abs(velocity) ** 3 + 1e-12)
    size = np.abs(curvature)
    nearby = np.max([np.roll(size, shift) for shift in range(-SMOOTHING, SMOOTHING + 1)], axis=0)
    return np.where((size == nearby) & (size > 1), curvature, 0)

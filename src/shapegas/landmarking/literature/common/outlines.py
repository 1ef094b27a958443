"""Outlines as these methods compare them: rings of equally spaced complex numbers.

A place on a ring is a fractional index. Places rise without a break from lap to lap.
"""

from collections.abc import Sequence

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.errors import ShapegasError
from shapegas.geometry.curves import centre_and_radius, resample, signed_area
from shapegas.options import OUTLINE_LANDMARKS, LandmarkOptions
from shapegas.specimen import Curve, Specimen

SAMPLES = 256
EVERY = np.arange(SAMPLES)


def count_of(options: LandmarkOptions) -> int:
    return options.landmarks or OUTLINE_LANDMARKS


def curve_of(specimen: Specimen, options: LandmarkOptions) -> Curve:
    if specimen.landmarks is not None:
        raise ShapegasError(
            f"the method {options.method} cannot hold anchors, and {specimen.name} has some: "
            "use the method elastic"
        )
    return specimen.curves[0]


def outline_of(specimen: Specimen, options: LandmarkOptions) -> Points:
    """Anticlockwise, and from the farthest vertex, so that how it was traced is forgotten."""
    curve = curve_of(specimen, options)
    if not curve.closed:
        raise ShapegasError(
            f"the method {options.method} needs closed outlines, and {specimen.name} is an open "
            "curve: use the method elastic or equal"
        )
    points = curve.points if signed_area(curve.points) >= 0 else curve.points[::-1]
    reach = np.square(points - centre_and_radius(points)[0]).sum(axis=1)
    return np.roll(points, -reach.argmax(), axis=0)


def ring_of(outline: Points) -> Array:
    return unit(resample(outline, SAMPLES) @ [1, 1j])


def rings_of(sample: Sequence[Specimen], options: LandmarkOptions) -> Array:
    return np.array([ring_of(outline_of(specimen, options)) for specimen in sample])


def unit(numbers: Array) -> Array:
    """Centred, at an RMS radius of 1."""
    offsets = numbers - numbers.mean(axis=-1, keepdims=True)
    return offsets / offsets.std(axis=-1, keepdims=True)


def at(ring: Array, places: Array) -> Array:
    return np.interp(places, EVERY, ring, period=SAMPLES)


def even_places(count: int) -> Array:
    return np.linspace(0, SAMPLES, count, endpoint=False)


def overlaps(rings: Array, reference: Array) -> Array:
    """For each start on each ring, how well it fits the reference once turned, from 0 to 1."""
    return np.abs(np.fft.ifft(np.fft.fft(rings) * np.fft.fft(reference).conj())) / SAMPLES


def similarities(rings: Array) -> Array:
    return np.array([overlaps(rings, ring).max(axis=1) for ring in rings])


def most_typical(rings: Array) -> Array:
    return rings[similarities(rings).sum(axis=1).argmax()]


def turn_onto(numbers: Array, target: Array) -> complex:
    """The factor, of size 1, that turns points to fit the target."""
    return complex(np.exp(1j * np.angle(np.vdot(unit(numbers), target))))

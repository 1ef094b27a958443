"""Every object in a photo, such as a slide of wings, at any angle and on either side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.geometry.plane import as_complex, reading_order
from shapegas.landmarking.appearance.model import facing
from shapegas.landmarking.appearance.pyramid import Pyramid
from shapegas.landmarking.appearance.search import Start
from shapegas.landmarking.examples.landmarker import ExampleLandmarker
from shapegas.landmarks import Placement
from shapegas.pictures.picture import Picture
from shapegas.runtime.workers import Workers
from shapegas.specimen import Entry, Severity, Skipped, Specimen, or_skipped, require_enough

MOST_OBJECTS = 300
SIZE_STEP = 1.25
SMALLEST, FEWEST_PIXELS = 1 / 60, 12  # of a radius: as a share of the photo, and in pixels
SIZE_RANGE = 1.6  # times: objects are looked for down to so much smaller than any that was found
APART = 0.7  # radii, between the centres of two objects
RIVALS = 3  # poses of each side that are fitted at one place
CLEARLY = 1.5  # times as sure, to be taken for a mirror image
FAILURES = 3  # in a row, after which the weaker places of one size are not tried
SURROUNDINGS = 4  # radii


def place_every_object(
    landmarker: ExampleLandmarker, entries: Sequence[Entry], workers: Workers
) -> tuple[list[Entry], list[Placement]]:
    """As `place_all`, with a specimen for each object: slide-1, slide-2 and so on."""
    search = partial(or_skipped, partial(_objects_in, landmarker))
    inputs, placements = list[Entry](), list[Placement]()
    for entry, found in zip(entries, workers.map(search, entries, "Placing landmarks")):
        if isinstance(found, Skipped):
            inputs.append(found)
        else:
            inputs += [replace(entry, name=f"{entry.name}-{n + 1}") for n in range(len(found))]
            placements += found
    require_enough(inputs, fewest=1)
    return inputs, placements


def _objects_in(landmarker: ExampleLandmarker, specimen: Specimen) -> list[Placement]:
    """From the largest size down."""
    whole, model = Picture.of(specimen.photo.rgb()), landmarker.locator.model
    assert whole.array is not None and whole.size is not None
    pyramid, side = Pyramid.of(whole.array, whole.size, model.colour), np.sqrt(np.prod(whole.size))
    found: list[Placement] = []
    largest = max(model.search.radius_in(whole.size) * SIZE_STEP, side / 6)
    for radius in (largest / SIZE_STEP**n for n in count()):
        sure = [_shape(one).std() / SIZE_RANGE for one in found if not one.doubts]
        if radius < max(min(sure, default=0), SMALLEST * side, min(FEWEST_PIXELS, largest)):
            break
        most = int(np.clip((side / radius) ** 2 / 4, RIVALS, MOST_OBJECTS))
        failures = 0
        for centre, starts in _places(whole, model.search.starts_anywhere(pyramid, radius, most)):
            if any(_lies_at(one, centre, radius) and not one.doubts for one in found):
                continue
            new = _fitted(landmarker, whole, centre, starts)
            rivals = [one for one in found if _lies_at(one, _shape(new).mean(), _shape(new).std())]
            if new.severity < Severity.FAILED and all(new.quality > r.quality for r in rivals):
                found = [*(one for one in found if one not in rivals), new]
            failures = failures + 1 if new.doubts else 0
            if failures == FAILURES or len(found) >= MOST_OBJECTS:
                break
    found = [one for one in found if not any(_is_part_of(one, other) for other in found)]
    if not found:
        raise ShapegasError("no such object was found in it")
    return [found[n] for n in reading_order([one.landmarks for one in found])]


def _places(picture: Picture, starts: list[Start]) -> Iterator[tuple[complex, list[Start]]]:
    """The best first, each with the best poses that lie there."""
    centres = np.array([facing(picture, np.array(one.centre), one.mirrored) for one in starts])
    left, sides = np.ones(len(starts), bool), np.array([one.mirrored for one in starts])
    while left.any():
        first = left.argmax()
        here = left & (np.abs(centres - centres[first]) < 2 * APART * abs(starts[first].turn))
        left &= ~here
        rows = [row for side in (~sides, sides) for row in np.flatnonzero(here & side)[:RIVALS]]
        yield complex(centres[first]), [starts[row] for row in rows]


def _fitted(
    landmarker: ExampleLandmarker, whole: Picture, centre: complex, starts: list[Start]
) -> Placement:
    """In a cutting of the photo, as most of a large one would only cost time."""
    assert whole.array is not None and whole.size is not None
    reach, middle = SURROUNDINGS * abs(starts[0].turn), np.array([centre.real, centre.imag])
    low = (middle - reach).clip(0, np.subtract(whole.size, 8)).astype(int)
    high = (middle + reach).clip(low + 8, whole.size).astype(int)
    cutting = Picture.of(whole.array[low[1] : high[1], low[0] : high[0]])
    shifts = complex(*low), complex(whole.size[0] - high[0], low[1])
    starts = [one._replace(centre=one.centre - shifts[one.mirrored]) for one in starts]
    sides = ([one for one in starts if one.mirrored == side] for side in (False, True))
    fitted = partial(landmarker.locator.roughs, cutting, method=landmarker.fitter)
    placements = (landmarker.finished(cutting, fitted(starts=some)) for some in sides if some)
    # A symmetric object fits either way, and stays as the examples were.
    placement = max(placements, key=lambda one: one.quality ** (CLEARLY if one.mirrored else 1))
    return replace(placement, landmarks=placement.landmarks + low)


def _shape(placement: Placement) -> Array:
    return as_complex(placement.landmarks)


def _is_part_of(one: Placement, other: Placement) -> bool:
    """Part of an object can pass for another object, but a far less sure one."""
    shape = _shape(other)
    return one.quality < other.quality**3 and _lies_at(one, shape.mean(), 2 * shape.std())


def _lies_at(placement: Placement, centre: complex, radius: float) -> bool:
    shape = _shape(placement)
    return bool(abs(shape.mean() - centre) < APART * max(shape.std(), radius))

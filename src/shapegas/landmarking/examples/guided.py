"""Placing where a study already gives a guess at each shape, as it does for `transfer`."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from shapegas.geometry.plane import as_complex
from shapegas.landmarking.appearance.model import facing
from shapegas.landmarking.appearance.search import Start
from shapegas.landmarking.examples.landmarker import ExampleLandmarker
from shapegas.landmarking.examples.variation import pose_of
from shapegas.landmarks import Placement
from shapegas.runtime.workers import Workers
from shapegas.specimen import Entry, Skipped, Specimen, or_skipped

APART, CLEARLY = 0.06, 3  # radii, and times


def place_from_guesses(
    landmarker: ExampleLandmarker, entries: Sequence[Entry], workers: Workers
) -> tuple[list[Entry], list[Placement]]:
    """As `place_all`. Each specimen's landmarks and side are the guess."""
    photos = [one.photo.key if isinstance(one, Specimen) else None for one in entries]
    sharing = Counter(photos)
    jobs = [(one, sharing[photo] == 1) for one, photo in zip(entries, photos)]
    found = workers.map(partial(_placed_or_skipped, landmarker), jobs, "Placing landmarks")
    inputs = [one if isinstance(one, Skipped) else entry for entry, one in zip(entries, found)]
    return inputs, [one for one in found if isinstance(one, Placement)]


def _placed_or_skipped(
    landmarker: ExampleLandmarker, job: tuple[Entry, bool]
) -> Placement | Skipped:
    return or_skipped(partial(from_guess, landmarker, job[1]), job[0])


def from_guess(landmarker: ExampleLandmarker, is_alone: bool, specimen: Specimen) -> Placement:
    """The surest of the guess, the appearance model started from it, and a search of the photo."""
    assert specimen.landmarks is not None
    plain, photo, side = landmarker.without_networks(), specimen.photo, bool(specimen.mirrored)
    guess = facing(photo, as_complex(specimen.landmarks), side)
    start = Start(0, *pose_of(plain.locator.model.prior.mean, guess), side)
    rough = plain.locator.roughs(photo, starts=[start])[0]
    found = [plain.finished(photo, [one]) for one in (rough, rough._replace(shape=guess))]
    if is_alone and (landmarker.locator.heat_maps or specimen.doubts or found[0].doubts):
        found.append(landmarker.finished(photo, landmarker.locator.roughs(photo)))
    return min(found, key=partial(_doubtfulness, found[1] if specimen.in_model else None))


def _doubtfulness(trusted: Placement | None, placement: Placement) -> float:
    """A fit can look sure on the wrong finger, so it must do much better to overrule the study."""
    assert placement.radii is not None
    own = as_complex(placement.landmarks)
    differs = trusted and np.abs(own - as_complex(trusted.landmarks)).mean() > APART * own.std()
    return float(placement.radii.mean() / own.std() * (CLEARLY if differs else 1))

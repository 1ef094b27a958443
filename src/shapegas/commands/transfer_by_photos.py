"""The points of `transfer`, settled on the photos by a model of the specimens that were named."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.commands.teaching import taught
from shapegas.edits import Edits
from shapegas.formats import in_frame
from shapegas.geometry.curves import at_indices, nearest_indices
from shapegas.landmarking.appearance.prior import spread
from shapegas.landmarking.examples.batch import fit_batch
from shapegas.landmarking.examples.guided import place_from_guesses
from shapegas.landmarking.examples.landmarker import ExampleLandmarker
from shapegas.landmarks import Placement
from shapegas.options import LandmarkOptions
from shapegas.report.accuracy_text import training_remarks
from shapegas.results.study import Study
from shapegas.runtime.workers import Workers
from shapegas.specimen import Doubt, Frame, Severity, Skipped, Specimen

ON_THE_OUTLINE, MOST_TRUST = 0.04, 0.6  # radii, and a weight
HELPERS = 8  # of the study's own landmarks, which make a shape of one or two named points


def on_the_photos(
    guesses: Sequence[Specimen], study: Study, sources: Collection[str], workers: Workers
) -> tuple[list[Specimen], Array, tuple[str, ...]]:
    """The specimens with better points and any doubts of them; each one's quality; and remarks."""
    count, landmarks = len(guesses[0].labels), study.landmarks
    helpers = landmarks[:, spread(landmarks.shape[1], HELPERS if count < 3 else 0)]
    pixels = [_in_pixels(one, own) for one, own in zip(guesses, helpers)]
    examples = taught(
        [
            replace(one, mirrored=None, in_model=None, doubts=())
            for one in pixels
            if one.name in sources
        ],
        Edits(),
        LandmarkOptions(),
        workers,
    )
    landmarker, first = examples.model.landmarker, int(examples.included.argmax())
    assert isinstance(landmarker, ExampleLandmarker)
    sides = {one.name: bool(one.mirrored) for one in pixels}
    other_way = sides[examples.names[first]] != examples.mirrored[first]
    others = [replace(one, mirrored=one.mirrored != other_way) for one in pixels]
    fitted = fit_batch(landmarker, others, place_from_guesses, workers)

    own = [one for one in fitted.entries if isinstance(one, Specimen)]
    trust = _trust_in_outline(study, guesses, own, fitted.placements)
    placements, found, quality = iter(fitted.placements), [], []
    for guess, entry in zip(guesses, fitted.entries):
        if isinstance(entry, Skipped):
            doubt = Doubt(f"its photo was not used: {entry.reason}")
            found.append(replace(guess, doubts=(*guess.doubts, doubt)))
            quality.append(0.0)
            continue
        placement = next(placements)
        pull = trust[:, None] if guess.in_model else 0
        blended = placement.landmarks + pull * (entry.landmarks - placement.landmarks)
        points = in_frame(replace(entry, landmarks=blended[:count]), guess.frame).landmarks
        doubts = () if guess.name in sources else placement.doubts
        lost = any(doubt.severity == Severity.FAILED for doubt in doubts)
        doubts, in_model = (*guess.doubts, *doubts), guess.in_model and not lost
        found.append(replace(guess, landmarks=points, doubts=doubts, in_model=in_model))
        quality.append(placement.quality)
    said = training_remarks(examples)[:2] if len(sources) > 1 and count >= 3 else []
    return found, np.array(quality), (*said, *examples.remarks)


def _trust_in_outline(
    study: Study,
    guesses: Sequence[Specimen],
    pixels: Sequence[Specimen],
    placements: Sequence[Placement],
) -> Array:
    """A weight for each guess. Along a smooth edge, matched outlines know more than the pixels.

    It is the share of their disagreement that the fit's own error explains.
    """
    trust = np.zeros(len(placements[0].landmarks))
    if study.model.kind != "outlines":
        return trust
    outline, named = study.landmarks[0], np.asarray(guesses[0].landmarks)
    gaps = np.linalg.norm(named - at_indices(outline, nearest_indices(outline, named)), axis=1)
    offsets = [one.landmarks - guess.landmarks for one, guess in zip(placements, pixels)]
    apart = np.median(np.linalg.norm(offsets, axis=2), axis=0) + 1e-9
    errors = np.median(np.array([one.radii for one in placements]), axis=0) / 2.5
    on_it = gaps < ON_THE_OUTLINE * np.sqrt(outline.var(axis=0).sum())
    trust[: len(named)] = MOST_TRUST * on_it * np.minimum(errors / apart, 1)[: len(named)] ** 2
    return trust


def _in_pixels(guess: Specimen, helpers: Points) -> Specimen:
    labels = (*guess.labels, *(f"\0helper {number}" for number in range(len(helpers))))
    points = np.vstack([np.asarray(guess.landmarks), helpers])
    turned = in_frame(replace(guess, landmarks=points, labels=labels), Frame.Y_DOWN)
    return replace(turned, frame=Frame.Y_DOWN)

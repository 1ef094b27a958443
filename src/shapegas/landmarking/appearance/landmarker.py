"""Learning an object's appearance from photos with landmarks, and finding it in others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from shapegas.alignment import estimate_missing
from shapegas.alignment.procrustes import procrustes_mean
from shapegas.errors import ShapegasError
from shapegas.geometry.plane import as_complex
from shapegas.landmarking.appearance.fitting import DOUBTFUL, calibrated, locate
from shapegas.landmarking.appearance.model import AppearanceModel, Example, learn_appearance
from shapegas.landmarking.appearance.outlines import find_links
from shapegas.landmarking.appearance.prior import ShapePrior
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.given.landmarker import GivenLandmarker
from shapegas.landmarks import Placement
from shapegas.options import LandmarkOptions
from shapegas.runtime.workers import Workers
from shapegas.specimen import Doubt, Severity, Specimen

NOT_FOUND = Doubt("the object may be absent, or was not found", Severity.FAILED)


@dataclass(frozen=True, eq=False, kw_only=True)
class AppearanceLandmarker(Landmarker):
    """`given` takes landmarks that people placed, such as those of the examples."""

    given: GivenLandmarker
    model: AppearanceModel
    fitter: str = "both"  # which models move the shape

    @classmethod
    def learn(cls, group: Sequence[Specimen], options: LandmarkOptions, workers: Workers) -> Self:
        """Every specimen has a picture, and landmarks in its pixels."""
        group = sorted(group, key=lambda specimen: specimen.name)
        given = GivenLandmarker.learn(group, options, workers)
        prior, examples = examples_of(given, group)
        model = learn_appearance(prior, examples, not options.grey, options.seed, workers)
        return cls(
            options=options,
            layout=replace(given.layout, links=prior.links),
            given=given,
            model=calibrated(model, examples),
        )

    def place(self, specimen: Specimen) -> Placement:
        """The search starts in the box that any points of the specimen span."""
        if specimen.picture is None:
            raise ShapegasError("it has no picture")
        named, box = specimen.named_points, None
        if len(named) > 1:
            box = as_complex(np.sort(list(named.values()), axis=0)[[0, -1]])
        side = bool(specimen.mirrored) if self.options.mirror == "never" else None
        landmarks, mirrored, confidence = locate(
            self.model, specimen.picture, box, self.fitter, side
        )
        for number, label in enumerate(self.layout.labels):
            landmarks[number] = named.get(label, landmarks[number])
        doubts = (NOT_FOUND,) if confidence < DOUBTFUL else ()
        return Placement(landmarks, mirrored, confidence, doubts)


def examples_of(
    given: GivenLandmarker, group: Sequence[Specimen]
) -> tuple[ShapePrior, list[Example]]:
    """The shapes to expect, and each specimen as an example."""
    placements = [given.place(specimen) for specimen in group]
    signs = np.array([[-1 if one.mirrored else 1, 1] for one in placements])[:, None]
    shapes = estimate_missing(np.array([one.landmarks for one in placements]) * signs)
    links = find_links(as_complex(procrustes_mean(shapes)), given.layout.labels)
    return ShapePrior.of(shapes, links), [
        Example(specimen.picture, shape, one.mirrored)
        for specimen, shape, one in zip(group, as_complex(shapes * signs), placements)
        if specimen.picture
    ]

"""Learning from photos with landmarks, and placing those landmarks on others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from shapegas.alignment import estimate_missing
from shapegas.alignment.procrustes import procrustes_mean
from shapegas.arrays import Array
from shapegas.errors import NoNetworks
from shapegas.geometry.plane import as_complex, as_points
from shapegas.landmarking.accuracy import LOST, Accuracy
from shapegas.landmarking.appearance.model import Example, facing
from shapegas.landmarking.appearance.outlines import find_links
from shapegas.landmarking.appearance.prior import ShapePrior, spread
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.examples.learning import MOST_EXAMPLES, Observed
from shapegas.landmarking.examples.located import Rough
from shapegas.landmarking.examples.locator import Locator
from shapegas.landmarking.examples.reserve import Reserve
from shapegas.landmarking.examples.uncertainty import LIKE_NOISE, NOT_FOUND, judged
from shapegas.landmarking.examples.validation import trials_of, validated
from shapegas.landmarking.given.landmarker import GivenLandmarker
from shapegas.landmarks import Placement
from shapegas.options import LandmarkOptions
from shapegas.pictures.picture import Picture
from shapegas.runtime.workers import Workers
from shapegas.specimen import Specimen
from shapegas.vision import networks
from shapegas.vision.weights import DINO

GOOD_ENOUGH = 0.06  # radii: a network does not improve on so small an error
CLEARLY_BETTER = 0.8  # of the error: the network is less exact on an edge, so a tie goes against it
TRIED_WITH_NETWORKS = 24  # held-out examples


@dataclass(frozen=True, eq=False, kw_only=True)
class ExampleLandmarker(Landmarker):
    """`given` takes landmarks that people placed, such as those of the examples.

    Where the locator uses a network, `plain_accuracy` is what it reaches without. A lone example
    cannot show which is better, so it is kept in `reserve`.
    """

    given: GivenLandmarker
    locator: Locator
    plain_accuracy: Accuracy | None = None
    reserve: Reserve | None = None
    fitter: str = "both"  # which of the appearance models move the shape

    @classmethod
    def learn(cls, group: Sequence[Specimen], options: LandmarkOptions, workers: Workers) -> Self:
        """Every specimen has a picture, and landmarks in its pixels."""
        group = sorted(group, key=lambda specimen: specimen.name)
        given = GivenLandmarker.learn(group, options, workers)
        prior, examples = examples_of(given, group)
        rows = spread(len(examples), MOST_EXAMPLES)
        observed = Observed.of(prior, [examples[row] for row in rows], options, workers)
        landmarker = cls(
            options=options,
            layout=replace(given.layout, links=prior.links),
            given=given,
            locator=observed.locator(np.arange(len(rows)), workers),
        )
        if len(rows) == 1:
            return replace(landmarker, accuracy=Accuracy(1), reserve=Reserve.of(examples[0]))
        landmarker = landmarker._with_the_better_finder(observed, workers)
        assert landmarker.accuracy is not None
        misses = np.full((len(examples), len(prior.mean), 2), np.nan, np.float32)
        misses[rows] = landmarker.accuracy.misses
        return replace(landmarker, accuracy=replace(landmarker.accuracy, misses=misses))

    def place(self, specimen: Specimen) -> Placement:
        """The search starts in the box that any points of the specimen span."""
        named, box = specimen.named_points, None
        if len(named) > 1:
            box = as_complex(np.sort(list(named.values()), axis=0)[[0, -1]])
        side = bool(specimen.mirrored) if self.options.mirror == "never" else None
        roughs = self.locator.roughs(specimen.photo, box, self.fitter, side)
        placement = self.finished(specimen.photo, roughs)
        for number, label in enumerate(self.layout.labels):
            placement.landmarks[number] = named.get(label, placement.landmarks[number])
        return placement

    def finished(self, picture: Picture, roughs: Sequence[Rough]) -> Placement:
        """Refined and judged. A model of format version 1 has no cascade to do either."""
        rough, accuracy = roughs[0], self.accuracy
        if accuracy is None:
            points = as_points(facing(picture, rough.shape, rough.mirrored))
            absent = rough.confidence < LIKE_NOISE
            return Placement(points, rough.mirrored, rough.confidence, (NOT_FOUND,) * absent)
        found, general = self.locator.refined(picture, roughs)
        quality, doubts = judged(found, general, radii := general * accuracy.factors)
        shape, mirrored = found.shape, found.rough.mirrored
        points = as_points(facing(picture, shape, mirrored))
        return Placement(points, mirrored, quality, doubts, radii=radii * shape.std())

    def without_networks(self) -> Self:
        accuracy = self.plain_accuracy or self.accuracy
        locator = replace(self.locator, heat_maps=None)
        return replace(self, locator=locator, accuracy=accuracy, reserve=None)

    def _with_the_better_finder(self, observed: Observed, workers: Workers) -> Self:
        count = len(observed.examples)
        trials = trials_of(count)
        locator_of = cache(lambda number: observed.locator(trials[number].learned_from))
        plain = validated(observed, locator_of, trials, workers, "Testing on the examples")
        if _capped_error(plain, plain.tested) < GOOD_ENOUGH:
            return replace(self, accuracy=plain)
        try:
            networks.load()
        except NoNetworks as error:
            remark = f"A pretrained network might place these better, but {error}."
            return replace(self, accuracy=plain, remarks=(remark,))
        seen, some = observed.through_networks(workers), spread(count, TRIED_WITH_NETWORKS)
        shorter = [one._replace(held_out=np.intersect1d(one.held_out, some)) for one in trials]

        def with_heat_maps(number: int) -> Locator:
            return replace(locator_of(number), heat_maps=seen.heat_maps(trials[number][0]))

        other = validated(observed, with_heat_maps, shorter, workers, "Testing the network")
        if _capped_error(other, other.tested) >= CLEARLY_BETTER * _capped_error(
            plain, other.tested
        ):
            return replace(self, accuracy=plain)
        locator = replace(self.locator, heat_maps=seen.heat_maps(np.arange(count)))
        # Heat maps that learn from the photos too grow surer than they were here.
        factors = other.factors / min(other.factors.mean(), 1)
        accuracy = replace(other, factors=factors, network=str(DINO))
        return replace(self, locator=locator, accuracy=accuracy, plain_accuracy=plain)


def _capped_error(accuracy: Accuracy, rows: Array) -> float:
    """It matters little how far away a lost fit is."""
    return float(
        np.linalg.norm(accuracy.misses[rows], axis=2).mean(axis=1).clip(0, 2 * LOST).mean()
    )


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

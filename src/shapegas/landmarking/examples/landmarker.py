"""Learning from photos with landmarks, and placing those landmarks on others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar, Self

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
from shapegas.landmarking.appearance.search import Start
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.examples.learning import DISCS, MOST_EXAMPLES, Observed
from shapegas.landmarking.examples.located import Rough
from shapegas.landmarking.examples.locator import Locator
from shapegas.landmarking.examples.reserve import Reserve
from shapegas.landmarking.examples.uncertainty import LIKE_NOISE, NOT_FOUND, judged
from shapegas.landmarking.examples.validation import trials_of, validated
from shapegas.landmarking.examples.variation import pose_of
from shapegas.landmarking.given.landmarker import GivenLandmarker
from shapegas.landmarking.sampling import evenly_spaced
from shapegas.landmarks import Placement
from shapegas.options import LandmarkOptions
from shapegas.pictures.picture import Picture
from shapegas.runtime.workers import Workers
from shapegas.specimen import Specimen
from shapegas.vision import networks
from shapegas.vision.weights import DINO

GOOD_ENOUGH = 0.06  # radii: a network does not improve on so small an error
CLEARLY_BETTER = 0.8  # of the error: the network is less exact on an edge, so a tie goes against it
ELSEWHERE = 0.2  # radii from a person's points, at which a fit is tried again from them
TRIED_WITH_NETWORKS = 24  # held-out examples


@dataclass(frozen=True, eq=False, kw_only=True)
class ExampleLandmarker(Landmarker):
    """`given` takes landmarks that people placed, such as those of the examples.

    Where the locator uses a network, `plain_accuracy` is what it reaches without. A lone example
    cannot show which is better, so it is kept in `reserve`.
    """

    sees_pictures: ClassVar[bool] = True
    has_users_labels: ClassVar[bool] = True

    given: GivenLandmarker
    locator: Locator
    plain_accuracy: Accuracy | None = None
    reserve: Reserve | None = None
    fitter: str = "both"  # which of the appearance models move the shape

    @classmethod
    def learn(cls, group: Sequence[Specimen], options: LandmarkOptions, workers: Workers) -> Self:
        """Every specimen has a picture, and landmarks in its pixels."""
        landmarker, observed, rows = cls.untested(group, options, workers)
        if len(rows) == 1:
            return replace(landmarker, reserve=Reserve.of(observed.examples[0]))
        landmarker = landmarker._with_the_better_finder(observed, workers)
        assert landmarker.accuracy is not None
        misses = np.full((len(group), len(observed.prior.mean), 2), np.nan, np.float32)
        misses[rows] = landmarker.accuracy.misses
        return replace(landmarker, accuracy=replace(landmarker.accuracy, misses=misses))

    @classmethod
    def untested(
        cls,
        group: Sequence[Specimen],
        options: LandmarkOptions,
        workers: Workers,
        discs: int = DISCS,
    ) -> tuple[Self, Observed, Array]:
        """With what it saw, and the rows of the examples on which no point is a guess."""
        group = sorted(group, key=lambda specimen: specimen.name)
        given = GivenLandmarker.learn(group, options, workers)
        prior, examples = examples_of(given, group)
        guesses = np.array([len(one.guessed) for one in group])
        whole = np.flatnonzero(guesses == guesses.min())
        rows = whole[spread(len(whole), MOST_EXAMPLES)]
        corrected = [one for one, count in zip(examples, guesses) if count > guesses.min()]
        some = [examples[row] for row in rows], evenly_spaced(corrected, MOST_EXAMPLES)
        observed = Observed.of(prior, *some, options, workers, discs)
        landmarker = cls(
            options=options,
            layout=replace(given.layout, links=prior.links),
            given=given,
            locator=observed.locator(np.arange(len(rows)), workers),
            accuracy=Accuracy(len(rows)),
        )
        return landmarker, observed, rows

    def place(self, specimen: Specimen) -> Placement:
        """The search starts in any box of the specimen's, and heeds any points that it has."""
        box = None if specimen.pointer is None else as_complex(specimen.pointer)
        side = bool(specimen.mirrored) if self.options.mirror == "never" else None
        roughs = self.locator.roughs(specimen.photo, box, self.fitter, side)
        return self.heeding(specimen, self.finished(specimen.photo, roughs), side)

    def heeding(self, specimen: Specimen, found: Placement, side: bool | None = None) -> Placement:
        """A fit that lies far from a person's points has found the wrong thing."""
        named, photo = specimen.named_points, specimen.photo
        rows = [row for row, label in enumerate(self.layout.labels) if label in named]
        if not rows:
            return found
        held = as_complex(np.array([named[self.layout.labels[row]] for row in rows]))

        def miss(placement: Placement) -> float:
            shape = as_complex(placement.landmarks)
            return float(np.abs(shape[rows] - held).mean() / shape.std())

        if miss(found) > ELSEWHERE:
            plain, mean = self.without_networks(), self.locator.model.prior.mean
            turn = pose_of(mean, facing(photo, as_complex(found.landmarks), found.mirrored))[1]
            for mirrored in (False, True) if side is None else (side,):
                own = facing(photo, held, mirrored)
                centre = own[0] - turn * mean[rows[0]]
                pose = pose_of(mean[rows], own) if len(rows) > 1 else (centre, turn)
                start = Start(0, pose[0], pose[1], mirrored)
                other = plain.finished(photo, plain.locator.roughs(photo, starts=[start]))
                found = other if miss(other) < miss(found) / 2 else found
        is_whole = len(rows) + len(specimen.missing) >= len(self.layout.labels)
        return replace(found, quality=1.0, doubts=()) if is_whole else found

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
        Example(
            specimen.picture,
            shape,
            one.mirrored,
            np.isfinite(one.landmarks[:, 0]) & ~np.isin(given.layout.labels, specimen.guessed),
        )
        for specimen, shape, one in zip(group, as_complex(shapes * signs), placements)
        if specimen.picture
    ]

"""Each example is looked at once, and a locator is then learned from any selection of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.plane import as_points
from shapegas.landmarking.appearance.fitting import calibrated
from shapegas.landmarking.appearance.model import Example, finest, learn_appearance
from shapegas.landmarking.appearance.prior import ShapePrior, spread
from shapegas.landmarking.examples.cascade import Cascade, Copies, copies_of
from shapegas.landmarking.examples.heat_maps import HeatMaps, Lesson, lessons_of
from shapegas.landmarking.examples.located import sites_of
from shapegas.landmarking.examples.locator import Locator
from shapegas.landmarking.examples.looks import Reduction
from shapegas.options import LandmarkOptions
from shapegas.runtime.workers import SERIAL, Workers

MOST_EXAMPLES, MOST_FOR_NETWORKS = 250, 60
DISCS = 20_000  # for each step, shared between landmarks and examples within these limits
FEWEST_COPIES, MOST_COPIES, FEWEST_EACH = 300, 1200, 4


@dataclass(frozen=True, eq=False)
class Observed:
    """For each example, the cascade's `copies` of it, and the network's `lessons` if it has any.

    `corrections` are copies of photos on which only some points were placed.
    """

    prior: ShapePrior
    examples: Sequence[Example]
    options: LandmarkOptions
    copies: Sequence[Sequence[Copies]]
    corrections: Sequence[Sequence[Copies]]
    reduction: Reduction | None = None
    lessons: Sequence[Sequence[Lesson]] = ()

    @classmethod
    def of(
        cls,
        prior: ShapePrior,
        examples: Sequence[Example],
        corrected: Sequence[Example],
        options: LandmarkOptions,
        workers: Workers,
        discs: int = DISCS,
    ) -> "Observed":
        every, count = [*examples, *corrected], len(examples)
        in_all = np.clip(discs // len(sites_of(prior.mean)), FEWEST_COPIES, MOST_COPIES)
        observe = partial(_copies, prior.mean, max(in_all // len(every), FEWEST_EACH), options)
        copies = workers.here(observe, range(len(every)), every, task="Learning the details")
        return cls(prior, examples, options, copies[:count], copies[count:])

    def through_networks(self, workers: Workers) -> "Observed":
        rows, sites = spread(len(self.examples), MOST_FOR_NETWORKS), sites_of(self.prior.mean)
        some = [at_sites(self.examples[row]) for row in rows]
        reduction, lessons = lessons_of(some, self.prior.mean[sites], self.options.seed, workers)
        by_row = dict(zip(rows, lessons))
        lessons = [by_row.get(row, []) for row in range(len(self.examples))]
        return replace(self, reduction=reduction, lessons=lessons)

    def locator(self, rows: Array, workers: Workers = SERIAL) -> Locator:
        examples, sites = [self.examples[row] for row in rows], sites_of(self.prior.mean)
        shapes = np.array([one.facing() for one in examples])
        prior = ShapePrior.of(as_points(shapes), self.prior.links)
        model = learn_appearance(prior, examples, not self.options.grey, self.options.seed, workers)
        copies = [*(self.copies[row] for row in rows), *self.corrections]
        cascade = Cascade.learn(self.prior.mean[sites], shapes[:, sites], copies, workers)
        return Locator(calibrated(model, examples), cascade)

    def heat_maps(self, rows: Array) -> HeatMaps:
        assert self.reduction is not None
        mean = self.prior.mean[sites_of(self.prior.mean)]
        examples = [at_sites(self.examples[row]) for row in rows]
        return HeatMaps.learn(self.reduction, mean, examples, [self.lessons[row] for row in rows])


def at_sites(example: Example) -> Example:
    return example._replace(shape=example.shape[sites_of(example.shape)])


def _copies(
    mean: Array, count: int, options: LandmarkOptions, number: int, example: Example
) -> list[Copies]:
    shape, sites = example.facing(), sites_of(mean)
    pyramid = finest(example.picture, shape.std(), not options.grey, example.mirrored)
    random = np.random.default_rng([options.seed, number])
    known = np.ones(len(shape), bool) if example.known is None else example.known
    return copies_of(pyramid, shape[sites], known[sites], mean[sites], count, random)

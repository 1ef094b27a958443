"""A batch of photos through a trained model. With few examples, the photos teach it too."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from shapegas.errors import NoNetworks
from shapegas.landmarking.accuracy import Accuracy
from shapegas.landmarking.examples import heat_search
from shapegas.landmarking.examples.landmarker import ExampleLandmarker
from shapegas.landmarking.sampling import evenly_spaced
from shapegas.landmarks import Placement
from shapegas.runtime.workers import Workers
from shapegas.specimen import Entry, or_skipped, showing_something, specimens_among
from shapegas.vision import networks
from shapegas.vision.weights import DINO

TOO_MANY_DOUBTS = 1 / 4  # of the photos, for a model of one example to go on without the network
ENOUGH_EXAMPLES = 10  # with as many, the photos have nothing to add
FEWEST_PHOTOS, MOST_PHOTOS = 8, 24  # to learn from

Placing = Callable[
    [ExampleLandmarker, Sequence[Entry], Workers], tuple[list[Entry], list[Placement]]
]


class Fitted(NamedTuple):
    """The landmarker is as it was used, so that a later batch can be placed in the same way."""

    landmarker: ExampleLandmarker
    entries: list[Entry]
    placements: list[Placement]
    remarks: tuple[str, ...] = ()


def fit_batch(
    landmarker: ExampleLandmarker, entries: Sequence[Entry], place_all: Placing, workers: Workers
) -> Fitted:
    """All by one finder, so that the choice of it cannot pass for a difference in shape."""
    if landmarker.locator.heat_maps is not None:
        networks.load()
        return _by_network(landmarker, entries, place_all, workers)
    plain = Fitted(landmarker, *place_all(replace(landmarker, reserve=None), entries, workers))
    doubted = np.mean([bool(one.doubts) for one in plain.placements])
    if landmarker.reserve is None or doubted <= TOO_MANY_DOUBTS:
        return plain
    try:
        networks.load()
    except NoNetworks as error:
        return plain._replace(
            remarks=(f"A pretrained network might fit these better, but {error}.",)
        )
    heat_maps = landmarker.reserve.heat_maps(landmarker.options.seed, workers)
    other = replace(
        landmarker,
        locator=replace(landmarker.locator, heat_maps=heat_maps),
        accuracy=Accuracy(1, network=str(DINO)),
        plain_accuracy=landmarker.accuracy,
        reserve=None,
    )
    both = plain, _by_network(other, entries, place_all, workers)
    return max(both, key=lambda fitted: np.mean([one.quality for one in fitted.placements]))


def _by_network(
    landmarker: ExampleLandmarker, entries: Sequence[Entry], place_all: Placing, workers: Workers
) -> Fitted:
    locator, remarks = landmarker.locator, tuple[str, ...]()
    maps = locator.heat_maps
    assert maps is not None
    if maps.examples < ENOUGH_EXAMPLES and not (maps.is_adapted or maps.is_small):
        searched = [one for one in specimens_among(entries) if one.pointer is None]
        some = evenly_spaced(sorted(searched, key=lambda one: one.name), MOST_PHOTOS)
        some = specimens_among(workers.here(partial(or_skipped, showing_something), some))
        if len(some) >= FEWEST_PHOTOS:
            maps = heat_search.adapted(maps, [one.photo for one in some], locator.sides(), workers)
            landmarker = replace(landmarker, locator=replace(locator, heat_maps=maps))
            remarks = (
                "The network also learned from these photos. To place more photos in just the "
                "same way, fit them with the model.npz of these results.",
            )
    return Fitted(landmarker, *place_all(landmarker, entries, workers.sharing_memory()), remarks)

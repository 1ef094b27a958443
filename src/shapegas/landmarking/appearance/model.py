"""All that is learned about an object's appearance: and how it is trained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from shapegas.arrays import Array
from shapegas.landmarking.appearance import search
from shapegas.landmarking.appearance.aam import Stage, untrained_stages
from shapegas.landmarking.appearance.asm import Level, untrained_levels
from shapegas.landmarking.appearance.prior import ShapePrior, spread
from shapegas.landmarking.appearance.pyramid import Pyramid
from shapegas.landmarking.appearance.search import Search
from shapegas.landmarking.appearance.texture import TextureModel
from shapegas.pictures.grid import size_of
from shapegas.pictures.picture import Picture
from shapegas.runtime.workers import SERIAL, Workers

MOST_EXAMPLES = 250
DISPLACEMENTS = 750  # shared between the examples, within the two limits below
FEWEST_EACH, MOST_EACH = 12, 150
ENOUGH_RADIUS = 80  # pixels: a photo with a larger object may be decoded at less than its size
FINEST_RADIUS = 400  # pixels: more would add nothing to the cascade's smallest disc


def pyramid_of(
    picture: Picture, radius: float, colour: bool = True, earlier: Pyramid | None = None
) -> Pyramid:
    """With enough pixels for an object of this radius. An `earlier` one may have them."""
    size = picture.known_size()
    assert size is not None
    longest = max(size) >> int(np.log2(min(max(radius / ENOUGH_RADIUS, 1), max(min(size) / 8, 1))))
    if earlier is not None and max(earlier.levels[0].shape) >= longest:
        return earlier
    return Pyramid.of(picture.rgb(longest), size, colour)


def finest(
    picture: Picture,
    radius: float,
    colour: bool,
    mirrored: bool = False,
    earlier: Pyramid | None = None,
) -> Pyramid:
    """The photo at full size, unless the object is very large in it."""
    pyramid = pyramid_of(picture, radius * ENOUGH_RADIUS / FINEST_RADIUS, colour, earlier)
    return replace(pyramid, mirrored=mirrored)


def facing(picture: Picture, shape: Array, mirrored: bool) -> Array:
    """From the photo's own pixels to the group's handedness, or back."""
    return size_of(picture)[0] - 1 - shape.conj() if mirrored else shape


class Example(NamedTuple):
    """Landmarks that are not `known` were estimated or predicted."""

    picture: Picture
    shape: Array
    mirrored: bool
    known: Array | None = None

    def facing(self) -> Array:
        """Its shape in the group's handedness."""
        return facing(self.picture, self.shape, self.mirrored)

    def opened(self, colour: bool = True) -> Pyramid:
        """The photo, in the group's handedness."""
        pyramid = pyramid_of(self.picture, self.shape.std(), colour)
        return replace(pyramid, mirrored=self.mirrored)


@dataclass(frozen=True, eq=False)
class AppearanceModel:
    prior: ShapePrior
    search: Search
    texture: TextureModel
    stages: tuple[Stage, ...]
    levels: tuple[Level, ...]
    colour: bool
    chance: float = 0.0  # the score that a fit reaches where there is no object


def learn_appearance(
    prior: ShapePrior,
    examples: Sequence[Example],
    colour: bool = True,
    seed: int = 0,
    workers: Workers = SERIAL,
) -> AppearanceModel:
    """Each photo is decoded once, and only what was seen in it is kept."""
    examples = [examples[index] for index in spread(len(examples), MOST_EXAMPLES)]
    texture, stages = TextureModel.untrained(prior), untrained_stages(prior)
    levels = untrained_levels(prior, float(np.median([one.shape.std() for one in examples])))
    each = int(np.clip(DISPLACEMENTS // len(examples), FEWEST_EACH, MOST_EACH))
    observe = partial(_observe, prior, texture, stages, levels, colour, each, seed)
    observed = workers.map(observe, list(enumerate(examples)), "Learning the appearance")
    windows, textures, displaced, profiles, colours = zip(*observed)
    return AppearanceModel(
        prior,
        Search.learn(prior, windows, np.array([one.mirrored for one in examples])),
        texture.trained(textures),
        tuple(stage.trained(seen) for stage, seen in zip(stages, zip(*displaced))),
        tuple(level.trained(seen) for level, seen in zip(levels, zip(*profiles))),
        colour=any(colours),
    )


def _observe(
    prior: ShapePrior,
    texture: TextureModel,
    stages: Sequence[Stage],
    levels: Sequence[Level],
    colour: bool,
    count: int,
    seed: int,
    numbered: tuple[int, Example],
) -> tuple[Any, ...]:
    number, example = numbered
    pyramid = example.opened(colour)
    shape, random = example.facing(), np.random.default_rng([seed, number])
    return (
        search.observe(prior, pyramid, shape),
        texture.under(prior, pyramid, shape[None]),
        [stage.observe(prior, pyramid, shape, count, random) for stage in stages],
        [level.observe(prior, pyramid, shape) for level in levels],
        bool((pyramid.levels[0][::4, ::4] >> 8 != 0x8080).any()),
    )

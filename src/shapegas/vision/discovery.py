"""What photos have in common: patches that recur in the others, but not at their borders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from shapegas.arrays import Array, Mask, Points
from shapegas.pictures.grid import Grid, whole_box
from shapegas.pictures.picture import Picture
from shapegas.runtime.workers import Workers
from shapegas.specimen import Specimen, or_skipped, require_enough, showing_something
from shapegas.tracing.morphology import dilate
from shapegas.tracing.region import Region
from shapegas.vision import networks
from shapegas.vision.edges import coarse_outline
from shapegas.vision.masks import (
    ROUGH_SIDE,
    Window,
    blob_of,
    box_around,
    first_mask,
    padded,
    solid,
    soundness,
)
from shapegas.vision.patches import layers_of, patches_of

MOST_LEARNED_FROM = 24
NEAREST = 0.02  # of the border's patches, with which a patch is compared
MOST_EQUIPMENT = 2  # kinds, such as a coin and a label
RIVAL = 0.3  # of the likeliest thing's area: a second thing so large is looked at too
STILL_COMMON = 0.5  # of the equipment's score: what another object must reach to be preferred


@dataclass(frozen=True, eq=False)
class Discovery:
    """For each photo of the sample, its patches and their likeness to the common object.

    The photo with the most `typical` one has a `mask` of it.
    """

    sample: Sequence[Specimen]
    patches: Sequence[Grid]
    likeness: Sequence[Grid]
    typical: int
    mask: Grid


def discover(group: Sequence[Specimen], workers: Workers) -> Discovery:
    """A specimen's `pointer` says which thing is meant. If none does, it is not a coin or a tag."""
    sample = _sample_of(group, workers)
    pictures = [one.photo for one in sample]
    networks.load(ROUGH_SIDE)
    patches = workers.here(patches_of, pictures, task="Looking at the photos")
    features = [layers_of(one, 12) for one in patches]
    borders = np.concatenate([one[~_inner(one)] for one in features])
    ground = workers.here(partial(_match, borders, max(1, int(NEAREST * len(borders)))), features)

    def found(scores: Sequence[Array]) -> Discovery:
        likeness = [grid.holding(one) for grid, one in zip(patches, _likeness(scores))]
        typical = _most_typical(features, [blob_of(one.values) for one in likeness])
        mask = _mask_of(pictures[typical], likeness[typical])
        return Discovery(sample, patches, likeness, typical, mask)

    for one, grid, own in zip(sample, patches, features):
        if one.pointer is not None:
            meant = _covered(grid, pointed_at(one.photo, one.pointer))
            return found(_nearer(features, own[meant], own[~dilate(meant, 1) | ~_inner(own)]))

    recurrence = workers.here(partial(_recurrence, features), features)
    scores = [a - b for a, b in zip(recurrence, ground)]
    best = first = found(scores)
    least = STILL_COMMON * _usual_peak(scores)
    for _ in range(MOST_EQUIPMENT):
        if (equipment := _equipment_in(best)) is None:
            break
        own, disc = features[best.typical], dilate(_covered(patches[best.typical], equipment), 1)
        on_discs = _nearer(features, own[disc], own[~disc | ~_inner(own)])
        scores = [np.where(dilate(on > 0, 1), np.median(s), s) for s, on in zip(scores, on_discs)]
        if _usual_peak(scores) < least:
            break
        best = found(scores)
    return first if _is_equipment(best.mask) else best


def _mask_of(picture: Picture, likeness: Grid) -> Grid:
    return first_mask(Window.of(picture, box_around(picture, likeness), ROUGH_SIDE), likeness)


def _equipment_in(found: Discovery) -> Grid | None:
    """The likeliest thing; or the next, which in another photo could be the likelier."""
    if _is_equipment(found.mask):
        return found.mask
    likeness = found.likeness[found.typical]
    first = _covered(likeness, found.mask)
    rest = likeness.holding(likeness.values * ~dilate(first, 1))
    if rest.values.max() < 0.5 or blob_of(rest.values).sum() < RIVAL * first.sum():
        return None
    mask = _mask_of(found.sample[found.typical].photo, rest)
    return mask if _is_equipment(mask) else None


def _is_equipment(mask: Grid) -> bool:
    """A mask that its window cuts square is not a tag."""
    is_whole = not solid(mask.values)[~_inner(mask.values)].any()
    return is_whole and Region(coarse_outline(mask)).is_disc_or_tag


def _sample_of(group: Sequence[Specimen], workers: Workers) -> list[Specimen]:
    """Evenly through the names, and any that is pointed at; but none that is damaged or blank."""
    group = sorted(group, key=lambda one: one.name)
    rows = set(np.linspace(0, len(group) - 1, MOST_LEARNED_FROM).round())
    chosen = [one for row, one in enumerate(group) if row in rows or one.pointer is not None]
    return require_enough(workers.here(partial(or_skipped, showing_something), chosen))


def _inner(features: Array) -> Mask:
    return np.pad(np.ones(np.subtract(features.shape[:2], 2), bool), 1)


def _match(examples: Array, count: int, features: Array) -> Array:
    """Each patch's mean cosine with its `count` nearest examples."""
    width = features.shape[-1]
    cosines = features.reshape(-1, width) @ examples.reshape(-1, width).T
    nearest = cosines.max(axis=1) if count == 1 else np.partition(cosines, -count)[:, -count:]
    return nearest.reshape(*features.shape[:-1], -1).mean(axis=-1)


def _nearer(everyone: Sequence[Array], these: Array, those: Array) -> list[Array]:
    """How much better each patch of each photo matches one of these than one of those."""
    return [_match(these, 1, own) - _match(those, 1, own) for own in everyone]


def _recurrence(everyone: Sequence[Array], own: Array) -> Array:
    return np.mean([_match(other, 1, own) for other in everyone if other is not own], axis=0)


def _usual_peak(scores: Sequence[Array]) -> float:
    return float(np.median([one.max() for one in scores]))


def _likeness(scores: Sequence[Array]) -> list[Array]:
    """A half at Otsu's threshold, and 1 near the top."""
    every = np.concatenate([one.ravel() for one in scores]).clip(min(0, _usual_peak(scores)))
    middle = threshold_otsu(every)
    span = np.quantile(every[every >= middle], 0.9) - middle + 1e-6
    return [
        (0.5 + (ndimage.gaussian_filter(s, 0.5) - middle) / span / 2).clip(0, 1) for s in scores
    ]


def _most_typical(features: Sequence[Array], blobs: Sequence[Mask]) -> int:
    """The photo whose object, if it is not small, matches the others' best."""
    objects = [own[blob] for own, blob in zip(features, blobs)]
    least = 0.7 * np.median([len(one) for one in objects])
    matches = [_recurrence(objects, one).mean() if len(one) >= least else -1 for one in objects]
    return int(np.argmax(matches))


def pointed_at(picture: Picture, pointer: Points) -> Grid:
    """Of the things that a point may mean, the largest that is about as sound as any."""
    is_box = len(pointer) == 2
    window = Window.of(
        picture, padded(picture, pointer) if is_box else whole_box(picture), ROUGH_SIDE
    )
    points = window.grid.from_photo(pointer)
    found = networks.proposals(
        window.embedded, points[:0] if is_box else points, points if is_box else None
    )
    sound = [one for one in found if soundness(one) >= 0.9 * max(map(soundness, found))]
    return window.grid.holding(max(sound, key=lambda one: (one.logits > 0).sum()).logits)


def cover_of(patches: Grid, mask: Grid) -> Array:
    """The share of each patch that lies in the mask."""
    inside = mask.holding(solid(mask.values))
    places = patches.from_photo(inside.centres[inside.values]).round().astype(int)
    cover = np.zeros(patches.values.shape[:2])
    np.add.at(cover, tuple(places.clip(0, np.subtract(cover.shape[::-1], 1)).T[::-1]), 1)
    return np.minimum(cover * mask.cell.prod() / patches.cell.prod(), 1)


def _covered(patches: Grid, mask: Grid) -> Mask:
    cover = cover_of(patches, mask)
    return cover >= cover.max() / 2

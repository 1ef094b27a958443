"""A whole group through a landmarker: it learns from them together, and places on each alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.formats.common.points import all_points, has_points, transformed
from shapegas.landmarking.checks.rare_kinds import lacking_alike
from shapegas.landmarking.contract import Landmarker, OutlineLandmarker
from shapegas.landmarking.given.landmarker import GivenLandmarker
from shapegas.landmarking.holding import as_edited
from shapegas.landmarking.methods import landmarker_class
from shapegas.landmarking.prepare import kind_of, usual_frame
from shapegas.landmarking.sampling import evenly_spaced
from shapegas.landmarks import Placement
from shapegas.options import LandmarkOptions
from shapegas.runtime.threads import one_thread
from shapegas.runtime.workers import Workers
from shapegas.specimen import (
    Entry,
    Frame,
    Skipped,
    Specimen,
    axis_signs,
    or_skipped,
    require_enough,
    signs_of,
)

MOST_WHOLES = 100


def learn_landmarker(
    kind: str, entries: Sequence[Entry], options: LandmarkOptions, workers: Workers
) -> Landmarker:
    """From the prepared entries that were not excluded."""
    wanted = [e for e in entries if isinstance(e, Skipped) or e.in_model is not False]
    group = require_enough(wanted, fewest=1 if kind == "examples" else 3)
    frame, landmarker = usual_frame(group), landmarker_class(kind, options.method)
    if kind == "outlines":
        closed = Counter(one.curve.closed for one in group).most_common(1)[0][0]
        group = require_enough([one for one in group if one.curve.closed == closed])
    if not landmarker.sees_pictures:
        group = [_reflected(one, _signs(one, frame)) for one in group]
    with one_thread():  # again, as the method may have loaded a BLAS of its own
        return replace(landmarker.learn(group, options, workers), frame=frame)


def place_all(
    landmarker: Landmarker, entries: Sequence[Entry], workers: Workers
) -> tuple[list[Entry], list[Placement]]:
    """The entries without their points, and a placement for each that is not skipped."""
    return _sorted_out(entries, _try_each(landmarker, entries, workers, "Placing landmarks"))


def place_and_complete(
    landmarker: Landmarker, entries: Sequence[Entry], workers: Workers
) -> tuple[Landmarker, list[Entry], list[Placement]]:
    """As `place_all`, for the group that it learned from: the whole ones complete the others."""
    found = _try_each(landmarker, entries, workers, "Placing landmarks")
    informed = _informed(landmarker, entries, found)
    rows = [
        row
        for row, one in enumerate(found)
        if informed is not landmarker
        and isinstance(entries[row], Specimen)
        and (isinstance(one, Skipped) or one.may_be_broken or np.isnan(one.landmarks).any())
    ]
    if rows:
        again = _try_each(informed, [entries[row] for row in rows], workers, "Completing")
        for row, one, is_kind in zip(rows, again, lacking_alike(again)):
            one = found[row] if is_kind else one
            found[row] = (
                replace(one, is_odd=False, looks_cut=False) if isinstance(one, Placement) else one
            )
        informed = _informed(landmarker, entries, found)
    return informed, *_sorted_out(entries, found)


def place_one(landmarker: Landmarker, specimen: Specimen) -> Placement:
    """In the specimen's own coordinates, whatever its frame, and on its side if that is settled."""
    if specimen.mirrored is not None:
        specimen = replace(specimen, mirrored=specimen.mirrored != landmarker.other_side)
        landmarker = replace(landmarker, options=replace(landmarker.options, mirror="never"))
    signs = None if landmarker.sees_pictures else _signs(specimen, landmarker.frame)
    placement = _whole(landmarker, _reflected(specimen, signs))
    if signs is not None:
        mirrored = bool(specimen.mirrored) or placement.mirrored
        placement = replace(placement.moved(np.diag(signs)), mirrored=mirrored)
    return (
        replace(placement, mirrored=not placement.mirrored) if landmarker.other_side else placement
    )


def _whole(landmarker: Landmarker, specimen: Specimen) -> Placement:
    """With what it lacks estimated, if the landmarker has learned enough for that."""
    if landmarker.wholes and kind_of(specimen) == "landmarks":
        from shapegas.landmarking.completion.mending import from_named_points

        return from_named_points(landmarker, specimen)
    fits = (
        not isinstance(landmarker, OutlineLandmarker) or specimen.curve.closed == landmarker.closed
    )
    placement = landmarker.place(specimen) if fits else None
    if landmarker.wholes and not (placement and placement.is_intact):
        from shapegas.landmarking.completion.mending import mended

        mends = landmarker.options.damage == "estimate" and not landmarker.several_kinds
        if mends and not specimen.parts and (placement is None or placement.may_be_broken):
            placement = mended(landmarker, specimen, placement) or placement
    if placement is None:
        own, others = ("closed", "open") if specimen.curve.closed else ("open", "closed")
        raise ShapegasError(f"its curve is {own}, and the others are {others} (see --open)")
    if not isinstance(landmarker, GivenLandmarker):
        placement = as_edited(landmarker, specimen, placement)
    if landmarker.wholes and np.isnan(placement.landmarks).any():
        from shapegas.landmarking.completion.mending import with_gaps_filled

        placement = with_gaps_filled(landmarker, placement)
    return placement


def _try_each(
    landmarker: Landmarker, entries: Sequence[Entry], workers: Workers, task: str
) -> list[Placement | Skipped]:
    workers = workers.sharing_memory() if landmarker.uses_networks else workers
    with one_thread():  # as in learning
        return workers.map(partial(or_skipped, partial(place_one, landmarker)), entries, task)


def _sorted_out(
    entries: Sequence[Entry], found: Sequence[Placement | Skipped]
) -> tuple[list[Entry], list[Placement]]:
    inputs: list[Entry] = []
    for entry, one in zip(entries, found):
        if isinstance(entry, Specimen):
            entry = one if isinstance(one, Skipped) else entry.without_points()
        inputs.append(entry)
    require_enough(inputs, fewest=1)
    return inputs, [one for one in found if isinstance(one, Placement)]


def _informed(
    landmarker: Landmarker, entries: Sequence[Entry], found: Sequence[Placement | Skipped]
) -> Landmarker:
    pairs = [
        (entry, one)
        for entry, one in zip(entries, found)
        if isinstance(entry, Specimen)
        and isinstance(one, Placement)
        and entry.in_model is not False
    ]
    pairs = evenly_spaced(sorted(pairs, key=lambda pair: pair[1].quality), MOST_WHOLES)
    facing = [
        one.moved(
            np.diag(signs_of([s], [one.mirrored], landmarker.frame, one.landmarks.shape[1])[0, 0])
        )
        for s, one in pairs
    ]
    with one_thread():
        return landmarker.informed(facing)


def _signs(specimen: Specimen, frame: Frame) -> Array | None:
    """The factors that bring its points into the frame and onto the group's side, if it needs any.

    A surface goes to LPS on its own, and a picture's landmarker mirrors the pixels.
    """
    turned = {specimen.frame, frame} == {Frame.Y_UP, Frame.Y_DOWN} or (
        specimen.frame not in (frame, Frame.UNSTATED) and kind_of(specimen) == "landmarks"
    )
    if not (has_points(specimen) and (turned or specimen.mirrored)):
        return None
    dimensions = all_points(specimen).shape[1]
    signs = axis_signs(specimen.frame, frame, dimensions) if turned else np.ones(dimensions)
    if specimen.mirrored:
        signs[0] *= -1
    return signs


def _reflected(specimen: Specimen, signs: Array | None) -> Specimen:
    if signs is None:
        return specimen
    return replace(transformed(specimen, np.diag(signs)), mirrored=None)

"""A whole group through a landmarker: it learns from them together, and places on each alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.formats.common.points import all_points, moved
from shapegas.landmarking.contract import Landmarker, OutlineLandmarker
from shapegas.landmarking.methods import landmarker_class
from shapegas.landmarking.prepare import usual_frame
from shapegas.landmarks import Placement
from shapegas.options import LandmarkOptions
from shapegas.runtime.workers import Workers
from shapegas.specimen import (
    Entry,
    Frame,
    Skipped,
    Specimen,
    axis_signs,
    or_skipped,
    require_enough,
)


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
    if not landmarker.uses_networks:
        group = [_reflected(one, _signs(one, frame)) for one in group]
    with threadpool_limits(1):  # again, as the method may have loaded a BLAS of its own
        return replace(landmarker.learn(group, options, workers), frame=frame)


def place_all(
    landmarker: Landmarker, entries: Sequence[Entry], workers: Workers
) -> tuple[list[Entry], list[Placement]]:
    """The entries without their points, and a placement for each that is not skipped."""
    workers = workers.sharing_memory() if landmarker.uses_networks else workers
    with threadpool_limits(1):  # likewise
        found = workers.map(
            partial(or_skipped, partial(place_one, landmarker)), entries, "Placing landmarks"
        )
    inputs: list[Entry] = []
    for entry, one in zip(entries, found):
        if isinstance(entry, Specimen):
            entry = one if isinstance(one, Skipped) else entry.without_points()
        inputs.append(entry)
    require_enough(inputs, fewest=1)
    return inputs, [one for one in found if isinstance(one, Placement)]


def place_one(landmarker: Landmarker, specimen: Specimen) -> Placement:
    """In the specimen's own coordinates, whatever its frame, and on its side if that is settled."""
    if isinstance(landmarker, OutlineLandmarker) and specimen.curve.closed != landmarker.closed:
        own, others = ("open", "closed") if landmarker.closed else ("closed", "open")
        raise ShapegasError(f"its curve is {own}, and the others are {others} (see --open)")
    signs = None if landmarker.uses_networks else _signs(specimen, landmarker.frame)
    if specimen.mirrored is not None:
        landmarker = replace(landmarker, options=replace(landmarker.options, mirror="never"))
    placement = landmarker.place(_reflected(specimen, signs))
    if signs is None:
        return placement
    mirrored = bool(specimen.mirrored) or placement.mirrored
    return replace(placement, landmarks=placement.landmarks * signs, mirrored=mirrored)


def _signs(specimen: Specimen, frame: Frame) -> Array | None:
    """The factors that bring its points into the frame and onto the group's side, if it needs any.

    A surface goes to LPS on its own, and a picture's landmarker mirrors the pixels.
    """
    turned = specimen.frame not in (frame, Frame.UNSTATED) and not specimen.surface
    has_points = specimen.landmarks is not None or specimen.curves or specimen.surface
    if not (has_points and (turned or specimen.mirrored)):
        return None
    dimensions = all_points(specimen).shape[1]
    signs = axis_signs(specimen.frame, frame, dimensions) if turned else np.ones(dimensions)
    if specimen.mirrored:
        signs[0] *= -1
    return signs


def _reflected(specimen: Specimen, signs: Array | None) -> Specimen:
    if signs is None:
        return specimen
    return replace(moved(specimen, lambda points: points * signs), mirrored=None)

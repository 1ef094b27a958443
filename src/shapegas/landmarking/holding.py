"""Whatever the method, a person's points stay where they are, and what they marked is missing."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from shapegas.landmarking.anchor_labels import held_landmarks
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarks import Placement
from shapegas.specimen import Specimen


def as_edited(landmarker: Landmarker, specimen: Specimen, placement: Placement) -> Placement:
    named = specimen.named_points
    held = _numbers(landmarker, named)
    missing = list(_numbers(landmarker, specimen.missing).values())
    if not held and not missing:
        return placement
    points, rows = placement.landmarks.copy(), np.arange(len(placement.landmarks))
    for label, number in held.items():
        points[number] = named[label]
    is_held, estimated = np.isin(rows, list(held.values())), placement.estimated
    if estimated is not None:
        estimated = estimated & ~is_held
    if landmarker.layout.parts and missing:  # each has been matched within its own part
        estimated = np.isin(rows, missing) | (estimated is not None and estimated)
    else:
        points[missing] = np.nan
    radii = None if placement.radii is None else np.where(is_held, 0, placement.radii)
    return replace(placement, landmarks=points, estimated=estimated, radii=radii)


def _numbers(landmarker: Landmarker, labels: Iterable[str]) -> dict[str, int]:
    if not (labels := list(labels)) or not landmarker.has_users_labels:
        return held_landmarks(landmarker, labels)
    return {label: n for n, label in enumerate(landmarker.layout.labels) if label in labels}

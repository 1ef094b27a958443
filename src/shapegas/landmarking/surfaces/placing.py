"""The template, bent onto one specimen."""

from functools import lru_cache

import numpy as np

from shapegas.arrays import Named
from shapegas.geometry.meshes import closest_points, lengths
from shapegas.landmarking.labels import points_of
from shapegas.landmarking.pose import PosePrior, is_mirrored
from shapegas.landmarking.surfaces.anchors import anchor_doubts, held_landmarks, pins_of
from shapegas.landmarking.surfaces.checks import Norms
from shapegas.landmarking.surfaces.patches import PATCHES, Patches, likeness
from shapegas.landmarking.surfaces.polish import Target, feature_shifts, polished, unfolded
from shapegas.landmarking.surfaces.sampling import Samples
from shapegas.landmarking.surfaces.scan import Scan
from shapegas.landmarking.surfaces.search import Matcher
from shapegas.landmarking.verdict import judged
from shapegas.placement import Placement
from shapegas.settings import Placing
from shapegas.specimen import Specimen

ANCHOR_REACH = 0.3  # RMS radii, within which an anchor overrules the features


def place(template: Named, placing: Placing, specimen: Specimen) -> Placement:
    surface, scan, named = specimen.surface, Scan.of(specimen), points_of(specimen)
    assert surface is not None
    matcher = _matcher(template["patches"].tobytes(), template["areas"].tobytes())
    places, count = template["landmarks"], len(template["layout"])
    held = held_landmarks(template, named)
    pins = pins_of(scan, {label: places[n] for label, n in held.items() if n < count})
    fit, doubtful = matcher.fit(scan.patches, PosePrior.from_arrays(template), pins, placing.mirror)

    target = Target(scan, fit.turn)
    bend = polished(matcher, target, fit.bend, pins)
    bent = matcher.bendable.bent(bend, places)
    layout = Samples(template["layout"], template["normals"], template["areas"].sum())
    points, free = bent.copy(), np.ones(len(places), bool)
    pinned = likeness(layout.points, pins.template, ANCHOR_REACH).max(axis=1, initial=0)
    points[:count] += (1 - pinned[:, None]) * feature_shifts(matcher, target, bend, layout.points)
    points[:count] = target.projected(points[:count], layout.normals)
    for label, number in held.items():
        points[number], free[number] = scan.anchors[label] @ fit.turn, False
    points[:count] = unfolded(points[:count], layout, template["faces"], target, free)

    landmarks = scan.restored(points @ fit.turn.T)
    if len(surface.faces):  # a cloud's landmarks stay between its points
        whole = surface.reload() if surface.reload else surface
        reach = scan.radius * scan.samples.spacing
        landmarks[:count] = closest_points(whole, landmarks[:count], reach)
    for label, number in held.items():
        landmarks[number] = named[label]

    worst_part = matcher.worst_part(scan.patches, fit)
    misfits = Norms.from_arrays(template).misfits(fit.misfit, worst_part)
    doubtful = doubtful and bool(template["clear_pose"])
    doubts = anchor_doubts(scan, held, count, lengths(points - bent))
    mirrored = bool(is_mirrored(fit.turn))
    return judged(
        landmarks, mirrored, misfits, doubtful, doubts, lambda: matcher.departure(scan.patches, fit)
    )


@lru_cache(maxsize=1)
def _matcher(values: bytes, areas: bytes) -> Matcher:
    """Made once for a template, and not for each specimen."""
    rows = np.frombuffer(values, np.float32).reshape(PATCHES, -1)
    return Matcher(Patches(rows, np.frombuffer(areas, np.float32)))

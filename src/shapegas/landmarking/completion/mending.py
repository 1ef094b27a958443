"""A landmarker's result, with whatever the specimen lacks estimated and marked."""

from dataclasses import replace

import numpy as np

from shapegas.alignment import estimate_missing
from shapegas.arrays import Array, Mask, Points
from shapegas.errors import ShapegasError
from shapegas.geometry.curves import is_inside
from shapegas.geometry.folds import without_folds
from shapegas.geometry.oriented import Similarity
from shapegas.geometry.superimpose import superimpose
from shapegas.landmarking.anchor_labels import held_landmarks, unknown_anchors
from shapegas.landmarking.completion.cuts import largest_cut, on_faces
from shapegas.landmarking.completion.fragments import (
    ABRUPT,
    Remains,
    best_fit,
    lacks_nothing,
    refined,
    remains_of,
)
from shapegas.landmarking.completion.posterior import (
    POINT_NOISE,
    SAME_UNIT,
    Evidence,
    Posterior,
    fitted,
)
from shapegas.landmarking.completion.search import SMALLEST
from shapegas.landmarking.completion.wholes import Wholes
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.pose import is_mirrored
from shapegas.landmarking.skin import skin_of
from shapegas.landmarks import Placement
from shapegas.specimen import Doubt, Severity, Specimen

LEAST_MISSING = 0.02  # of the skin
MISFIT = 3  # times the share that sticks out: what lacks less is only fitted badly
MOSTLY_MISSING = 0.5
LOOSEST = 0.2  # of the group's variation: the usual gap that a fragment may leave
MOST_OUTSIDE, MOST_INSIDE = 0.03, 0.35  # of the specimen's own skin
MOST_COVERED = 0.2  # of what it lacks
CORNER = 6  # points of an outline's skin, within which a corner turns
GIANT = np.log(1.5)  # over the usual size
CLEAR_SIDE = 4.0  # log-odds
FAR = 4.0  # times their noise, by which named points may miss on average

BROKEN = "a part of it is missing, and was estimated"
AMBIGUOUS = Doubt("it is a fragment that fits in more than one place", Severity.FAILED)
FROM_POINTS = Doubt("it was estimated from its named points alone", Severity.UNUSUAL)
ODD_POINTS = Doubt("its named points do not lie as the model's do", Severity.FAILED)


def mended(
    landmarker: Landmarker, specimen: Specimen, placed: Placement | None
) -> Placement | None:
    """As a fragment, if it fits as well as a whole specimen would, and only lacks something."""
    wholes = landmarker.wholes
    if wholes is None or not len(wholes.normals):
        return None
    named = specimen.named_points
    held = held_landmarks(landmarker, named)
    numbers, places = _held(held, named, wholes)
    evidence, starts = Evidence(*skin_of(specimen), numbers, places), []
    if placed:
        known = np.isfinite(placed.landmarks[:, 0])
        own, theirs = placed.landmarks[known], wholes.mean[: wholes.count][known]
        starts.append(Similarity.between(own, theirs, placed.mirrored))
    looks_cut = placed is not None and placed.looks_cut
    cut = _cut_face(specimen, evidence) if looks_cut else np.zeros(len(evidence.points), bool)
    if looks_cut and specimen.surface is None and not _has_corners(evidence.normals, cut):
        looks_cut, cut = False, np.zeros_like(cut)
    is_matched = placed and placed.is_sound and specimen.curves and specimen.curve.closed
    if is_matched and not looks_cut and lacks_nothing(wholes, evidence, starts[0]):
        return None  # which spares the search
    fit, doubtful = best_fit(wholes, evidence.without(cut), landmarker.may_mirror, starts)
    remains = remains_of(wholes, evidence, fit)
    if remains is None:
        return None
    missing = 1 - remains.seen[wholes.count :].mean()
    if missing < cut.mean():  # what was cut off has more skin than the cut has
        return None
    if looks_cut:  # which is a sign of its own, so less is asked of the fit
        remains = replace(remains, is_clean=True, is_abrupt=True, outside=remains.outside / 2)
    if missing < max(LEAST_MISSING, MISFIT * remains.outside):
        return None
    if not _is_a_fragment(wholes, specimen, evidence, fit, remains):
        return None
    if specimen.surface is not None and remains.is_clean:
        fit = refined(wholes, evidence, fit, cut | remains.fracture)
        remains = replace(remains_of(wholes, evidence, fit) or remains, is_clean=True)
    shape, seen = remains.shape, remains.seen[: wholes.count]
    shape[numbers], seen[numbers] = places, True
    severity = Severity.UNUSUAL if missing > MOSTLY_MISSING else Severity.CHECK
    doubts = (*[AMBIGUOUS] * doubtful, Doubt(BROKEN, severity), *unknown_anchors(named, held))
    return replace(
        _placement(landmarker, fit, shape, seen),
        quality=float(1 - missing) / 2,
        doubts=doubts,
        trimmed=placed.trimmed if placed else 0.0,
        may_be_shape=not remains.is_clean,
    )


def from_named_points(landmarker: Landmarker, specimen: Specimen) -> Placement:
    """They are called as the model's landmarks are, or by the anchors that hold those."""
    wholes, named = landmarker.wholes, specimen.named_points
    if wholes is None:
        raise ShapegasError("it has only points, and this model cannot complete them")
    labels = {label: n for n, label in enumerate(landmarker.layout.labels) if label in named}
    held = labels | held_landmarks(landmarker, named)
    if len(held) < 3:
        raise ShapegasError(
            f"only {len(held)} of its points are named in the model, and it takes 3: give the "
            "names to build with --anchors"
        )
    numbers, places = _held(held, named, wholes)
    if np.linalg.matrix_rank(places - places[0]) < places.shape[1] - 1:
        raise ShapegasError("its named points lie on one line")
    sides = [False, True][: 1 + (landmarker.may_mirror and len(held) > places.shape[1])]
    fits = [_through(wholes, numbers, places, side) for side in sides]
    fit = min(fits, key=lambda one: one.cost + CLEAR_SIDE * is_mirrored(one.pose.turn))
    slips = fit.pose.of(places) - wholes.shape_at(fit.scores)[numbers]
    is_odd = np.sqrt(np.square(slips).mean()) > FAR * POINT_NOISE
    doubts = (*[ODD_POINTS] * bool(is_odd), FROM_POINTS, *unknown_anchors(named, held))
    return replace(_completed(landmarker, fit, numbers, places), quality=0.0, doubts=doubts)


def with_gaps_filled(landmarker: Landmarker, placed: Placement) -> Placement:
    """Those of its landmarks that are NaN, as where an outline leaves the picture."""
    assert landmarker.wholes is not None
    numbers = np.flatnonzero(np.isfinite(placed.landmarks[:, 0]))
    places, some = placed.landmarks[numbers], slice(None, None, 1 + len(numbers) // 200)
    fit = _through(landmarker.wholes, numbers[some], places[some], placed.mirrored)
    whole = _completed(landmarker, fit, numbers, places)
    vertices, radii = placed.vertices, whole.radii
    if vertices is not None and whole.vertices is not None:
        vertices = np.where(np.isnan(vertices), whole.vertices, vertices)
    if placed.estimated is not None and placed.radii is not None:
        radii = np.where(placed.estimated, placed.radii, np.asarray(radii))
    estimated = np.isfinite(np.asarray(radii))
    return replace(
        placed, landmarks=whole.landmarks, vertices=vertices, estimated=estimated, radii=radii
    )


def _is_a_fragment(
    wholes: Wholes, specimen: Specimen, evidence: Evidence, fit: Posterior, remains: Remains
) -> bool:
    """Almost anything lies along some small part of a large enough whole, so much is asked."""
    lacking = remains.shape[wholes.count :][~remains.seen[wholes.count :]]
    radius, (usual, spread) = np.sqrt(evidence.points.var(axis=0).sum()), wholes.log_radius
    in_the_same_unit = SMALLEST < radius / np.exp(usual) < 1 / SMALLEST
    if in_the_same_unit and -np.log(fit.pose.scale * np.exp(usual)) > max(
        SAME_UNIT * spread, GIANT
    ):
        return False
    is_closed = specimen.curves and specimen.curve.closed
    if is_closed and is_inside(specimen.curve.points, lacking).mean() > MOST_COVERED:
        return False  # as where two fingers touch: it has more there, and not less
    is_close = fit.noise < LOOSEST * wholes.variation * min(radius * fit.pose.scale, 1)
    is_within = remains.outside < MOST_OUTSIDE and remains.inside < MOST_INSIDE
    is_plain = remains.is_clean or len(lacking) < MOSTLY_MISSING * len(wholes.normals)
    return bool(is_close and is_within and is_plain and remains.is_abrupt)


def _cut_face(specimen: Specimen, evidence: Evidence) -> Mask:
    """The points on it. An open cut has none."""
    cut = largest_cut(evidence.points, evidence.normals)
    (on,) = on_faces(evidence.points, evidence.normals, cut.normal[None])
    if specimen.surface is None:
        return on
    from shapegas.landmarking.surfaces.sampling import sample_surface

    return on & (np.linalg.norm(sample_surface(specimen.surface).opening) <= cut.share)


def _has_corners(normals: Array, on: Mask) -> bool:
    """A cut meets an outline abruptly at both ends. A straight side curves gently away."""
    if not on.any():
        return False
    facing = normals[on].mean(axis=0)
    beyond = [~on & np.roll(on, step) for step in (-CORNER, CORNER)]
    return all(side.any() and (normals[side] @ facing).min() < ABRUPT for side in beyond)


def _held(held: dict[str, int], named: dict[str, Array], wholes: Wholes) -> tuple[Array, Points]:
    places = np.array([named[label] for label in held], float)
    if held and places.shape[1] != wholes.mean.shape[1]:
        raise ShapegasError(f"its points are {places.shape[1]}D, and the model's are not")
    return np.array(list(held.values()), int), places.reshape(-1, wholes.mean.shape[1])


def _through(wholes: Wholes, numbers: Array, places: Points, mirrored: bool) -> Posterior:
    pose = Similarity.between(places, wholes.mean[numbers], mirrored)
    evidence = Evidence(places[:0], places[:0], numbers, places)
    return fitted(wholes, evidence, Posterior(pose, np.zeros(wholes.freedom)), steps=6)


def _completed(landmarker: Landmarker, fit: Posterior, numbers: Array, places: Points) -> Placement:
    """A spline takes up what the fit left, so that the known points are met exactly."""
    assert landmarker.wholes is not None
    likeliest = fit.pose.undone(landmarker.wholes.shape_at(fit.scores).astype(float))
    shape = np.full_like(likeliest, np.nan)
    shape[numbers] = places
    if np.linalg.matrix_rank(places - places[0]) == places.shape[1]:
        likeliest = estimate_missing(shape[None], likeliest)[0]
    likeliest[numbers] = places
    seen = np.isfinite(shape[: landmarker.wholes.count, 0])
    return _placement(landmarker, fit, likeliest, seen)


def _placement(landmarker: Landmarker, fit: Posterior, shape: Points, seen: Mask) -> Placement:
    wholes, faces, vertices = landmarker.wholes, landmarker.layout.mesh_faces, None
    assert wholes is not None
    if len(faces):
        posed = fit.pose.of(shape[wholes.count :])
        rest = superimpose(wholes.mean[wholes.count :], posed)
        vertices = fit.pose.undone(without_folds(posed, rest, faces))
    return Placement(
        shape[: wholes.count],
        bool(is_mirrored(fit.pose.turn)),
        radii=np.where(seen, np.nan, fit.radii(wholes)),
        vertices=vertices,
        estimated=~seen,
    )

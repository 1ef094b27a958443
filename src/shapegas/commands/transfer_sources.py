"""The points that `transfer` starts from: in their specimens' frames, and on their specimens."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.commands.examples import with_y_settled
from shapegas.commands.filed_edits import named_only
from shapegas.commands.reading import GivenPoints, named_points
from shapegas.edits import NamedPoints
from shapegas.errors import ShapegasError
from shapegas.formats import in_frame, read_named_points
from shapegas.formats.edits_file import is_edits_file, read_edits_file
from shapegas.formats.inputs.in_memory import with_landmarks
from shapegas.geometry.curves import is_inside
from shapegas.results.study import Study
from shapegas.specimen import Frame

FAR = 1.0  # radii from the nearest landmark: no point of the specimen
OFF = 0.25  # radii: most points should be nearer than this to an outline's inside, or a surface
FITS_BETTER = 3  # times nearer, in the other frame


def has_photos(study: Study) -> bool:
    """A mask shows nothing but the outline, which the study has matched already."""
    pictured = [(one.source, one.picture) for one in study.specimens if one.picture]
    masks = study.model.kind in ("outlines", "parts") and not study.model.route
    masks = masks and all(p.path is None or p.name == Path(source).name for source, p in pictured)
    all_have_one = len(pictured) == len(study.landmarks) and any(p.exists for _, p in pictured)
    return study.landmarks.shape[2] == 2 and all_have_one and not masks


def named_on(
    study: Study, named: GivenPoints, y: str | None
) -> tuple[NamedPoints, tuple[str, ...]]:
    """Points on photos may have been measured from the bottom."""
    if isinstance(named, str | PathLike) and is_edits_file(named):
        points, names = named_only(read_edits_file(Path(named)).points), set(study.names)
        return {name: own for name, own in points.items() if name in names}, ()
    given, remarks = named_points(named, study.inputs)
    stated = any(one.frame != Frame.UNSTATED for one in read_named_points(named))
    specimens = [one for one in study.specimens if one.name in given and one.picture]
    if stated or not specimens or (y is None and not has_photos(study)):
        return given, remarks
    shapes = {one.name: with_landmarks(one.name, given[one.name]) for one in specimens}
    if y is None and any(one.frame == Frame.Y_UP for one in specimens):
        return given, remarks  # they are in the frame of the study's own landmarks
    shapes, said = with_y_settled(shapes, specimens, y, named)
    for one in specimens:
        turned = in_frame(replace(shapes[one.name], picture=one.picture), one.frame).named_points
        given[one.name] = {label: point.tolist() for label, point in turned.items()}
    return given, (*remarks, *said)


def require_on_specimen(study: Study, row: int, named: dict[str, list[float]]) -> None:
    landmarks, specimen = study.landmarks[row], study.specimens[row]
    points, is_dense = (
        np.array(list(named.values())),
        study.model.kind in ("outlines", "surfaces", "parts"),
    )
    gaps = _gaps(landmarks, points, study.model.kind == "outlines")
    if points.shape[1] == 3:
        other, cause = (
            points * [-1, -1, 1],
            "they seem to be in the other of RAS and LPS: negate x and y",
        )
    else:
        size = specimen.picture.known_size() if specimen.picture else None
        other = points * [1, -1] + [0, size[1] if size else 0]
        cause = "their y seems to run the other way"
    other_gaps = _gaps(landmarks, other, study.model.kind == "outlines")
    fits_other = np.mean(gaps) > max(FITS_BETTER * np.mean(other_gaps), OFF / 2)
    mostly_off = is_dense and len(gaps) > 2 and (fits_other or np.median(gaps) > OFF)
    if mostly_off or gaps.max() > FAR:
        worst = int(gaps.argmax())
        distance = np.linalg.norm(landmarks - points[worst], axis=1).min()
        raise ShapegasError(
            f"the points named on {specimen.name} do not lie on it: {list(named)[worst]!r} is "
            f"{distance:.3g} away; "
            + (cause if fits_other else "check their unit and their specimen")
        )


def _gaps(landmarks: Points, points: Points, is_outline: bool) -> Array:
    """From each point to the nearest landmark, in radii; 0 inside an outline."""
    gaps = np.array([np.linalg.norm(landmarks - point, axis=1).min() for point in points])
    gaps /= np.sqrt(landmarks.var(axis=0).sum())
    return np.where(is_inside(landmarks, points), 0, gaps) if is_outline else gaps

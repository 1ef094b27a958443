"""`transfer`: name points on one specimen, or a few, and get them on all."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.commands.export import export
from shapegas.commands.reading import GivenPoints, Names, Place, named_points, read_edits
from shapegas.commands.writing import check_apart
from shapegas.errors import ShapegasError
from shapegas.geometry.curves import is_inside
from shapegas.landmarking.transfer import carry
from shapegas.landmarks import LandmarkSet, Layout
from shapegas.options import documented
from shapegas.results.store import load
from shapegas.results.study import Study

FAR = 1.0  # radii from the nearest landmark: no point of the specimen
OFF = 0.25  # radii: most points should be nearer than this to an outline's inside, or a surface
FITS_BETTER = 3  # times nearer, in the other frame


@dataclass(frozen=True, eq=False)
class Transferred(LandmarkSet):
    """The points on every specimen, in its own coordinates; and which specimens they came from."""

    sources: tuple[str, ...]
    remarks: tuple[str, ...]


@documented
def transfer(
    study: Place | Study,
    named: GivenPoints,
    out: Place | None = None,
    *,
    side: str = "auto",
    keep: Names | None = None,
    overwrite: bool = False,
) -> Transferred:
    """Carry points that were named on a few specimens to all the others.

    Parameters
    ----------
    study : path or Study
        The results of `build`, `apply` or `fit`.
    named : path or dict
        A landmark file, or ``{specimen: {label: point}}``.
    out : path, optional
        A landmark file to write, whose suffix chooses the format.
    {options}

    Returns
    -------
    Transferred
        Its `points` are (specimens, labels, dimensions).
    """
    check_apart(study, out)
    study = load(study)
    study.require_trusted()
    given, remarks = named_points(named, study.inputs)
    rows = {name: row for row, name in enumerate(study.names)}
    if not given:
        raise ShapegasError("no point was named on a specimen that has landmarks")
    dimensions = study.landmarks.shape[2]
    for name, points in given.items():
        if any(len(point) != dimensions for point in points.values()):
            raise ShapegasError(f"the specimens are {dimensions}D, and the named points are not")
        if study.failed[rows[name]] and not study.included[rows[name]]:
            doubt = study.doubts[rows[name]]
            raise ShapegasError(f"no points can be carried from {name}, as {doubt}: name another")
        _require_on_specimen(study, rows[name], points)
    labels, carried = carry(study.landmarks, study.aligned, {rows[n]: p for n, p in given.items()})
    found = LandmarkSet(study.names, carried, Layout(labels))
    if out is not None:
        edits, unmatched = read_edits(study.inputs, keep=keep)
        kept, inputs = edits.kept_among(study.inputs), [named, *study.files.values()]
        remarks += (
            *unmatched,
            *export(Path(out), study.with_points(found), side, kept, overwrite, inputs),
        )
    return Transferred(found.names, found.points, found.layout, tuple(given), remarks)


def _require_on_specimen(study: Study, row: int, named: dict[str, list[float]]) -> None:
    landmarks, specimen = study.landmarks[row], study.specimens[row]
    points, is_dense = np.array(list(named.values())), study.model.kind in ("outlines", "surfaces")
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

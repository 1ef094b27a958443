"""`transfer`: name points on one specimen, or a few, and get them on all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.commands.examples import with_y_settled
from shapegas.commands.export import export
from shapegas.commands.reading import GivenPoints, Names, Place, named_points, read_edits
from shapegas.commands.writing import check_apart, page_name
from shapegas.edits import NamedPoints
from shapegas.errors import ShapegasError
from shapegas.formats import in_frame, read_named_points
from shapegas.formats.inputs.in_memory import with_landmarks
from shapegas.formats.output import EACH, writer_of
from shapegas.geometry.curves import is_inside
from shapegas.landmarking.transfer import carry
from shapegas.landmarks import LandmarkSet, Layout
from shapegas.options import documented
from shapegas.results.store import load
from shapegas.results.study import Study
from shapegas.runtime.publish import check_free, publishing
from shapegas.runtime.workers import start_workers
from shapegas.specimen import Frame, Specimen
from shapegas.wording import counted

FAR = 1.0  # radii from the nearest landmark: no point of the specimen
OFF = 0.25  # radii: most points should be nearer than this to an outline's inside, or a surface
FITS_BETTER = 3  # times nearer, in the other frame


@dataclass(frozen=True, eq=False)
class Transferred(LandmarkSet):
    """The points on every specimen, in its own coordinates; and which specimens they came from."""

    sources: tuple[str, ...]
    remarks: tuple[str, ...]
    doubts: tuple[str, ...]


@documented
def transfer(
    study: Place | Study,
    named: GivenPoints,
    out: Place | None = None,
    *,
    y: str | None = None,
    side: str = "auto",
    keep: Names | None = None,
    jobs: int | None = None,
    report: bool = True,
    overwrite: bool = False,
) -> Transferred:
    """Carry points that were named on a few specimens to all the others.

    Where the study has photos, the points are then learned and fitted as by `train` and `fit`.

    Parameters
    ----------
    study : path or Study
        The results of `build`, `apply` or `fit`.
    named : path or dict
        A landmark file, or ``{specimen: {label: point}}``.
    out : path, optional
        A landmark file to write, whose suffix chooses the format. If there are pictures, a page
        of them with the points is written beside it.
    {options}

    Returns
    -------
    Transferred
        Its `points` are (specimens, labels, dimensions), and its `doubts` say which need a check.
    """
    check_apart(study, out)
    study = load(study)
    study.require_trusted()
    given, remarks = _named_on(study, named, y)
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
    specimens = study.with_points(LandmarkSet(study.names, carried, Layout(labels)))
    quality, inputs = study.quality, [named, *study.files.values()]
    page = _page_beside(out, overwrite, inputs, specimens if report else [])
    with start_workers(jobs) as workers:
        if _has_photos(study) and len(labels) >= 3:
            from shapegas.commands.transfer_by_photos import on_the_photos  # slow to import

            try:
                specimens, quality, said = on_the_photos(specimens, given, workers)
            except ShapegasError as error:
                said = (f"The photos were not used, so the points are less exact: {error}.",)
            remarks += said
        specimens = [_holding(one, given.get(one.name, {})) for one in specimens]
        doubts = tuple("; ".join(doubt.reason for doubt in one.doubts) for one in specimens)
        if out is not None:
            edits, unmatched = read_edits(study.inputs, keep=keep)
            kept = edits.kept_among(study.inputs)
            remarks += (*unmatched, *export(Path(out), specimens, side, kept, overwrite, inputs))
        if page:
            from shapegas.report.sheets import write_sheet

            with publishing(page.parent, overwrite, inputs=inputs) as to:
                title = counted(len(labels), "named point")
                write_sheet(to / page.name, title, remarks, specimens, doubts, -quality, workers)
            remarks += (f"See the points on the pictures in {page}",)
    found = np.array([one.landmarks for one in specimens])
    return Transferred(study.names, found, Layout(labels), tuple(given), remarks, doubts)


def _page_beside(
    out: Place | None, overwrite: bool, inputs: Sequence[object], shown: list[Specimen]
) -> Path | None:
    """If there are pictures to show. What would block the results is refused before the work."""
    if out is None:
        return None
    writer_of(Path(out), overwrite)
    if not any(one.picture and one.picture.exists for one in shown):
        return None
    page = Path(str(out).replace(EACH, "all"))
    check_free(page.parent, [page_name(page)], overwrite, inputs)
    return page.with_name(page_name(page))


def _holding(specimen: Specimen, named: dict[str, list[float]]) -> Specimen:
    """Points that a person placed are never moved."""
    return replace(specimen, landmarks=np.array(list((specimen.named_points | named).values())))


def _has_photos(study: Study) -> bool:
    """A mask shows nothing but the outline, which the study has matched already."""
    pictured = [(one.source, one.picture) for one in study.specimens if one.picture]
    masks = study.model.kind == "outlines" and not study.model.route
    masks = masks and all(p.path is None or p.name == Path(source).name for source, p in pictured)
    all_have_one = len(pictured) == len(study.landmarks) and any(p.exists for _, p in pictured)
    return study.landmarks.shape[2] == 2 and all_have_one and not masks


def _named_on(
    study: Study, named: GivenPoints, y: str | None
) -> tuple[NamedPoints, tuple[str, ...]]:
    """Points on photos may have been measured from the bottom."""
    given, remarks = named_points(named, study.inputs)
    stated = any(one.frame != Frame.UNSTATED for one in read_named_points(named))
    specimens = [one for one in study.specimens if one.name in given and one.picture]
    if stated or not specimens or (y is None and not _has_photos(study)):
        return given, remarks
    shapes = {one.name: with_landmarks(one.name, given[one.name]) for one in specimens}
    if y is None and any(one.frame == Frame.Y_UP for one in specimens):
        return given, remarks  # they are in the frame of the study's own landmarks
    shapes, said = with_y_settled(shapes, specimens, y, named)
    for one in specimens:
        turned = in_frame(replace(shapes[one.name], picture=one.picture), one.frame).named_points
        given[one.name] = {label: point.tolist() for label, point in turned.items()}
    return given, (*remarks, *said)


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

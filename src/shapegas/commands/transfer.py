"""`transfer`: name points on one specimen, or a few, and get them on all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from shapegas.commands.export import export
from shapegas.commands.filed_edits import load_current
from shapegas.commands.reading import GivenPoints, Names, Place, read_edits
from shapegas.commands.transfer_sources import has_photos, named_on, require_on_specimen
from shapegas.commands.writing import check_apart, page_name
from shapegas.errors import ShapegasError
from shapegas.formats.output import EACH, writer_of
from shapegas.landmarking.transfer import carry
from shapegas.landmarks import LandmarkSet, Layout
from shapegas.options import documented
from shapegas.results.study import Study
from shapegas.runtime.publish import check_free, publishing
from shapegas.runtime.workers import start_workers
from shapegas.specimen import Specimen
from shapegas.wording import counted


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
    study = load_current(study)
    study.require_trusted()
    given, remarks = named_on(study, named, y)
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
        require_on_specimen(study, rows[name], points)
    labels, carried = carry(
        study.landmarks,
        study.aligned,
        {rows[n]: p for n, p in given.items()},
        study.model.layout.bodies,
    )
    specimens = study.with_points(LandmarkSet(study.names, carried, Layout(labels)))
    quality, inputs = study.quality, [named, *study.files.values()]
    page = _page_beside(out, overwrite, inputs, specimens if report else [])
    with start_workers(jobs) as workers:
        if has_photos(study):
            from shapegas.commands.transfer_by_photos import on_the_photos  # slow to import

            try:
                specimens, quality, said = on_the_photos(specimens, study, given, workers)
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

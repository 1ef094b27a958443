"""A plain page of photos with their points: of `train`'s examples, or of `transfer`'s results."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shapegas.arrays import Array
from shapegas.formats import in_frame
from shapegas.report.accuracy_text import error_table, misses_of, strays_of
from shapegas.report.palette import LOOP, ramp
from shapegas.report.tables import ShownTable, table_of
from shapegas.report.templates import render
from shapegas.report.thumbnails import FEWEST_BYTES, thumbnails
from shapegas.results.study import Study
from shapegas.runtime.workers import Workers
from shapegas.specimen import Frame, Specimen
from shapegas.wording import counted, listed

PHOTO_BYTES = 12_000_000
MOST_POINTS = 100_000
MOST_LABELLED = 40


@dataclass(frozen=True)
class Tile:
    """A photo that fills a `box` of left, top, width and height, and SVG paths on it."""

    name: str
    note: str
    photo: str
    box: list[float]
    points: list[list[float]]
    wires: str
    misses: str


def write_examples_sheet(study: Study, path: Path, workers: Workers) -> None:
    misses = misses_of(study) * np.sqrt(study.landmarks.var(axis=1).sum(axis=1))[:, None, None]
    looks = [f"look at {listed(strays, 4)}" if strays else "" for strays in strays_of(study)]
    left_out = ["" if kept else "left out" for kept in study.included]
    notes = ["; ".join(filter(None, own)) for own in zip(study.doubts, looks, left_out)]
    shares = np.nan_to_num(np.linalg.norm(misses_of(study), axis=2)).max(axis=1)
    errors = error_table(study)
    write_sheet(
        path,
        f"The {counted(len(notes), 'example')}",
        [*study.remarks, "A line ends where the point was placed when that photo was held out."],
        study.with_points(study.landmark_set),
        notes,
        shares,
        workers,
        study.model.links,
        misses,
        table_of("Error for each landmark, in percent of the radius", errors) if errors else None,
    )


def write_sheet(
    path: Path,
    title: str,
    remarks: Sequence[str],
    specimens: Sequence[Specimen],
    notes: Sequence[str],
    doubtfulness: Array,
    workers: Workers,
    links: Array | None = None,
    misses: Array | None = None,
    table: ShownTable | None = None,
) -> None:
    """Those with a note come first, and then the most doubtful."""
    labels = specimens[0].labels
    room = min(PHOTO_BYTES // FEWEST_BYTES, MOST_POINTS // len(labels))
    order = np.lexsort((-doubtfulness, np.array(notes) == ""))[:room].tolist()
    shown = {row: in_frame(specimens[row], Frame.Y_DOWN) for row in order}
    photos, tiles = thumbnails(shown, PHOTO_BYTES, False, workers), []
    for row in (row for row in order if row in photos):
        points, corners = np.asarray(shown[row].landmarks), photos[row].points
        ends = points + (np.nan if misses is None else misses[row])
        tiles.append(
            Tile(
                specimens[row].name,
                notes[row],
                str(photos[row].pixels),
                [*corners[0].round(1).tolist(), *(corners[1] - corners[0]).round(1).tolist()],
                points.round(1).tolist(),
                "" if links is None else _lines(points[links]),
                _lines(np.stack([points, ends], axis=1)),
            )
        )
    if hidden := len(specimens) - len(tiles):
        remarks = [*remarks, f"{counted(hidden, 'specimen')} had no room here, or no photo."]
    page = render(
        "sheet.html",
        title=title,
        remarks=remarks,
        table=table,
        tiles=tiles,
        labels=labels,
        colours=ramp(LOOP[1:-1], len(labels)),
        labelled=len(labels) <= MOST_LABELLED,
    )
    path.write_bytes(page.encode(errors="replace"))


def _lines(pairs: Array) -> str:
    whole = pairs[np.isfinite(pairs).all(axis=(1, 2))].reshape(-1, 4)
    return "".join("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*ends) for ends in whole)

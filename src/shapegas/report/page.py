"""report.html: one file that works offline."""

import base64
import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import islice
from pathlib import Path

from markupsafe import Markup

from shapegas.report.answers import answers_of
from shapegas.report.colouring import colourings
from shapegas.report.methods_text import methods_paragraphs
from shapegas.report.payload import Selection, payload, select
from shapegas.report.plates import plates_of
from shapegas.report.references import references_in
from shapegas.report.style import style_of, upward
from shapegas.report.summary import summarise
from shapegas.report.tables import tables_of
from shapegas.report.templates import WEB, render
from shapegas.report.thumbnails import FEWEST_BYTES, thumbnails
from shapegas.results.study import Study
from shapegas.runtime.workers import SERIAL, Workers

PHOTO_BYTES = 9_300_000  # less what the landmarks take, which keeps the page under 15 MB
MOST_CODES = 200_000  # specimens times the columns that can colour them

_IMPORT = re.compile(r'^import [^;]* from "\./(.+?)";\n', re.MULTILINE)


def write_report(study: Study, path: Path, workers: Workers = SERIAL) -> None:
    path.write_bytes(report_html(study, workers))


def report_html(
    study: Study, workers: Workers = SERIAL, served: Mapping[str, object] | None = None
) -> bytes:
    """A page that is `served` leaves the photos to the workbench, and has its controls."""
    selection, style = select(study), style_of(study)
    columns = list(islice(colourings(study), MOST_CODES // len(selection.rows)))
    plates = plates_of(study, style, columns)
    specimens, flat = study.specimens, study.landmarks.shape[2] == 2
    pictured = {
        place: replace(specimens[row], landmarks=study.landmarks[row])
        for place, row in enumerate(selection.rows)
        if flat
        and not served
        and (picture := specimens[row].picture)
        and (picture.path or picture.array is not None)
    }
    budget = PHOTO_BYTES - 5 * len(selection.rows) * study.landmarks[0].size // 2
    whole = study.model.kind == "examples" and study.model.read_options.objects != "all"
    photos = thumbnails(pictured, budget, whole, workers)
    script = joined_script()
    page = render(
        "report.html",
        study=study,
        summary=summarise(study),
        limits=_limits(study, selection, len(pictured), budget // FEWEST_BYTES),
        guessed=style.guessed and style.runs,
        has_modes=len(study.model.linear.modes) > 0,
        flippable=flat and not upward(study),
        served=served,
        answers=answers_of(study),
        ranking="quality of match" if selection.by_match else "distance from the mean",
        plates=plates,
        tables=tables_of(study),
        methods=(methods := methods_paragraphs(study)),
        references=references_in(" ".join(methods)),
        data=payload(study, selection, style, columns, [drawn for _, drawn in plates], photos),
        script=Markup(script),
        digest=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    )
    return page.encode(errors="replace")  # a file's name need not be valid text


def joined_script() -> str:
    """The modules of `web/script` as one, each after those that it imports.

    A page in one file cannot import, so they share a scope: their top-level names must differ.
    """
    sources = {p.name: p.read_text(encoding="utf-8") for p in sorted(WEB.glob("script/*.js"))}
    order = TopologicalSorter({name: _IMPORT.findall(text) for name, text in sources.items()})
    return "\n".join(_IMPORT.sub("", sources[name]) for name in order.static_order())


def _limits(study: Study, selection: Selection, photos: int, room: int) -> list[str]:
    """What the page leaves out to stay small."""
    shown, count, limits = len(selection.rows), len(study.landmarks), []
    if shown < count:
        limits += [
            f"This page holds {shown:,} of the {count:,} specimens: the {selection.worst:,} worst, "
            "and an even sample of the rest. The model and the result files have them all."
        ]
    if photos > room:
        limits += [f"Only the {room:,} worst specimens are shown over their photos."]
    return limits

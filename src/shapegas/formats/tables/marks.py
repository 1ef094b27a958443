"""The columns by which a table of landmarks carries what was decided about each specimen.

Each is written only where leaving it out would change the result of reading the table back.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shapegas.arrays import Table
from shapegas.errors import ShapegasError
from shapegas.formats.common.text import to_number
from shapegas.formats.tables.cells import plain
from shapegas.specimen import Doubt, Frame, Severity, Specimen

MARKED = "its file marks it as one to check"
_BOOLEANS = {"true": True, "false": False}
_FRAMES = {frame.value.casefold(): frame for frame in Frame}


def marks_of(
    specimens: Sequence[Specimen], mirrored: ArrayLike, in_model: ArrayLike, doubts: Sequence[Any]
) -> Table:
    """A value for each specimen, by column."""
    columns: dict[str, Any] = {}
    if np.any(mirrored):
        columns["mirrored"] = mirrored
    if not np.all(in_model) or all(doubts):
        columns["status"] = ["check" if doubt else "ok" for doubt in doubts]
        columns["in_model"] = in_model
    frames = {one.frame for one in specimens} - {Frame.UNSTATED}
    if len(frames) > 1 or Frame.RAS in frames:  # other programs take points in space for LPS
        columns["frame"] = [one.frame.value for one in specimens]
    if len({(one.scale, one.unit) for one in specimens}) > 1:
        columns["scale"] = [one.scale or np.nan for one in specimens]
        columns["unit"] = [one.unit for one in specimens]
    return {heading: np.array(values) for heading, values in columns.items()}


def mark_headings(header: Sequence[str]) -> set[str]:
    """Those of a table that hold for a whole specimen, however few its rows."""
    present, marks = set(map(plain, header)), {"mirrored", "inmodel"}
    marks |= {"status"} if "inmodel" in present else set()
    marks |= {"scale", "unit"} if {"scale", "unit"} <= present else set()
    return {heading for heading in header if plain(heading) in marks}


def require_steady(changing: Iterable[str], header: Sequence[str]) -> None:
    """A mark that changes within a specimen cannot be passed over."""
    if marks := mark_headings(header).intersection(changing):
        raise ShapegasError(f"the column {min(marks)} must be the same in all rows of a specimen")


def with_marks(specimens: Sequence[Specimen], cells: Sequence[Mapping[str, str]]) -> list[Specimen]:
    """`cells` are each one's, by heading. A column of other values stays a column of groups."""
    cells = [{plain(heading): value for heading, value in own.items()} for own in cells]

    def holds(heading: str, allowed: Any) -> bool:
        return all(own.get(heading, "?").casefold() in allowed for own in cells)

    found: dict[str, list[Any]] = {}
    if holds("mirrored", _BOOLEANS):
        found["mirrored"] = [_BOOLEANS[own["mirrored"].casefold()] for own in cells]
    if holds("frame", _FRAMES):
        found["frame"] = [_FRAMES[own["frame"].casefold()] for own in cells]
    if holds("inmodel", _BOOLEANS):
        # Where every one is to be checked, the group as a whole had failed.
        failed = holds("status", ("check",))
        in_model = [_BOOLEANS[own["inmodel"].casefold()] for own in cells]
        found["in_model"] = [None if failed and kept else kept for kept in in_model]
        if holds("status", ("ok", "check")):
            doubts = (Doubt(MARKED, Severity.FAILED if failed else Severity.CHECK),)
            found["doubts"] = [() if own["status"].casefold() == "ok" else doubts for own in cells]
    scales = [to_number(own.get("scale", "?!")) for own in cells]
    if "unit" in cells[0] and all(scale is not None and not scale <= 0 for scale in scales):
        found["scale"] = [scale if scale == scale else None for scale in scales]
        found["unit"] = [own["unit"] for own in cells]
    if not found:
        return list(specimens)
    used = {"status" if name == "doubts" else plain(name) for name in found}
    return [
        replace(
            one,
            groups={key: value for key, value in one.groups.items() if plain(key) not in used},
            **{name: values[row] for name, values in found.items()},
        )
        for row, one in enumerate(specimens)
    ]

"""3D Slicer's markups: `.mrk.json`, and the older `.fcsv`, which is only read."""

import csv
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Points
from shapegas.errors import ShapegasError, require_choice
from shapegas.formats.common.frames import in_frame
from shapegas.formats.common.names import labels_from, numbered, numbering
from shapegas.formats.common.points import all_points, checked_points, flattened, in_space, moved
from shapegas.formats.common.text import Row, quoted, read_text, to_numbers
from shapegas.formats.registry import stem
from shapegas.formats.tables.cells import Sheet
from shapegas.options import ReadOptions
from shapegas.specimen import Curve, Frame, Specimen
from shapegas.wording import listed

Markup = dict[str, Any]

# Slicer knows its files by this text; nothing is fetched.
SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/"
    "Schema/markups-schema-v1.0.3.json#"
)
SYSTEMS = {"RAS": Frame.RAS, "0": Frame.RAS, "LPS": Frame.LPS, "1": Frame.LPS}
UNIT = "mm"  # of all that Slicer writes, unless the file says otherwise
CURVES = {"Curve": False, "ClosedCurve": True}
COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    text = read_text(path)
    # Some versions leave a lone carriage return inside each row, before the last two fields.
    lines = text.replace("\r", "").split("\n") if "\n" in text.rstrip() else text.split("\r")
    settings = {"coordinatesystem": "RAS", "columns": COLUMNS}
    rows: list[Row] = []
    for number, line in enumerate(lines, start=1):
        if line.lstrip('" ').startswith("#"):
            key, _, value = line.strip('"# ,').partition("=")
            settings[key.strip().lower()] = value.strip()
        elif line.strip(" \t,") and not re.fullmatch(r",\d,\d", line.strip()):
            try:
                rows.append((number, [cell.strip() for cell in next(csv.reader([line]))]))
            except csv.Error as error:
                raise ShapegasError(f"line {number}: {error}") from None
    columns = settings["columns"].lower().replace(" ", "").split(",")
    if not rows or not {"x", "y", "z"} <= set(columns):
        raise ShapegasError("it has no rows with an x, a y and a z")
    # Slicer 5 adds two fields. The first is the point's status, in which 2 means placed.
    unplaced = [len(cells) == 16 and cells[14] in ("0", "1", "3") for _, cells in rows]
    frame = _frame(settings["coordinatesystem"])
    specimen = Specimen(stem(path), str(path), frame=frame, scale=1.0, unit=UNIT)
    return [_with_rows(specimen, columns, rows, unplaced, options)]


def is_export(header: list[str]) -> bool:
    """Whether it heads a table of control points, whose axes are named after their system."""
    return ",".join(header[:4]).lower() in ("label,l,p,s", "label,r,a,s")


def from_export(table: Sheet, options: ReadOptions) -> list[Specimen]:
    (_, header), *rows = table.rows()
    if not rows:
        raise ShapegasError("it has a header, but no rows")
    columns = ["label", "x", "y", "z", *map(str.lower, header[4:])]
    unplaced = [dict(zip(columns, cells)).get("defined") == "0" for _, cells in rows]
    frame = _frame("".join(header[1:4]))
    specimen = Specimen(table.name, str(table.path), frame=frame, scale=1.0, unit=UNIT)
    return [_with_rows(specimen, columns, rows, unplaced, options)]


def _with_rows(
    specimen: Specimen,
    columns: list[str],
    rows: list[Row],
    unplaced: list[bool],
    options: ReadOptions,
) -> Specimen:
    axes = [columns.index(axis) for axis in "xyz"]
    for number, cells in rows:
        if len(cells) <= max(axes):
            raise ShapegasError(f"line {number} is too short to hold x, y and z, parted by commas")
    positions = [(number, [cells[n] for n in axes]) for number, cells in rows]
    points = to_numbers(positions).reshape(-1, 3)
    points[unplaced] = np.nan
    labels = labels_from([dict(zip(columns, cells)).get("label", "") for _, cells in rows])
    specimen = replace(specimen, landmarks=points, labels=labels)
    return replace(_flat(specimen), scale=None, unit="") if options.dimensions == 2 else specimen


def from_json(document: Markup, path: Path, options: ReadOptions) -> list[Specimen]:
    """A file is one specimen, unless it has several lists of points or names its specimens."""
    markups = [m for m in document["markups"] if m["type"] in ("Fiducial", *CURVES)]
    markups = [markup for markup in markups if markup.get("controlPoints")]
    if not markups:
        raise ShapegasError("it has no point list or curve with points in it")
    lists = sum(markup["type"] == "Fiducial" for markup in markups)
    spare, seen = numbered(stem(path), max(lists, 1)), 0
    specimens: dict[str, Specimen] = {}
    for markup in markups:
        seen += markup["type"] == "Fiducial"
        name = str(markup.get("specimen") or spare[max(seen - 1, 0)])
        specimen = _from_markup(markup, name, path)
        if options.dimensions == 2 or markup.get("dimensions") == 2:
            specimen = _flat(specimen)
        specimens[name] = _joined(specimens[name], specimen) if name in specimens else specimen
    others = {str(m["type"]) for m in document["markups"]} - {"Fiducial", *CURVES}
    notes = (f"passed over in its file: {listed(sorted(others))}",) if others else ()
    return [replace(specimen, notes=notes) for specimen in specimens.values()]


def _from_markup(markup: Markup, name: str, path: Path) -> Specimen:
    unit = markup.get("coordinateUnits") or ("" if "specimen" in markup else UNIT)
    unit = str(unit[0] if isinstance(unit, list) else unit)
    frame = _frame(markup.get("coordinateSystem", "LPS"))
    specimen = Specimen(name, str(path), frame=frame, scale=1.0 if unit else None, unit=unit)
    controls = markup["controlPoints"]
    states = [str(control.get("positionStatus", "defined")).strip().lower() for control in controls]
    for state in set(states):
        require_choice("positionStatus", state, ("defined", "undefined", "preview", "missing"))
    placed = [state == "defined" for state in states]
    points = np.full((len(controls), 3), np.nan)
    points[placed] = checked_points([c["position"] for c, ok in zip(controls, placed) if ok], 3)
    if markup["type"] in CURVES:
        return replace(specimen, curves=(Curve(points, CURVES[markup["type"]]),))
    labels = labels_from([str(control.get("label") or "") for control in controls])
    return replace(specimen, landmarks=points, labels=labels)


def _joined(first: Specimen, second: Specimen) -> Specimen:
    clash = first.labels and second.labels
    if clash or all_points(first).shape[1] != all_points(second).shape[1]:
        raise ShapegasError(f"the markups of {first.name} do not make one specimen")
    second = in_frame(second, first.frame)
    return replace(second if second.labels else first, curves=first.curves + second.curves)


def _frame(system: object) -> Frame:
    if (frame := SYSTEMS.get(str(system).strip().upper())) is None:
        raise ShapegasError(f"its coordinate system is {quoted(str(system))}, not RAS or LPS")
    return frame


def _flat(specimen: Specimen) -> Specimen:
    """Slicer lays a photo in the plane z = 0, with LPS along its pixels."""
    if flattened(all_points(specimen)).shape[1] == 3:
        raise ShapegasError("it is not 2D: its z is not always 0")
    return replace(moved(in_frame(specimen, Frame.LPS), flattened), frame=Frame.UNSTATED)


def write(path: Path, specimens: Sequence[Specimen]) -> None:
    markups = []
    for one in specimens:
        if one.landmarks is not None:
            markups.append(_markup(one, "Fiducial", one.landmarks, one.labels))
        for curve in one.curves:
            kind = "ClosedCurve" if curve.closed else "Curve"
            markups.append(_markup(one, kind, curve.points, numbering(len(curve.points))))
    document = {"@schema": SCHEMA, "markups": markups}
    path.write_text(json.dumps(document) + "\n", encoding="ascii")


def _markup(specimen: Specimen, kind: str, points: Points, labels: Sequence[str]) -> Markup:
    controls = [
        {"label": label, "position": point, "positionStatus": "defined"}
        if np.isfinite(point).all()
        else {"label": label, "positionStatus": "missing"}
        for label, point in zip(labels, in_space(points).tolist())
    ]
    real = specimen.unit in ("mm", "um") and specimen.scale in (None, 1)
    return {
        "type": kind,
        "name": specimen.name,
        "coordinateSystem": "RAS" if specimen.frame == Frame.RAS else "LPS",
        **({"coordinateUnits": specimen.unit} if real else {}),
        "controlPoints": controls,
        # Slicer passes over these two. With them the file reads back as it was written.
        "specimen": specimen.name,
        "dimensions": points.shape[1],
    }

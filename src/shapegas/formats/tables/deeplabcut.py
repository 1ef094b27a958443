"""DeepLabCut's tables: a row for each picture, under rows of scorer, individuals and body parts."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.formats.common.photo_links import photo_file, photo_named
from shapegas.formats.common.text import Row, cell_text
from shapegas.formats.registry import without_suffix
from shapegas.formats.tables.cells import Sheet
from shapegas.formats.tables.columns import coordinates
from shapegas.formats.tables.writing import guarded, unguarded
from shapegas.specimen import Doubt, Frame, Specimen
from shapegas.wording import listed

UNLIKELY = 0.6  # DeepLabCut's own cut-off for showing a point
SCORER = "shapegas"


def starts_one(line: str) -> bool:
    return bool(re.match(r'"?scorer\b', line, re.IGNORECASE))


def is_table(head: list[Row]) -> bool:
    return "bodyparts" in {cell.lower() for _, cells in head[1:10] for cell in cells}


def from_table(table: Sheet) -> list[Specimen]:
    headers = {cells[0].lower(): (line, cells) for line, cells in table.head()[:10]}
    if not {"bodyparts", "coords"} <= headers.keys():
        raise ShapegasError(
            "DeepLabCut's rows 'bodyparts' and 'coords' must start with those words"
        )
    after, axes = headers["coords"]
    parts, animals = headers["bodyparts"][1], headers.get("individuals", (0, []))[1]
    columns: dict[str, dict[str, dict[str, int]]] = {}
    for n, (axis, part) in enumerate(zip(map(str.lower, axes), parts)):
        if axis in ("x", "y", "z", "likelihood"):
            animal = columns.setdefault("".join(animals[n : n + 1]), {})
            animal.setdefault(unguarded(part), {})[axis] = n
    found = [own for animal in columns.values() for own in animal.values()]
    if not found or any(own.keys() != found[0].keys() | {"x", "y"} for own in found):
        raise ShapegasError(f"line {after}: each body part needs the same columns, with x and y")
    rows = [(line, cells + [""] * (len(axes) - len(cells))) for line, cells in table.rows(after)]
    if not rows:
        raise ShapegasError("it has a header, but no rows")
    first = min(min(own.values()) for own in found)
    specimens = []
    for name, animal in columns.items():
        ending = f"-{name}" if len(columns) > 1 else ""
        specimens += _of_one_animal(table, rows, animal, first, ending)
    return specimens


def _of_one_animal(
    table: Sheet, rows: list[Row], parts: dict[str, dict[str, int]], first: int, ending: str
) -> list[Specimen]:
    order = [axis for axis in ("x", "y", "z", "likelihood") if axis in next(iter(parts.values()))]
    picked = [own[axis] for own in parts.values() for axis in order]
    values = coordinates(rows, picked, len(rows[0][1]), table.separator)
    dimensions, labels = 2 + ("z" in order), tuple(parts)
    files = [unguarded("/".join(filter(None, cells[:first]))) for _, cells in rows]
    paths = [PureWindowsPath(file) for file in files]
    in_folders = len({path.name for path in paths}) < len(paths)
    specimens = []
    for file, path, own in zip(files, paths, values.reshape(len(rows), len(parts), -1)):
        if ending and np.isnan(own).all():  # not every animal is on every picture
            continue
        name = f"{path.parent.name}/" * in_folders + (without_suffix(path.name) or table.name)
        unlikely = [n for n, row in zip(labels, own) if (row[dimensions:] < UNLIKELY).any()]
        doubt = Doubt(f"DeepLabCut is unsure of {listed(unlikely)}")
        specimens.append(
            Specimen(
                name + ending,
                str(table.path),
                own[:, :dimensions],
                labels,
                frame=Frame.Y_DOWN if dimensions == 2 else Frame.UNSTATED,
                picture=photo_named(file, table.path) if dimensions == 2 else None,
                doubts=(doubt,) if unlikely else (),
            )
        )
    return specimens


def write(path: Path, specimens: Sequence[Specimen]) -> None:
    labels = list(dict.fromkeys(label for one in specimens for label in one.labels))
    files = [photo_file(one) for one in specimens]
    if not labels or any(len(at) != 2 for one in specimens for at in one.named_points.values()):
        raise ShapegasError("DeepLabCut needs landmarks in 2D")
    if len(set(files)) < len(files):
        raise ShapegasError(
            "DeepLabCut has one row for each picture, but some hold several specimens"
        )
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow(["scorer", *[SCORER] * 2 * len(labels)])
        table.writerow(["bodyparts", *(guarded(label) for label in labels for _ in "xy")])
        table.writerow(["coords", *"xy" * len(labels)])
        for picture, specimen in zip(files, specimens):
            points = specimen.named_points
            values = (value for label in labels for value in points.get(label, (None, None)))
            table.writerow([guarded(picture), *map(cell_text, values)])

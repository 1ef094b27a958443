"""`edits.json`: all that a person decided, in a file that they can read and change."""

import json
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.edits import Edits
from shapegas.errors import ShapegasError
from shapegas.formats.common.text import read_text
from shapegas.records import from_tree

EDITS_FILE = "edits.json"
MARK, VERSION = "shapegas_edits", 2
LARGEST = 1e30


def is_edits_file(source: object) -> bool:
    if not isinstance(source, str | os.PathLike) or Path(source).suffix.lower() != ".json":
        return False
    if not Path(source).is_file():
        return False
    with Path(source).open("rb") as file:
        return Path(source).name == EDITS_FILE or MARK.encode() in file.read(256)


def read_edits_file(path: Path) -> Edits:
    """A file that is not there holds no edits."""
    if not path.exists():
        return Edits()
    try:
        tree = json.loads(read_text(path))
        if tree.pop(MARK) > VERSION:
            raise ShapegasError("it was written by a newer shapegas: upgrade to open it")
        if unknown := tree.keys() - {field.name for field in fields(Edits)}:
            raise ShapegasError(f"there is no kind of edit called {min(unknown)!r}")
        _require_types(tree)
        return checked_edits(from_tree(Edits, tree))
    except (ShapegasError, json.JSONDecodeError) as error:
        raise ShapegasError(f"{path}: {error}") from None
    except (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError):
        raise ShapegasError(f"{path} does not hold edits as shapegas writes them") from None


def write_edits_file(path: Path, edits: Edits) -> None:
    """A line for each specimen. Whenever the program ends, the old file or the new one is whole."""
    sections = [f'"{MARK}": {VERSION}']
    for name, value in vars(edits).items():
        if isinstance(value, dict) and value:
            lines = ",\n".join(f"    {_text(key)}: {_text(own)}" for key, own in value.items())
            sections.append(f'"{name}": {{\n{lines}\n  }}')
        elif value:
            sections.append(f'"{name}": {_text(value)}')
    text, draft = ",\n  ".join(sections), path.with_name(f".{path.name}")
    with draft.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.write(f"{{\n  {text}\n}}\n")
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def checked_edits(edits: Edits) -> Edits:
    tables = (*edits.points.values(), *edits.guesses.values(), *edits.examples.values())
    points = [point for table in tables for point in table.values()]
    if {len(point) for point in points} not in (set(), {2}, {3}):
        raise ShapegasError("every point needs 2 coordinates, or every point 3")
    if not (np.abs(points) < LARGEST).all():
        raise ShapegasError("a coordinate is not a finite number")
    for box in edits.boxes.values():
        if len(box) != 4 or not all(1 <= side < 1e7 for side in np.subtract(box[2:], box[:2])):
            raise ShapegasError("a box is left, top, right and bottom, in pixels")
    scales = [*edits.scales.values(), 1 if edits.scale is None else edits.scale]
    if not all(1 / LARGEST < scale < LARGEST for scale in scales):
        raise ShapegasError("a scale must be a number above 0")
    if not all(len(line) in (2, 3) for line in edits.wireframe):
        raise ShapegasError("a line of the wireframe joins two landmarks")
    return edits


def _require_types(tree: dict[str, Any]) -> None:
    """Text would pass for a list of its letters, and "false" for true."""
    flags = [tree.get("keep_all", False), *tree.get("flipped", {}).values()]
    lists = [tree.get(name, []) for name in ("excluded", "kept", "reviewed", "wireframe")]
    lists += [*tree.get("missing", {}).values(), *tree.get("wireframe", [])]
    if not all(isinstance(flag, bool) for flag in flags):
        raise ShapegasError("flipped and keep_all take true or false, without quotes")
    if not all(isinstance(one, list) for one in lists):
        raise ShapegasError('names must stand in a list, as in ["a", "b"]')

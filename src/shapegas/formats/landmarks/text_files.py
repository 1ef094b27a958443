"""A `.txt` can hold any of several formats. Its first lines tell which."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from types import ModuleType

from shapegas.errors import ShapegasError
from shapegas.formats.annotations import yolo
from shapegas.formats.common.text import raw_lines
from shapegas.formats.landmarks import morphologika, nts, stereomorph, tps
from shapegas.formats.tables import deeplabcut, point_tables
from shapegas.formats.tables.cells import HEAD
from shapegas.formats.tables.long_table import BarePoints
from shapegas.options import ReadOptions
from shapegas.specimen import Entry


def read(path: Path, options: ReadOptions) -> Sequence[Entry | BarePoints]:
    return _format_of(path).read(path, options)


def is_annotation(path: Path) -> bool:
    """Whether this text was made on photos, unlike the tables that only lie among them."""
    try:
        if path.suffix.lower() == ".csv":
            return deeplabcut.starts_one(next(raw_lines(path, "replace"), ""))
        return path.suffix.lower() == ".txt" and _format_of(path) in (yolo, stereomorph)
    except (ShapegasError, OSError):
        return False


def _format_of(path: Path) -> ModuleType:
    start = map(str.strip, islice(raw_lines(path, "replace"), HEAD))
    lines = [line for line in start if line and line[0] not in "\"'#"]
    first = "".join(lines[:1])[:200]
    if any(re.fullmatch(r"\[(individuals|rawpoints)\]", line, re.IGNORECASE) for line in lines):
        return morphologika
    if re.match(r"LM3?\s*=", first, re.IGNORECASE):
        return tps
    if nts.HEADER.fullmatch(first):
        return nts
    if first.lower().startswith("<shapes"):
        return stereomorph
    return yolo if yolo.are_labels(lines[:20]) else point_tables

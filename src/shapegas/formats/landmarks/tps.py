"""tpsDig's `.tps`: landmarks, curves and outlines in pixels, with y up from the image's bottom."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

import numpy as np

from shapegas.arrays import Points
from shapegas.errors import ShapegasError
from shapegas.formats.common.names import numbered, numbering
from shapegas.formats.common.photo_links import photo_named
from shapegas.formats.common.points import all_points
from shapegas.formats.common.text import (
    EmptyFile,
    Line,
    one_line,
    point_lines,
    quoted,
    read_lines,
    to_count,
    to_number,
    to_points,
    write_lines,
)
from shapegas.formats.registry import stem, without_suffix
from shapegas.options import ReadOptions
from shapegas.specimen import Curve, Entry, Frame, Skipped, Specimen
from shapegas.wording import listed

_KEY = re.compile(r"([A-Za-z]\w{0,20})\s*=(.*)")
_STARTS = ("LM", "LM3")
_UNREAD = ("CHAIN", "RADII", "RADIIXY")


@dataclass
class _Field:
    """A `KEY=value` line, and the lines below it."""

    line: int
    key: str
    value: str
    body: list[Line] = field(default_factory=list)


def read(path: Path, options: ReadOptions) -> list[Entry]:
    specimens, ids, images = [], [], []
    for fields in _records(read_lines(path, ("#", '"'))):
        specimens.append(_specimen(fields, path))
        ids.append(_value(fields, "ID") or "".join(fields[0].value.split(maxsplit=1)[1:]))
        images.append(_image(fields))
    names = _names(ids, images, stem(path))
    return _usable([replace(one, name=name) for one, name in zip(specimens, names)])


def scales_in(path: Path) -> list[Specimen]:
    """Each record with its picture and its SCALE, whether or not it has points yet."""
    return [
        replace(_specimen(fields, path), name=_image(fields) or _value(fields, "ID"))
        for fields in _records(read_lines(path, ("#", '"')))
    ]


def _image(fields: list[_Field]) -> str:
    return without_suffix(PureWindowsPath(_value(fields, "IMAGE")).name)


def _records(lines: Iterable[Line]) -> Iterator[list[_Field]]:
    fields: list[_Field] = []
    for number, line in lines:
        match = _KEY.match(line) if "=" in line else None
        if match and match[1].upper() in _STARTS:
            if fields:
                yield fields
            fields = []
        elif not fields:
            raise ShapegasError(f"line {number}: a TPS file starts with LM=, not {quoted(line)}")
        if match:
            fields.append(_Field(number, match[1].upper(), match[2].strip()))
        else:
            fields[-1].body.append((number, line))
    if not fields:
        raise EmptyFile
    yield fields


def _value(fields: list[_Field], key: str) -> str:
    return next((one.value for one in reversed(fields) if one.key == key), "")


def _names(ids: list[str], images: list[str], file: str) -> list[str]:
    """IDs, unless they repeat or only count, and the images say more."""
    distinct_ids, distinct_images = (len(set(names) - {""}) for names in (ids, images))
    counting = all(name.isdigit() for name in ids if name)
    by_id = distinct_ids > distinct_images or (distinct_ids == len(ids) and not counting)
    first, second = (ids, images) if by_id else (images, ids)
    return [a or b or c for a, b, c in zip(first, second, numbered(file, len(ids)))]


def _specimen(fields: list[_Field], path: Path) -> Specimen:
    landmarks = _points(fields[0], (3,) if fields[0].key == "LM3" else (2, 3))
    curves, closed, promised = [], False, 0
    for one in fields[1:]:
        if one.key in ("CURVES", "OUTLINES"):
            closed, promised = one.key == "OUTLINES", promised + to_count(one.value, one.line)
        if one.key == "POINTS":
            curves.append(Curve(_points(one, (2, 3)), closed))
        elif one.key in _UNREAD:
            raise ShapegasError(f"line {one.line}: {one.key} is not read; save outlines as points")
        elif one.body and one.key not in ("COMMENT", "VARIABLES"):
            raise ShapegasError(f"line {one.body[0][0]}: {quoted(one.body[0][1])} is out of place")
    if promised and len(curves) != promised:
        raise ShapegasError(
            f"line {fields[0].line}: {promised} curves are promised, and {len(curves)} follow"
        )
    curves = [curve for curve in curves if len(curve.points)]
    dimensions = {part.shape[1] for part in (landmarks, *(c.points for c in curves)) if len(part)}
    if len(dimensions) > 1:
        raise ShapegasError(f"line {fields[0].line}: this specimen has both 2D and 3D points")
    scale, notes = _scale(fields)
    return Specimen(
        "",
        str(path),
        landmarks if len(landmarks) else None,
        numbering(len(landmarks)),
        tuple(curves),
        frame=Frame.Y_UP if dimensions == {2} else Frame.UNSTATED,
        scale=scale,
        picture=photo_named(_value(fields, "IMAGE"), path) if dimensions == {2} else None,
        notes=notes,
    )


def _points(block: _Field, dimensions: tuple[int, ...]) -> Points:
    count = to_count("".join(block.value.split()[:1]), block.line)
    points = to_points(block.body, dimensions)
    if len(points) != count:
        raise ShapegasError(
            f"line {block.line}: {block.key}={count}, but {len(points)} points follow"
        )
    return points


def _scale(fields: list[_Field]) -> tuple[float | None, tuple[str, ...]]:
    for one in reversed(fields):
        if one.key == "SCALE":
            scale = to_number(one.value)
            if scale is None or scale < 0:
                raise ShapegasError(f"line {one.line}: {quoted(one.value)} is not a scale")
            return (scale, ()) if scale > 0 else (None, (f"line {one.line}: SCALE has no value",))
    return None, ()


def _usable(specimens: list[Specimen]) -> list[Entry]:
    """A few unfinished specimens are skipped. Where they are not few, the file is at fault."""
    blank = [not s.curves and (s.landmarks is None or not s.landmarks.any()) for s in specimens]
    if 2 * sum(blank) > len(blank):
        names = listed([s.name for s, empty in zip(specimens, blank) if empty], 4)
        raise ShapegasError(
            f"{sum(blank)} of its {len(blank)} specimens were never digitised, and have no points "
            f"or all zeros: {names}"
        )
    counts = Counter(len(s.labels) for s, empty in zip(specimens, blank) if not empty)
    usual, sharing = counts.most_common(1)[0]
    if 2 * sharing <= counts.total():
        examples = {len(s.labels): s.name for s in reversed(specimens)}
        some = listed([f"{examples[count]} has {count}" for count in counts], 3)
        raise ShapegasError(f"its specimens have different numbers of landmarks: {some}")
    entries: list[Entry] = []
    for one, empty in zip(specimens, blank):
        if empty:
            entries.append(Skipped(one.name, one.source, "it was never digitised"))
        elif len(one.labels) != usual:
            reason = f"it has {len(one.labels)} landmarks, and the others have {usual}"
            entries.append(Skipped(one.name, one.source, reason))
        else:
            entries.append(one)
    return entries


def write(path: Path, specimens: Sequence[Specimen]) -> None:
    # Beside other negative numbers, tpsDig's mark for a missing point could pass for a real one.
    missing = "NA" if any((all_points(specimen) < 0).any() for specimen in specimens) else "-1"
    write_lines(path, (line for one in specimens for line in _lines(one, missing)))


def _lines(specimen: Specimen, missing: str) -> Iterator[str]:
    landmarks = np.empty((0, 2)) if specimen.landmarks is None else specimen.landmarks
    yield f"{_STARTS[all_points(specimen).shape[1] == 3]}={len(landmarks)}"
    yield from point_lines(landmarks, missing)
    for key, closed in ("CURVES", False), ("OUTLINES", True):
        if curves := [curve.points for curve in specimen.curves if curve.closed == closed]:
            yield f"{key}={len(curves)}"
            for points in curves:
                yield f"POINTS={len(points)}"
                yield from point_lines(points)
    if specimen.picture and specimen.picture.name:
        yield f"IMAGE={one_line(specimen.picture.name)}"
    yield f"ID={one_line(specimen.name)}"
    if specimen.scale:
        yield f"SCALE={np.format_float_positional(specimen.scale, trim='0')}"

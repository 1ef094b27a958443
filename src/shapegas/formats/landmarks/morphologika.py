"""Morphologika's text: `[sections]` of counts, names, labels and raw points."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from shapegas.errors import ShapegasError
from shapegas.formats.common.names import numbered, numbering
from shapegas.formats.common.points import stacked
from shapegas.formats.common.text import (
    Line,
    one_line,
    point_lines,
    read_lines,
    split_numbers,
    to_count,
    to_numbers,
    write_lines,
)
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Specimen

Sections = dict[str, list[Line]]


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    sections: Sections = {}
    body: list[Line] = []
    for number, line in read_lines(path, ("'", '"')):
        if title := re.fullmatch(r"\[\s*([a-z]+)\s*\]", line, re.IGNORECASE):
            body = sections.setdefault(title[1].lower(), [])
        else:
            body.append((number, line))
    for needed in ("individuals", "landmarks", "dimensions", "rawpoints"):
        if not sections.get(needed):
            raise ShapegasError(f"its [{needed}] section is absent or empty")
    count, points, dimensions = (
        to_count(*sections[title][0][::-1]) for title in ("individuals", "landmarks", "dimensions")
    )
    values = to_numbers([(number, split_numbers(line)) for number, line in sections["rawpoints"]])
    if dimensions not in (2, 3) or not count * points or len(values) != count * points * dimensions:
        raise ShapegasError(
            f"it promises {count} individuals with {points} landmarks in {dimensions}D, and "
            f"[rawpoints] has {len(values)} values"
        )
    names = [line for _, line in sections.get("names", [])] or numbered(stem(path), count)
    if len(names) != count:
        raise ShapegasError(f"it promises {count} individuals, and [names] has {len(names)}")
    columns, shapes = dict(_groups(sections, count)), values.reshape(count, points, dimensions)
    groups = [{title: column[n] for title, column in columns.items()} for n in range(count)]
    return [
        Specimen(name, str(path), shape, numbering(points), groups=own)
        for name, shape, own in zip(names, shapes, groups)
    ]


def _groups(sections: Sections, count: int) -> Iterator[tuple[str, list[str]]]:
    titles, values, runs = (
        [word for _, line in sections.get(title, []) for word in line.split()]
        for title in ("labels", "labelvalues", "groups")
    )
    if len(titles) == 1:  # then a value can hold spaces
        values = [line for _, line in sections.get("labelvalues", [])]
    if len(values) == count * len(titles):
        yield from ((title, values[n :: len(titles)]) for n, title in enumerate(titles))
    sizes = [int(size) for size in runs[1::2] if re.fullmatch("[0-9]{1,9}", size)]
    if 2 * len(sizes) == len(runs) and sum(sizes) == count:
        yield "group", [name for name, size in zip(runs[::2], sizes) for _ in range(size)]


def write(path: Path, specimens: Sequence[Specimen]) -> None:
    shapes = stacked(specimens)
    names = [re.sub(r"^['\"\[]", "_", one_line(specimen.name).strip()) for specimen in specimens]
    lines = []
    for title, count in zip(("individuals", "landmarks", "dimensions"), shapes.shape):
        lines += [f"[{title}]", str(count)]
    lines += ["[names]", *names]
    if titles := list(dict.fromkeys(title for one in specimens for title in one.groups)):
        rows = [titles, *([one.groups.get(title) or "NA" for title in titles] for one in specimens)]
        words = [" ".join(re.sub(r"[\s\x00'\"\[]", "_", word) for word in row) for row in rows]
        lines += ["[labels]", words[0], "[labelvalues]", *words[1:]]
    lines.append("[rawpoints]")
    for name, shape in zip(names, shapes):
        lines += [f"'{name}", *point_lines(shape, "9999")]
    write_lines(path, lines)

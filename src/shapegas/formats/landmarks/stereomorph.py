"""StereoMorph's shape files: R's matrices between tags, with a tab after each row's name.

Points on a photo are in its pixels, with y down. Those from a pair of photos are in space.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from shapegas.arrays import Points
from shapegas.errors import ShapegasError
from shapegas.formats.common import limits
from shapegas.formats.common.names import labels_from
from shapegas.formats.common.points import all_points, rounded
from shapegas.formats.common.text import (
    Line,
    one_line,
    point_lines,
    read_lines,
    to_number,
    to_points,
    write_lines,
)
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Curve, Frame, Specimen

Blocks = dict[tuple[str, ...], list[Line]]  # the lines within each tag, after its own

_TAG = re.compile(r"<(?P<end>/?)\s*(?P<name>[^\s<>]+)[^<>]*>(?P<value>[^<]*)(?P<closed></.*>)?")


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    blocks = _blocks(path)
    held = {tags[1] for tags, lines in blocks.items() if len(tags) > 1 and len(lines) > 1}
    kinds = (k for k in (".pixel", "", ".scaled") if held & {f"landmarks{k}", f"curves{k}"})
    if (kind := next(kinds, None)) is None:
        raise ShapegasError("it has no landmarks or curves")
    labels, landmarks = _matrix(blocks.get(("shapes", f"landmarks{kind}"), []))
    lists = (lines for tags, lines in blocks.items() if tags[1:2] == (f"curves{kind}",))
    curves = tuple(Curve(_matrix(lines)[1], False) for lines in lists if len(lines) > 1)
    if len({part.shape[1] for part in (landmarks, *(c.points for c in curves)) if len(part)}) > 1:
        raise ShapegasError("it has both 2D and 3D points")
    scale, unit = (
        blocks.get(("shapes", tag), [(0, "")])[-1][1] for tag in ("scaling", "scaling.units")
    )
    factor = to_number(scale) if kind == ".pixel" else 1.0 if unit not in ("", "NA") else None
    is_scaled = factor is not None and factor > 0
    return [
        Specimen(
            stem(path),
            str(path),
            landmarks if len(landmarks) else None,
            labels,
            curves,
            frame={".pixel": Frame.Y_DOWN, ".scaled": Frame.Y_UP}.get(kind, Frame.UNSTATED),
            scale=factor if is_scaled else None,
            unit=unit if is_scaled and unit != "NA" and "<" not in unit else "",
        )
    ]


def _blocks(path: Path) -> Blocks:
    blocks: Blocks = {}
    tags: tuple[str, ...] = ()
    for number, line in read_lines(path, "#"):
        if not (tag := _TAG.fullmatch(line)):
            blocks.setdefault(tags, []).append((number, line))
        elif tag["end"]:
            tags = tags[:-1]
        else:
            inner = (*tags, tag["name"] if len(tags) > 1 else tag["name"].lower())
            limits.require_within(len(inner), limits.NESTING, "levels of tags")
            blocks[inner] = [
                (number, line),
                *[(number, tag["value"].strip())] * bool(tag["closed"]),
            ]
            tags = tags if tag["closed"] else inner
    if tags:
        raise ShapegasError(f"it is cut short: <{tags[-1]}> is not closed")
    return blocks


def _matrix(lines: list[Line]) -> tuple[tuple[str, ...], Points]:
    header = lines[0][1].lower() if lines else ""
    rows = lines[1 + ("colnames=true" in header) :]
    if "rownames=true" not in header:
        points = to_points(rows)
        return labels_from([""] * len(points)), points
    width = 3 if "ncol=3" in header else 2
    split = [(number, line.rsplit(maxsplit=width)) for number, line in rows]
    points = to_points([(number, " ".join(words[1:])) for number, words in split], (width,))
    return labels_from([words[0] for _, words in split]), points


def write(path: Path, specimens: Sequence[Specimen]) -> None:
    write_lines(path, ["<shapes type=list>", *_lines(specimens[0]), "</shapes>"])


def _lines(specimen: Specimen) -> Iterator[str]:
    scale, is_flat = specimen.scale, all_points(specimen).shape[1] == 2
    values = {"scaling": scale if is_flat else None, "scaling.units": scale and specimen.unit}
    for tag, value in values.items():
        if value:
            kind = f"type=vector names=FALSE length=1 as.numeric={str(tag == 'scaling').upper()}"
            yield f"\t<{tag} {kind} >{_plain(str(value))}</{tag}>"
    factors = {".pixel": np.ones(2)} if is_flat else {"": np.full(3, scale or 1)}
    if is_flat and scale:
        factors[".scaled"] = np.array([scale, -scale])
    for kind, factor in factors.items():
        if specimen.landmarks is not None:
            yield from _written(f"landmarks{kind}", specimen.landmarks * factor, specimen.labels)
        if specimen.curves:
            yield f"\t<curves{kind} type=list>"
            for number, curve in enumerate(specimen.curves, start=1):
                points = np.vstack([curve.points, curve.points[: curve.closed]])
                yield from (f"\t{line}" for line in _written(f"curve_{number}", points * factor))
            yield f"\t</curves{kind}>"


def _written(tag: str, points: Points, labels: Sequence[str] = ()) -> Iterator[str]:
    names = f"rownames={str(bool(labels)).upper()} colnames=FALSE"
    size = f"nrow={len(points)} ncol={points.shape[1]}"
    yield f"\t<{tag} type=matrix {names} {size} as.numeric=TRUE >"
    for row, line in enumerate(point_lines(rounded(points))):
        yield "\t".join(["\t", *map(_plain, labels[row : row + 1]), *line.split()])
    yield f"\t</{tag}>"


def _plain(text: str) -> str:
    return re.sub("[<>]|^#", "_", one_line(text))

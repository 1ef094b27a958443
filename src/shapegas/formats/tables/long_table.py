"""Tables with a row for each point: `specimen,x,y` outlines, `specimen,landmark,x,y` landmarks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.errors import ShapegasError
from shapegas.formats.common.names import numbering
from shapegas.formats.common.points import all_points, curve_numbers
from shapegas.formats.common.text import NoShapes
from shapegas.formats.tables.cells import Sheet, is_comment
from shapegas.formats.tables.long_rows import Rows, read_rows
from shapegas.formats.tables.marks import marks_of, require_steady, with_marks
from shapegas.formats.tables.roles import ColumnRoles, find_roles
from shapegas.formats.tables.writing import Columns, unguarded, write_table
from shapegas.specimen import FEWEST_SPECIMENS, Curve, Entry, Skipped, Specimen, Surface

POINTS_AT_ONCE = 1 << 20
FEW_POINTS = 60  # so many with no labels may well be landmarks
MOST_NUMBERED = 1000  # and more are not, unless the user says so


@dataclass(frozen=True, eq=False, slots=True)
class BarePoints:
    """Points with no labels. What they are is decided when all the files have been read.

    `numbers` come from a column that counts them, and so can show that one was deleted.
    """

    name: str
    source: str
    points: Points
    groups: dict[str, str]
    numbers: tuple[str, ...] = ()

    def as_landmarks(self) -> Specimen:
        distinct = len(set(self.numbers)) == len(self.points)
        labels = self.numbers if distinct else numbering(len(self.points))
        return Specimen(self.name, self.source, self.points, labels, groups=self.groups)

    def as_outline(self) -> Entry:
        """Or a point cloud."""
        if self.points.shape[1] == 2:
            return _outline(self.name, self.source, {"": self.points}, self.groups)
        cloud = Surface(self.points, np.empty((0, 3), int))
        return Specimen(self.name, self.source, surface=cloud, groups=self.groups)


@dataclass
class _Record:
    """One specimen's rows, by the part of it that they are, and its cells in the steady columns."""

    name: str
    steady: list[str]
    parts: dict[str, list[slice]] = field(default_factory=dict)


def read(table: Sheet, after: int, header: list[str], axes: list[int]) -> list[Entry | BarePoints]:
    if not (head := table.head(after)):
        raise NoShapes("it has a header, but no rows")
    whole = [cells for _, cells in head if len(cells) > max(axes) and cells != header]
    layout = find_roles(header, axes, whole or [head[0][1]])
    rows = read_rows(table, after, layout)
    records, varying = _records(rows, layout)
    if len(records) == 1 and (layout.name, layout.label, len(layout.axes)) == (None, None, 2):
        _require_one_outline(table, after, rows.points)
    source, entries = str(table.path), list[Entry | BarePoints]()
    numbers = _numbers(table, after, layout, len(rows.points), len(records))
    headings, cells = [layout.header[n] for n in layout.steady], []
    known: dict[bytes, tuple[tuple[str, ...], int]] = {}
    for record in records:
        name = unguarded(record.name) or table.name
        groups = {heading: unguarded(record.steady[n]) for heading, n in varying.items()}
        own = {part: _rows(rows.points, spans) for part, spans in record.parts.items()}
        if layout.label is None and own.keys() == {""}:
            counted = tuple(n for span in record.parts[""] for n in numbers[span])
            entries.append(BarePoints(name, source, own[""], groups, counted))
            continue
        if layout.label is None or "" not in own:
            entries.append(_outline(name, source, own, groups))
            continue
        order = _rows(rows.codes, record.parts[""])
        if (key := order.tobytes()) not in known:
            known[key] = _labels(name, order, rows.labels)
        (labels, copies), landmarks = known[key], own.pop("")
        for copy in landmarks.reshape(copies, -1, len(layout.axes)):
            entries.append(Specimen(name, source, copy, labels, _curves(own), groups=groups))
            cells.append(dict(zip(headings, record.steady)))
    if headings and len(cells) == len(entries):
        return [*with_marks([e for e in entries if isinstance(e, Specimen)], cells)]
    return entries


def _numbers(table: Sheet, after: int, layout: ColumnRoles, count: int, shapes: int) -> list[str]:
    """The cells of the column that counts each specimen's points, if they may be landmarks."""
    if layout.counter is None or count > 3 * FEW_POINTS * shapes:
        return []
    try:
        rows = read_rows(table, after, layout._replace(label=layout.counter))
    except ShapegasError:
        return []
    return [rows.labels[code] for code in rows.codes] if len(rows.codes) == count else []


def _records(rows: Rows, layout: ColumnRoles) -> tuple[list[_Record], dict[str, int]]:
    """The specimens, and the steady columns that sort them into groups.

    A name that comes back is a new specimen, unless its rows only go on with the earlier one.
    """
    headings = [layout.header[n] for n in layout.steady]
    variety = [len({key[2 + n] for key, _ in rows.runs}) for n in range(len(headings))]
    naming = _naming_column(rows, headings, variety) if layout.name is None else None
    varying = {h: n for n, h in enumerate(headings) if h and variety[n] > 1 and n != naming}
    records: list[_Record] = []
    latest: dict[str, _Record] = {}
    for (name, part, *steady), span in rows.runs:
        name = name if naming is None else steady[naming]
        record = latest.get(name)
        if record and part in record.parts:
            changed = [heading for heading, n in varying.items() if steady[n] != record.steady[n]]
            if _starts_again(rows, record.parts[part], span, name, changed):
                record = None
            else:
                require_steady(changed, headings)
                varying = {h: n for h, n in varying.items() if h not in changed}
        if record is None:
            record = latest[name] = _Record(name, steady)
            records.append(record)
        record.parts.setdefault(part, []).append(span)
    return records, varying


def _naming_column(rows: Rows, headings: list[str], variety: list[int]) -> int | None:
    """Where no heading says so, the specimens are named by the column that tells most apart."""
    if not headings or (len(headings) > 1 and max(variety) == 1):
        return None
    if max(variety) < len({key[2:] for key, _ in rows.runs}):
        choices = " or ".join(h for h, count in zip(headings, variety) if count > 1)
        raise ShapegasError(f"either {choices} may name the specimens: add a column `specimen`")
    return variety.index(max(variety))


def _starts_again(
    rows: Rows, earlier: list[slice], span: slice, name: str, changed: list[str]
) -> bool:
    if span.stop - span.start < 3:
        return False
    if len(rows.codes):
        return bool(rows.codes[span.start] == rows.codes[earlier[0].start])
    if earlier[-1].stop < span.start:
        return True
    if changed:
        raise ShapegasError(
            f"the column {changed[0]} changes within {name}: if that starts another specimen, "
            "give it another name; if not, remove the column"
        )
    return False


def _require_one_outline(table: Sheet, after: int, points: Points) -> None:
    """Empty rows and comments mean nothing, unless they part whole shapes from each other."""
    lines = [line for line, cells in table.rows(after) if not is_comment(cells[0])]
    breaks = np.flatnonzero(np.diff(lines) > 1) + 1
    blocks = np.split(points, breaks)
    if len(blocks) < 2 or min(map(len, blocks)) < 3:
        return
    closed = all(4 * np.linalg.norm(b[0] - b[-1]) < np.ptp(b, axis=0).max() for b in blocks)
    if closed or (len(blocks) > 2 and len(set(map(len, blocks))) == 1):
        raise ShapegasError(
            f"another shape seems to start at line {lines[breaks[0]]}: give each its name in a "
            "column `specimen`, or remove the empty lines"
        )


def _rows(values: Array, spans: list[slice]) -> Array:
    return values[spans[0]] if len(spans) == 1 else np.concatenate([values[s] for s in spans])


def _labels(name: str, codes: Array, labels: list[str]) -> tuple[tuple[str, ...], int]:
    """The labels, and how many specimens of this one name follow each other with them."""
    own = [unguarded(labels[code]) for code in codes]
    distinct = list(dict.fromkeys(own))
    copies = len(own) // len(distinct)
    if own != distinct * copies or (copies > 1 and len(distinct) < 3):
        twice = Counter(own).most_common(1)[0][0]
        raise ShapegasError(f"{name} has the landmark {twice} more than once")
    return tuple(distinct), copies


def _curves(parts: dict[str, Points]) -> tuple[Curve, ...]:
    return tuple(Curve(points, not part.startswith("open")) for part, points in parts.items())


def _outline(name: str, source: str, parts: dict[str, Points], groups: dict[str, str]) -> Entry:
    points = next(iter(parts.values()))
    if np.isnan(points.sum()):
        return Skipped(name, source, "some points of its outline have an empty or missing value")
    if _in_raster_order(points):
        reason = "its points are listed row by row, not in order along the outline"
        return Skipped(name, source, reason)
    return Specimen(name, source, curves=_curves(parts), groups=groups)


def _in_raster_order(points: Points) -> bool:
    """Sorted on one axis, in rows, and jumping to and fro across the object on the other."""
    if len(points) < 20:
        return False
    for axis, (a, b, c, d) in enumerate(points[:: (len(points) - 1) // 3][:4].T.tolist()[:2]):
        if a <= b <= c <= d or a >= b >= c >= d:
            along, across = np.diff(points[:, axis]), np.diff(points[:, 1 - axis])
            in_rows = (along * (d - a) >= 0).all() and (along == 0).mean() > 0.3
            if in_rows and abs(across).sum() > 6 * np.ptp(points, axis=0).max():
                return True
    return False


def write(path: Path, specimens: Sequence[Specimen]) -> None:
    labelled = [s.name for s in specimens if s.landmarks is not None]
    if labelled and len(labelled) < len(specimens):
        other = next(s.name for s in specimens if s.landmarks is None)
        raise ShapegasError(f"{labelled[0]} has landmarks and {other} none: convert them apart")
    # This column tells curves from each other, and from points that may be landmarks.
    in_parts = any(len(s.curves) > (0 if labelled else 1) for s in specimens)
    counts = {len(curve.points) for one in specimens for curve in one.curves}
    in_parts |= len(specimens) >= FEWEST_SPECIMENS and 0 < min(counts, default=0) <= FEW_POINTS
    write_table(path, _blocks(specimens, bool(labelled), in_parts))


def _blocks(specimens: Sequence[Specimen], labelled: bool, in_parts: bool) -> Iterator[Columns]:
    step = 1 + POINTS_AT_ONCE // len(all_points(specimens[0]))
    sides, kept = (
        [bool(s.mirrored) for s in specimens],
        [s.in_model is not False for s in specimens],
    )
    marks = marks_of(specimens, sides, kept, [s.doubts for s in specimens]) if labelled else {}
    for first in range(0, len(specimens), step):
        some = specimens[first : first + step]
        shapes = [all_points(specimen) for specimen in some]
        names = np.array([specimen.name for specimen in some], object)
        columns: dict[str, Array | list[str]] = {"specimen": names.repeat(list(map(len, shapes)))}
        if labelled:
            columns["landmark"] = [n for s in some for n in (*s.labels, *curve_numbers(s))]
        columns |= zip("xyz", np.concatenate(shapes).T)
        if in_parts:
            columns["curve"] = [part for specimen in some for part in _parts(specimen)]
        for heading, values in marks.items():
            columns[heading] = values[first : first + step].repeat(list(map(len, shapes)))
        yield columns


def _parts(specimen: Specimen) -> list[str]:
    parts = [""] * len(specimen.labels)
    for number, curve in enumerate(specimen.curves, start=1):
        parts += [f"{'closed' if curve.closed else 'open'}{number}"] * len(curve.points)
    return parts

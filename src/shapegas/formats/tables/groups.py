"""Tables of groups and covariates, joined to the specimens by name."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.formats.common.names import loosest, match_names, unique
from shapegas.formats.common.text import Row, cell_text, is_number, naming, quoted, unsure_mark
from shapegas.formats.registry import without_suffix
from shapegas.formats.tables.cells import NAME_COLUMNS, column_named, read_small_tables
from shapegas.wording import listed

Groups = dict[str, tuple[str, ...]]

_NO_VALUE = frozenset({"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>"})


def join_groups(
    source: Any, names: Sequence[str], folders: Mapping[str, str] | None = None
) -> tuple[Groups, tuple[str, ...]]:
    """Each column's value for each name, or "", and remarks on what does not match or looks odd.

    The source is a file, a data frame, `{specimen: group}`, `{column: values}` or a list of values.
    """
    on_disk = isinstance(source, str | os.PathLike)
    with naming(source):
        tables = read_small_tables(Path(source)) if on_disk else [_rows_in_memory(source, names)]
        key, header, rows = _keyed(tables, names)
        records = _by_name(rows, key, names)
        matches = _matches(names, list(records), folders)
    own = [records[matches[name]] if name in matches else [""] * len(header) for name in names]
    columns = [n for n, heading in enumerate(header) if n != key and heading]
    headings = unique(header[n] for n in columns)
    groups = {title: _values([cells[n] for cells in own]) for title, n in zip(headings, columns)}

    where, used = source if on_disk else "the group table", set(matches.values())
    unmatched = {
        f"Specimens with no row in {where}": [name for name in names if name not in matches],
        f"Rows of {where} that match no specimen": [name for name in records if name not in used],
    }
    remarks = [
        f"{what} ({len(some)}): {listed(some, 20)}." for what, some in unmatched.items() if some
    ]
    remarks += [f"In {where}, {title} {odd}." for title in groups for odd in _slips(groups[title])]
    return groups, tuple(remarks)


def _rows_in_memory(source: Any, names: Sequence[str]) -> list[Row]:
    columns = _columns_in_memory(source)
    texts = (values for values in columns.values() if values and isinstance(values[0], str))
    texts = (values for values in texts if len(set(values)) == len(values))  # names do not repeat
    keyed = "" in columns or column_named(list(columns), NAME_COLUMNS) is not None
    if not keyed and not any(set(names).intersection(values) for values in texts):
        columns = {"specimen": list(names)} | columns
    if len(set(map(len, columns.values()))) > 1:
        raise ShapegasError(f"groups need names, or a value for each of the {len(names)} specimens")
    table = [tuple(columns), *zip(*columns.values())]
    return [(line, [cell_text(value) for value in row]) for line, row in enumerate(table, start=1)]


def _columns_in_memory(source: Any) -> dict[str, list[Any]]:
    if hasattr(source, "columns"):
        index = list(getattr(source, "index", range(len(source))))
        named = {} if all(isinstance(entry, int) for entry in index) else {"": index}
        return named | {str(column): list(source[column]) for column in source.columns}
    if not hasattr(source, "items"):
        return {"group": list(source)}
    source = dict(source)
    if all(isinstance(values, Mapping) for values in source.values()):
        keys = list(dict.fromkeys(key for values in source.values() for key in values))
        return {"specimen": keys} | {c: list(map(values.get, keys)) for c, values in source.items()}
    if all(np.ndim(value) == 0 for value in source.values()):
        return {"specimen": list(source), "group": list(source.values())}
    return {str(column): list(values) for column, values in source.items()}


def _keyed(tables: list[list[Row]], names: Sequence[str]) -> tuple[int, list[str], list[Row]]:
    """The column of names, the header, and the rows below it. The names show where these are."""
    known = {loosest(name) for name in (*names, *map(_whole, names))} - {""}
    sheets = [
        (rows, [[n for n, c in enumerate(cells) if loosest(c) in known] for _, cells in rows])
        for rows in tables
    ]
    rows, hits = max(sheets, key=lambda sheet: sum(map(bool, sheet[1])))
    if not any(hits):
        raise ShapegasError(f"none of its rows names a specimen, such as {listed(names, 3)}")
    counts = Counter(column for found in hits for column in found)
    above = rows[: next(n for n, found in enumerate(hits) if found)]
    key, start, header = _header(above, counts, len(rows[0][1]))
    if not any(cell for n, cell in enumerate(header) if n != key):
        raise ShapegasError("it has no column besides the specimens' names")
    width = 1 + max(n for n, cell in enumerate(header) if cell or n == key)
    for line, cells in rows[start:]:
        if any(cells[width:]):
            raise ShapegasError(f"line {line} has more cells than the header has names")
    return key, header, rows[start:]


def _header(above: list[Row], counts: Counter[int], width: int) -> tuple[int, int, list[str]]:
    """From the rows above the first match: the key column, the first row of data, the headings."""
    for number, (_, cells) in reversed(list(enumerate(above))):
        candidates = [cell if counts[n] else "" for n, cell in enumerate(cells)]
        if (key := column_named(candidates, NAME_COLUMNS)) is not None:
            return key, number + 1, cells
    key = counts.most_common(1)[0][0]
    # A title has an empty row below it, or fills fewer cells than the header does.
    first = max((n for n in range(1, len(above)) if above[n][0] > above[n - 1][0] + 1), default=0)
    filled = [sum(map(bool, cells[:key] + cells[key + 1 :])) for _, cells in above[first:]]
    if any(filled):
        number = first + filled.index(max(filled))
        return key, number + 1, above[number][1]
    return key, len(above), ["" if n == key else "group" for n in range(width)]


def _by_name(rows: list[Row], key: int, names: Sequence[str]) -> dict[str, list[str]]:
    """Rows may repeat a name if they agree, or if the specimens repeat it too."""
    rows = [(line, cells) for line, cells in rows if cells[key]]
    repeated = {loosest(name) for name in names if "#" in name}
    records: dict[str, list[str]] = {}
    for (line, cells), own in zip(rows, unique(without_suffix(cells[key]) for _, cells in rows)):
        name = own if repeated and loosest(own) in repeated else cells[key]
        if records.setdefault(name, cells) != cells:
            raise ShapegasError(f"line {line}: {name} is listed again, with other values")
    return records


def _matches(
    names: Sequence[str], keys: list[str], folders: Mapping[str, str] | None
) -> dict[str, str]:
    matches = match_names(names, keys, folders)
    wholes = {name: _whole(name) for name in names if name not in matches}
    shared = match_names(wholes.values(), set(keys) - set(matches.values()))
    matches |= {name: shared[whole] for name, whole in wholes.items() if whole in shared}
    if not matches:
        raise ShapegasError(f"its names do not tell apart the specimens {listed(names, 3)}")
    return matches


def _whole(name: str) -> str:
    """The objects tray-1, tray-2... of one picture can share its row."""
    whole, _, number = name.rpartition("-")
    return whole if number.isdigit() else ""


def _values(cells: list[str]) -> tuple[str, ...]:
    """Numbers get decimal points, and the marks for a missing value become empty."""
    codes = all(len(cell) == 2 and cell.isalpha() and cell.isupper() for cell in cells if cell)
    absent = () if codes else _NO_VALUE  # among EU and SA, NA is a continent
    cells = ["" if cell in absent else unicodedata.normalize("NFC", cell) for cell in cells]
    if all(map(is_number, filter(None, cells))) and not unsure_mark(cells):
        return tuple(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-") for cell in cells)
    return tuple(cells)


def _slips(values: Sequence[str]) -> Iterator[str]:
    """What may be a slip in typing. It is only pointed out: Aa and AA can well be two groups."""
    distinct = list(dict.fromkeys(filter(None, values)))
    words = [value for value in distinct if not is_number(value)]
    if distinct and not words and (comma := unsure_mark(distinct)):
        yield f"has commas that may mark thousands, as in {quoted(comma)}, so it is taken as text"
    if words and 2 * len(words) <= len(distinct) > 2:
        yield f"holds numbers but also {quoted(words[0])}, so it is taken as text"
    spellings: dict[str, str] = {}
    for word in words:
        first = spellings.setdefault(
            unicodedata.normalize("NFKC", word).casefold().strip("."), word
        )
        if first != word:
            yield f"has both {quoted(first)} and {quoted(word)}, which count as two groups"
            return

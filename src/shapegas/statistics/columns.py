"""The text of a group table, read as groups or as measurements."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.errors import ShapegasError
from shapegas.statistics.formula import Variable

MOST_CODES = 12  # more whole numbers than this, to predict from, are a measurement

_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-", "."}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?", re.IGNORECASE | re.ASCII)


def find_column(wanted: str, columns: Collection[str]) -> str:
    alike = [name for name in columns if name.strip().casefold() == wanted.strip().casefold()]
    if wanted in columns or len(alike) == 1:
        return wanted if wanted in columns else alike[0]
    hint = "" if set(columns) - {"centroid_size", "log_size"} else " (pass a table with --groups)"
    raise ShapegasError(f"there is no column {wanted!r}; there are: {', '.join(columns)}{hint}")


def as_labels(cells: Sequence[object] | Array) -> Array:
    """Trimmed text, with "" for every way of writing that a value is missing."""
    texts = ["" if cell is None else str(cell).strip() for cell in cells]
    levels = {text for text in set(texts) if text.casefold() not in _BLANKS}
    if levels and all(re.fullmatch("[A-Z]{2}", level) for level in levels):
        levels.add("NA")  # beside EU and SA, it is a place
    if levels <= {"+"}:
        levels.add("-")
    return np.array([text if text in levels else "" for text in texts])


def is_given(values: Array) -> Mask:
    return values != "" if values.dtype.kind == "U" else np.isfinite(values)


def interpret(variable: Variable, cells: Sequence[object] | Array) -> tuple[Array, list[str]]:
    """Text for groups or floats for a measurement, and remarks on any choice that was made."""
    name, function = variable
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f" and function != "factor":
        return _transformed(variable, cells), []
    labels = as_labels(cells)
    counts = Counter(filter(None, labels.tolist()))
    words = [level for level in counts if not _NUMBER.fullmatch(level)]
    if function == "factor" or not counts:
        return labels, []
    if words and (function or len(counts) > max(5, 4 * len(words))):
        raise ShapegasError(
            f"column {name!r} should hold numbers, but has {words[0]!r}: correct or empty that "
            f"cell, or write factor({name}) if the values are groups"
        )
    if words:
        _refuse_misspellings(name, counts)
        return labels, []
    whole = all(re.fullmatch(r"[+-]?\d+(\.0)?", level) for level in counts)
    if not function and whole and 2 * len(counts) <= counts.total():
        if len(counts) > 2:  # two groups and a slope give the same test
            raise ShapegasError(
                f"column {name!r} has {len(counts)} whole numbers that repeat: write "
                f"factor({name}) if they are group codes, or number({name}) if they are measured"
            )
        return labels, []
    return _transformed(variable, np.array([float(label or "nan") for label in labels])), []


def _transformed(variable: Variable, values: Array) -> Array:
    if variable.function != "log":
        return values
    if (values <= 0).any():
        raise ShapegasError(f"{variable.name} needs values above 0, not {np.nanmin(values):g}")
    return np.log(values)


def _refuse_misspellings(name: str, levels: Collection[str]) -> None:
    spellings: dict[str, str] = {}
    for level in levels:
        if (other := spellings.setdefault(level.casefold(), level)) != level:
            raise ShapegasError(
                f"column {name!r} has both {other!r} and {level!r}: correct the table, or write "
                f"factor({name}) if they are different groups"
            )

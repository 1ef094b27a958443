"""Text and numbers, as every text format holds them."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.errors import ShapegasError
from shapegas.formats.common import limits

Line = tuple[int, str]  # its number in the file, and its text
Row = tuple[int, list[str]]  # a line's number, and its cells

MISSING = frozenset({"", "na", "nan", "n/a", "#n/a", "null", "none", "?", "."})
NOT_UTF8 = "it is not UTF-8 text: save it again as UTF-8 (in Excel, as 'CSV UTF-8' or .xlsx)"

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class NoShapes(ShapegasError):
    """The file is not a broken shape file but something else, such as notes or a group table."""


class EmptyFile(ShapegasError):
    def __init__(self, message: str = "the file is empty") -> None:
        super().__init__(message)


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Readers give the line and the cause; this adds the file."""
    try:
        yield
    except ShapegasError as error:
        if not isinstance(source, str | Path) or str(error).startswith(f"{source}:"):
            raise
        raise type(error)(f"{source}: {error}") from None


def read_text(path: Path) -> str:
    """The whole of a file, with its line ends as they are."""
    limits.require_within(path.stat().st_size, limits.TEXT_BYTES, "bytes")
    text = path.read_bytes().decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise ShapegasError(NOT_UTF8)
    if not text.strip():
        raise EmptyFile
    return text


def raw_lines(path: Path, errors: str = "strict") -> Iterator[str]:
    with path.open(encoding="utf-8-sig", errors=errors, newline="") as file:
        try:
            while line := file.readline(limits.LINE_BYTES + 1):
                if "\0" in line:
                    raise ShapegasError(NOT_UTF8)
                if len(line) > limits.LINE_BYTES:
                    raise limits.exceeded(limits.LINE_BYTES, "bytes in one line")
                yield line
        except UnicodeDecodeError:
            raise ShapegasError(NOT_UTF8) from None


def read_lines(path: Path, comment: str | tuple[str, ...] = ()) -> Iterator[Line]:
    """Trimmed lines, without empty ones and comments. DOS programs end a file with Ctrl-Z."""
    limits.require_within(path.stat().st_size, limits.TEXT_BYTES, "bytes")
    lines = enumerate(map(str.strip, raw_lines(path, "replace")), start=1)
    return ((n, line) for n, line in lines if line not in "\x1a" and not line.startswith(comment))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """With the line ends of Windows, which its older programs need and all others accept."""
    with path.open("w", encoding="utf-8", errors="replace", newline="\r\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x85\u2028\u2029]", " ", text)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")


def cell_text(value: object) -> str:
    """A value as a spreadsheet shows it: 7, not 7.0."""
    if isinstance(value, float):
        return "" if value != value else str(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


def to_number(word: str) -> float | None:
    """A number with a decimal point or comma; NaN if it is marked as missing; otherwise None."""
    try:
        value = float(word.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan if word.strip().lower() in MISSING else None
    return None if "_" in word or abs(value) > limits.COORDINATE else value


def is_number(word: str) -> bool:
    value = to_number(word)
    return value is not None and not math.isnan(value)


def unsure_mark(numbers: Sequence[str], separator: str = "") -> str | None:
    """One of these numbers in which a comma or a point may mark thousands, not decimals."""
    commas = [number for number in numbers if "," in number]
    points = (number for number in numbers if "." in number)
    if commas and any(points):
        return commas[0]
    marked = commas or (list(points) if separator == ";" else [])
    if not marked or not all(map(_GROUPED.fullmatch, marked)):
        return None
    # Beside 987, 1,234 is hardly one and a bit. 999 is a mark for a missing value.
    bare = [abs(int(number)) for number in numbers if re.fullmatch(r"-?(?!999)\d{1,3}", number)]
    dwarfed = 10 * max(abs(to_number(number) or 0) for number in marked) < max(bare, default=0)
    return marked[0] if dwarfed or separator == "," else None


def to_count(word: str, line: int) -> int:
    if not re.fullmatch(r"[0-9]{1,12}", word.strip()):
        raise ShapegasError(f"line {line}: {quoted(word)} is not a count")
    return int(word)


def to_numbers(rows: Sequence[Row]) -> Array:
    """All the cells, as one flat array."""
    words = [word for _, cells in rows for word in cells]
    try:
        values = np.array(words, float)
        if "_" not in "".join(words) and not (abs(values) > limits.COORDINATE).any():
            return values
    except ValueError:
        pass
    numbers = [to_number(word) for word in words]
    if None in numbers:
        word = words[numbers.index(None)]
        line = next(line for line, cells in rows if word in cells)
        raise ShapegasError(f"line {line}: {quoted(word)} is not a usable number")
    return np.array(numbers, float)


def split_numbers(line: str) -> list[str]:
    """Where blanks or semicolons part the numbers, a comma inside one is a decimal comma."""
    words = line.replace(";", " ").replace(", ", " ").split()
    return words[0].split(",") if len(words) == 1 else words


def to_points(lines: Sequence[Line], dimensions: Sequence[int] = (2, 3)) -> Points:
    """A point on each line."""
    rows = [(number, split_numbers(line)) for number, line in lines]
    width = len(rows[0][1]) if rows and len(rows[0][1]) in dimensions else dimensions[0]
    for (number, words), (_, line) in zip(rows, lines):
        if len(words) != width:
            raise ShapegasError(f"line {number}: {quoted(line)} is not a point of {width} numbers")
    return to_numbers(rows).reshape(-1, width)


def point_lines(points: Points, missing: str = "NA") -> list[str]:
    """With enough digits to read back the same values."""
    return [" ".join(map(repr, point)).replace("nan", missing) for point in points.tolist()]

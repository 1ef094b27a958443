"""Specimens' names: keeping them apart, and finding them again in other files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from shapegas.formats.registry import without_suffix
from shapegas.specimen import Entry


def unique(names: Iterable[str]) -> list[str]:
    """The second `a` becomes `a#2`."""
    names = list(names)
    taken, seen = set(names), Counter[str]()
    for index, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name}#{seen[name]}" in taken:
                seen[name] += 1
            names[index] = f"{name}#{seen[name]}"
    return names


def numbered(stem: str, count: int) -> list[str]:
    """Names for the specimens of a file that gives none."""
    return [stem] if count == 1 else [f"{stem}-{number + 1}" for number in range(count)]


@cache
def numbering(count: int, first: int = 1) -> tuple[str, ...]:
    """Labels for landmarks that have none. The programs that write such files count from 1."""
    return tuple(map(str, range(first, first + count)))


def match_names(
    wanted: Iterable[str], available: Iterable[str], folders: Mapping[str, str] | None = None
) -> dict[str, str]:
    """For each wanted name, the available one that it means, if exactly one does.

    A file's suffix, letter case, folders and leading zeros are given up in turn. But `elm/4` is
    not `oak/4`, nor a `4` that `folders` says is in `oak`, if the other side knows that folder too.
    """
    wanted, available = dict.fromkeys(wanted), dict.fromkeys(available)
    matches = {name: name for name in wanted if name in available}
    left = {name: name for name in wanted if name not in matches}
    free = {name: name for name in available if name not in matches}
    if not left:
        return matches
    homes = [{name: _folder(name, folders or {}) for name in side} for side in (wanted, available)]
    asked_in, offered_in = (set(side.values()) for side in homes)

    def lie_apart(name: str, other: str) -> bool:
        own, theirs = homes[0][name], homes[1][other]
        return bool(own and theirs and own != theirs and (own in offered_in or theirs in asked_in))

    for loosen in _LOOSER:
        left, free = ({name: loosen(key) for name, key in side.items()} for side in (left, free))
        asking, offering = Counter(left.values()), Counter(free.values())
        owners = {key: name for name, key in free.items() if asking[key] == offering[key] == 1}
        for name, key in list(left.items()):
            if key in owners and not lie_apart(name, owners[key]):
                matches[name] = owners[key]
                del left[name], free[owners[key]]
    return {name: matches[name] for name in wanted if name in matches}


def folders_of(entries: Iterable[Entry]) -> dict[str, str]:
    """The name of the folder that each one's file is in, as far as its path was typed."""
    return {entry.name: _folder(entry.source, {}) for entry in entries}


def _folder(name: str, folders: Mapping[str, str]) -> str:
    parts = name.replace("\\", "/").split("/")
    return parts[-2].casefold() if len(parts) > 1 else folders.get(name, "")


def _as_number(name: str) -> str:
    """Spreadsheets turn 007 into 7, and NumPy writes 7 as 7.000e+00."""
    numeric = re.fullmatch(r"[0-9]{1,15}(\.0*)?|[0-9](\.[0-9]+)?e\+[0-9]{2}", name)
    return f"{float(name):.15g}" if numeric else name


_LOOSER: tuple[Callable[[str], str], ...] = (
    lambda name: unicodedata.normalize("NFC", name.strip()).replace("\\", "/"),
    without_suffix,
    str.casefold,
    lambda name: "/".join(name.split("/")[-2:]),
    lambda name: name.rpartition("/")[2],
    _as_number,
)


def loosest(name: str) -> str:
    """What all spellings of a name have in common."""
    for loosen in _LOOSER:
        name = loosen(name)
    return name


def labels_from(names: Sequence[str]) -> tuple[str, ...]:
    """Points' own names. One that has none gets its number, as do all if they have just one."""
    if len(set(names)) == 1 < len(names):
        return numbering(len(names))
    return tuple(unique(name or number for name, number in zip(names, numbering(len(names)))))

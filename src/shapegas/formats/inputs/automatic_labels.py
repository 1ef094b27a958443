"""Slicer labels points after their list (skull3-1, skull3-2), so only the number is shared."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from shapegas.arrays import Points
from shapegas.formats.common.names import numbering
from shapegas.formats.common.points import distance
from shapegas.formats.registry import stem, suffix_of
from shapegas.specimen import Entry, Frame, Skipped, Specimen, specimens_among
from shapegas.wording import listed

CLEARLY = 0.5  # one reading must lie this much nearer to the other specimens than the next

_AUTOMATIC = re.compile(r"(?:(.*)-)?([0-9]{1,6})")
_DEFAULT_LIST = re.compile(r"(F|P|MarkupsFiducial|PointList)(_[0-9]+)?")


def with_shared_labels(entries: list[Entry], as_written: bool) -> list[Entry]:
    """Labels that a user chose, such as L-1 beside R-1, are left as they are."""
    markups = [one for one in specimens_among(entries) if one.labels and _is_from_slicer(one)]
    if not markups or not _are_automatic(markups, as_written):
        return entries
    numbers = [_numbers(one) for one in markups]
    counts = Counter(map(len, numbers))
    usual = numbering(max(counts, key=lambda count: (counts[count], count)))
    usual = numbering(max([len(usual), *(len(own) for own in set(numbers) if _fills(own))]))
    whole = (_by_number(one, usual) for one in markups if set(_numbers(one)) == set(usual))
    reference = next((points for points in whole if np.isfinite(points).all()), None)
    shared = {id(one): _renumbered(one, usual, reference) for one in markups}
    return [shared.get(id(entry), entry) for entry in entries]


def _is_from_slicer(specimen: Specimen) -> bool:
    suffix = suffix_of(specimen.source)
    in_space = specimen.frame in (Frame.RAS, Frame.LPS) and "-" in specimen.labels[0]
    return suffix in (".fcsv", ".mrk.json") or (in_space and suffix != ".particles")


def _are_automatic(markups: list[Specimen], as_written: bool) -> bool:
    lists = set()
    for one in markups:
        found = [match for label in one.labels if (match := _AUTOMATIC.fullmatch(label))]
        if len({int(match[2]) for match in found}) < len(one.labels):
            return False
        lists.add(frozenset(match[1] or "" for match in found))
    if as_written and len({one.labels for one in markups}) == 1:
        return False
    names = set().union(*lists)
    given = all(_DEFAULT_LIST.fullmatch(n) or n == stem(Path(markups[0].source)) for n in names)
    return (
        given or not any(own == names for own in lists) or any(map(_DEFAULT_LIST.fullmatch, names))
    )


def _numbers(specimen: Specimen) -> tuple[str, ...]:
    return tuple(str(int(label.rpartition("-")[2])) for label in specimen.labels)


def _fills(numbers: tuple[str, ...]) -> bool:
    return set(numbers) == set(numbering(len(numbers)))


def _by_number(specimen: Specimen, usual: tuple[str, ...]) -> Points:
    """A point that was placed again has a new number, and fills the first gap."""
    assert specimen.landmarks is not None
    rows = dict(zip(_numbers(specimen), specimen.landmarks))
    spare = iter([point for number, point in rows.items() if number not in usual])
    absent = np.full(specimen.landmarks.shape[1], np.nan)
    return np.array([rows[n] if n in rows else next(spare, absent) for n in usual])


def _renumbered(specimen: Specimen, usual: tuple[str, ...], reference: Points | None) -> Entry:
    """A deleted point leaves a gap. Where one was placed again, the shape must show which."""
    numbers, listed_order = _numbers(specimen), specimen.landmarks
    by_number = _by_number(specimen, usual)
    if set(numbers) <= set(usual):
        return replace(specimen, landmarks=by_number, labels=usual)
    if len(numbers) == len(usual) and listed_order is not None:
        if np.array_equal(by_number, listed_order, equal_nan=True):
            return replace(specimen, labels=usual)
        readings = np.array([by_number, listed_order])
        if reference is not None and reference.shape == by_number.shape and _is_sound(readings):
            gaps = distance(readings, reference)
            if gaps.min() < CLEARLY * gaps.max():
                way = ("by number, with new ones in the gaps", "in their order")[gaps.argmin()]
                note = f"some points were placed again; as the shape shows, they were taken {way}"
                notes = (*specimen.notes, note)
                return replace(
                    specimen, landmarks=readings[gaps.argmin()], labels=usual, notes=notes
                )
    reason = (
        f"its points are numbered {listed(numbers, 20)}, and not 1 to {len(usual)}, so it is not "
        "clear which is which: renumber them in Slicer"
    )
    return Skipped(specimen.name, specimen.source, reason, specimen.groups)


def _is_sound(shapes: Points) -> bool:
    return bool(np.isfinite(shapes).all() and np.ptp(shapes, axis=1).any())

"""Specimens of several parts: one from each input, or from each label, and their holes."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.formats.common.frames import in_frame
from shapegas.formats.common.names import match_names
from shapegas.formats.common.points import all_points
from shapegas.formats.inputs.holes import split_off_holes
from shapegas.options import ReadOptions, words_of
from shapegas.specimen import HOLE, Entry, Skipped, Specimen, hole_name, specimens_among

MOST_PARTS = 100
WHOLE = "outer"  # the name of the one part that holds the holes, where the user named none
SAME_PLACE = 0.06  # of its extent: a hole that lies so near to a part is that part's own edge


@dataclass(frozen=True, eq=False)
class PartInputs:
    """The inputs of each part, by its name."""

    inputs: dict[str, Any]

    @property
    def words(self) -> list[str]:
        return [
            f"{name}={one if isinstance(one, str | os.PathLike) else 'INPUT'}"
            for name, given in self.inputs.items()
            for one in (given if _are_places(given) else [given])
        ]


def inputs_or_parts(inputs: Any, part: Any) -> Any:
    """A part's name can be repeated, for more of its files."""
    has_inputs = inputs is not None and not (isinstance(inputs, tuple | list) and not inputs)
    if part is None:
        if not has_inputs:
            raise ShapegasError("no input was given: name files or folders, or give --part")
        return inputs
    if has_inputs:
        raise ShapegasError("give either INPUT or --part, not both; put any pattern in quotes")
    if isinstance(part, Mapping):
        return PartInputs({str(name): given for name, given in part.items()})
    places: dict[str, list[str]] = {}
    for word in words_of(part):
        name, _, place = word.partition("=")
        if not place:
            raise ShapegasError(f"--part takes NAME=INPUT, such as femur=scans, and not {word!r}")
        places.setdefault(name.strip(), []).append(place)
    return PartInputs(places)


def ways_to_read(inputs: Any, options: ReadOptions) -> dict[str, tuple[Any, ReadOptions]]:
    """For each part, its inputs and its options. It is empty if specimens have no parts."""
    plain = replace(options, holes="fill" if options.holes == "fill" else "parts")
    by_label = options.labels and not options.segment
    if isinstance(inputs, PartInputs):
        if by_label:
            raise ShapegasError("take the parts either from --part or from --label, not from both")
        ways = [(name, (given, plain)) for name, given in inputs.inputs.items()]
    elif by_label:
        pairs = [[side.strip() for side in word.split("=", 1)] for word in options.labels]
        ways = [(p[0], (inputs, ReadOptions.among({**vars(plain), "label": p[-1]}))) for p in pairs]
        _require_distinct("label", [pair[-1] for pair in pairs])
    else:
        return {WHOLE: (inputs, plain)} if options.holes == "parts" else {}
    _require_distinct("part", [name for name, _ in ways])
    if options.objects == "all":
        raise ShapegasError("--objects all does not go with parts: each file is one specimen")
    return dict(ways)


def joined(read: Mapping[str, Sequence[Entry]], fill: bool) -> list[Entry]:
    """Parts of the same name make a specimen. One that lacks a part is skipped."""
    by_name = _matched(read)
    return [_specimen(name, parts, list(read), fill) for name, parts in by_name.items()]


def _require_distinct(what: str, names: list[str]) -> None:
    if not 0 < len(names) <= MOST_PARTS or not all(names):
        raise ShapegasError(f"give 1 to {MOST_PARTS} parts, each with a name and a value")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ShapegasError(f"the {what} {name} was given {count} times")
    if holes := [name for name in names if HOLE.search(name)]:
        raise ShapegasError(f"names such as {holes[0]} are kept for holes: choose another")


def _are_places(given: Any) -> bool:
    return isinstance(given, list | tuple) and all(isinstance(i, str | os.PathLike) for i in given)


def _matched(read: Mapping[str, Sequence[Entry]]) -> dict[str, dict[str, Entry]]:
    """By their names as they are; or without what names the part, as in `z1_hip`, `z1_femur`."""
    if all(len(entries) == 1 for entries in read.values()):
        alone = {part: entries[0] for part, entries in read.items()}
        part, first = next(iter(alone.items()))
        return {_without_the_part([first.name], part)[0]: alone}
    ways = []
    for shorten in (False, True):
        found: dict[str, dict[str, Entry]] = {}
        for part, entries in read.items():
            names = [entry.name for entry in entries]
            names = _without_the_part(names, part) if shorten else names
            known = match_names(names, found)
            for name, entry in zip(names, entries):
                found.setdefault(known.get(name, name), {})[part] = entry
        ways.append(found)
    return min(ways, key=len)


def _without_the_part(names: list[str], part: str) -> list[str]:
    """Words that all the names share say nothing of the specimen; nor does the part's own name."""
    words = [re.findall(r"[^\W_]+|[\W_]", name) for name in names]
    shared = set.intersection(*map(set, words)) if len(names) > 1 else set()
    rare = {w for w in chain(*words) if w.casefold() != part.casefold()} - shared
    shorter = []
    for name, own in zip(names, words):
        telling = [n for n, word in enumerate(own) if word in rare and word.isalnum()]
        shorter.append("".join(own[telling[0] : telling[-1] + 1]) if telling else name)
    return shorter if len(set(shorter)) == len(names) else names


def _specimen(name: str, entries: dict[str, Entry], wanted: list[str], fill: bool) -> Entry:
    for part, entry in entries.items():
        if isinstance(entry, Skipped):
            return replace(entry, name=name, reason=f"{part}: {entry.reason}")
    first, *_ = found = specimens_among(entries.values())
    if absent := [part for part in wanted if part not in entries]:
        return Skipped(name, first.source, f"no {absent[0]} has this name", first.groups)
    if len({(one.scale, one.unit) for one in found if one.scale}) > 1:
        return Skipped(name, first.source, "its parts differ in scale", first.groups)
    if len({all_points(one).shape[1] for one in found}) > 1:
        return Skipped(name, first.source, "some of its parts are 2D, and some 3D", first.groups)
    split = {part: split_off_holes(in_frame(one, first.frame)) for part, one in zip(entries, found)}
    parts = {part: outer for part, (outer, _) in split.items()}
    for part, (_, holes) in () if fill else split.items():
        own = [one for one in holes if not any(_coincide(one, o) for o, _ in split.values())]
        parts |= {hole_name(part, number): hole for number, hole in enumerate(own)}
    named = list(zip(entries, found))
    return replace(
        first.without_points(),
        name=name,
        evidence=None,
        parts={part: replace(one, doubts=(), notes=()) for part, one in parts.items()},
        notes=tuple(f"{part}: {note}" for part, one in named for note in one.notes),
        doubts=tuple(replace(d, reason=f"{p}: {d.reason}") for p, one in named for d in one.doubts),
    )


def _coincide(hole: Specimen, part: Specimen) -> bool:
    boxes = np.array([np.quantile(all_points(one), [0, 1], axis=0) for one in (hole, part)])
    return bool(np.abs(boxes[0] - boxes[1]).max() < SAME_PLACE * np.ptp(boxes[0], axis=0).max())

"""All that the user gave, as one list of specimens with names that differ."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.formats.common.limits import TEMPLATE_VERTICES, require_within
from shapegas.formats.common.names import unique
from shapegas.formats.inputs import in_memory
from shapegas.formats.inputs.files import read_files
from shapegas.formats.inputs.holes import split_off_holes
from shapegas.formats.inputs.parts import joined, ways_to_read
from shapegas.formats.inputs.search import find_files
from shapegas.options import ReadOptions
from shapegas.runtime.workers import SERIAL, Workers
from shapegas.specimen import Entry, Skipped, Specimen

DEFAULTS = ReadOptions()


class Inputs(NamedTuple):
    """`entries` are in input order. `remarks` are about the input as a whole."""

    entries: list[Entry]
    remarks: tuple[str, ...] = ()


def read_inputs(
    inputs: Any,
    options: ReadOptions = DEFAULTS,
    workers: Workers = SERIAL,
    as_written: bool = False,
) -> Inputs:
    """Read files, folders, patterns or arrays. A file that cannot be read becomes a `Skipped`.

    `as_written` also lets through coordinates that cannot be modelled without their photo.
    """
    if ways := ways_to_read(inputs, options):
        read = {name: _read_whole(*way, workers, as_written) for name, way in ways.items()}
        remarks = dict.fromkeys(remark for one in read.values() for remark in one.remarks)
        entries = joined({name: one.entries for name, one in read.items()}, options.holes == "fill")
        return Inputs(entries, tuple(remarks))
    whole = _read_whole(inputs, options, workers, as_written)
    if options.holes == "fill":
        filled = [split_off_holes(e)[0] if isinstance(e, Specimen) else e for e in whole.entries]
        return whole._replace(entries=filled)
    return whole


def _read_whole(inputs: Any, options: ReadOptions, workers: Workers, as_written: bool) -> Inputs:
    if isinstance(inputs, np.ndarray):
        return name_specimens(in_memory.from_shapes(inputs), options)
    items = named_items(inputs)
    if all(_is_place(item) for _, item in items) and not isinstance(inputs, Mapping):
        found = find_files(item for _, item in items)
        entries, remarks = read_files(found, options, workers, as_written)
        return name_specimens(entries, options, remarks)
    read = workers.map(partial(_from_item, options), items, "Reading")
    return name_specimens([entry for some in read for entry in some], options)


def name_specimens(
    entries: Sequence[Entry], options: ReadOptions, remarks: Sequence[str] = ()
) -> Inputs:
    """Give entries their final names, their folders as groups, and the user's scale."""
    if not entries:
        raise ShapegasError("no input was given")
    if len(sources := {entry.source for entry in entries}) > 1 and "" not in sources:
        entries = _with_folders(_told_apart_by_file(entries))
    names = unique(entry.name for entry in entries)
    repeats = [name for name, entry in zip(names, entries) if name != entry.name]
    if repeats:
        remarks = (*remarks, f"Repeated names were numbered, as in {repeats[0]} ({len(repeats)}).")
    return Inputs(
        [_named_and_scaled(e, name, options) for e, name in zip(entries, names)], tuple(remarks)
    )


def read_named_points(source: Any, frame: str | None = None) -> list[Specimen]:
    """Landmarks from files, an array or `{specimen: {label: point}}`. A bad file is an error."""
    if isinstance(source, Mapping):
        return [in_memory.with_landmarks(str(name), points) for name, points in source.items()]
    options, items = ReadOptions(frame=frame), named_items(source)
    if all(_is_place(item) for _, item in items):
        found = find_files(item for _, item in items)
        read = read_files(found, options, SERIAL, as_written=False, bare="named")[0]
        entries = name_specimens(read, options).entries
    else:
        entries = read_inputs(source).entries
    specimens = [e for e in entries if isinstance(e, Specimen) and e.landmarks is not None]
    sources = {specimen.source for specimen in specimens}
    for entry in entries:
        if isinstance(entry, Skipped) and entry.source not in sources:
            raise ShapegasError(entry.describe())
    if not specimens:
        where = entries[0].source or "the input"
        raise ShapegasError(f"{where} holds no landmarks: a table needs specimen,landmark,x,y")
    return specimens


def read_template(file: str) -> Specimen:
    """A mesh that the user wants on every specimen."""
    entry, *others = read_inputs(file).entries
    if isinstance(entry, Skipped):
        raise ShapegasError(entry.describe())
    if others or entry.surface is None or not len(entry.surface.faces):
        raise ShapegasError(f"{file}: a template must be one mesh of triangles")
    require_within(
        len(entry.surface.whole.vertices), TEMPLATE_VERTICES, f"vertices for a template ({file})"
    )
    return entry


def _is_place(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def named_items(inputs: Any) -> list[tuple[str, Any]]:
    """Each input with its key or its index; a path has no name until it is read."""
    if isinstance(inputs, Mapping):
        return [(str(name), item) for name, item in inputs.items()]
    if hasattr(inputs, "columns"):
        raise ShapegasError("a data frame is not input: pass an array, or save it as CSV")
    items = inputs if hasattr(inputs, "__iter__") and not _is_place(inputs) else [inputs]
    return [
        (item.name if isinstance(item, Specimen) else "" if _is_place(item) else str(number), item)
        for number, item in enumerate(items)
    ]


def _from_item(options: ReadOptions, named: tuple[str, Any]) -> Sequence[Entry]:
    name, item = named
    if _is_place(item):
        entries = _read_whole(item, options, SERIAL, False).entries
        return [replace(entries[0], name=name)] if name and len(entries) == 1 else entries
    try:
        return in_memory.from_item(name, item, options)
    except ShapegasError as error:
        return [Skipped(name, "", str(error))]


def _told_apart_by_file(entries: Sequence[Entry]) -> list[Entry]:
    """Where folders share a name, each of their specimens gets its folder, as in `oak/1`.

    Namesakes in one folder get their suffix.
    """
    paths = {source: Path(source).absolute() for source in {entry.source for entry in entries}}
    sources: dict[str, set[str]] = {}
    for entry in entries:
        sources.setdefault(entry.name, set()).add(entry.source)
    homes = {name: Counter(paths[s].parent.name for s in own) for name, own in sources.items()}
    clashing = {folder for folders in homes.values() if len(folders) > 1 for folder in folders}
    renamed = []
    for entry in entries:
        name, path = entry.name, paths[entry.source]
        if homes[name][path.parent.name] > 1 and path.name.startswith(f"{name}."):
            name = path.name
        if path.parent.name in clashing:
            name = f"{path.parent.name}/{name}"
        renamed.append(entry if name == entry.name else replace(entry, name=name))
    return renamed


def _with_folders(entries: list[Entry]) -> list[Entry]:
    """Where specimens come from several folders, each one's folder is a group."""
    sources = {entry.source for entry in entries}
    parents = {source: Path(os.path.normpath(Path(source).absolute())).parent for source in sources}
    folders = set(parents.values())
    if not 1 < len(folders) < len(entries):
        return entries
    levels = zip(*(folder.parts for folder in folders))
    first = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    groups = {s: "/".join(path.parts[first:]) or path.name for s, path in parents.items()}
    return [replace(e, groups={"folder": groups[e.source], **e.groups}) for e in entries]


def _named_and_scaled(entry: Entry, name: str, options: ReadOptions) -> Entry:
    """With its final name, and the scale that the user gave."""
    if isinstance(entry, Specimen) and (options.scale or options.unit):
        unit = options.unit or ("" if options.scale else entry.unit)
        entry = replace(entry, scale=options.scale or entry.scale, unit=unit)
    return entry if entry.name == name else replace(entry, name=name)

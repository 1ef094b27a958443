"""Pictures as specimens with no outline, for the methods that look at the pixels themselves."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.formats.inputs.search import find_pictures
from shapegas.formats.inputs.specimens import name_specimens
from shapegas.formats.registry import kind_of
from shapegas.formats.unread import unread_format, why_unread
from shapegas.options import ReadOptions
from shapegas.pictures.picture import Picture
from shapegas.runtime.workers import Workers
from shapegas.specimen import Entry, Frame, Skipped, Specimen

SMALLEST_SIDE = 8


def read_pictures(inputs: Any, options: ReadOptions, workers: Workers) -> list[Entry]:
    """From files, folders and patterns, or a list or a dict of pictures."""
    items = _named(inputs)
    if not isinstance(inputs, Mapping) and all(isinstance(i, str | PathLike) for _, i in items):
        # Workers on a cluster have another working folder.
        paths = [(str(path), path.absolute()) for path in find_pictures([i for _, i in items])]
        found = [one for some in workers.map(partial(_from_file, options), paths) for one in some]
    else:
        found = [one for name, item in items for one in _from_item(options, name, item)]
    if not found:
        raise ShapegasError("there is no picture among the inputs")
    return name_specimens(list(map(_large_enough, found)), options).entries


def _named(inputs: Any) -> list[tuple[str, Any]]:
    if isinstance(inputs, Mapping):
        return [(str(name), item) for name, item in inputs.items()]
    alone = isinstance(inputs, str | PathLike)
    if isinstance(inputs, np.ndarray):
        alone = inputs.ndim == 2 or (inputs.ndim == 3 and inputs.shape[2] <= 4)
    items = enumerate([inputs] if alone else inputs)
    return [(item.name if isinstance(item, Specimen) else str(n), item) for n, item in items]


def _from_item(options: ReadOptions, name: str, item: Any) -> list[Entry]:
    if isinstance(item, str | PathLike):
        found = _from_file(options, (str(item), Path(item).absolute()))
        return [replace(entry, name=name) for entry in found]
    if isinstance(item, Specimen) and item.picture:
        return [replace(item, name=name, frame=Frame.Y_DOWN, curves=(), evidence=None)]
    try:
        return [Specimen(name, frame=Frame.Y_DOWN, picture=Picture.of(np.asarray(item)))]
    except ShapegasError as error:
        return [Skipped(name, "", str(error))]


def _from_file(options: ReadOptions, file: tuple[str, Path]) -> list[Entry]:
    from shapegas.formats.images import untraced

    source, path = file
    if not kind_of(path) and unread_format(path):
        return [Skipped(path.stem, source, why_unread(path))]
    try:
        return [replace(page, source=source) for page in untraced(path, options.unit)]
    except ShapegasError as error:
        return [Skipped(path.stem, source, str(error))]


def _large_enough(entry: Entry) -> Entry:
    size = entry.picture.size if isinstance(entry, Specimen) and entry.picture else None
    if size and min(size) < SMALLEST_SIDE:
        reason = f"a picture needs at least {SMALLEST_SIDE} pixels a side"
        return Skipped(entry.name, entry.source, reason)
    return entry

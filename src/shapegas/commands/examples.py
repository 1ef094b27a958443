"""Joining the landmarks that a person placed to their photos."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.commands.filed_edits import examples_in
from shapegas.commands.reading import matching, photo_name
from shapegas.errors import ShapegasError, require_choice
from shapegas.formats import in_frame, read_named_points
from shapegas.formats.edits_file import is_edits_file, read_edits_file
from shapegas.geometry.plane import as_complex
from shapegas.landmarking.sampling import evenly_spaced
from shapegas.results import store
from shapegas.results.study import Study
from shapegas.runtime.publish import is_ours
from shapegas.specimen import (
    Entry,
    Frame,
    Skipped,
    Specimen,
    or_skipped,
    showing_something,
    specimens_among,
)

SMALLEST_RADIUS = 3  # pixels
SUGGESTIVE, CLEAR = 1.2, 4  # standard errors


def annotated(
    entries: list[Entry], shapes: Any, y: str | None
) -> tuple[list[Entry], tuple[str, ...]]:
    """The photos that have landmarks, with those in their pixels."""
    names = dict.fromkeys(entry.name for entry in entries)
    by_photo: dict[str, Specimen] = {}
    remarks: tuple[str, ...] = ()
    for source in _sources(shapes, names):  # a later one corrects an earlier one
        if is_edits_file(source):
            photos = {one.name: one for one in specimens_among(entries)}
            examples, said = examples_in(read_edits_file(Path(source)), photos)
            entries = entries + [one for one in examples if one.name not in photos]
            by_photo |= {one.name: one for one in examples}
            remarks += said
            continue
        marked = {photo_name(one, names): one for one in _read_shapes(source)}
        matches, unknown = matching(marked, entries, source)
        own = {photo: marked[name] for name, photo in matches.items()}
        own, said = with_y_settled(own, entries, y, source)
        by_photo |= own
        remarks += (*unknown, *said)
    joined = [_with_shape(e, by_photo[e.name]) for e in entries if e.name in by_photo]
    if not joined:
        raise ShapegasError("no photo has 3 or more landmarks to learn from")
    if bare := len(entries) - len(joined):
        remarks += (f"{bare} of the photos had no landmarks to learn from.",)
    return joined, remarks


def with_y_settled(
    shapes: dict[str, Specimen], entries: Sequence[Entry], y: str | None, source: object
) -> tuple[dict[str, Specimen], tuple[str, ...]]:
    """By photo. Where neither their file nor the user says which way y runs, the photos do."""
    if y is not None:
        require_choice("y", y, ("up", "down"))
    photos = {one.name: one for one in specimens_among(entries) if one.name in shapes}
    unstated = [name for name in photos if shapes[name].frame == Frame.UNSTATED]
    remarks: tuple[str, ...] = ()
    if y is None:
        where = source if isinstance(source, str | PathLike) else "the landmarks given"
        y = _y_shown([_with_shape(photos[name], shapes[name]) for name in unstated], where)
        if y == "up":
            remarks = (f"In {where}, y runs up from the bottom of the photos, so it was turned.",)
    if y == "up":
        shapes = shapes | {name: replace(shapes[name], frame=Frame.Y_UP) for name in unstated}
    return shapes, remarks


def _y_shown(examples: Sequence[Entry], where: object) -> str:
    from shapegas.landmarking.examples.y_axis import MOST_PHOTOS, evidence_for_up

    complete = [one for one in specimens_among(examples) if len(one.named_points) >= 3]
    complete = specimens_among(map(checked, evenly_spaced(complete, MOST_PHOTOS)))
    labels = max((tuple(one.named_points) for one in complete), key=len, default=())
    alike = [one for one in complete if one.named_points.keys() >= set(labels)]
    if not alike:
        return "down"
    shapes = np.array([[own[label] for label in labels] for own in (s.named_points for s in alike)])
    sharper, more_alike = evidence_for_up([one.photo for one in alike], shapes)
    if min(sharper, more_alike) > SUGGESTIVE and sharper + more_alike > CLEAR:
        return "up"
    if sharper + more_alike > SUGGESTIVE:
        raise ShapegasError(
            f"in {where}, y seems to run up from the bottom of the photos: pass --y up if it does, "
            "or --y down if it counts pixels from the top"
        )
    return "down"


def _sources(shapes: Any, names: Collection[str]) -> list[Any]:
    """Bare arrays take the photos' names, in order."""
    if isinstance(shapes, np.ndarray):
        shapes = list(shapes) if shapes.ndim == 3 else [shapes]
    sources = list(shapes) if isinstance(shapes, list | tuple) else [shapes]
    if not all(isinstance(source, np.ndarray | list) for source in sources):
        return sources
    if len(sources) != len(names):
        raise ShapegasError(f"there are {len(sources)} shapes for {len(names)} photos")
    return [dict(zip(names, sources))]


def _read_shapes(source: Any) -> list[Specimen]:
    """Results know which of their specimens were left out, unless their table has been edited."""
    if isinstance(source, str | PathLike):
        path = Path(source)
        folder = path.parent if path.name == "landmarks.csv" else path
        table = folder / "landmarks.csv"
        if (folder / store.STUDY_FILE).is_file() and table.is_file():
            source = store.load(folder) if is_ours(table) else table
    if isinstance(source, Study):
        source.require_trusted()
        specimens = source.with_points(source.landmark_set)
    else:
        specimens = read_named_points(source)
    return [one for one in specimens if one.in_model is not False]


def _with_shape(entry: Entry, shape: Specimen) -> Entry:
    if isinstance(entry, Skipped):
        return entry
    if shape.landmarks is not None and shape.landmarks.shape[1] != 2:
        raise ShapegasError(f"the landmarks of {shape.name} are 3D, so they cannot lie on a photo")
    shape = in_frame(replace(shape, picture=entry.picture or shape.picture), Frame.Y_DOWN)
    entry = replace(entry, scale=shape.scale, unit=shape.unit) if shape.scale else entry
    entry = replace(entry, curves=shape.curves, guessed=shape.guessed)
    return replace(entry, landmarks=shape.landmarks, labels=shape.labels)


def checked(entry: Entry) -> Entry:
    """Skipped, unless the landmarks lie on the photo and the photo shows something."""
    return or_skipped(_checked, entry)


def _checked(example: Specimen) -> Specimen:
    if example.picture is None or example.landmarks is None:
        return example
    size = example.picture.size or (0, 0)
    points = example.landmarks[np.isfinite(example.landmarks).all(axis=1)]
    if ((points > -1) & (points < size)).all(axis=1).sum() <= len(points) / 2:
        raise ShapegasError("most of its landmarks are not on the photo: they must be pixels")
    if as_complex(points).std() < SMALLEST_RADIUS:
        raise ShapegasError(f"its landmarks lie within {SMALLEST_RADIUS} pixels of their centre")
    return showing_something(example)

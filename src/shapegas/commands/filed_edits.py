"""How the commands honour a file of edits: the one that is named, or the one among the results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.commands.reading import Place
from shapegas.edits import Edits, NamedPoints
from shapegas.errors import ShapegasError
from shapegas.formats import read_pictures
from shapegas.formats.edits_file import EDITS_FILE, read_edits_file
from shapegas.landmarking.anchor_labels import number_in
from shapegas.landmarking.prepare import kind_of
from shapegas.options import ReadOptions
from shapegas.results.store import load
from shapegas.results.study import Study
from shapegas.runtime.workers import SERIAL
from shapegas.specimen import Entry, Frame, Specimen, specimens_among
from shapegas.wording import counted, listed


def filed_edits(given: Place | Edits | None, out: Place | None) -> Edits:
    if isinstance(given, Edits):
        return given
    if given is not None and not Path(given).is_file():
        raise ShapegasError(f"{given}: there is no such file")
    path = given or (out and Path(out) / EDITS_FILE)
    return read_edits_file(Path(path)) if path else Edits()


def with_filed(
    typed: Edits, filed: Edits, entries: Sequence[Entry], labels: Sequence[str] | None = None
) -> tuple[Edits, tuple[str, ...]]:
    """The file has the last word. A model with `labels` of its own gains no landmark from it."""
    if filed == Edits():
        return typed, ()
    names, specimens = {entry.name for entry in entries}, specimens_among(entries)
    if labels is None and all(kind_of(one) == "landmarks" for one in specimens):
        labels = [label for one in specimens for label in one.labels]
    remarks = [f"Your edits were applied to {counted(len(filed.names & names), 'specimen')}."]
    if unknown := sorted(filed.names - names):
        remarks.append(f"Your edits name specimens that are not here: {listed(unknown, 5)}.")
    usable = filed if labels is None else _among(filed, set(labels))
    return typed.overruled_by(usable), tuple(remarks)


def wireframe_of(edits: Edits, labels: Sequence[str]) -> list[tuple[str, ...]] | None:
    """Those of its lines whose landmarks are there."""
    known = {label: label for label in labels}
    known |= {f"landmark {number}": label for number, label in enumerate(labels)}
    lines = [line for line in edits.wireframe if known.keys() >= set(line[:2])]
    return [(known[start], known[end], *count) for start, end, *count in lines] or None


def is_outdated(study: Study, filed: Edits) -> bool:
    """Whether the edits would change these results. A new name alone changes no landmark."""
    known = {*study.model.labels, *study.edits.labels}

    def telling(edits: Edits) -> dict[str, Any]:
        own = _among(edits, known, numbered=study.model.kind not in ("landmarks", "examples"))
        own = replace(own, wireframe=(), reviewed=(), guesses={}, examples={})
        return {k: set(v) if isinstance(v, tuple) else v for k, v in vars(own).items()}

    return telling(filed) not in (telling(study.filed), telling(study.edits))


def load_current(source: Place | Study) -> Study:
    """Results that lack a person's corrections must not pass for results that have them."""
    study, path = load(source), None if isinstance(source, Study) else Path(source) / EDITS_FILE
    if path and path.is_file() and is_outdated(study, read_edits_file(path)):
        raise ShapegasError(
            f"{path} has edits that are not in these results yet: press Update in `shapegas open "
            f"{source}`, or run {(study.command or ['build'])[0]} again with the same -o"
        )
    return study


def named_only(points: NamedPoints) -> NamedPoints:
    """Without the moves of numbered landmarks."""
    named = {n: {k: p for k, p in own.items() if number_in(k) is None} for n, own in points.items()}
    return {name: own for name, own in named.items() if own}


def examples_in(
    edits: Edits, photos: Mapping[str, Specimen]
) -> tuple[list[Specimen], tuple[str, ...]]:
    """The photos with the points that they can teach, the latest last; and any that are gone."""
    by_path = {one.photo.path.resolve(): one for one in photos.values() if one.photo.path}
    by_name = {path.name: one for path, one in by_path.items()}
    first, found, gone = dict[str, dict[str, list[float]]](), dict[str, Specimen](), []
    for path, points in edits.examples.items():
        if Path(path).is_file():
            photo = by_path.get(Path(path).resolve()) or _photo_at(path)
        else:
            photo = by_name.get(Path(path).name)
        if photo:
            first[photo.name], found[photo.name] = points, photo
        else:
            gone.append(path)
    placed = named_only(edits.points)
    for name in placed:  # one of several objects is called after its photo
        if photo := photos.get(name) or photos.get(name.rpartition("-")[0]):
            found.pop(name, None)
            found[name] = replace(photo, name=name)
    examples = []
    for name, photo in found.items():
        known = first.get(name, {}) | placed.get(name, {})
        points = edits.guesses.get(name, {}) | known
        points = {k: p for k, p in points.items() if k not in edits.missing.get(name, ())}
        if len(points) >= 3 and name not in edits.excluded:
            examples.append(_example(photo, points, tuple(points.keys() - known), edits.labels))
    said = f"These first examples are gone, and were not learned from: {listed(gone, 5)}."
    return examples, (said,) if gone else ()


def _example(
    photo: Specimen, points: dict[str, list[float]], guessed: tuple[str, ...], order: list[str]
) -> Specimen:
    labels = tuple(label for label in order if label in points)
    landmarks = np.array([points[label] for label in labels])
    return replace(photo, landmarks=landmarks, labels=labels, guessed=tuple(sorted(guessed)))


def _photo_at(path: str) -> Specimen | None:
    found = specimens_among(read_pictures(path, ReadOptions(), SERIAL))
    return replace(found[0], name=path, frame=Frame.Y_DOWN) if found else None


def _among(edits: Edits, labels: set[str], numbered: bool = False) -> Edits:
    def is_known(label: str) -> bool:
        return label in labels or (numbered and number_in(label) is not None)

    points = {n: {k: p for k, p in own.items() if is_known(k)} for n, own in edits.points.items()}
    missing = {name: tuple(filter(is_known, own)) for name, own in edits.missing.items()}
    return replace(
        edits,
        points={name: own for name, own in points.items() if own},
        missing={name: own for name, own in missing.items() if own},
    )

"""Everything that a person can do to a specimen, each as a function from edits to edits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shapegas.edits import Edits, NamedPoints
from shapegas.errors import ShapegasError, require_choice
from shapegas.formats.edits_file import checked_edits
from shapegas.landmarking.anchor_labels import number_in
from shapegas.workbench.catalogue import Catalogue
from shapegas.workbench.points import ShownPoint

LONGEST_LABEL = 100


@dataclass(frozen=True)
class Acting:
    """The edits so far, and the specimen that is acted on, with its `points` as they are shown."""

    edits: Edits
    catalogue: Catalogue
    name: str
    points: Mapping[str, ShownPoint]

    def point(self, key: str) -> ShownPoint:
        if key not in self.points:
            raise ShapegasError(f"{self.name} has no point called {key}")
        return self.points[key]

    def place_of(self, key: str) -> list[float]:
        if (place := self.point(key).place) is None:
            raise ShapegasError(f"{key} has no place on {self.name} yet")
        return place

    def holding(
        self, places: Mapping[str, list[float] | None], missing: str | None = None
    ) -> Edits:
        """A place of None lets the point go."""
        edits, name = self.edits, self.name
        own = {**edits.points.get(name, {}), **places}
        held = {key: place for key, place in own.items() if place is not None}
        absent = [key for key in edits.missing.get(name, ()) if key not in places]
        absent += [] if missing is None else [missing]
        guesses = dict(edits.guesses.get(name, {}))
        for key, point in self.points.items():
            if point.state == "predicted" and point.place and self.catalogue.shows_photos:
                guesses[key] = [round(value, 1) for value in point.place]
        guesses = {key: place for key, place in guesses.items() if held and key not in held}
        return replace(
            edits,
            points=_with(edits.points, name, held),
            missing=_with(edits.missing, name, tuple(absent)),
            guesses=_with(edits.guesses, name, guesses),
        )


def act(acting: Acting, action: str, arguments: Mapping[str, Any]) -> Edits:
    require_choice("the action", action, ACTIONS)
    try:
        return checked_edits(ACTIONS[action](acting, **arguments))
    except ShapegasError:
        raise
    except (AttributeError, OverflowError, TypeError, ValueError):
        raise ShapegasError(f"{action} was not given what it needs") from None


def move(on: Acting, key: str, place: list[float]) -> Edits:
    on.point(key)
    return on.holding({key: _place(on, place)})


def add(on: Acting, label: str, place: list[float]) -> Edits:
    if on.catalogue.study and not on.catalogue.are_photos and on.name not in on.catalogue.rows:
        raise ShapegasError(f"{on.name} got no landmarks, so no point can be carried from it")
    return on.holding({_new_label(on, label): _place(on, place)})


def rename(on: Acting, key: str, label: str) -> Edits:
    """On every specimen. To name one of the study's own landmarks adds a point where it lies."""
    if key not in on.catalogue.taught(on.edits):
        return add(on, label, on.place_of(key))
    return on.edits if label.strip() == key else _relabelled(on.edits, key, _new_label(on, label))


def remove(on: Acting, key: str) -> Edits:
    """From every specimen."""
    if key not in on.catalogue.taught(on.edits):
        raise ShapegasError("only a named point can be removed; this one can be marked as missing")
    return _relabelled(on.edits, key, None)


def put_back(on: Acting, key: str) -> Edits:
    edits = on.holding({key: None})
    return edits if key in edits.labels else _relabelled(edits, key, None)


def swap(on: Acting, key: str, other: str) -> Edits:
    return on.holding({key: on.place_of(other), other: on.place_of(key)})


def mark_missing(on: Acting, key: str) -> Edits:
    if on.point(key).state == "missing":
        return on.holding({key: None})
    edits = on.holding({key: None}, missing=key)
    if key in on.catalogue.taught(on.edits) and key not in edits.labels:
        raise ShapegasError(f"no other specimen has {key} yet: place it on one, or remove it")
    return edits


def confirm(on: Acting, key: str | None = None) -> Edits:
    """One point; or all the named ones, after which the specimen has had its look."""
    if key is not None:
        return on.holding({key: on.place_of(key)})
    predicted = {k: p.place for k, p in on.points.items() if p.state == "predicted" and p.place}
    edits = on.holding(predicted) if predicted else on.edits
    return replace(edits, reviewed=tuple(dict.fromkeys((*edits.reviewed, on.name))))


def flip(on: Acting) -> Edits:
    """A second flip leaves the side to shapegas again."""
    flipped, study = dict(on.edits.flipped), on.catalogue.study
    if flipped.pop(on.name, None) is None:
        row = on.catalogue.rows.get(on.name)
        flipped[on.name] = not (study and row is not None and study.mirrored[row])
    return replace(on.edits, flipped=flipped)


def exclude(on: Acting) -> Edits:
    kept = tuple(name for name in on.edits.kept if name != on.name)
    return replace(on.edits, excluded=_toggled(on.edits.excluded, on.name), kept=kept)


def keep(on: Acting) -> Edits:
    excluded = tuple(name for name in on.edits.excluded if name != on.name)
    return replace(on.edits, kept=_toggled(on.edits.kept, on.name), excluded=excluded)


def point_at_object(on: Acting, corners: list[list[float]] | None = None) -> Edits:
    """Without corners, the box is taken away."""
    if not on.catalogue.are_photos:
        raise ShapegasError("a box is for a photo with one object to find")
    box = (
        []
        if corners is None
        else np.sort([_place(on, c) for c in corners], axis=0).ravel().tolist()
    )
    return replace(on.edits, boxes=_with(on.edits.boxes, on.name, box))


def join(on: Acting, key: str, other: str) -> Edits:
    """A line of the wireframe is drawn, or rubbed out if it is there."""
    if on.point(key) is on.point(other):
        raise ShapegasError("a line joins two different points")
    lines = tuple(line for line in on.edits.wireframe if set(line[:2]) != {key, other})
    return replace(
        on.edits, wireframe=(*lines, (key, other)) if lines == on.edits.wireframe else lines
    )


def set_scale(
    on: Acting, ends: list[list[float]], length: float, unit: str, for_all: bool
) -> Edits:
    first, second = (_place(on, end) for end in ends)
    apart, edits, unit = float(np.linalg.norm(np.subtract(first, second))), on.edits, unit.strip()
    if not apart or not unit:
        raise ShapegasError("a scale needs two different places, a length and a unit")
    others = _with(edits.scales, on.name, None)
    if unit != edits.unit and (others or (edits.scale and not for_all)):
        raise ShapegasError(f"the other scales are in {edits.unit}: give this one in that unit too")
    if for_all:
        return replace(edits, scale=float(length) / apart, scales=others, unit=unit)
    return replace(edits, scales=others | {on.name: float(length) / apart}, unit=unit)


ACTIONS: dict[str, Callable[..., Edits]] = {
    action.__name__: action
    for action in (
        *(move, add, rename, remove, put_back, swap, mark_missing, confirm),
        *(flip, exclude, keep, point_at_object, join, set_scale),
    )
}


def _place(on: Acting, place: list[float]) -> list[float]:
    if len(place) != on.catalogue.dimensions:
        raise ShapegasError(f"a point needs {on.catalogue.dimensions} coordinates")
    return [float(f"{float(value):.9g}") for value in place]


def _new_label(on: Acting, label: str) -> str:
    label = " ".join(label.split())
    if not 0 < len(label) <= LONGEST_LABEL or not label.isprintable():
        raise ShapegasError(f"a name needs 1 to {LONGEST_LABEL} letters")
    taken = {*on.edits.labels, *(point.label for point in on.points.values())}
    if label in taken or number_in(label) is not None:
        raise ShapegasError(f"there is a point called {label} already")
    return label


def _relabelled(edits: Edits, old: str, new: str | None) -> Edits:
    """With no new label, it is gone."""

    def labels(own: Any) -> list[str]:
        return [new or "" if label == old else label for label in own]

    def table(points: NamedPoints) -> NamedPoints:
        every = {
            n: {k: p for k, p in zip(labels(own), own.values()) if k} for n, own in points.items()
        }
        return {name: own for name, own in every.items() if own}

    missing = {name: tuple(filter(None, labels(own))) for name, own in edits.missing.items()}
    lines = [(*labels(line[:2]), *line[2:]) for line in edits.wireframe]
    return replace(
        edits,
        points=table(edits.points),
        guesses=table(edits.guesses),
        examples=table(edits.examples),
        missing={name: own for name, own in missing.items() if own},
        wireframe=tuple(filter(all, lines)),
    )


def _with(table: Mapping[str, Any], name: str, value: Any) -> dict[str, Any]:
    """An empty value takes the name out."""
    changed = {**table, name: value}
    return changed if value else {key: own for key, own in changed.items() if key != name}


def _toggled(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(one for one in names if one != name) if name in names else (*names, name)

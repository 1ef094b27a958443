"""Which landmark an anchor's label stands for, on outlines and on surfaces alike."""

import re
from collections.abc import Iterable

from shapegas.arrays import Array
from shapegas.landmarking.contract import Landmarker
from shapegas.specimen import Doubt, Specimen


def number_in(label: str) -> int | None:
    """A landmark that was moved, and has no name, is called "landmark 37"."""
    found = re.fullmatch(r"landmark ([0-9]{1,9})", label)
    return int(found[1]) if found else None


def new_labels(specimen: Specimen) -> dict[str, Array]:
    """Its anchors, but for those that only move a numbered landmark."""
    return {k: point for k, point in specimen.named_points.items() if number_in(k) is None}


def held_landmarks(landmarker: Landmarker, labels: Iterable[str]) -> dict[str, int]:
    """The landmark that each label holds: its anchor's, or the one that it names by number."""
    numbers = {label: landmarker.held.get(label, number_in(label)) for label in labels}
    count = len(landmarker.layout.labels)
    return {label: n for label, n in numbers.items() if n is not None and n < count}


def unknown_anchors(labels: Iterable[str], held: dict[str, int]) -> list[Doubt]:
    unknown = [label for label in labels if label not in held]
    return [
        Doubt(f"the model has no anchor {label!r}, so it was not held") for label in unknown[:1]
    ]


def landmark_labels(count: int, held: dict[str, int]) -> tuple[tuple[str, ...], list[str]]:
    """Each takes its anchor's label, unless that is a number and would clash; and any remark."""
    names = {number: label for label, number in held.items() if not label.isdecimal()}
    moves = [f"{label} is {number}" for label, number in held.items() if label.isdecimal()]
    labels = tuple(names.get(number, str(number)) for number in range(count))
    return labels, [f"Anchors as landmarks: {', '.join(moves)}."] if moves else []

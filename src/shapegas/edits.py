"""What a person has decided about specimens, whichever way it was entered."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.specimen import Entry, Specimen

NamedPoints = dict[str, dict[str, list[float]]]  # by specimen, then by label


@dataclass(frozen=True)
class Edits:
    """All by the specimens' names, in their own coordinates.

    Attributes
    ----------
    points : dict
        Those that were placed or confirmed, by label. They are held exactly.
    excluded, kept : tuple of str
    keep_all : bool
        It overrules every check, also those of the group as a whole.
    flipped : dict of bool
        Whether a specimen is a mirror image.
    missing : dict of tuple of str
        The labels of landmarks that a specimen lacks.
    boxes : dict of list
        Left, top, right and bottom of the right object, in its photo.
    scales : dict of float
        The length of a pixel, in the `unit`. `scale` is that of all the others.
    wireframe : tuple
        For each line: two labels, and perhaps a count of semilandmarks.
    reviewed : tuple of str
        Specimens that have had their look.
    guesses : dict
        What was predicted for the other points of a specimen that has some `points`. They show
        how it lies, and nothing is learned from them.
    examples : dict
        The points of the photos that a model first learned from, by each photo's path.
    """

    points: NamedPoints = field(default_factory=dict)
    excluded: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    keep_all: bool = False
    flipped: dict[str, bool] = field(default_factory=dict)
    missing: dict[str, tuple[str, ...]] = field(default_factory=dict)
    boxes: dict[str, list[float]] = field(default_factory=dict)
    scales: dict[str, float] = field(default_factory=dict)
    scale: float | None = None
    unit: str = ""
    wireframe: tuple[tuple[str, ...], ...] = ()
    reviewed: tuple[str, ...] = ()
    guesses: NamedPoints = field(default_factory=dict)
    examples: NamedPoints = field(default_factory=dict)

    def __post_init__(self) -> None:
        if both := set(self.excluded) & set(self.kept):
            raise ShapegasError(f"{min(both)} is both excluded and kept")

    @property
    def overrules_group(self) -> bool:
        return self.keep_all or bool(self.kept)

    @property
    def labels(self) -> list[str]:
        """Of all the points, in the order first seen."""
        tables = (*self.examples.values(), *self.points.values())
        return list(dict.fromkeys(label for points in tables for label in points))

    @property
    def names(self) -> set[str]:
        """Of the specimens that it changes."""
        tables = self.points, self.flipped, self.missing, self.boxes, self.scales
        return {name for names in (*tables, self.excluded, self.kept) for name in names}

    def kept_among(self, entries: Sequence[Entry]) -> set[str]:
        return {entry.name for entry in entries} if self.keep_all else set(self.kept)

    def overruled_by(self, later: "Edits") -> Self:
        def others(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(name for name in names if name not in (*later.excluded, *later.kept))

        points = {name: self.points.get(name, {}) | own for name, own in later.points.items()}
        changed: dict[str, Any] = {name: value for name, value in vars(later).items() if value}
        changed |= {
            "points": self.points | points,
            "excluded": (*others(self.excluded), *later.excluded),
            "kept": (*others(self.kept), *later.kept),
        }
        return replace(self, **changed)

    def applied_to(self, entries: Sequence[Entry]) -> list[Entry]:
        in_model = dict.fromkeys(self.kept_among(entries), True)
        in_model |= dict.fromkeys(self.excluded, False)
        names = self.names | in_model.keys()
        return [
            self._applied(entry, in_model.get(entry.name, entry.in_model))
            if isinstance(entry, Specimen) and (entry.name in names or self.scale)
            else entry
            for entry in entries
        ]

    def _applied(self, specimen: Specimen, in_model: bool | None) -> Specimen:
        name = specimen.name
        if name in self.points:
            specimen = _with_points(specimen, self.points[name])
        if missing := self.missing.get(name):
            specimen = _without_points(specimen, missing)
        if name in self.boxes:
            specimen = replace(specimen, pointer=np.reshape(self.boxes[name], (2, 2)))
        if scale := self.scales.get(name, self.scale):
            specimen = replace(specimen, scale=scale, unit=self.unit, ruler=None)
        mirrored = self.flipped.get(name, specimen.mirrored)
        return replace(specimen, in_model=in_model, mirrored=mirrored)


def _with_points(specimen: Specimen, anchors: dict[str, list[float]]) -> Specimen:
    """They join any landmarks that the specimen has, and replace those of the same label."""
    own = () if specimen.landmarks is None else specimen.landmarks.tolist()
    points = dict(zip(specimen.labels, own)) | anchors
    dimensions = {len(point) for point in points.values()}
    dimensions |= {curve.points.shape[1] for curve in specimen.curves}
    if specimen.surface:
        dimensions.add(3)
    if len(dimensions) > 1:
        raise ShapegasError(f"{specimen.name} and its anchors differ in their number of dimensions")
    return replace(specimen, landmarks=np.array(list(points.values())), labels=tuple(points))


def _without_points(specimen: Specimen, missing: tuple[str, ...]) -> Specimen:
    points = specimen.landmarks
    if points is not None:
        points = np.where(np.isin(specimen.labels, missing)[:, None], np.nan, points)
    return replace(specimen, landmarks=points, missing=missing)

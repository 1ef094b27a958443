"""Corresponding landmarks: what they are called and how they join, on one specimen and on all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from shapegas.arrays import Array, Mask, Points, Shapes, Table
from shapegas.specimen import Doubt, Severity


@dataclass(frozen=True, eq=False)
class Layout:
    """Each landmark's label and, where specimens have several, its part.

    `links` are pairs of landmarks that are joined, and `faces` triangles; either may be empty.
    """

    labels: tuple[str, ...]
    parts: tuple[str, ...] = ()
    links: Array = field(default_factory=lambda: np.empty((0, 2), int))
    faces: Array = field(default_factory=lambda: np.empty((0, 3), int))

    def only(self, kept: Mask) -> "Layout":
        numbers = np.cumsum(kept) - 1
        links, faces = (numbers[rows[kept[rows].all(axis=1)]] for rows in (self.links, self.faces))
        labels, parts = tuple(compress(self.labels, kept)), tuple(compress(self.parts, kept))
        return Layout(labels, parts, links, faces)


@dataclass(frozen=True, eq=False)
class LandmarkSet:
    """`points` is (specimens, landmarks, dimensions), with a name for each specimen."""

    names: Sequence[str]
    points: Shapes
    layout: Layout

    @property
    def labels(self) -> tuple[str, ...]:
        return self.layout.labels

    def table(self, rows: slice = slice(None)) -> Table:
        """A row for each landmark of these specimens."""
        points = self.points[rows]
        count, landmarks, dimensions = points.shape
        table = {
            "specimen": np.array(self.names[rows], object).repeat(landmarks),
            "landmark": np.tile(np.array(self.labels, object), count),
            **dict(zip("xyz", points.reshape(-1, dimensions).T)),
        }
        if self.layout.parts:
            table["part"] = np.tile(np.array(self.layout.parts, object), count)
        return table


@dataclass(frozen=True, eq=False, slots=True)
class Placement:
    """One specimen's landmarks, in its own coordinates, and all that was decided about it.

    A `mirrored` specimen is reflected before it is aligned. `quality` runs from 0 to 1, which is a
    perfect match. Landmarks that are NaN are estimated later. `trimmed` is the share of the outline
    that was set aside. `departure` says how an unusual specimen differs from the rest, so that
    others of its kind can be found. Nine in ten true points lie within the `radii`, where they
    are known.
    """

    landmarks: Points
    mirrored: bool = False
    quality: float = 1.0
    doubts: tuple[Doubt, ...] = ()
    trimmed: float = 0.0
    departure: Array | None = None
    radii: Array | None = None

    @property
    def severity(self) -> int:
        """That of its worst doubt, or 0."""
        return max((doubt.severity for doubt in self.doubts), default=0)

    @property
    def is_sound(self) -> bool:
        """Whether the checks let it into the model."""
        return self.severity < Severity.UNUSUAL

"""Corresponding landmarks: what they are called and how they join, on one specimen and on all."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from shapegas.arrays import Array, Mask, Points, Shapes, Table
from shapegas.specimen import HOLE, Doubt, Severity


class Piece(NamedTuple):
    """One part: which landmarks and vertices are its own, and its triangles among those."""

    name: str
    landmarks: Mask
    vertices: Mask
    faces: Array


@dataclass(frozen=True, eq=False)
class Layout:
    """Each landmark's label and, where specimens have several, its part.

    `links` are pairs of landmarks that are joined, and `faces` triangles; either may be empty.
    Surfaces also share a dense mesh, with `mesh_faces`; `mesh_parts` numbers each vertex's part.
    """

    labels: tuple[str, ...]
    parts: tuple[str, ...] = ()
    links: Array = field(default_factory=lambda: np.empty((0, 2), int))
    faces: Array = field(default_factory=lambda: np.empty((0, 3), int))
    mesh_faces: Array = field(default_factory=lambda: np.empty((0, 3), int))
    mesh_parts: Array = field(default_factory=lambda: np.empty(0, int))

    @cached_property
    def pieces(self) -> list[Piece]:
        """Without parts, the whole is one piece."""
        count, pieces = self.mesh_faces.max(initial=-1) + 1, []
        for number, name in enumerate(dict.fromkeys(self.parts or [""])):
            own = self.mesh_parts == number if self.parts else np.ones(count, bool)
            faces = (own.cumsum() - 1)[self.mesh_faces[own[self.mesh_faces[:, 0]]]]
            pieces.append(Piece(name, self.part_numbers == number, own, faces))
        return pieces

    @cached_property
    def part_numbers(self) -> Array:
        """For each landmark, in the order in which the parts come; 0 if there are none."""
        return _numbered(self.parts or [""] * len(self.labels))

    @property
    def bodies(self) -> Array:
        """As `part_numbers`, but a hole moves with the part that holds it."""
        return _numbered([HOLE.sub("", name) for name in self.parts or [""] * len(self.labels)])

    def reflected(self) -> "Layout":
        """With triangles that face outwards on a mirror image."""
        return replace(self, faces=self.faces[:, ::-1], mesh_faces=self.mesh_faces[:, ::-1])

    def only(self, kept: Mask) -> "Layout":
        numbers = np.cumsum(kept) - 1
        links, faces = (numbers[rows[kept[rows].all(axis=1)]] for rows in (self.links, self.faces))
        labels, parts = tuple(compress(self.labels, kept)), tuple(compress(self.parts, kept))
        return Layout(labels, parts, links, faces)


def _numbered(names: Sequence[str]) -> Array:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return np.array([numbers[name] for name in names])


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
    are known. A surface has the `vertices` of the dense mesh too.

    One that `is_odd` in shape, or `looks_cut`, is tried as a fragment. What that lacks is
    `estimated`, and `may_be_shape` if nothing but its rarity shows that it is a break.
    """

    landmarks: Points
    mirrored: bool = False
    quality: float = 1.0
    doubts: tuple[Doubt, ...] = ()
    trimmed: float = 0.0
    departure: Array | None = None
    radii: Array | None = None
    vertices: Points | None = None
    is_odd: bool = False
    looks_cut: bool = False
    estimated: Mask | None = None
    may_be_shape: bool = False

    def moved(self, matrix: Array) -> "Placement":
        """Its points times an orthogonal matrix."""
        vertices = None if self.vertices is None else self.vertices @ matrix
        return replace(self, landmarks=self.landmarks @ matrix, vertices=vertices)

    @property
    def severity(self) -> int:
        """That of its worst doubt, or 0."""
        return max((doubt.severity for doubt in self.doubts), default=0)

    @property
    def may_be_broken(self) -> bool:
        return self.is_odd or self.looks_cut

    @property
    def is_intact(self) -> bool:
        """Whether it shows what a whole specimen looks like."""
        lacking = self.may_be_broken or self.estimated is not None
        return self.is_sound and not lacking and bool(np.isfinite(self.landmarks).all())

    @property
    def is_sound(self) -> bool:
        """Whether the checks let it into the model."""
        return self.severity < Severity.UNUSUAL

"""Each specimen's points in the group's order, on the group's side, with any slip named."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from shapegas.arrays import Points
from shapegas.errors import ShapegasError
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.given.slips import checked
from shapegas.landmarking.given.usual_shape import UsualShape
from shapegas.landmarking.sampling import evenly_spaced
from shapegas.landmarks import Layout, Placement
from shapegas.options import LandmarkOptions
from shapegas.runtime.workers import Workers
from shapegas.specimen import Specimen

MOST_LEARNED_FROM = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class GivenLandmarker(Landmarker):
    """Without a `usual` shape, as when too few specimens are complete, nothing is checked."""

    dimensions: int
    usual: UsualShape | None = None

    @classmethod
    def learn(cls, group: Sequence[Specimen], options: LandmarkOptions, workers: Workers) -> Self:
        """The labels come in the order first seen.

        Plain numbers cannot say which point is absent, so for them the usual count decides.
        """
        found = [_labelled(specimen) for specimen in group]
        layouts = Counter(labels for labels, _ in found)
        usual = layouts.most_common(1)[0][0]
        named = [labels for labels in layouts if labels == usual or not _is_numbering(labels)]
        dimensions = Counter(points.shape[1] for _, points in found).most_common(1)[0][0]
        labels = tuple(dict.fromkeys(label for labels in named for label in labels))
        if all(label.isdecimal() for label in labels) and len(labels) > len(named[0]):
            labels = tuple(sorted(labels, key=lambda label: (len(label), label)))
        if len(labels) < 3:
            raise ShapegasError(f"a shape needs at least 3 landmarks, and these have {len(labels)}")
        landmarker, shapes = cls(options=options, layout=Layout(labels), dimensions=dimensions), []
        for specimen in evenly_spaced(sorted(group, key=lambda one: one.name), MOST_LEARNED_FROM):
            with suppress(ShapegasError):
                shapes.append(landmarker._in_order(specimen))
        return replace(landmarker, usual=UsualShape.of(shapes))

    def place(self, specimen: Specimen) -> Placement:
        points = self._in_order(specimen)
        if self.usual is None:
            return Placement(points)
        return checked(points, self.usual, self.layout.labels, self.options.mirror == "auto")

    def _in_order(self, specimen: Specimen) -> Points:
        """With NaN for the landmarks that it lacks."""
        (labels, points), wanted = _labelled(specimen), self.layout.labels
        if points.shape[1] != self.dimensions:
            raise ShapegasError(f"it is {points.shape[1]}D, and the others are {self.dimensions}D")
        if labels != wanted and (set(labels) == set(wanted) or not _is_numbering(labels)):
            rows = dict(zip(labels, points))
            absent = np.full(self.dimensions, np.nan)
            points = np.array([rows.get(label, absent) for label in wanted])
        elif len(labels) != len(wanted):
            raise ShapegasError(
                f"it has {len(labels)} landmarks, and the others have {len(wanted)}"
            )
        present = np.isfinite(points.sum(axis=1))
        if present.sum() < 3:
            raise ShapegasError(f"only {present.sum()} of the {len(wanted)} landmarks were placed")
        if not np.ptp(points[present], axis=0).any():
            raise ShapegasError("all its landmarks lie on one spot")
        return np.where(present[:, None], points, np.nan)


def _labelled(specimen: Specimen) -> tuple[tuple[str, ...], Points]:
    """Its landmarks, then the points of any curves, which are taken to correspond too."""
    parts = [] if specimen.landmarks is None else [specimen.landmarks]
    points = np.concatenate(parts + [curve.points for curve in specimen.curves], dtype=float)
    first = int(specimen.labels[:1] == ("1",))
    numbers = range(len(specimen.labels) + first, len(points) + first)
    return (*specimen.labels, *map(str, numbers)), points


def _is_numbering(labels: tuple[str, ...]) -> bool:
    first = int(labels[:1] == ("1",))
    return all(label == str(number) for number, label in enumerate(labels, first))

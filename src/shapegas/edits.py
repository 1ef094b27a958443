"""What a person has decided about specimens, whichever way it was entered."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.specimen import Entry, Specimen

NamedPoints = dict[str, dict[str, list[float]]]  # by specimen, then by label


@dataclass(frozen=True)
class Edits:
    """All by the specimens' names.

    `points` were named or moved, and are held exactly. `flipped` says whether a specimen is a
    mirror image. `keep_all` overrules every check, also those of the group as a whole.
    """

    points: NamedPoints = field(default_factory=dict)
    excluded: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    keep_all: bool = False
    flipped: dict[str, bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if both := set(self.excluded) & set(self.kept):
            raise ShapegasError(f"{min(both)} is both excluded and kept")

    @property
    def overrules_group(self) -> bool:
        return self.keep_all or bool(self.kept)

    def kept_among(self, entries: Sequence[Entry]) -> set[str]:
        return {entry.name for entry in entries} if self.keep_all else set(self.kept)

    def applied_to(self, entries: Sequence[Entry]) -> list[Entry]:
        in_model = dict.fromkeys(self.kept_among(entries), True)
        in_model |= dict.fromkeys(self.excluded, False)
        edited = list(entries)
        for row, entry in enumerate(entries):
            if not isinstance(entry, Specimen):
                continue
            if entry.name in self.points:
                entry = _with_points(entry, self.points[entry.name])
            if entry.name in in_model:
                entry = replace(entry, in_model=in_model[entry.name])
            if entry.name in self.flipped:
                entry = replace(entry, mirrored=self.flipped[entry.name])
            edited[row] = entry
        return edited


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

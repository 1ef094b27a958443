"""Specimens of several parts. Each part has a landmarker of its own, and one side holds for all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.group import learn_landmarker, place_one
from shapegas.landmarking.methods import landmarker_class
from shapegas.landmarking.prepare import prepare, prepare_all
from shapegas.landmarks import Layout, Placement
from shapegas.options import LandmarkOptions
from shapegas.records import from_tree, to_tree
from shapegas.runtime.workers import Workers
from shapegas.specimen import Entry, Specimen, require_enough


@dataclass(frozen=True, eq=False, kw_only=True)
class PartsLandmarker(Landmarker):
    """By part: its kind, and its landmarker as it is stored. The first sets the side."""

    kinds: dict[str, str]
    learned: dict[str, Any]

    @classmethod
    def learn(cls, group: Sequence[Specimen], options: LandmarkOptions, workers: Workers) -> Self:
        names = dict.fromkeys(name for specimen in group for name in specimen.parts)
        group = require_enough([one for one in group if one.parts.keys() == names.keys()])
        kinds, landmarkers = {}, {}
        for name in names:
            kinds[name], parts = prepare_all([_part(one, name) for one in group])
            landmarkers[name] = learn_landmarker(kinds[name], parts, options, workers)
            if len(landmarkers) == 1:
                sides = workers.map(partial(_side, landmarkers[name]), parts)
                group = [replace(one, mirrored=side) for one, side in zip(group, sides)]
        return cls(
            options=options,
            layout=_joined({name: one.layout for name, one in landmarkers.items()}),
            remarks=tuple(f"{n}: {said}" for n, one in landmarkers.items() for said in one.remarks),
            kinds=kinds,
            learned=to_tree(landmarkers),
        )

    def place(self, specimen: Specimen) -> Placement:
        if absent := [name for name in self.kinds if name not in specimen.parts]:
            raise ShapegasError(f"it has no part {absent[0]}")
        found: dict[str, Placement] = {}
        if self.options.mirror == "never":
            specimen = replace(specimen, mirrored=bool(specimen.mirrored))
        for name, landmarker in self._landmarkers.items():
            found[name] = place_one(landmarker, prepare(_part(specimen, name), self.kinds[name]))
            specimen = replace(specimen, mirrored=found[name].mirrored)
        return Placement(
            np.concatenate([one.landmarks for one in found.values()]),
            bool(specimen.mirrored),
            min(one.quality for one in found.values()),
            tuple(
                replace(doubt, reason=f"{name}: {doubt.reason}")
                for name, one in found.items()
                for doubt in one.doubts
            ),
            max(one.trimmed for one in found.values()),
        )

    @cached_property
    def _landmarkers(self) -> dict[str, Landmarker]:
        return {
            name: from_tree(landmarker_class(kind, self.options.method), self.learned[name])
            for name, kind in self.kinds.items()
        }


def _part(specimen: Specimen, name: str) -> Specimen:
    part = specimen.parts[name]
    return replace(part, name=specimen.name, frame=specimen.frame, mirrored=specimen.mirrored)


def _side(landmarker: Landmarker, part: Entry) -> bool | None:
    return place_one(landmarker, part).mirrored if isinstance(part, Specimen) else None


def _joined(layouts: dict[str, Layout]) -> Layout:
    firsts = np.cumsum([0, *(len(one.labels) for one in layouts.values())])
    return Layout(
        tuple(f"{name}-{label}" for name, one in layouts.items() for label in one.labels),
        tuple(name for name, one in layouts.items() for _ in one.labels),
        np.concatenate([one.links + first for one, first in zip(layouts.values(), firsts)]),
        np.concatenate([one.faces + first for one, first in zip(layouts.values(), firsts)]),
    )

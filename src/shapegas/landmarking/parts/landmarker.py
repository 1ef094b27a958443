"""Each part is matched alone, in the pose and on the side of the whole."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.formats.common.points import all_points, transformed
from shapegas.landmarking.anchor_labels import new_labels, number_in, unknown_anchors
from shapegas.landmarking.completion.wholes import Wholes
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.group import learn_landmarker, place_one
from shapegas.landmarking.methods import landmarker_class
from shapegas.landmarking.parts.arrangement import Arrangement, Lie, Sketch
from shapegas.landmarking.parts.holes import matched, usual_holes
from shapegas.landmarking.parts.joining import joined_layout, joined_placement, split_placement
from shapegas.landmarking.prepare import prepare, prepare_all
from shapegas.landmarking.sampling import evenly_spaced, showing_every_anchor
from shapegas.landmarking.skin import skin_of
from shapegas.landmarks import Placement
from shapegas.options import LandmarkOptions
from shapegas.records import from_tree, to_tree
from shapegas.runtime.workers import Workers
from shapegas.specimen import HOLE, Doubt, Frame, Specimen, or_skipped, require_enough

MOST_LEARNED_FROM = {2: 200, 3: 32}
PROBES = 3
LACKS_A_HOLE = "it lacks {}, which was estimated"
OTHER_HOLE = Doubt("it has a hole that most lack, which was filled")
NO_HOLES = "Most specimens have no hole. Holes are found in masks, labels, drawings and meshes."


class Posed(NamedTuple):
    """The parts' points are the specimen's times the `turn`. Holes have the group's names."""

    parts: dict[str, Specimen]
    turn: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class PartsLandmarker(Landmarker):
    """By part: its kind, and its landmarker as it is stored.

    The `lead` is the part that best tells the side, where their arrangement leaves doubt.
    `owners` gives the part of each anchor.
    """

    kinds: dict[str, str]
    learned: dict[str, Any]
    arrangement: Arrangement
    holes: dict[str, Array]
    owners: dict[str, str]
    lead: str

    @classmethod
    def learn(cls, group: Sequence[Specimen], options: LandmarkOptions, workers: Workers) -> Self:
        names = Counter(tuple(_solid(one.parts)) for one in group).most_common(1)[0][0]
        kinds = {
            name: prepare_all([s.parts[name] for s in group if name in s.parts])[0]
            for name in names
        }
        templates = _templates(options.template, names)
        group = require_enough([or_skipped(partial(_prepared, kinds), one) for one in group])
        group.sort(key=_proportion)
        most = MOST_LEARNED_FROM[all_points(group[0].parts[names[0]]).shape[1]]
        group = list(dict.fromkeys(evenly_spaced(group, most) + showing_every_anchor(group, most)))
        sketches = workers.map(partial(Sketch.of, names), group)
        arrangement = Arrangement.learn(sketches, options.mirror == "auto", workers)
        lies = workers.map(arrangement.lie_of, sketches)
        sides, owners = [lie.mirrored for lie in lies], _owners(group, names)

        def posed(holes: Mapping[str, Array]) -> list[dict[str, Specimen]]:
            rows = zip(group, sketches, lies, sides)
            return [_posed(*row, holes, _anchors(row[0], owners)).parts for row in rows]

        def learned(name: str, parts: list[dict[str, Specimen]], mirror: str) -> Landmarker:
            own = replace(options, mirror=mirror, template=templates.get(name, ()), posed=True)
            those = [one[name] for one in parts if name in one]
            return learn_landmarker(kinds[HOLE.sub("", name)], those, own, workers)

        parts, lead = posed({}), ""
        unsure = [
            row for row, lie in enumerate(lies) if not lie.is_clear and options.mirror == "auto"
        ]
        tried = {name: learned(name, parts, "auto") for name in names if unsure}
        if handed := [name for name, one in tried.items() if one.is_handed]:
            lead = max(handed, key=lambda n: _handedness(tried[n], [one[n] for one in parts]))
            found = workers.map(partial(place_one, tried[lead]), [parts[r][lead] for r in unsure])
            for row, one in zip(unsure, found):
                sides[row] ^= one.mirrored
            tried = {lead: tried[lead]}
        holes = usual_holes(list(map(_hole_places, group, sketches, lies, sides)))
        parts, names = (
            posed(holes),
            tuple(n for own in names for n in (own, *holes) if HOLE.sub("", n) == own),
        )
        landmarkers = {name: tried.get(name) or learned(name, parts, "never") for name in names}
        layout, held = joined_layout(landmarkers)
        remarks = [f"{name}: {said}" for name, one in landmarkers.items() for said in one.remarks]
        return cls(
            options=options,
            layout=layout,
            held=held,
            several_kinds=any(one.several_kinds for one in landmarkers.values()),
            remarks=(*remarks, *[NO_HOLES] * (len(names) == 1)),
            kinds={name: kinds[HOLE.sub("", name)] for name in names},
            learned=to_tree(landmarkers),
            arrangement=arrangement,
            holes=holes,
            owners=owners,
            lead=lead,
        )

    @property
    def is_handed(self) -> bool:
        return bool(self.lead) or self.arrangement.prior.is_handed

    def informed(self, placements: Sequence[Placement]) -> Self:
        intact = [list(split_placement(one, self.layout)) for one in placements if one.is_intact]
        own = zip(self._landmarkers.items(), zip(*intact))
        learned = to_tree({name: one.informed(those) for (name, one), those in own})
        wholes = Wholes.of(placements, self.layout, skin=False)
        return replace(self, learned=learned or self.learned, wholes=wholes)

    def place(self, specimen: Specimen) -> Placement:
        solid = {name: self.kinds[name] for name in _solid(self.kinds)}
        specimen, anchors = _prepared(solid, specimen), self._anchors_of(specimen)
        sketch = Sketch.of(list(solid), specimen)
        lie, found = self.arrangement.lie_of(sketch), dict[str, Placement]()
        side = lie.mirrored and self.options.mirror == "auto"
        parts, turn = _posed(specimen, sketch, lie, side, self.holes, anchors)
        if self.lead and self.options.mirror == "auto" and not lie.is_clear:
            first = place_one(self._landmarkers[self.lead], parts[self.lead])
            found[self.lead], side = first.moved(turn.T), side ^ first.mirrored
            parts, turn = _posed(specimen, sketch, lie, side, self.holes, anchors)
        for name, landmarker in self._landmarkers.items():
            if name in parts and name not in found:
                settled = replace(parts[name], mirrored=False)
                found[name] = place_one(landmarker, settled).moved(turn.T)
        whole = joined_placement(found, self.layout, side)
        doubts = [Doubt(LACKS_A_HOLE.format(name)) for name in self.kinds if name not in found]
        doubts += [OTHER_HOLE] * (len(specimen.parts) > len(parts))
        known = {
            label: 0
            for label in specimen.named_points
            if label in self.held or number_in(label) is not None
        }
        doubts += unknown_anchors(specimen.named_points, known)
        return replace(whole, doubts=(*whole.doubts, *doubts))

    def _anchors_of(self, specimen: Specimen) -> dict[str, dict[str, Array]]:
        """A landmark that was moved has its number within its part."""
        anchors, parts = _anchors(specimen, self.owners), self.layout.parts
        for label, point in specimen.named_points.items():
            if (number := number_in(label)) is not None and number < len(parts):
                within = number - parts.index(parts[number])
                anchors.setdefault(parts[number], {})[f"landmark {within}"] = point
        return anchors

    @cached_property
    def _landmarkers(self) -> dict[str, Landmarker]:
        own = {
            name: from_tree(landmarker_class(kind, self.options.method), self.learned[name])
            for name, kind in self.kinds.items()
        }
        damage = self.options.damage
        return {
            n: replace(one, options=replace(one.options, damage=damage)) for n, one in own.items()
        }


def _handedness(landmarker: Landmarker, parts: Sequence[Specimen]) -> float:
    """How much worse the part fits on its wrong side. A round one can seem handed by chance."""
    qualities = [
        [place_one(landmarker, replace(part, mirrored=side)).quality for side in (False, True)]
        for part in evenly_spaced(parts, PROBES)
    ]
    return float(np.median(np.ptp(qualities, axis=1)))


def _solid(names: Mapping[str, Any]) -> list[str]:
    return [name for name in names if not HOLE.search(name)]


def _prepared(kinds: Mapping[str, str], specimen: Specimen) -> Specimen:
    if absent := [name for name in kinds if name not in specimen.parts]:
        raise ShapegasError(f"it has no part {absent[0]}")
    parts = {}
    for name, part in specimen.parts.items():
        if kind := kinds.get(HOLE.sub("", name)):
            try:
                parts[name] = prepare(part, kind)
            except ShapegasError as error:
                raise ShapegasError(f"{name}: {error}") from None
    return replace(specimen, parts=parts)


def _proportion(specimen: Specimen) -> float:
    """The first part's spread over that of the whole: an order that no pose or unit changes."""
    parts = [all_points(one) for one in specimen.parts.values()]
    return float(parts[0].var(axis=0).sum() / np.vstack(parts).var(axis=0).sum())


def _templates(words: Sequence[str], names: Sequence[str]) -> dict[str, tuple[str]]:
    pairs = [word.partition("=") for word in words]
    if wrong := [
        word for word, (name, _, file) in zip(words, pairs) if name not in names or not file
    ]:
        raise ShapegasError(f"with parts, --template takes PART=FILE, and not {wrong[0]!r}")
    return {name: (file,) for name, _, file in pairs}


def _owners(group: Sequence[Specimen], names: Sequence[str]) -> dict[str, str]:
    """Each anchor belongs to the part that it usually lies nearest."""
    gaps: dict[str, list[list[float]]] = {}
    for specimen in filter(new_labels, group):
        skins = [skin_of(specimen.parts[name])[0] for name in names]
        for label, point in new_labels(specimen).items():
            gaps.setdefault(label, []).append(
                [np.linalg.norm(s - point, axis=1).min() for s in skins]
            )
    return {label: names[int(np.median(own, axis=0).argmin())] for label, own in gaps.items()}


def _anchors(specimen: Specimen, owners: Mapping[str, str]) -> dict[str, dict[str, Array]]:
    anchors: dict[str, dict[str, Array]] = {}
    for label, point in specimen.named_points.items():
        if label in owners:
            anchors.setdefault(owners[label], {})[label] = point
    return anchors


def _hole_places(specimen: Specimen, sketch: Sketch, lie: Lie, side: bool) -> dict[str, Array]:
    places = {}
    for name in filter(HOLE.search, specimen.parts):
        points = (skin_of(specimen.parts[name])[0] * sketch.signs - sketch.centre) / sketch.radius
        places[name] = np.r_[points.mean(axis=0) @ lie.turns[int(side)], points.std(axis=0).mean()]
    return places


def _posed(
    specimen: Specimen,
    sketch: Sketch,
    lie: Lie,
    side: bool,
    holes: Mapping[str, Array],
    anchors: Mapping[str, Mapping[str, Array]],
) -> Posed:
    turn, parts = sketch.signs[:, None] * lie.turns[int(side)], {}
    names = {name: name for name in _solid(specimen.parts)}
    names |= matched(holes, _hole_places(specimen, sketch, lie, side)) if holes else {}
    for name, own in names.items():
        part = replace(specimen.parts[own], name=specimen.name, frame=Frame.UNSTATED, mirrored=None)
        if named := anchors.get(name):
            named = part.named_points | dict(named)
            part = replace(part, landmarks=np.array([*named.values()]), labels=tuple(named))
        parts[name] = transformed(part, turn)
    return Posed(parts, turn)

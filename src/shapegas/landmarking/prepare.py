"""Specimens as they were read, to what a method expects: one kind, and one clean curve each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from shapegas.arrays import Points
from shapegas.errors import ShapegasError
from shapegas.geometry.curves import arc_lengths, signed_area
from shapegas.specimen import Curve, Doubt, Entry, Frame, Specimen, or_skipped, require_enough

PIECE = 0.05  # of the area: to drop more needs a check
TOUCHING = 0.05  # of the curves' length: ends nearer than this are joined
NOUNS = {
    "outlines": "an outline",
    "surfaces": "a surface",
    "landmarks": "given landmarks",
    "parts": "several parts",
    "pictures": "no usable outline",
}


def prepare_all(
    entries: Sequence[Entry],
    open_curves: bool = False,
    kind: str | None = None,
    or_points: bool = False,
) -> tuple[str, list[Entry]]:
    """The group's kind, and its entries ready for a method. Those of another kind are skipped.

    With `or_points`, a specimen that has only named points passes too.
    """
    kind = kind or Counter(map(kind_of, require_enough(entries))).most_common(1)[0][0]
    prepared = partial(prepare, kind=kind, open_curves=open_curves)
    return kind, [
        entry if or_points and _has_only_points(entry) else or_skipped(prepared, entry)
        for entry in entries
    ]


def _has_only_points(entry: Entry) -> bool:
    return isinstance(entry, Specimen) and not entry.curves and kind_of(entry) == "landmarks"


def prepare(specimen: Specimen, kind: str, open_curves: bool = False) -> Specimen:
    if kind == "pictures":
        return specimen
    own = kind_of(specimen)
    if own != kind and not (kind == "landmarks" and specimen.landmarks is not None):
        raise ShapegasError(f"it has {NOUNS[own]}, where the model takes {NOUNS[kind]}")
    if kind == "parts" and open_curves:
        raise ShapegasError("--open does not go with parts")
    if specimen.surface is not None and not specimen.source:  # a file's was checked on reading
        from shapegas.geometry.meshes import usable

        return replace(specimen, surface=usable(specimen.surface))
    return with_one_curve(specimen, open_curves) if kind == "outlines" else specimen


def kind_of(specimen: Specimen) -> str:
    if specimen.parts:
        return "parts"
    if specimen.surface is not None:
        return "surfaces"
    curves = specimen.curves
    if not curves or curves[0].points.shape[1] != 2:
        return "landmarks"
    apart = not any(curve.closed for curve in curves) and _chain(curves) is None
    return "landmarks" if apart else "outlines"


def usual_frame(specimens: Sequence[Specimen]) -> Frame:
    counts = Counter(s.frame for s in specimens if s.frame != Frame.UNSTATED)
    return max(sorted(counts), key=counts.__getitem__, default=Frame.UNSTATED)


def with_one_curve(specimen: Specimen, open_curves: bool) -> Specimen:
    """The largest outline, or the curves joined end to end, without repeated points."""
    rings = [curve for curve in specimen.curves if curve.closed]
    notes, doubts = specimen.notes, specimen.doubts
    if rings:
        curve = rings[0]
        if len(specimen.curves) > 1:
            curve = max(rings, key=lambda ring: abs(signed_area(ring.points)))
            dropped = f"only the largest of its {len(specimen.curves)} outlines was used"
            areas = [abs(signed_area(one.points)) for one in specimen.curves]
            if sum(areas) > (1 + PIECE) * abs(signed_area(curve.points)):
                doubts += (Doubt(dropped),)
            else:
                notes += (dropped,)
    else:
        points = _chain(specimen.curves)
        assert points is not None  # or its kind would not be "outlines"
        gap = np.linalg.norm(points[0] - points[-1])
        curve = Curve(points, closed=bool(gap < TOUCHING * arc_lengths(points, False)[-1]))
    curve = _cleaned(replace(curve, closed=False) if open_curves else curve)
    if specimen.curves == (curve,):
        return specimen
    return replace(specimen, curves=(curve,), notes=notes, doubts=doubts)


def _cleaned(curve: Curve) -> Curve:
    points = np.require(curve.points, float, ["C_CONTIGUOUS", "WRITEABLE"])
    if not np.isfinite(points).all():
        raise ShapegasError("some points of its outline are missing or are not numbers")
    curve = curve if points is curve.points else replace(curve, points=points)
    repeats, length, roundness = curve_measures(curve)
    if repeats:
        moves = (points != np.roll(points, 1, axis=0)).any(axis=1)
        moves[0] |= not curve.closed
        cut = None if curve.cut is None else curve.cut[moves]
        curve = replace(curve, points=points[moves], cut=cut)
    if len(curve.points) < 3:
        raise ShapegasError("its outline has fewer than 3 distinct points")
    if not np.isfinite(length):
        raise ShapegasError("its coordinates are too large or too small to compute with")
    if curve.closed and roundness < 1e-12:
        raise ShapegasError("its outline is a straight line")
    return curve


def curve_measures(curve: Curve) -> tuple[int, float, float]:
    """The count of repeated points, the length in RMS radii, and the roundness (0 for a line)."""
    from shapegas.landmarking.survey import survey  # given landmarks never load the compiler

    return survey(curve.points, curve.closed)


def _chain(curves: Sequence[Curve]) -> Points | None:
    """Open curves joined where their ends meet, in any order and direction; None if they do not."""
    chain, *rest = (curve.points for curve in curves)
    if not rest:
        return chain
    reach = TOUCHING * sum(arc_lengths(curve.points, False)[-1] for curve in curves)
    while rest:
        joins = [
            (float(np.linalg.norm(chain[::way][-1] - piece[::step][0])), index, way, step)
            for index, piece in enumerate(rest)
            for way in (1, -1)
            for step in (1, -1)
        ]
        gap, index, way, step = min(joins)
        if not gap <= reach:
            return None
        chain = np.concatenate([chain[::way], rest.pop(index)[::step]])
    return chain

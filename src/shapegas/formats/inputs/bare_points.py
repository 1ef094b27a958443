"""Whether points are landmarks or lie along an outline, where their file leaves that open."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from shapegas.arrays import Points, Shapes
from shapegas.formats.common.names import numbering
from shapegas.formats.common.points import all_points, are_alike, curve_numbers
from shapegas.formats.tables.long_table import FEW_POINTS, MOST_NUMBERED, BarePoints
from shapegas.geometry.curves import at_indices, nearest_indices
from shapegas.specimen import FEWEST_SPECIMENS, Curve, Entry, Skipped, Specimen, specimens_among

SAMPLE = 15  # specimens that are looked at
LONG_STEP = 0.1  # of the shape's extent
EVEN = 1.3  # the longest step over the shortest, on an outline that was resampled
SMOOTH = np.radians(25)  # the usual turn at a point of an outline is less
OFF_CURVE = 0.1  # of the extent

ASK = (
    "its {} points have no labels, and may be landmarks or an outline: "
    "give --points landmarks or --points outline"
)


def settled(
    read: Mapping[Path, Sequence[Entry | BarePoints]], points: str
) -> tuple[dict[Path, list[Entry]], list[str]]:
    """`points` is the user's word; or "named", where a few points can only be landmarks."""
    bare = [entry for some in read.values() for entry in some if isinstance(entry, BarePoints)]
    remarks = []
    if points == "named":
        points = "landmarks" if all(len(one.points) <= FEW_POINTS for one in bare) else "auto"
    if bare and points == "auto":
        points, reason = _evidence(bare)
        if reason:
            other = "outline" if points == "landmarks" else "landmarks"
            remarks.append(f"{reason} (--points {other} says otherwise).")

    def decided(one: BarePoints) -> Entry:
        if points == "ask":
            return Skipped(one.name, one.source, ASK.format(len(one.points)), one.groups)
        return one.as_landmarks() if points == "landmarks" else one.as_outline()

    entries = {
        file: [decided(entry) if isinstance(entry, BarePoints) else entry for entry in some]
        for file, some in read.items()
    }
    return entries, remarks


def _evidence(bare: Sequence[BarePoints]) -> tuple[str, str]:
    """What they are, and the reason if it is worth telling."""
    (count, dimensions), sharing = Counter(one.points.shape for one in bare).most_common(1)[0]
    same = [one.points for one in bare if one.points.shape == (count, dimensions)]
    if sharing < max(FEWEST_SPECIMENS, 0.6 * len(bare)) or not 3 <= count <= MOST_NUMBERED:
        return "outline", ""
    whole = [points for points in same[: 10 * SAMPLE] if np.isfinite(points).all()][:SAMPLE]
    is_few, start = count <= FEW_POINTS, f"Each specimen has {count} points with no labels."
    if len(whole) < 2:
        return "ask" if is_few else "outline", ""
    shapes = np.array(whole)
    alike = are_alike(shapes)
    if dimensions == 3:
        reason = f"{start} They come in one order, so they were taken for landmarks"
        return ("landmarks", reason) if alike and is_few else ("ask" if is_few else "outline", "")
    if 2 * sum(map(_crosses_itself, shapes)) > len(shapes) and (alike or is_few):
        reason = f"{start} A line through them crosses itself, so they were taken for landmarks"
        return ("landmarks", reason) if alike else ("ask", "")
    if not is_few:
        return "outline", ""
    if _follow_a_line(shapes):
        return "outline", f"{start} They follow a smooth line, so they were taken for an outline"
    return "ask", ""


def _crosses_itself(points: Points) -> bool:
    """With a long step: a traced outline can have tiny loops."""
    starts = points[:-1] @ (1, 1j)
    steps = np.diff(points @ (1, 1j))
    long = abs(steps) > LONG_STEP * np.ptp(points, axis=0).max()
    offsets, own = starts - starts[long, None], steps[long, None]
    with np.errstate(all="ignore"):
        turns = (own.conj() * steps).imag
        along = (offsets.conj() * steps).imag / turns, (offsets.conj() * own).imag / turns
    return bool(np.all([abs(share - 0.5) < 0.499 for share in along], axis=0).any())


def _follow_a_line(shapes: Shapes) -> bool:
    """People do not click landmarks at even steps, nor with hardly a turn between them."""
    steps = np.diff(shapes @ (1, 1j))
    short, long = np.quantile(abs(steps), (0.1, 0.9), axis=1)
    turns = abs(np.angle(steps[:, 1:] * steps[:, :-1].conj()))
    is_even = bool(np.median(long - EVEN * short) < 0)
    return shapes.shape[1] >= 16 and (
        is_even or (shapes.shape[1] >= 30 and np.median(turns) < SMOOTH)
    )


def as_asked(entries: list[Entry], points: str, as_written: bool) -> tuple[list[Entry], list[str]]:
    """Points as `--points` says, whatever their file calls them."""
    remarks = []
    if points == "auto" and not as_written and _are_semilandmarks(specimens_among(entries)):
        points = "landmarks"
        remarks.append(
            "The landmarks do not all lie on the curves, so the curves' points were taken for "
            "landmarks too (--sliders lets them slide)."
        )
    if points == "auto":
        return entries, remarks
    change = _all_as_landmarks if points == "landmarks" else _as_outline
    return [change(e) if isinstance(e, Specimen) else e for e in entries], remarks


def _are_semilandmarks(specimens: Sequence[Specimen]) -> bool:
    """Curves of the same few points on every specimen, beside landmarks that cannot be anchors."""
    if not specimens or not all(one.curves and one.landmarks is not None for one in specimens):
        return False
    layouts = Counter(tuple(curve.points.shape for curve in one.curves) for one in specimens)
    some = specimens[:SAMPLE]
    is_shared = 2 * layouts.most_common(1)[0][1] > len(specimens)
    return is_shared and 2 * sum(map(_has_a_point_off_its_curves, some)) > len(some)


def _has_a_point_off_its_curves(specimen: Specimen) -> bool:
    points, every = np.array([*specimen.named_points.values()]), all_points(specimen)
    lines = [c for c in specimen.curves if len(c.points) > 1 and np.isfinite(c.points).all()]
    if not len(points) or not lines or every.shape[1] != 2:
        return False
    nearest = [
        at_indices(c.points, nearest_indices(c.points, points, c.closed), c.closed) for c in lines
    ]
    gaps = np.linalg.norm(np.array(nearest) - points, axis=2).min(axis=0)
    return bool(gaps.max() > OFF_CURVE * (np.nanmax(every, 0) - np.nanmin(every, 0)).max())


def _all_as_landmarks(specimen: Specimen) -> Specimen:
    if not specimen.curves:
        return specimen
    points = all_points(specimen)
    labels = (*specimen.labels, *curve_numbers(specimen))
    labels = labels if len(set(labels)) == len(labels) else numbering(len(points))
    return replace(specimen, landmarks=points, labels=labels, curves=())


def _as_outline(specimen: Specimen) -> Specimen:
    if specimen.curves or specimen.landmarks is None or specimen.landmarks.shape[1] != 2:
        return specimen
    return replace(specimen, landmarks=None, labels=(), curves=(Curve(specimen.landmarks),))

"""The group as a whole, once every specimen has its landmarks: who is in, and whether it holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.landmarking.checks import photos
from shapegas.landmarking.checks.photos import PhotoNorms, photo_doubts
from shapegas.landmarking.checks.rare_kinds import with_rare_kinds_kept
from shapegas.landmarking.checks.rims import RimNorms
from shapegas.landmarks import Placement
from shapegas.specimen import FEWEST_SPECIMENS, Doubt, Severity, Specimen

TOO_MANY_FAILED = 1 / 3  # of the photos: the rest are then likely to be wrong in ways that pass
FAR_IN_SIZE = {"traced": 3.0, "supplied": 10.0}  # times the usual size, or that much smaller
SIZE_DEVIATIONS = 6  # and so many median deviations of the logarithm
NEEDS_A_CHECK = 0.49  # the highest quality of such a specimen

GROUP_FAILED = Doubt("the group as a whole cannot be trusted")
OTHER_TICKS = Doubt("its size suggests that other ticks of its ruler were read", Severity.UNUSUAL)
NOT_KEPT = Doubt("the group as a whole failed, and this one was not kept", Severity.FAILED)
SEVERAL_KINDS = (
    "These look like several kinds of shape. Landmarks correspond only within a kind, so build "
    "each kind on its own."
)
_CLUTTER_REMEDY = (
    "Name some points on one photo and use train and fit, which need no plain background; or give "
    "masks, or photograph the specimens on a plain background"
)
_NETWORKS_REMEDY = (
    "Point at the object in one photo with --object, or name some points on a few photos and use "
    "train and fit"
)
_REMEDIES = {
    photos.DISC_OR_TAG: "Crop it out, or use --objects all and --exclude the coins or tags",
    photos.SPECK: "Try --channel or --threshold; or name points on one photo, and train and fit",
}


@dataclass(frozen=True, eq=False)
class Review:
    """`problem` says why the study as a whole cannot be trusted, if it cannot."""

    placements: list[Placement]
    included: Mask
    norms: PhotoNorms | None
    problem: str
    remarks: tuple[str, ...]
    holds: bool = True  # before any problem was overruled
    rim_norms: RimNorms | None = None


def review(
    specimens: Sequence[Specimen],
    placements: Sequence[Placement],
    *,
    several_kinds: bool = False,
    is_new: bool = False,
    norms: PhotoNorms | None = None,
    rim_norms: RimNorms | None = None,
    by_networks: bool = False,
    problem: str = "",
    overruled: bool = False,
    fewest: int = FEWEST_SPECIMENS,
) -> Review:
    """Both norms and the `problem` are those of the model, if the group `is_new` to it."""
    own_norms = norms is None
    placements = _with_doubts(placements, [one.doubts for one in specimens])
    traced = [(s.evidence, one) for s, one in zip(specimens, placements) if s.evidence]
    if traced:
        norms = norms or PhotoNorms.of(traced)
        placements = _with_doubts(placements, photo_doubts(norms, specimens, placements, own_norms))
    if seen := [(s.rim, one) for s, one in zip(specimens, placements) if s.rim]:
        rim_norms = rim_norms or RimNorms.of(seen)
        placements = _with_doubts(placements, rim_norms.doubts(specimens, placements))
    placements = _with_doubts(placements, _size_doubts(specimens, placements))
    placements = _with_doubts(placements, _ruler_doubts(specimens, placements))
    placements = with_rare_kinds_kept(placements)

    problem = problem or _problem(specimens, placements, several_kinds, is_new, by_networks)
    holds = not problem
    remarks = [SEVERAL_KINDS] if several_kinds and not problem else []
    if problem and overruled:
        remarks.append(f"{problem.partition(' To go on')[0]} This was overruled with --keep.")
        unasked = [(NOT_KEPT,) if one.in_model is None else () for one in specimens]
        placements, problem = _with_doubts(placements, unasked), ""
    elif problem:
        placements = [replace(one, doubts=one.doubts or (GROUP_FAILED,)) for one in placements]
    for row, one in enumerate(placements):
        if one.doubts:
            placements[row] = replace(one, quality=min(one.quality, NEEDS_A_CHECK), departure=None)
    decided = zip(specimens, placements)
    included = [one.is_sound if s.in_model is None else s.in_model for s, one in decided]
    if not is_new and sum(included) < fewest:  # too few to tell which are the outliers
        included = [one.in_model is not False for one in specimens]
    return Review(placements, np.array(included), norms, problem, tuple(remarks), holds, rim_norms)


def _with_doubts(
    placements: Sequence[Placement], doubts: Sequence[tuple[Doubt, ...]]
) -> list[Placement]:
    """The gravest come first."""
    return [
        replace(one, doubts=tuple(sorted((*more, *one.doubts), key=lambda doubt: -doubt.severity)))
        if more
        else one
        for one, more in zip(placements, doubts)
    ]


def _size_doubts(
    specimens: Sequence[Specimen], placements: Sequence[Placement]
) -> list[tuple[Doubt, ...]]:
    """Far from the usual size of those in the same unit, and far outside their spread."""
    doubts: list[tuple[Doubt, ...]] = [()] * len(specimens)
    by_unit: dict[tuple[bool, str], list[int]] = {}
    for row, one in enumerate(specimens):
        by_unit.setdefault((one.scale is None, one.unit), []).append(row)
    for rows in by_unit.values():
        sizes = np.log(_spans([placements[row] for row in rows]))
        sizes += np.log([specimens[row].scale or 1 for row in rows])
        offsets = sizes - np.median(sizes)
        beyond = np.abs(offsets) > SIZE_DEVIATIONS * np.median(np.abs(offsets))
        for row, ratio in zip(np.array(rows)[beyond], np.exp(offsets[beyond])):
            limit = FAR_IN_SIZE[
                "traced" if specimens[row].evidence or specimens[row].rim else "supplied"
            ]
            if not 1 / limit < ratio < limit:
                how = f"{ratio:,.0f} times" if ratio > 1 else f"1/{1 / ratio:,.0f} of"
                reason = f"it is {how} the usual size: another object, unit or magnification?"
                doubts[row] = (Doubt(reason),)
    return doubts


def _ruler_doubts(
    specimens: Sequence[Specimen], placements: Sequence[Placement]
) -> list[tuple[Doubt, ...]]:
    """To miss every other tick doubles the division, and halves the specimen."""
    divisions = np.log([one.ruler.pixels if one.ruler else np.nan for one in specimens])
    if np.isnan(divisions).all():
        return [()] * len(specimens)
    sizes = np.log(_spans(placements)) - divisions
    divisions, sizes = divisions - np.nanmedian(divisions), sizes - np.nanmedian(sizes)
    odd = (np.abs(divisions) > np.log(1.7)) & (np.abs(sizes + divisions) < np.abs(sizes) / 2)
    return [(OTHER_TICKS,) if one else () for one in odd]


def _spans(placements: Sequence[Placement]) -> Array:
    """The usual distance between a few of the landmarks, which one stray point cannot change."""
    points = np.array([one.landmarks[:: 1 + len(one.landmarks) // 16] for one in placements])
    distances = np.linalg.norm(points - np.roll(points, points.shape[1] // 2, axis=1), axis=2)
    return np.ma.median(np.ma.masked_where(~(distances > 0), distances), axis=1).filled(1)


def _problem(
    specimens: Sequence[Specimen],
    placements: Sequence[Placement],
    several_kinds: bool,
    is_new: bool,
    by_networks: bool,
) -> str:
    """The likely cause, and the way forward."""
    wanted = [pair for pair in zip(specimens, placements) if pair[0].in_model is not False]
    traced = [(s.evidence, one) for s, one in wanted if s.evidence]
    found_in_photos = (one for s, one in wanted if s.evidence or by_networks)
    causes = Counter(one.doubts[0] for one in found_in_photos if one.severity == Severity.FAILED)
    remedy = _NETWORKS_REMEDY if by_networks else _CLUTTER_REMEDY
    if not is_new and causes.total() > TOO_MANY_FAILED * len(wanted):
        cause = causes.most_common(1)[0][0]
        found = f"{causes.total():,} of the {len(wanted):,} failed, most often as {cause.reason}"
        remedy = _REMEDIES.get(cause, remedy)
    elif several_kinds and 2 * sum(e.texture > photos.FEATURELESS for e, _ in traced) > len(wanted):
        found = "what was traced looks like several kinds of thing"
        remedy = f"Build each kind on its own. If they are of one kind: {remedy.lower()}"
    elif len(wanted) >= FEWEST_SPECIMENS and all(_failed_before(one) for one, _ in wanted):
        found, remedy = "its file marks every specimen as one to check", "Go back to the photos"
    else:
        return ""
    return (
        f"These results cannot be trusted: {found}. To go on: {remedy[0].lower()}{remedy[1:]}. If "
        "you have looked at the report and the landmarks are right, build again with --keep."
    )


def _failed_before(specimen: Specimen) -> bool:
    return any(doubt.severity == Severity.FAILED for doubt in specimen.doubts)

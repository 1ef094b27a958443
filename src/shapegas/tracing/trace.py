"""From a picture of any kind to the outlines of its specimens."""

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.geometry.curves import is_inside
from shapegas.geometry.plane import reading_order
from shapegas.options import ReadOptions
from shapegas.pictures.crops import Cropper
from shapegas.specimen import Curve, Doubt, Frame, Specimen
from shapegas.tracing.evidence import photo_evidence
from shapegas.tracing.objects import Objects, find_objects
from shapegas.tracing.region import Region
from shapegas.wording import counted

SIMILAR = 0.4  # of the largest object's area
CRUMB, PIECE = 0.005, 0.05  # of its area: what is dropped unsaid, and what needs a check
NEAR = 0.1  # of the root of its area: a piece this close may have come off it
_DEFAULTS = ReadOptions()


def trace(pixels: Array | Cropper, options: ReadOptions = _DEFAULTS) -> list[Specimen]:
    """Trace the largest object of a mask, label image or photo, or all of them.

    Parameters
    ----------
    pixels : (rows, columns) or (rows, columns, channels) array
        Of any depth.
    options : ReadOptions
        Which objects to take, and in which channel or label.

    Returns
    -------
    list of Specimen
        In reading order. In each one's `curve.points`, x runs right, y runs down, and (0, 0) is
        the centre of the first pixel.
    """
    if options.segment:
        raise ShapegasError(f"a picture's labels are whole numbers, and not {options.segment!r}")
    size = pixels.size if isinstance(pixels, Cropper) else (pixels.shape[1], pixels.shape[0])
    found = find_objects(pixels, options) if min(size) > 4 else Objects([])
    regions = [region for region in found.regions if region.area >= (options.min_size or 0)]
    if not regions:
        large = f" of {options.min_size:g} pixels or more" if options.min_size else ""
        raise ShapegasError(f"no object{large} stands out from the background")
    notes, doubts, others = found.notes, found.doubts, []
    if found.segmentation and found.segmentation.had_grid:
        notes += ("the lines of ruled paper were erased, and any part of it that is as thin",)
    if options.objects == "all":
        regions = [regions[n] for n in reading_order([one.points for one in regions])]
    else:
        regions = [max(regions, key=lambda region: region.area)]
        others = [one for one in (*found.regions, *found.smaller) if one is not regions[0]]
        said, doubted = _what_was_dropped(regions[0], others, found, options.label is not None)
        notes, doubts = notes + said, doubts + doubted
    return [
        Specimen(
            "",
            curves=(
                Curve(region.points, cut=region.cut(size), seams=region.seams),
                *(Curve(h.points) for h in found.holes if is_inside(region.points, h.points[:1])),
            ),
            frame=Frame.Y_DOWN,
            notes=notes if region.label is None else (*notes, f"label {region.label}"),
            doubts=doubts,
            evidence=evidence,
        )
        for region, evidence in zip(regions, photo_evidence(found.segmentation, regions, others))
    ]


def _what_was_dropped(
    main: Region, others: list[Region], found: Objects, one_label: bool
) -> tuple[tuple[str, ...], tuple[Doubt, ...]]:
    """In a photo, small things are dirt. In a mask, someone has marked them as object."""
    notes, doubts = [], []
    pieces = [one for one in others if one.area > CRUMB * main.area]
    if main.label is not None:
        if labels := {one.label for one in others} - {main.label}:
            notes.append(f"the largest of {len(labels) + 1} labels; --label chooses another")
        pieces, one_label = [one for one in pieces if one.label == main.label], True
    if not one_label:
        if similar := [one for one in pieces if one.area > SIMILAR * main.area]:
            count = len(similar) + 1
            notes.append(f"the largest of {count} similar objects; --objects all takes each")
        pieces = [one for one in pieces if one not in similar]
    attached = [one for one in pieces if one_label or one.gap_to(main) < NEAR * main.area**0.5]
    if found.is_photo:
        pieces = [one for one in attached if one.area > PIECE * main.area]
    if pieces:
        share = sum(one.area for one in pieces) / main.area
        lost = f"its outline leaves out {counted(len(pieces), 'piece')}, of {share:.1%} of its area"
        if not found.is_photo and sum(one.area for one in attached) > PIECE * main.area:
            doubts.append(Doubt(lost))
        else:
            notes.append(lost)
    return tuple(notes), tuple(doubts)

"""Which kind of picture it is, and the objects in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from shapegas.arrays import Array, Mask
from shapegas.errors import ShapegasError
from shapegas.options import ReadOptions
from shapegas.pictures.crops import Cropper
from shapegas.pictures.pixels import eight_bit, finite, is_labelled
from shapegas.specimen import Doubt, Severity
from shapegas.tracing import mask_images, selection
from shapegas.tracing.crossings import crossing_note, whole_label
from shapegas.tracing.region import Region
from shapegas.tracing.segmentation import MOST_OBJECTS, Segmentation, segment_mask, segment_photo
from shapegas.wording import counted

COARSE_PIXELS = 100_000  # in which one object is looked for
SMALLEST_SHARE = 0.002  # of the largest region: less is not looked at
SMALLEST_HOLE = 30  # pixels
SEPARATE_PIECE = 0.2  # of a label's main piece: one that is larger is an object too

Segmenter = Callable[[Cropper, int], Segmentation]


@dataclass(frozen=True, eq=False)
class Objects:
    regions: Sequence[Region]
    smaller: Sequence[Region] = ()  # seen, but not worth a close look
    segmentation: Segmentation | None = None
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    holes: Sequence[Region] = ()  # only in a mask, and only if they are asked for

    @property
    def is_photo(self) -> bool:
        return self.segmentation is not None and self.segmentation.background is not None


def find_objects(pixels: Array | Cropper, options: ReadOptions) -> Objects:
    find = _find_all if options.objects == "all" else _find_largest
    if isinstance(pixels, Cropper):
        return find(pixels, segment_photo, options)
    pixels = finite(np.atleast_3d(pixels))
    if options.channel is not None:
        pixels = mask_images.channel_of(pixels, options.channel)[..., None]
    colours = mask_images.without_alpha(pixels)
    crossing: list[float] = []
    if options.label is not None and (colours == colours[..., :1]).all():
        whole, crossing = whole_label(colours[..., 0], options.label)
        pixels = np.where(whole[..., None], options.label, pixels) if crossing else pixels
    if (mask := mask_images.as_mask(pixels, options)) is not None:
        found = find(Cropper.of(mask), segment_mask, options)
        holes = _find_holes(mask > 127) if options.holes == "parts" else ()
        found = replace(found, holes=holes, notes=found.notes + crossing_note(crossing))
        by_alpha = colours.shape != pixels.shape and options.label is options.threshold is None
        if by_alpha and _is_own_border(found, colours, mask):
            return _within_border(found, colours, mask, options)
        return found
    if colours.shape[2] == 1 and is_labelled(colours[..., 0]):
        return _find_labels(colours[..., 0])
    photo = eight_bit(colours[..., 0] if colours.shape[2] == 1 else colours)
    return find(Cropper.of(photo), segment_photo, options)


def _find_largest(picture: Cropper, segmenter: Segmenter, options: ReadOptions) -> Objects:
    segmentation = segmenter(picture, COARSE_PIXELS)
    coarse = everything = segmentation.coarse_outlines(most=100, least=SMALLEST_SHARE)
    if segmentation.background:
        coarse = selection.without_equipment(everything, picture.size)
    large = [region for region in coarse if region.area > selection.DUST * coarse[0].area]
    if selection.may_be_clump(large):
        return _find_all(picture, segmenter, options)
    notes: tuple[str, ...] = ()
    if large[:1] != everything[:1] and not everything[0].lines_frame(picture.size):
        notes = ("a larger rectangle was taken for a card or a ruler",)
    fine: list[Region] = []
    # A coarse outline includes the shadow, and so overstates the area.
    while large and all(one.area < 0.8 * large[0].area for one in fine):
        fine += segmentation.fine_outlines(large[0], several=False)
        coarse, large = [one for one in coarse if one is not large[0]], large[1:]
    return Objects(fine, [replace(one, label=None) for one in coarse], segmentation, notes)


def _find_all(picture: Cropper, segmenter: Segmenter, options: ReadOptions) -> Objects:
    budget = max(10 * COARSE_PIXELS, picture.size[0] * picture.size[1] // 15)
    segmentation = segmenter(picture, budget)
    coarse = segmentation.coarse_outlines(MOST_OBJECTS, least=1e-4)
    coarse = selection.without_equipment(coarse, picture.size)
    least = options.min_size
    if least is None:
        least = selection.DUST * selection.typical_area(coarse) / 10
    fine = [
        one
        for region in coarse
        if region.area > least / 2
        for one in segmentation.fine_outlines(region, several=True)
    ]
    regions = selection.without_equipment(selection.split_clumps(fine), picture.size)
    if options.min_size is None:
        least = selection.DUST * selection.typical_area(regions)
    large = [region for region in regions if region.area >= least]
    notes: tuple[str, ...] = ()
    if options.min_size is None and (dust := sum(least / 4 < one.area < least for one in regions)):
        notes = (
            f"{counted(dust, 'much smaller object')} in its picture counted as dust (--min-size)",
        )
    return Objects(large, (), segmentation, notes)


def _find_labels(plane: Array) -> Objects:
    """Each piece of each label, but for the crumbs beside its main one."""
    values = np.unique(plane)
    if len(values) > MOST_OBJECTS:
        raise ShapegasError(f"it has more than {MOST_OBJECTS:,} labels, which is the limit")
    is_small = plane.dtype.kind == "u" and plane.itemsize <= 2
    boxes = ndimage.find_objects(plane if is_small else np.searchsorted(values, plane))
    regions, crumbs = [], []
    for value, (rows, columns) in zip(values[1:], filter(None, boxes)):
        mask = (plane[rows, columns] == value) * np.uint8(255)
        segmentation = segment_mask(Cropper.of(mask), COARSE_PIXELS)
        corner = np.array([columns.start, rows.start])
        pieces = segmentation.coarse_outlines(MOST_OBJECTS, least=SMALLEST_SHARE)
        for piece in pieces:
            if piece.area > SEPARATE_PIECE * pieces[0].area:
                for one in segmentation.fine_outlines(piece, several=False):
                    regions.append(replace(one, points=one.points + corner, label=int(value)))
            else:
                crumbs.append(replace(piece, points=piece.points + corner, label=int(value)))
    return Objects(regions, crumbs)


def _find_holes(mask: Mask) -> Sequence[Region]:
    holes = ndimage.label(ndimage.binary_fill_holes(mask) & ~mask)[0]
    holes[(np.bincount(holes.ravel()) < SMALLEST_HOLE)[holes]] = 0
    return _find_labels(holes).regions


def _is_own_border(opaque: Objects, colours: Array, mask: Array) -> bool:
    """An editor that pads or turns a photo leaves a rectangle, whose corners may be cut off."""
    if len(opaque.regions) != 1 or not np.ptp(colours[mask == mask.max()], axis=0).any():
        return False
    region, size = opaque.regions[0], (mask.shape[1], mask.shape[0])
    return region.is_rectangle or (region.lines_frame(size) and region.solidity > 0.97)


def _within_border(opaque: Objects, colours: Array, mask: Array, options: ReadOptions) -> Objects:
    """The photo is traced as if its outermost colours went on to the picture's edge."""
    clear = ndimage.binary_dilation(mask < mask.max(), iterations=2)
    nearest = ndimage.distance_transform_edt(clear, return_distances=False, return_indices=True)
    found = find_objects(colours[tuple(nearest)], options)
    if any(region.area > SMALLEST_SHARE * opaque.regions[0].area for region in found.regions):
        return replace(found, notes=(*found.notes, "its transparent border was passed over"))
    reason = "its outline is the picture's own transparent border, and nothing stands out within it"
    return replace(opaque, doubts=(Doubt(reason, Severity.FAILED),))

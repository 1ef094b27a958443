"""Segment a picture coarsely, then trace the objects that matter from close by."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from scipy import ndimage

from shapegas.arrays import Array, Mask
from shapegas.errors import ShapegasError
from shapegas.pictures.crops import Crop, Cropper
from shapegas.pictures.pixels import border
from shapegas.tracing.background import Background, fit_background
from shapegas.tracing.clumps import split_clump
from shapegas.tracing.contours import outer_contour
from shapegas.tracing.foreground import foreground_field, regions
from shapegas.tracing.grid_lines import without_grid_lines
from shapegas.tracing.morphology import connected_components, dilate, fill_holes
from shapegas.tracing.region import Region
from shapegas.tracing.seams import find_seams

MOST_OBJECTS = 20_000
SMALLEST = 6  # pixels, below which there is no shape
_CLOSE_PHOTO, _CLOSE_MASK = 400_000, 4_000_000  # pixels round an object, as it is traced
_CLOSE_JPEG = 200_000  # in a large JPEG, whose edges stay sharp as it shrinks


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The regions that may be objects. A picture that has no `background` is a mask."""

    picture: Cropper
    background: Background | None
    view: Crop
    regions: Array
    areas: Array
    contrast: Array  # each pixel's difference from the background
    had_grid: bool = False

    def coarse_outlines(self, most: int, least: float) -> list[Region]:
        """Outlines of the largest regions, down to a share of the first. Each has its label."""
        if np.count_nonzero(self.areas > least * self.areas.max()) > MOST_OBJECTS <= most:
            raise ShapegasError(f"it shows more than {MOST_OBJECTS:,} objects, which is the limit")
        labels = np.argsort(-self.areas, kind="stable")[:most].tolist()
        return [self._coarse(n) for n in labels if self.areas[n] > least * self.areas.max()]

    @cached_property
    def _coarse(self) -> Callable[[int], Region]:
        boxes, labels, view = ndimage.find_objects(self.regions), self.regions, self.view

        @cache
        def outline_of(label: int) -> Region:
            rows, columns = boxes[label - 1]
            inside = labels[rows, columns] == label
            contour = outer_contour(2.0 * inside, inside) + np.array([columns.start, rows.start])
            return Region(view.to_picture(contour), label=label)

        return outline_of

    def fine_outlines(self, coarse: Region, several: bool) -> list[Region]:
        """The largest object in a region; or `several`, with the parts that each may consist of."""
        low, high = coarse.points.min(axis=0), coarse.points.max(axis=0)
        margin = 3 * self.view.step + 0.03 * max(high - low)
        budget = _CLOSE_JPEG if self.picture.shrink > 1 else _CLOSE_PHOTO
        budget = max(budget if self.background else _CLOSE_MASK, self.regions.size)
        while True:
            left, top, right, bottom = np.append(low - margin, high + margin).astype(int).tolist()
            view = self.picture.view(budget, (left, top, right, bottom))
            around = self.view.sample(self.regions, view)
            region = around == coarse.label
            if not region.any():
                return []
            field = (
                foreground_field(view, self.background, region)
                if self.background
                else view.pixels[..., 0] / 127.5
            )
            if several:  # the neighbours have their own turn
                field = np.where((around > 0) & ~region, 0, field)
            labels, areas = connected_components(field > 1)
            shares = np.bincount(labels[region], minlength=len(areas)) * (areas >= SMALLEST)
            if not shares.any():
                return []
            if not (border(labels) == shares.argmax())[view.ends_short(self.picture.size)].any():
                break
            margin *= 4  # a stalk or a leg, too thin for the coarse view to show
        wanted = np.flatnonzero(shares > 0.02 * shares.max()) if several else [shares.argmax()]
        return [self._outline(view, field, labels == label, several) for label in wanted]

    def _outline(self, view: Crop, field: Array, inside: Mask, several: bool) -> Region:
        contour = outer_contour(field, inside)
        seams = find_seams(contour, view.pixels, inside) if self.background else ()
        outline = Region(view.to_picture(contour), tuple(map(view.to_picture, seams)), crop=view)
        if not several or outline.solidity > 0.96:
            return outline
        contours = (outer_contour(field, body) for body in split_clump(inside))
        return replace(
            outline,
            parts=tuple(Region(view.to_picture(contour), crop=view) for contour in contours),
        )


def segment_mask(picture: Cropper, budget: int) -> Segmentation:
    view = picture.view(budget)
    grey = view.pixels[..., 0]
    labels, areas = connected_components(grey > (127 if view.step == 1 else 64))
    return Segmentation(picture, None, view, labels, areas, grey)


def segment_photo(picture: Cropper, budget: int) -> Segmentation:
    """If the main thing is a sheet or a dish with something on it, that is the background."""
    view = picture.view(budget)
    plain = without_grid_lines(picture, view)
    had_grid = plain is not picture
    if had_grid:
        picture, view = plain, plain.view(budget)
    view = view.blurred(1)

    def segmentation(within: Mask | None = None) -> Segmentation:
        background = fit_background(view, picture.size, within)
        contrast = background.contrast(view)
        labels, areas = regions(contrast, background)
        return Segmentation(picture, background, view, labels, areas, contrast.total, had_grid)

    first = segmentation()
    if first.areas.max() < max(0.15 * first.regions.size, 1000):
        return first
    (main,) = first.coarse_outlines(1, 0)
    if not (main.is_rectangle or main.is_circle(picture.size)):
        return first
    sheet = ~dilate(~fill_holes(first.regions == main.label), 3)
    if sheet.mean() < 0.1:
        return first
    second = segmentation(sheet)
    return second if 0.005 < np.mean(second.regions[sheet] > 0) < 0.6 else first

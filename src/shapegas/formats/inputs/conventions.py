"""Frames, units and pixels: what files leave open, or state in different ways."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.formats.common.points import all_points, moved
from shapegas.formats.registry import Kind, kind_of
from shapegas.options import ReadOptions
from shapegas.pictures.units import MILLIMETRES
from shapegas.specimen import Entry, Frame, Specimen, specimens_among


def with_frame(entry: Entry, options: ReadOptions) -> Entry:
    """As `--y` and `--frame` say, if its file states none."""
    asked = options.y or options.frame
    if not asked or not isinstance(entry, Specimen) or entry.frame != Frame.UNSTATED:
        return entry
    if all_points(entry).shape[1] == 3:
        return replace(entry, frame=Frame(options.frame)) if options.frame else entry
    return replace(entry, frame=Frame(f"y-{options.y}")) if options.y else entry


def in_one_unit(entries: list[Entry]) -> list[Entry]:
    """The commonest. As in Slicer, a scan with no unit is in millimetres if others are."""
    specimens = specimens_among(entries)
    units = Counter(one.unit for one in specimens if one.unit in MILLIMETRES and one.scale)
    if not units or max(units.values()) == len(specimens):
        return entries
    unit = units.most_common(1)[0][0]
    scans = {one.unit for one in specimens if one.surface and one.unit}

    def converted(one: Specimen) -> Specimen:
        if scans == {"mm"} and one.surface and one.scale is None:
            return replace(one, scale=1.0, unit="mm")
        if one.unit not in units or not one.scale:
            return one
        return replace(one, scale=one.scale * MILLIMETRES[one.unit] / MILLIMETRES[unit], unit=unit)

    return [converted(entry) if isinstance(entry, Specimen) else entry for entry in entries]


def in_square_pixels(entry: Entry) -> Entry:
    """An annotation counts its photo's pixels as they are stored, which need not be square."""
    if not isinstance(entry, Specimen) or entry.frame == Frame.UNSTATED:
        return entry
    photo = entry.picture
    if (
        not photo
        or not photo.path
        or not photo.exists
        or kind_of(Path(entry.source)) is Kind.PICTURE
    ):
        return entry
    from shapegas.pictures.loading import STRETCHED, stretch_of

    with suppress(ShapegasError):
        stretch = np.array(stretch_of(photo.path))
        if stretch.max() > 1:
            square = moved(entry, lambda points: (points + 0.5) * stretch - 0.5)
            notes = (*entry.notes, STRETCHED)
            return replace(square, picture=replace(photo, size=None), notes=notes)
    return entry

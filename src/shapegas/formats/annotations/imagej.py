"""ImageJ's selections: one in a `.roi`, or many in a `RoiSet.zip`."""

import logging
import re
import struct
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from shapegas.arrays import Array, Points
from shapegas.formats.common import archives, limits
from shapegas.formats.common.names import labels_from, numbering
from shapegas.formats.common.photo_links import photo_called
from shapegas.formats.common.points import all_points
from shapegas.formats.common.text import NoShapes
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Curve, Entry, Frame, Skipped, Specimen, specimens_among

CLOSED = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
OPEN = (ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE)
SPLINE_STEPS = 20  # between two nodes
_AUTOMATIC_NAME = re.compile(r"([0-9]{4,6}-){1,2}[0-9]{4,6}(-[0-9]+)?")  # [slice-]y-x

logging.getLogger("roifile").addHandler(logging.NullHandler())  # faults are reported from here


def read(path: Path, options: ReadOptions) -> list[Entry]:
    if path.suffix.lower() == ".roi":
        limits.require_within(path.stat().st_size, limits.UNPACKED_BYTES, "bytes")
        return [_flat_or_deep(_selection(stem(path), path.read_bytes(), path), path)]
    files = ((PurePosixPath(name), data) for name, data in archives.members(path, ".roi"))
    entries = [_selection(file.stem, data, path) for file, data in files if file.name[0] != "."]
    if not entries:
        raise NoShapes("it is not a RoiSet: unpack it first")
    return [_flat_or_deep(entry, path) for entry in _with_single_points_joined(entries, path)]


def _selection(name: str, data: bytes, path: Path) -> Entry:
    """Points have their slice as z."""
    try:
        roi = ImagejRoi.frombytes(data)
        with np.errstate(invalid="ignore"):
            parts = [np.asarray(part, float) for part in roi.coordinates(multi=True)]
    except (ValueError, TypeError, IndexError, RuntimeError, struct.error) as error:
        return Skipped(name, str(path), f"it is not a readable ImageJ selection ({error})")
    specimen = Specimen(name, str(path), frame=Frame.Y_DOWN)
    if not parts or not all(len(part) and np.isfinite(part).all() for part in parts):
        return Skipped(name, str(path), "the selection has no usable points")
    if roi.roitype == ROI_TYPE.POINT:
        points = np.column_stack([parts[0], _slices(roi, len(parts[0]))])
        return replace(specimen, landmarks=points, labels=_labels(roi, len(points)))
    if roi.composite or roi.roitype in CLOSED + OPEN:
        closed = roi.roitype not in OPEN
        if roi.options & ROI_OPTIONS.SPLINE_FIT and not roi.composite and len(parts[0]) > 2:
            parts = [_spline(parts[0], closed)]
        return replace(specimen, curves=tuple(Curve(part, closed) for part in parts))
    kind = {ROI_TYPE.RECT: "rectangle", ROI_TYPE.OVAL: "oval"}.get(roi.roitype, "measuring")
    return Skipped(name, str(path), f"a selection by the {kind} tool does not follow an outline")


def _slices(roi: ImagejRoi, count: int) -> Array:
    """Counted from 0, as ImageJ's own z is."""
    own = roi.counter_positions
    if own is None or len(own) != count or not own.any():
        own = np.full(count, roi.z_position or roi.position)
    return np.maximum(own.astype(float) - 1, 0)


def _labels(roi: ImagejRoi, count: int) -> tuple[str, ...]:
    """Where each point has a counter of its own, that says which it is."""
    counters = () if roi.counters is None else tuple(map(str, roi.counters))
    return counters if 1 < len(set(counters)) == len(counters) == count else numbering(count)


def _spline(nodes: Points, closed: bool) -> Points:
    """As ImageJ fits it: cubic, with steps that are the roots of the distances between nodes."""
    from scipy.interpolate import CubicSpline

    nodes = np.vstack([nodes, nodes[:closed]])
    steps = np.sqrt(np.linalg.norm(np.diff(nodes, axis=0), axis=1))
    knots = np.append(0, np.cumsum(np.maximum(steps, 1e-3 + 1e-9 * steps.max())))
    spline = CubicSpline(knots, nodes, bc_type="periodic" if closed else "natural")
    return spline(np.linspace(0, knots[-1], SPLINE_STEPS * len(steps) + (not closed), not closed))


def _with_single_points_joined(entries: list[Entry], path: Path) -> list[Entry]:
    """A set in which each click was added by itself holds the landmarks of one specimen."""
    clicks = [one for one in specimens_among(entries) if len(one.labels) == 1]
    others = [one for one in specimens_among(entries) if len(one.labels) != 1]
    if len(clicks) < 2 or len(others) > 1 or any(one.labels for one in others):
        return entries
    labels = labels_from(
        ["" if _AUTOMATIC_NAME.fullmatch(one.name) else one.name for one in clicks]
    )
    landmarks = np.concatenate([all_points(one) for one in clicks])
    curves = tuple(curve for one in others for curve in one.curves)
    whole = Specimen(stem(path), str(path), landmarks, labels, curves, frame=Frame.Y_DOWN)
    return [whole, *(entry for entry in entries if isinstance(entry, Skipped))]


def _flat_or_deep(entry: Entry, path: Path) -> Entry:
    if isinstance(entry, Skipped) or entry.landmarks is None:
        return entry
    if not np.ptp(entry.landmarks[:, 2]):
        return replace(entry, landmarks=entry.landmarks[:, :2])
    if entry.curves:
        return Skipped(entry.name, entry.source, "it has an outline, and points on several slices")
    from shapegas.pictures.loading import voxel_size

    stack = photo_called(re.sub(r"(?i)[ _-]?roiset[ _-]?", "", stem(path)), path.parent)
    voxel = voxel_size(stack.path) if stack and stack.path else None
    entry = replace(entry, frame=Frame.UNSTATED)
    if voxel is None:
        note = "z counts slices, taken to be a pixel apart: put the calibrated stack beside it"
        return replace(entry, notes=(note,))
    return replace(entry, landmarks=all_points(entry) * voxel, scale=1.0, unit="mm")

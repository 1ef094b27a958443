"""ImageJ's selections: one in a `.roi`, or many in a `RoiSet.zip`."""

import logging
import struct
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
from roifile import ROI_TYPE, ImagejRoi

from shapegas.formats.common import archives, limits
from shapegas.formats.common.names import numbering
from shapegas.formats.common.text import NoShapes
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Curve, Entry, Frame, Skipped, Specimen

CLOSED = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
OPEN = (ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE)

logging.getLogger("roifile").addHandler(logging.NullHandler())  # faults are reported from here


def read(path: Path, options: ReadOptions) -> list[Entry]:
    if path.suffix.lower() == ".roi":
        limits.require_within(path.stat().st_size, limits.UNPACKED_BYTES, "bytes")
        return [_selection(stem(path), path.read_bytes(), path)]
    files = ((PurePosixPath(name), data) for name, data in archives.members(path, ".roi"))
    entries = [_selection(file.stem, data, path) for file, data in files if file.name[0] != "."]
    if not entries:
        raise NoShapes("it is not a RoiSet: unpack it first")
    return _with_single_points_joined(entries, path)


def _selection(name: str, data: bytes, path: Path) -> Entry:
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
        return replace(specimen, landmarks=parts[0], labels=numbering(len(parts[0])))
    if roi.composite or roi.roitype in CLOSED + OPEN:
        return replace(specimen, curves=tuple(Curve(p, roi.roitype not in OPEN) for p in parts))
    kind = {ROI_TYPE.RECT: "rectangle", ROI_TYPE.OVAL: "oval"}.get(roi.roitype, "measuring")
    return Skipped(name, str(path), f"a selection by the {kind} tool does not follow an outline")


def _with_single_points_joined(entries: list[Entry], path: Path) -> list[Entry]:
    """A set in which each click was added by itself holds the landmarks of one specimen."""
    points = [e.landmarks for e in entries if isinstance(e, Specimen) and len(e.labels) == 1]
    if len(points) < max(len(entries), 2):
        return entries
    landmarks, labels = np.concatenate(np.array(points)), numbering(len(points))
    return [Specimen(stem(path), str(path), landmarks, labels, frame=Frame.Y_DOWN)]

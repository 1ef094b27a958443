"""COCO's JSON: objects on many photos, as polygons, run-length masks or keypoints."""

from collections import Counter
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.formats.annotations.masks import mask_outlines
from shapegas.formats.common import limits
from shapegas.formats.common.names import labels_from
from shapegas.formats.common.photo_links import photo_named
from shapegas.formats.common.points import checked_points
from shapegas.formats.registry import without_suffix
from shapegas.options import ReadOptions
from shapegas.specimen import Curve, Entry, Frame, Skipped, Specimen

Record = dict[str, Any]


def from_json(document: Record, path: Path, options: ReadOptions) -> list[Entry]:
    images = {image["id"]: image for image in document["images"]}
    categories = {category["id"]: category for category in document.get("categories") or ()}
    totals, seen = Counter(a["image_id"] for a in document["annotations"]), Counter[object]()
    entries: list[Entry] = []
    for annotation in document["annotations"]:
        key = annotation["image_id"]
        if key not in images:
            raise ShapegasError(f"an annotation is on image {key}, which is not listed")
        seen[key] += 1
        file, width, height = images[key]["file_name"], *map(images[key].get, ("width", "height"))
        name = without_suffix(PureWindowsPath(file).name)
        if totals[key] > 1:
            name += f"-{seen[key]}"
        photo = photo_named(file, path, (int(width), int(height)) if width and height else None)
        specimen = Specimen(name, str(path), frame=Frame.Y_DOWN, picture=photo)
        try:
            entries.append(
                _filled(specimen, annotation, categories.get(annotation.get("category_id"), {}))
            )
        except ShapegasError as error:
            entries.append(Skipped(name, str(path), str(error)))
    return entries


def _filled(specimen: Specimen, annotation: Record, category: Record) -> Specimen:
    parts = annotation.get("segmentation") or []
    if isinstance(parts, dict):
        curves = _traced(parts)
    else:
        parts = [parts] if parts and not isinstance(parts[0], list) else parts
        curves = [Curve(checked_points(part, 2)) for part in parts if part]
    keypoints = checked_points(annotation.get("keypoints") or [], 3)
    if keypoints[:, 2].any():
        names = [str(name) for name in category.get("keypoints") or ()]
        labels = labels_from(names if len(names) == len(keypoints) else [""] * len(keypoints))
        landmarks = np.where(keypoints[:, 2:] > 0, keypoints[:, :2], np.nan)
        specimen = replace(specimen, landmarks=landmarks, labels=labels)
    elif not curves:
        raise ShapegasError("it has a box at most, and no outline or keypoints")
    return replace(
        specimen,
        curves=tuple(curves),
        groups={"category": str(category["name"])} if category.get("name") else {},
        notes=("it is marked as a crowd of objects",) if annotation.get("iscrowd") == 1 else (),
    )


def _traced(mask: Record) -> list[Curve]:
    """Runs of background and object in turn, down each column."""
    height, width = map(int, mask["size"])
    limits.require_within(height * width, limits.MASK_PIXELS, "pixels in a mask")
    counts = mask["counts"]
    runs = np.array(_unpacked(counts) if isinstance(counts, str) else counts, int)
    if min(height, width) < 1 or runs.min() < 0 or runs.sum(dtype=float) != height * width:
        raise ShapegasError(f"the runs of its mask do not fill {width} by {height} pixels")
    # The empty columns on either side of the object need not be drawn.
    left, runs[0] = divmod(runs[0], height)
    if len(runs) % 2:
        runs[-1] %= height
    pixels = np.repeat(np.arange(len(runs)) % 2 == 1, runs)
    return mask_outlines(pixels.reshape(-1, height).T, np.array([left, 0.0]))


def _unpacked(text: str) -> list[int]:
    """Each run takes five bits a character; from the fourth, it is told from the last but one."""
    runs: list[int] = []
    value = shift = 0
    for code in (ord(character) - ord("0") for character in text):
        value, shift = value | (code & 31) << shift, shift + 5
        if shift > 40:
            raise ShapegasError("its mask is damaged")
        if not code & 32:
            value -= 1 << shift if code & 16 else 0
            runs.append(value + runs[-2] if len(runs) > 2 else value)
            value = shift = 0
    return runs

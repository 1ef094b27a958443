"""The XML of dlib's imglab and of ML-morph: boxes on photos, each with named points in pixels."""

from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.formats.common.names import labels_from, numbered
from shapegas.formats.common.photo_links import photo_file, photo_named
from shapegas.formats.common.text import one_line
from shapegas.formats.common.xml_documents import numbers_in, size_in
from shapegas.formats.registry import without_suffix
from shapegas.specimen import Entry, Frame, Skipped, Specimen
from shapegas.wording import natural_order

MARGIN = 0.1  # of the landmarks' extent, round them in a written box
SMALLEST = 20  # pixels: whole numbers would ruin a smaller shape


def from_xml(root: Element, path: Path) -> list[Entry]:
    entries: list[Entry] = []
    for image in root.iterfind("images/image"):
        file, boxes = image.get("file", ""), image.findall("box")
        name = without_suffix(PureWindowsPath(file).name) or path.stem
        photo = photo_named(file, path, size_in(image))
        if not boxes:
            entries.append(Skipped(name, str(path), "nothing is marked on it"))
        for own, box in zip(numbered(name, len(boxes)), boxes):
            # dlib sorts the parts as text, so that 10 comes before 2.
            parts = sorted(box.findall("part"), key=lambda one: natural_order(one.get("name", "")))
            if box.get("ignore") == "1" or not parts:
                reason = "its box is marked to be ignored" if parts else "its box has no points"
                entries.append(Skipped(own, str(path), reason))
                continue
            points = np.array([numbers_in(part, "x", "y") for part in parts])
            labels = labels_from([part.get("name", "") for part in parts])
            groups = {"label": label} if (label := box.findtext("label", "").strip()) else {}
            entries.append(
                Specimen(
                    own, str(path), points, labels, frame=Frame.Y_DOWN, picture=photo, groups=groups
                )
            )
    return entries


def write(path: Path, specimens: Sequence[Specimen]) -> None:
    """In whole pixels, as dlib reads no others."""
    root, images = Element("dataset"), dict[str, Element]()
    listing = SubElement(root, "images")
    for specimen in specimens:
        points = np.array([*specimen.named_points.values()])
        if points.shape[1:] != (2,) or np.ptp(points, axis=0).max() < SMALLEST:
            raise ShapegasError(f"dlib needs landmarks in pixels, which {specimen.name} lacks")
        if (file := one_line(photo_file(specimen))) not in images:
            images[file] = SubElement(listing, "image", file=file)
        extent = np.ptp(points, axis=0)
        box = np.append(points.min(axis=0) - MARGIN * extent, (1 + 2 * MARGIN) * extent + 1)
        sides = dict(zip(("left", "top", "width", "height"), (str(round(n)) for n in box)))
        element = SubElement(images[file], "box", sides)
        for label, (x, y) in specimen.named_points.items():
            SubElement(element, "part", name=one_line(label), x=str(round(x)), y=str(round(y)))
    indent(root)
    ElementTree(root).write(path, "utf-8", xml_declaration=True)

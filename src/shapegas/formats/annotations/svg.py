"""SVG drawings: each contour that is not a hole is a specimen, in the drawing's own units."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
import svgelements as svg

from shapegas.arrays import Points
from shapegas.errors import ShapegasError
from shapegas.formats.common import limits
from shapegas.formats.common.names import labels_from, numbered
from shapegas.formats.common.points import all_points, checked_points
from shapegas.formats.common.text import one_line
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Curve, Frame, Specimen

POINTS_PER_PATH = 1000  # shared among its curved segments, within STEPS
STEPS = (4, 64)
_NOT_DRAWN = ("symbol", "marker", "mask")
_LINKS = ("href", "{http://www.w3.org/1999/xlink}href")


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    root = _document(path)
    page = _page(root)
    try:
        drawing = svg.SVG.parse(
            io.BytesIO(ElementTree.tostring(root)), reify=False, on_error="raise"
        )
        shapes = [e for e in drawing.elements() if isinstance(e, svg.Shape) and _is_visible(e)]
        named = _named_specimens(shapes, path)
        curves = [] if named else _objects(shapes, page)
    except ShapegasError:
        raise
    except (ValueError, TypeError, IndexError, AttributeError, KeyError, ArithmeticError) as error:
        raise ShapegasError(f"a path or transform in it is malformed ({error!r})") from None
    if not named and not curves:
        raise ShapegasError("it has no visible path, polygon or other shape")
    return named or [
        Specimen(name, str(path), curves=(curve,), frame=Frame.Y_DOWN)
        for name, curve in zip(numbered(stem(path), len(curves)), curves)
    ]


def _document(path: Path) -> Element:
    """The tree, within the limits, and with nothing in it that links to another file."""
    limits.require_within(path.stat().st_size, limits.DRAWING_BYTES, "bytes")
    data = path.read_bytes()
    limits.require_within(data.count(b"<") - data.count(b"</"), limits.DRAWING_ELEMENTS, "elements")
    # Illustrator declares a few short entities. One that holds others can expand without end.
    if re.search(rb"<!ENTITY(?![^&%<>]{1,500}>)", data.replace(b"\0", b"")):
        raise ShapegasError("it declares entities that are nested or long")
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise ShapegasError(f"it is not well-formed XML ({error})") from None
    if _tag(root) != "svg":
        raise ShapegasError("it is XML, but not SVG")
    _expanded_size(root, {e.get("id", ""): e for e in root.iter()}, {}, 0)
    for element in list(root.iter()):
        if _tag(element) == "style":  # svgelements takes quadratic time over text that is no rule
            rules = " ".join((element.text or "").split()).split("}")[:-1]
            element.text = "".join(rule + "}" for rule in rules if "{" in rule.strip("{ "))
        element[:] = [child for child in element if _tag(child) not in ("image", "text")]
        for number, child in enumerate(element):
            if _tag(child) in _NOT_DRAWN:
                element[number] = Element("defs")
                element[number].append(child)
    return root


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _expanded_size(
    element: Element, ids: dict[str, Element], known: dict[Element, int], depth: int
) -> int:
    """Elements and segments, counting what each <use> brings in."""
    limits.require_within(depth, limits.NESTING, "levels of nesting")
    if element not in known:
        links = [element.get(key, "")[1:] for key in _LINKS] if _tag(element) == "use" else []
        inside = [*element, *(ids[link] for link in links if link and link in ids)]
        own = 1 + (len(element.get("d", "")) + len(element.get("points", ""))) // 100
        known[element] = own + sum(_expanded_size(e, ids, known, depth + 1) for e in inside)
        limits.require_within(known[element], limits.DRAWING_ELEMENTS, "elements")
    return known[element]


def _page(root: Element) -> float:
    """The page's area. Its size in millimetres says nothing of a specimen's, so that is dropped."""
    sides = [root.attrib.pop(key, "") for key in ("width", "height")]
    sides = root.attrib.pop("viewBox", "").replace(",", " ").split()[2:] or sides
    lengths = [re.match(r"[0-9]{1,12}(\.[0-9]+)?", side) for side in sides]
    return float(np.prod([float(length[0]) if length else 100.0 for length in lengths]))


def _is_visible(shape: Any) -> bool:
    painted = any(
        paint is not None and paint.value is not None for paint in (shape.fill, shape.stroke)
    )
    hidden = shape.values.get("visibility") == "hidden" or shape.values.get("opacity") == "0"
    return painted and not hidden


def _objects(shapes: list[Any], page: float) -> list[Curve]:
    curves = []
    for shape in shapes:
        contours = list(_contours(shape))
        if isinstance(shape, svg.Rect) and len(shapes) > 1 and contours:
            backdrop = np.ptp(contours[0].points, axis=0).prod() > 0.9 * page
            if backdrop or "%" in shape.values.get("width", ""):
                continue
        curves += _outermost(contours)
    return [curve for curve in curves if len(curve.points) > 2]


def _contours(shape: Any) -> Iterator[Curve]:
    segments = list(shape.segments(transformed=False))
    curved = sum(not isinstance(segment, svg.Linear | svg.Move) for segment in segments)
    times = np.linspace(0, 1, 1 + int(np.clip(POINTS_PER_PATH // (curved or 1), *STEPS)))[1:]
    matrix = shape.transform
    linear = np.array([[matrix.a, matrix.b], [matrix.c, matrix.d]], float)
    pieces: list[list[Any]] = []
    closes: list[bool] = []
    for segment in segments:
        if isinstance(segment, svg.Move) or closes[-1]:
            pieces.append([[*(segment.end if isinstance(segment, svg.Move) else segment.start)]])
            closes.append(False)
        if isinstance(segment, svg.Close):
            closes[-1] = True
        elif isinstance(segment, svg.Line):
            pieces[-1].append([*segment.end])
        elif not isinstance(segment, svg.Move):
            with np.errstate(all="ignore"):  # what is not finite is refused below
                pieces[-1] += np.asarray(segment.npoint(times)).tolist()
    filled = shape.fill is not None and shape.fill.value is not None
    for piece, closed in zip(pieces, closes):
        points = checked_points(piece, 2) @ linear + (float(matrix.e), float(matrix.f))
        returns = np.linalg.norm(points[0] - points[-1]) <= 1e-5 * np.ptp(points, axis=0).max()
        if returns and curved:
            points = points[:-1]
        if len(points) > 1:
            yield Curve(checked_points(points, 2), bool(closed or returns or filled))


def _outermost(contours: list[Curve]) -> list[Curve]:
    if len(contours) < 2:
        return contours
    from skimage.measure import points_in_poly

    limits.require_within(len(contours), limits.CONTOURS, "contours in one path")
    starts, holes = np.array([c.points[0] for c in contours]), np.zeros(len(contours), bool)
    for number, contour in enumerate(contours):
        low, high = contour.points.min(axis=0), contour.points.max(axis=0)
        near = np.flatnonzero(((low <= starts) & (starts <= high)).all(axis=1) & ~holes)
        near = near[near != number]
        if contour.closed and not holes[number] and len(near):
            holes[near] = points_in_poly(starts[near], contour.points)
    return [contour for contour, hole in zip(contours, holes) if not hole]


def _named_specimens(shapes: list[Any], path: Path) -> list[Specimen]:
    """Those of a drawing that `write` made."""
    parts: dict[str, list[Any]] = {}
    for shape in shapes:
        if name := shape.values.get("data-specimen"):
            parts.setdefault(name, []).append(shape)
    specimens = []
    for name, own in parts.items():
        dots = [shape for shape in own if isinstance(shape, svg.Circle)]
        curves = tuple(
            c for shape in own if not isinstance(shape, svg.Circle) for c in _contours(shape)
        )
        specimen = Specimen(name, str(path), curves=curves, frame=Frame.Y_DOWN)
        if dots:
            points = checked_points([[*dot.implicit_center] for dot in dots], 2)
            labels = labels_from([dot.values.get("data-landmark", "") for dot in dots])
            specimen = replace(specimen, landmarks=points, labels=labels)
        specimens += [specimen] if dots or curves else []
    return specimens


def write(path: Path, specimens: Sequence[Specimen]) -> None:
    points = np.concatenate([all_points(specimen) for specimen in specimens])
    if points.shape[1] != 2:
        raise ShapegasError("a drawing is 2D, and the specimens are 3D")
    if np.isnan(points).all() or any(np.isnan(c.points).any() for s in specimens for c in s.curves):
        raise ShapegasError("a curve with missing points cannot be drawn")
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    unit = float((high - low).max() or 1) / 400
    box = " ".join(map(str, [*(low - 10 * unit), *(high - low + 20 * unit)]))
    style = {"fill": "none", "stroke": "black", "stroke-width": str(unit / 2)}
    root = Element("svg", style, xmlns="http://www.w3.org/2000/svg", viewBox=box)
    for specimen in specimens:
        group = SubElement(root, "g", {"data-specimen": one_line(specimen.name)})
        SubElement(group, "title").text = one_line(specimen.name)
        for curve in specimen.curves:
            SubElement(group, "path", d=_path_data(curve.points) + (" Z" if curve.closed else ""))
        landmarks = [] if specimen.landmarks is None else specimen.landmarks.tolist()
        for label, (x, y) in zip(specimen.labels, landmarks):
            if np.isfinite([x, y]).all():
                place = {"cx": repr(x), "cy": repr(y), "r": str(unit)}
                SubElement(group, "circle", place | {"data-landmark": one_line(label)})
    ElementTree.indent(root)
    path.write_text(ElementTree.tostring(root, "unicode") + "\n", "utf-8", errors="replace")


def _path_data(points: Points) -> str:
    return "M " + " ".join(f"{x!r},{y!r}" for x, y in points.tolist())

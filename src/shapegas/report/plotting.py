"""A drawing on Matplotlib axes, as the page's script draws it on a canvas."""

import base64
import io
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import pairwise
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection, TriMesh
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.tri import Triangulation
from PIL import Image
from scipy.spatial import KDTree

from shapegas.arrays import Array, Points
from shapegas.report import palette
from shapegas.report.drawing import Axis, Drawing, Key, Mark
from shapegas.report.style import Style

POINTS_PER_PIXEL = 0.75
PLAIN = {"parse_math": False, "fontsize": 9}  # a dollar sign in a name is not mathematics


FONTS = (  # a letter that one lacks comes from the next
    *("Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"),
    *("Noto Sans CJK JP", "Arial Unicode MS", "Hiragino Sans", "Microsoft YaHei"),
)
LONGEST_LINE = 30  # letters


def publishable() -> AbstractContextManager[None]:
    """Text stays text, in fonts that a PDF embeds."""
    installed = fontManager.get_font_names()
    fonts = [name for name in FONTS if name in installed]
    return rc_context({"svg.fonttype": "none", "pdf.fonttype": 42, "font.family": fonts})


def plot(drawing: Drawing, style: Style, ax: Axes) -> Axes:
    if drawing.axes:
        for mark in drawing.panels[0].marks:
            _draw(mark, style, ax)
        _label(ax, *drawing.axes)
        ax.set_aspect("equal" if drawing.equal else "auto")
        ax.set_box_aspect(None if drawing.equal else drawing.aspect)
    else:
        _side_by_side(drawing, style, ax)
    if drawing.key:
        _key(drawing.key, ax, drop=34 if drawing.axes else 0)
    return ax


def _side_by_side(drawing: Drawing, style: Style, ax: Axes) -> None:
    """Panels are moved apart within the one axes, so they share a scale."""
    marks = [mark for panel in drawing.panels for mark in panel.marks]
    seen = np.concatenate([(mark.points @ style.view[:2].T).reshape(-1, 2) for mark in marks])
    low, sides = seen.min(axis=0), np.ptp(seen, axis=0)
    cell = np.maximum(sides, [0.8 * sides[1], 0.5 * sides[0]]) + np.array([0.1, 0.2]) * sides.max()
    columns = min(drawing.columns, len(drawing.panels))
    for number, panel in enumerate(drawing.panels):
        row, column = divmod(number, columns)
        shift = np.append(cell * [column, -row], 0)[: len(style.view)]
        first, *rest = (replace(m, points=m.points @ style.view.T + shift) for m in panel.marks)
        for mark in first, *(_in_front(m, first.points) if len(style.faces) else m for m in rest):
            _draw(mark, style, ax)
        x, y = low + shift[:2] + sides * [0.5, 1.02]
        ax.text(x, y, fill(panel.title, LONGEST_LINE), PLAIN, ha="center", va="bottom")
    left, top = low + sides / 2 + cell * [-0.5, 0.5]
    ax.set(xlim=(left, left + cell[0] * columns), ylim=(top - cell[1] * (row + 1), top), aspect=1)
    ax.set_axis_off()


def _label(ax: Axes, x: Axis, y: Axis) -> None:
    ax.set(xlim=(x.low, x.high), ylim=(y.low, y.high))
    for axis, wanted in ((ax.xaxis, x), (ax.yaxis, y)):
        axis.set_label_text(wanted.label, parse_math=False)
        if wanted.ticks is not None:
            axis.set_ticks([at for at, _ in wanted.ticks], [label for _, label in wanted.ticks])


def _key(key: Key, ax: Axes, drop: float) -> None:
    """A bar beside the axes, and symbols `drop` points under them."""
    if key.stops:
        colours = LinearSegmentedColormap.from_list("", list(key.stops))
        scale = ScalarMappable(Normalize(key.low, key.high), colours)
        bar = ax.figure.colorbar(scale, cax=ax.inset_axes((1.02, 0.2, 0.02, 0.6)))
        bar.set_label(key.title.replace(" (", "\n("), fontdict=PLAIN)
    if key.entries:
        symbols = [Line2D([], [], ls="", marker=e.symbol, color=e.fill) for e in key.entries]
        legend = ax.legend(
            symbols,
            [
                f" {fill(entry.label, LONGEST_LINE)}" for entry in key.entries
            ],  # a leading underscore would hide it
            title=None if key.stops else key.title,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=drop / 10,
            handletextpad=0,
            ncols=4,
            frameon=False,
        )
        for text in (legend.get_title(), *legend.get_texts()):
            text.update(PLAIN)


def _draw(mark: Mark, style: Style, ax: Axes) -> None:
    flat, size = mark.points[..., :2], POINTS_PER_PIXEL * mark.size
    ink: dict[str, Any] = {"edgecolors": mark.colour or "none", "facecolors": mark.fill or "none"}
    ink |= {"alpha": mark.opacity, "zorder": 1}  # on one level, marks lie in the order drawn
    if mark.kind == "lines":
        ax.add_collection(PolyCollection(list(flat), closed=False, linewidths=size, **ink))
    elif mark.kind == "dots":
        ax.scatter(
            flat[:, 0], flat[:, 1], (2 * size) ** 2, marker=mark.symbol, linewidths=0.7, **ink
        )
    elif mark.kind == "labels":
        for label, point in zip(mark.labels or (), flat):
            ax.annotate(
                label, point, (4, 3), textcoords="offset points", fontsize=7, parse_math=False
            )
    elif mark.kind == "picture":
        (left, top), (right, bottom) = flat
        ax.imshow(_pixels(mark), extent=(left, right, bottom, top), origin="upper")
    elif len(style.faces):
        _surface(mark, style, ax)
    else:
        _outline(mark, style, ax)


def _outline(mark: Mark, style: Style, ax: Axes) -> None:
    flat, size = mark.points[:, :2], POINTS_PER_PIXEL * mark.size
    colours = _colours(mark, mark.colour)
    for run in style.runs:
        line = Mark("lines", flat[None, run], mark.colour, size=mark.size)
        line = replace(line, fill=mark.fill if run[0] == run[-1] else None)
        if style.guessed:
            _draw(replace(line, fill=None, size=1, opacity=0.5), style, ax)
        elif mark.values is None:
            _draw(line, style, ax)
        else:
            _draw(replace(line, colour=None), style, ax)
            steps = LineCollection(list(pairwise(flat[run])), colors=colours[run[1:]], zorder=1)
            steps.set(linewidth=size, capstyle="round")
            ax.add_collection(steps)
    if mark.dots:
        ax.scatter(
            flat[:, 0],
            flat[:, 1],
            s=(2 * POINTS_PER_PIXEL * mark.dots) ** 2,
            c=colours,
            linewidths=0,
        )


def _surface(mark: Mark, style: Style, ax: Axes) -> None:
    """Triangles from the farthest to the nearest, lit on whichever side shows."""
    faces = style.faces[np.argsort(mark.points[style.faces, 2].sum(axis=1))]
    a, b, c = mark.points[faces.T]
    normals = np.zeros_like(mark.points)
    np.add.at(normals, faces, np.cross(b - a, c - a)[:, None])
    facing = np.abs(normals @ style.light) / np.maximum(np.linalg.norm(normals, axis=1), 1e-300)
    colours = np.minimum(_colours(mark, mark.fill) * (style.ambient + facing[:, None]), 1)
    x, y, _ = mark.points.T
    mesh = TriMesh(Triangulation(x, y, faces), facecolors=colours, zorder=1)
    ax.add_collection(mesh, autolim=False).set_rasterized(True)


def _in_front(mark: Mark, surface: Points) -> Mark:
    """Without the dots and lines that lie wholly behind the landmarks that cover them."""
    _, covering = KDTree(surface[:, :2]).query(mark.points[..., :2], k=min(6, len(surface)))
    shows = mark.points[..., 2] > surface[covering, 2].max(axis=-1) - 0.25 * np.ptp(surface[:, 2])
    return replace(mark, points=mark.points[shows.reshape(len(shows), -1).any(axis=1)])


def _colours(mark: Mark, plain: str | None) -> Array:
    if mark.values is None or mark.stops is None:
        return palette.ramp_pixels([plain or palette.INK], np.zeros(len(mark.points))) / 255
    return palette.ramp_pixels(mark.stops, mark.values) / 255


def _pixels(mark: Mark) -> Array:
    if isinstance(mark.pixels, str):
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(mark.pixels.partition(",")[2]))))
    return np.asarray(mark.pixels)

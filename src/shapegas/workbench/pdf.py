"""A figure as the page laid it out, in the items of items.js, as a PDF with its fonts."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon, Rectangle
from PIL import Image

from shapegas.report.plotting import POINTS_PER_PIXEL, publishable

PIXELS_PER_INCH = 96


def as_pdf(sheet: Mapping[str, Any]) -> bytes:
    width, height = sheet["width"], sheet["height"]
    with publishable():
        figure, file = Figure((width / PIXELS_PER_INCH, height / PIXELS_PER_INCH)), io.BytesIO()
        ax = figure.add_axes((0, 0, 1, 1))
        _draw(ax, sheet["items"], None)
        ax.set(xlim=(0, width), ylim=(height, 0), aspect="auto")
        ax.set_axis_off()
        figure.savefig(file, format="pdf", dpi=384)
    return file.getvalue()


def _draw(ax: Axes, items: Sequence[Mapping[str, Any]], clip: Rectangle | None) -> None:
    for item in items:
        if item["kind"] == "clipped":
            x, y, width, height = item["box"]
            _draw(ax, item["items"], Rectangle((x, y), width, height, transform=ax.transData))
        else:
            artist = _artist(ax, item)
            artist.set_zorder(1)  # on one level, they lie in the order drawn
            artist.set_clip_path(clip)


def _artist(ax: Axes, item: Mapping[str, Any]) -> Artist:
    if item["kind"] == "text":
        return ax.text(
            item["x"],
            item["y"],
            item["words"],
            color=item["fill"],
            fontsize=POINTS_PER_PIXEL * item["size"],
            ha=("left", "center", "right")[round(2 * item["align"])],
            rotation=90 * bool(item.get("upright")),
            rotation_mode="anchor",
            parse_math=False,
        )
    if item["kind"] == "image":
        data = base64.b64decode(item["source"].partition(",")[2])
        x, y, width, height = item["box"]
        pixels = np.asarray(Image.open(io.BytesIO(data), formats=["PNG", "JPEG"]).convert("RGBA"))
        return ax.imshow(pixels, extent=(x, x + width, y + height, y), interpolation="none")
    ink: dict[str, Any] = {"fc": item.get("fill") or "none", "ec": item.get("stroke") or "none"}
    ink |= {"lw": POINTS_PER_PIXEL * item["width"], "alpha": item["opacity"], "joinstyle": "round"}
    if item["kind"] == "circle":
        return ax.add_artist(Circle((item["x"], item["y"]), item["radius"], **ink))
    points = [point[:2] for point in item["points"]]
    return ax.add_artist(Polygon(points, closed=bool(item.get("closed")), capstyle="round", **ink))

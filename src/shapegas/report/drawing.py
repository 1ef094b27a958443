"""A figure as plain data. The page's script and `plotting` each draw these same records."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from shapegas.arrays import Array


@dataclass(frozen=True, eq=False)
class Mark:
    """One of five kinds, with sizes in pixels; `colour` is that of lines and edges.

    A "shape" has landmarks, joined as its `Style` says, with dots of radius `dots`; `values` from 0
    to 1 colour it along `stops`. "lines" has a stack of polylines, and "dots" has points, and
    "labels" has words for them. A "picture" has two points, its top left and bottom right corners.
    """

    kind: str
    points: Array = field(default_factory=lambda: np.empty(0))
    colour: str | None = None
    fill: str | None = None
    size: float = 1
    opacity: float | None = None
    symbol: str | None = None
    dots: float | None = None
    values: Array | None = None
    stops: Sequence[str] | None = None
    pixels: Array | str | None = None  # RGB bytes, or the data URL of a photo
    smooth: bool | None = None
    labels: Sequence[str] | None = None


@dataclass(frozen=True)
class Panel:
    marks: Sequence[Mark]
    title: str = ""


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]] | None = None


@dataclass(frozen=True)
class Swatch:
    label: str
    fill: str
    symbol: str = "o"
    colour: str = "#ffffff"


@dataclass(frozen=True)
class Key:
    """A list of symbols, or a bar of colours that run from `low` to `high`."""

    title: str = ""
    entries: Sequence[Swatch] = ()
    stops: Sequence[str] | None = None
    low: float = 0
    high: float = 1


@dataclass(frozen=True)
class Drawing:
    """Panels of shapes at one scale or, with `axes`, one chart.

    A line has fewer than `columns` panels where they would be under `narrowest` pixels wide.
    `variant` tells apart the drawings of one figure, such as those for each group column.
    """

    name: str
    panels: Sequence[Panel]
    columns: int = 1
    narrowest: int = 1
    axes: tuple[Axis, Axis] | None = None
    aspect: float | None = None  # height over width
    equal: bool | None = None  # whether both axes have one scale
    key: Key | None = None
    variant: str = ""

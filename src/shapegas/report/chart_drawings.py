"""The figures that have axes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shapegas.arrays import Array
from shapegas.report import palette
from shapegas.report.colouring import Colouring
from shapegas.report.drawing import Axis, Drawing, Key, Mark, Panel, Swatch
from shapegas.report.shape_drawings import evenly, mode_name
from shapegas.report.style import Style
from shapegas.report.trends import regress
from shapegas.results.study import Study
from shapegas.statistics import spread

MOST_CORRELATED = 300  # coordinates
MOST_REGRESSED = 2000  # dots
USUAL_SHARE = 0.95
SMALL_SHAPES = np.array([7, 5])  # across and up the morphospace


def modes_for_usual_share(study: Study) -> int:
    return len(study.model.linear.truncate(USUAL_SHARE).modes)


def morphospace(
    study: Study,
    style: Style,
    shown: Sequence[int],
    by: Colouring,
    shapes: bool = True,
    around: str = "none",
) -> Drawing:
    """The page makes its own as the reader chooses; this one stands still. With only one mode,
    everything lies at 0 on the second axis."""
    linear, shown = study.model.linear, list(shown)
    plotted = study.included | (study.included.sum() < 3)
    lacking = (0, 2 - len(shown))
    scores = np.pad(study.scores[:, shown], [(0, 0), lacking])[plotted]
    usual = np.pad(2 * linear.deviations[shown], lacking)
    low, high = np.minimum(scores.min(axis=0), -usual), np.maximum(scores.max(axis=0), usual)
    cell = 1.12 * ((high - low) / SMALL_SHAPES).max()
    low, high = (low + high - cell * SMALL_SHAPES) / 2, (low + high + cell * SMALL_SHAPES) / 2
    marks = [Mark("lines", np.array([[[-9, 0], [9, 0]], [[0, -9], [0, 9]]]), palette.FAINT)]
    if shapes:
        middles = low + cell * (np.array(list(np.ndindex(*SMALL_SHAPES))) + 0.5)
        moves = np.tensordot(middles[:, : len(shown)], linear.modes[shown], axes=1)
        seen = (linear.mean + moves) @ style.view.T
        seen *= 0.85 * cell / np.ptp(seen, axis=1).max()
        seen[..., :2] += middles[:, None]
        marks += [replace(style.small, points=points) for points in seen]
    codes = by.codes[plotted]
    for code, swatch in enumerate(
        by.classes[:-1] if by.numbers is None and around != "none" else ()
    ):
        if (rim := _rim(scores[codes == code], around)) is not None:
            marks.append(Mark("lines", rim[None], fill=swatch.fill, opacity=0.12))
            marks.append(Mark("lines", rim[None], swatch.fill))
    marks += specimen_dots(scores, by, np.flatnonzero(plotted))
    x, y, *_ = [*(mode_name(linear, mode) for mode in shown), ""]
    axes = Axis(x, low[0], high[0]), Axis(y, low[1], high[1])
    return Drawing("morphospace", [Panel(marks)], axes=axes, equal=True, key=by.key)


def regression(study: Study, by: Colouring, groups: Colouring) -> Drawing | None:
    """Each specimen's score along the slope of shape on a measurement, coloured by `groups`."""
    if (line := regress(study, by)) is None:
        return None
    steepness = float(np.linalg.norm(line.slope))
    direction = line.slope / (steepness or 1)
    scores = np.tensordot(study.aligned, direction)[line.rows] - np.vdot(line.middle, direction)
    across = np.log(line.measured) if line.logarithmic else line.measured
    shown, ends = evenly(len(across), MOST_REGRESSED), [across.argmin(), across.argmax()]
    fitted = np.column_stack([across, steepness * line.offsets])[None, ends]
    marks = [
        Mark("lines", fitted, colour=palette.GREY, size=1.2),
        *specimen_dots(np.column_stack([across, scores])[shown], groups, line.rows[shown]),
    ]
    name = f"{by.name} (natural logarithm)" if line.logarithmic else by.name
    axes = spanning(name, across), spanning("Regression score", scores)
    return Drawing(
        "regression", [Panel(marks)], axes=axes, aspect=0.8, key=groups.key, variant=by.name
    )


def scree(study: Study) -> Drawing:
    needed = modes_for_usual_share(study)
    shares = 100 * study.model.linear.shares[: int(np.clip(needed + 4, 10, 100))]
    count = len(shares)
    numbers = np.arange(1, count + 1)
    corners = [numbers[:, None] + [-0.38, -0.38, 0.38, 0.38], shares[:, None] * [0, 1, 1, 0]]
    bars, totals = np.stack(corners, axis=2), np.column_stack([numbers, shares.cumsum()])
    level = np.array([[0, count + 1], [100 * USUAL_SHARE] * 2]).T
    marks = [
        Mark("lines", level[None], colour=palette.FAINT),
        Mark("lines", bars[:needed], fill=palette.BLUE),
        Mark("lines", bars[needed:], fill=palette.FAINT),
        Mark("lines", totals[None], colour=palette.INK, size=1.2),
        Mark("dots", totals, fill=palette.INK, size=2.6 if count < 40 else 1.5),
    ]
    axes = _counting("Mode", count), Axis("Variance (%)", 0, 103)
    first = f"{needed} modes hold" if needed > 1 else "One mode holds"
    swatches = [Swatch(f"{first} 95%", palette.BLUE, "s"), Swatch("Running total", palette.INK)]
    return Drawing("scree", [Panel(marks)], axes=axes, aspect=1, key=Key(entries=swatches))


def correlation(study: Study) -> Drawing:
    count, dimensions = study.model.linear.mean.shape
    matrix = spread.correlation(study.model.linear, evenly(count, MOST_CORRELATED // dimensions))
    pixels = palette.ramp_pixels(palette.SIGNED, (matrix.round(2) + 1) / 2)
    edges = np.array([[[n, 0], [n, -dimensions]] for n in range(1, dimensions)])
    marks = [
        Mark("picture", np.array([[0, 0], [dimensions, -dimensions]]), pixels=pixels),
        Mark("lines", np.concatenate([edges, -edges[..., ::-1]]), colour=palette.INK, size=0.6),
    ]
    ticks = [(n + 0.5, name) for n, name in enumerate("xyz"[:dimensions])]
    axes = (
        Axis("Coordinates, in landmark order", 0, dimensions, ticks),
        Axis("", -dimensions, 0, [(-at, name) for at, name in ticks]),
    )
    key = Key("Correlation", stops=palette.SIGNED, low=-1, high=1)
    return Drawing("correlation", [Panel(marks)], axes=axes, aspect=1, key=key)


def quality(study: Study) -> Drawing | None:
    """The curves of `compare`, if it has measured them."""
    table = study.analyses["quality"].table if "quality" in study.analyses else None
    if not table:
        return None
    swatches = [Swatch("generalisation", palette.BLUE), Swatch("specificity", palette.RED, "^")]
    curves = np.array([np.column_stack([table["modes"], table[s.label]]) for s in swatches])
    marks = []
    for swatch, curve in zip(swatches, curves):
        marks.append(Mark("lines", curve[None], swatch.fill, size=1.4))
        marks.append(Mark("dots", curve, fill=swatch.fill, size=2.8, symbol=swatch.symbol))
    errors = Axis("Procrustes distance", 0, 1.08 * curves[..., 1].max())
    axes = _counting("Modes kept", curves.shape[1]), errors
    return Drawing("quality", [Panel(marks)], axes=axes, aspect=0.7, key=Key(entries=swatches))


def _rim(points: Array, kind: str) -> Array | None:
    """The convex hull, or the ellipse that holds 95% of a normal distribution like the points'."""
    from scipy.spatial import ConvexHull

    if len(points) < 3:
        return None
    if kind == "hulls":
        corners = ConvexHull(points, qhull_options="QJ").vertices
        return points[[*corners, corners[0]]]
    variances, axes = np.linalg.eigh(np.cov(points.T))
    turn = np.linspace(0, 2 * np.pi, 61)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    return points.mean(axis=0) + circle * np.sqrt(-2 * np.log(0.05) * variances.clip(0)) @ axes.T


def specimen_dots(points: Array, by: Colouring, rows: Array) -> list[Mark]:
    size, codes, marks = float(np.clip(13 / len(points) ** 0.22, 1.6, 5)), by.codes[rows], []
    for code in np.unique(codes):
        swatch = by.classes[code]
        rim = swatch.colour if size > 3 else None
        marks += [Mark("dots", points[codes == code], rim, swatch.fill, size, symbol=swatch.symbol)]
    return marks


def spanning(label: str, values: Array) -> Axis:
    margin = 0.06 * np.ptp(values) or 1
    return Axis(label, float(values.min() - margin), float(values.max() + margin))


def _counting(label: str, count: int) -> Axis:
    step = next((step for step in (1, 2, 5) if count <= 12 * step), 10)
    return Axis(label, 0.3, count + 0.7, [(n, str(n)) for n in range(step, count + 1, step)])

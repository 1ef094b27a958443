"""The figures that show shapes. Modes are counted from 0 here, and named from PC1."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.spline import thin_plate_warp
from shapegas.models import LinearModel
from shapegas.models.base import LIMIT
from shapegas.report import palette
from shapegas.report.colouring import Colouring
from shapegas.report.drawing import Drawing, Key, Mark, Panel
from shapegas.report.style import Style
from shapegas.report.trends import regress
from shapegas.results.study import Study
from shapegas.statistics import spread

MOST_SCATTERED = 18_000  # dots
MOST_MARKED = 150  # ellipses or arrows
MOST_KNOTS = 600  # of a grid's spline, whose cost is their cube
MOST_MEANS = 12
GRID_CELLS = 14
MINUS = "\N{MINUS SIGN}"


def mode_name(linear: LinearModel, mode: int) -> str:
    return f"PC{mode + 1} ({linear.shares[mode]:.1%})"


def evenly(count: int, most: int) -> Array:
    """Up to `most` indices, spread over `count`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def scatter(study: Study, style: Style) -> Drawing:
    linear, rows = study.model.linear, np.flatnonzero(study.included | ~study.included.any())
    rows = rows[evenly(len(rows), max(3, MOST_SCATTERED // len(linear.mean)))]
    points = np.concatenate(study.aligned[rows])
    size = float(np.clip(45 / np.sqrt(len(points)), 0.9, 2.2))
    cloud = Mark("dots", points, fill=palette.BLUE, size=size, opacity=0.38)
    mean = replace(style.plain, points=linear.mean, colour=palette.INK, size=1.3)
    marked = evenly(len(linear.mean), MOST_MARKED)
    turn = np.linspace(0, 2 * np.pi, 25)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    rims = linear.mean[marked, None] + circle @ spread.ellipses(linear)[marked, :2]
    rings = Mark("lines", rims, colour=palette.BLUE, size=0.8, opacity=0.8)
    total = study.included.sum()
    title = f"{len(rows):,} of {total:,} specimens" if len(rows) < total else "Specimens"
    panels = [
        Panel([mean, cloud] if len(style.faces) else [cloud, mean], title),
        Panel([mean, rings], "One standard deviation"),
    ]
    return Drawing("scatter", panels, columns=2, narrowest=240)


def along_modes(linear: LinearModel, shown: Sequence[int]) -> dict[str, Points]:
    """By title: for each mode, the mean and its two limits."""
    shapes = {}
    for mode in shown:
        shapes[f"PC{mode + 1}, {MINUS}3 SD"] = _along(linear, mode, -LIMIT)
        shapes[f"{mode_name(linear, mode)}, mean"] = linear.mean
        shapes[f"PC{mode + 1}, +3 SD"] = _along(linear, mode, LIMIT)
    return shapes


def modes(study: Study, style: Style, shown: Sequence[int]) -> Drawing:
    linear = study.model.linear
    shapes = along_modes(linear, shown)
    if len(style.faces):
        return replace(_differences("modes", style, linear.mean, shapes), columns=3, narrowest=1)
    panels = [
        Panel([*_behind(style, linear.mean, shape), replace(style.plain, points=shape)], title)
        for title, shape in shapes.items()
    ]
    return Drawing("modes", panels, columns=3)


def arrows(study: Study, style: Style, shown: Sequence[int]) -> Drawing:
    linear = study.model.linear
    marked = evenly(len(linear.mean), MOST_MARKED if style.guessed or len(style.faces) else 72)
    mean = replace(style.plain, points=linear.mean, colour=palette.GREY, size=1.3)
    panels = []
    for mode in shown:
        lines = _arrow_lines(linear.mean[marked], _along(linear, mode, LIMIT)[marked], style.view)
        marks = [mean, Mark("lines", lines, colour=palette.RED, size=1.1)]
        panels.append(Panel(marks, mode_name(linear, mode)))
    return Drawing("arrows", panels, columns=3, narrowest=240)


def grids(study: Study, style: Style, shown: Sequence[int]) -> Drawing:
    linear = study.model.linear
    lines, knots = _grid_lines(linear.mean, style.view[:2]), evenly(len(linear.mean), MOST_KNOTS)
    panels = []
    for mode in shown:
        for sign, score in ((MINUS, -2), ("+", 2)):
            shape = _along(linear, mode, score)
            bent = thin_plate_warp(linear.mean[knots], shape[knots], np.concatenate(lines))
            grid = Mark("lines", bent.reshape(lines.shape), colour=palette.GREY, size=0.5)
            over = replace(style.plain, points=shape)
            marks = [over, grid] if len(style.faces) else [grid, over]
            panels.append(Panel(marks, f"PC{mode + 1}, {sign}2 SD"))
    return Drawing("grids", panels, columns=2)


def group_means(study: Study, style: Style, by: Colouring) -> Drawing | None:
    """For a column of groups, unless it has fewer than two or no group has two specimens."""
    counts = np.bincount(by.codes[study.included], minlength=len(by.classes))[:-1]
    codes = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_MEANS, np.count_nonzero(counts))])
    if by.numbers is not None or len(codes) < 2 or counts.max() < 2:
        return None
    members = study.included & (by.codes == codes[:, None])
    means = np.tensordot(members / counts[codes, None], study.aligned, axes=1)
    titles = [f"{by.classes[code].label} (n = {counts[code]:,})" for code in codes]
    mean = study.model.linear.mean
    drawing = _differences("group-means", style, mean, dict(zip(titles, means)), enlarge=True)
    if not len(style.faces) and len(codes) <= len(palette.GROUPS):
        swatches = [replace(by.classes[code], symbol="o") for code in codes]
        overlaid = [replace(style.plain, points=m, colour=s.fill) for m, s in zip(means, swatches)]
        key = replace(drawing.key or Key(), entries=swatches)
        drawing = replace(
            drawing, panels=[Panel(overlaid, "All, true to scale"), *drawing.panels], key=key
        )
    return replace(drawing, variant=by.name, columns=3 if len(drawing.panels) in (5, 6, 9) else 4)


def trend(study: Study, style: Style, by: Colouring) -> Drawing | None:
    """The shapes that a regression on a measurement predicts at the two ends of its range."""
    if (line := regress(study, by)) is None:
        return None
    shapes = {
        f"{by.name} {_short(line.measured[end])}": line.middle + line.offsets[end] * line.slope
        for end in (line.offsets.argmin(), line.offsets.argmax())
    }
    drawing = _differences("trend", style, line.middle, shapes, enlarge=True)
    wide, tall = np.ptp(line.middle @ style.view[:2].T, axis=0)
    return replace(drawing, variant=by.name, columns=1 if wide > 1.3 * tall else 2)


def effect_map(study: Study, style: Style, contrast: str) -> Drawing:
    """The mean, coloured by the effect; and again, only where that is significant."""
    moves, p = study.maps[contrast].T
    most, is_signed = float(np.abs(moves).max()) or 1.0, bool((moves < 0).any())
    stops = palette.IN_AND_OUT if is_signed else palette.AMOUNT
    low, shape = -most * is_signed, replace(style.heat, points=study.model.linear.mean, stops=stops)
    panels = [
        Panel([replace(shape, values=(shown - low) / (most - low))], title)
        for title, shown in ((contrast, moves), ("Where p ≤ 0.05", moves * (p <= 0.05)))
    ]
    unit = f" ({study.model.unit})" if study.model.unit else ""
    key = Key(f"{'Move outwards' if is_signed else 'Move'}{unit}", (), stops, low, most)
    return Drawing("map", panels, columns=2, narrowest=240, key=key, variant=contrast)


def _differences(
    name: str, style: Style, mean: Points, shapes: dict[str, Points], enlarge: bool = False
) -> Drawing:
    """Coloured by each landmark's distance from the mean, or on a surface by its height above it.

    Slight moves may be enlarged.
    """
    moves = np.array(list(shapes.values())) - mean
    lengths = np.linalg.norm(moves, axis=2)
    longest = float(lengths.max()) or 1.0
    visible = 0.06 * np.ptp(mean, axis=0).max()
    times = max((n for n in (2, 3, 5) if enlarge and n * longest < visible), default=1)
    key = Key("Distance from the mean", stops=style.heat.stops, high=longest)
    if style.normals is not None:
        lengths = np.einsum("snd,nd->sn", moves, style.normals)
        most = float(np.abs(lengths).max()) or 1.0
        key = Key("Inside or outside the mean", stops=style.heat.stops, low=-most, high=most)
    panels = []
    for title, move, length in zip(shapes, moves, lengths):
        values = (length - key.low) / (key.high - key.low)
        shape = replace(style.heat, points=mean + times * move, values=values)
        panels.append(Panel([*_behind(style, mean, mean + times * move), shape], title))
    if times > 1:
        key = replace(key, title=f"{key.title} (drawn {times} times larger)")
    return Drawing(name, panels, columns=4, narrowest=160, key=key)


def _short(number: float) -> str:
    return f"{number:.4g}" if abs(number) < 1000 else f"{number:.0f}"


def _along(linear: LinearModel, mode: int, deviations: float) -> Points:
    return linear.mean + deviations * linear.deviations[mode] * linear.modes[mode]


def _behind(style: Style, mean: Points, shape: Points) -> list[Mark]:
    """The mean, with each landmark's path if there is no outline. Surfaces and clouds hide both."""
    moves = Mark("lines", np.stack([mean, shape], axis=1), colour=palette.GREY)
    if not style.runs:
        return []
    ghost = replace(style.ghost, points=mean)
    return [ghost, moves] if style.guessed else [ghost]


def _arrow_lines(tails: Points, tips: Points, view: Array) -> Array:
    """Each arrow as one line: tail, tip, one barb, tip, the other barb."""
    shafts = tips - tails
    lengths = np.maximum(np.linalg.norm(shafts, axis=1, keepdims=True), 1e-12)
    back = shafts * np.minimum(0.35, 0.018 * np.ptp(tails, axis=0).max() / lengths)
    aside = 0.45 * (back @ view[:2].T) @ np.array([view[1], -view[0]])
    return np.stack([tails, tips, tips - back + aside, tips, tips - back - aside], axis=1)


def _grid_lines(mean: Points, plane: Array) -> Array:
    """The lines of a square grid round the shape; in 3D, in its broadest plane."""
    flat = mean @ plane.T
    step = np.ptp(flat, axis=0).max() / GRID_CELLS
    cells = np.ceil(np.ptp(flat, axis=0) / step).astype(int) + 1
    low = (flat.min(axis=0) + flat.max(axis=0) - step * cells) / 2
    share = np.linspace(0, 1, 3 * GRID_CELLS)[:, None]
    across = [[0, row] + share * [cells[0], 0] for row in range(cells[1] + 1)]
    upright = [[column, 0] + share * [0, cells[1]] for column in range(cells[0] + 1)]
    return (low + step * np.array(across + upright)) @ plane

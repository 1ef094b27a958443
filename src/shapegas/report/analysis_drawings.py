"""The charts of `compare`, as drawings."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from shapegas.report import palette
from shapegas.report.chart_drawings import spanning, specimen_dots
from shapegas.report.colouring import by_group
from shapegas.report.drawing import Axis, Drawing, Key, Mark, Panel, Swatch
from shapegas.results.analyses import Chart
from shapegas.results.study import Study

BARS = 30


def charts_of(study: Study, name: str) -> Iterator[Drawing]:
    """One for each question that has this analysis, the latest first."""
    for analyses in (study.analyses, *(one.analyses for one in study.questions)):
        if name in analyses and (chart := analyses[name].chart):
            drawing = _of_points(chart) if chart.shuffled is None else _of_shuffles(chart)
            yield replace(drawing, name=name.replace("_", "-"), variant=analyses[name].question)


def _of_points(chart: Chart) -> Drawing:
    by = by_group("", chart.groups or ["all"] * len(chart.points))
    colours = {swatch.label: swatch.fill for swatch in by.classes[:-1]}
    marks = specimen_dots(chart.points, by, np.arange(len(chart.points)))
    if chart.path_groups:
        marks = [replace(mark, opacity=0.45) for mark in marks]
        for path, group in zip(chart.paths, chart.path_groups):
            marks.append(Mark("lines", path[None], colours.get(group, palette.GREY), size=2.4))
            if chart.equal:  # a trajectory, which starts at its hollow point
                marks.append(Mark("dots", path, palette.INK, colours.get(group), size=5))
                marks.append(Mark("dots", path[:1], palette.INK, "#ffffff", size=5))
    elif chart.paths:
        marks.insert(0, Mark("lines", np.array(chart.paths), palette.GREY))
    if chart.names:
        marks.append(Mark("labels", chart.points, labels=chart.names))
    every = np.vstack([chart.points, *chart.paths])
    x, y = spanning(chart.x, every[:, 0]), spanning(chart.y, every[:, 1])
    if chart.names:
        x = replace(x, high=x.high + (x.high - x.low) / 5)
    if chart.rows:
        y = Axis("", -0.6, len(chart.rows) - 0.4, [])
    key = by.key if chart.groups else None
    return Drawing("", [Panel(marks)], axes=(x, y), aspect=0.75, equal=chart.equal, key=key)


def _of_shuffles(chart: Chart) -> Drawing:
    assert chart.shuffled is not None
    observed = chart.shuffled[0]
    counts, edges = np.histogram(
        chart.shuffled[1:], BARS, (chart.shuffled.min(), chart.shuffled.max())
    )
    across = np.column_stack([edges[:-1], edges[:-1], edges[1:], edges[1:]])
    bars, top = np.stack([across, counts[:, None] * [0, 1, 1, 0]], axis=2), 1.08 * counts.max()
    marks = [
        Mark("lines", bars.astype(float), fill=palette.FAINT),
        Mark("lines", np.array([[[observed, 0], [observed, top]]]), palette.RED, size=2),
    ]
    key = Key(
        entries=[Swatch("observed", palette.RED, "s"), Swatch("by chance", palette.FAINT, "s")]
    )
    axes = spanning(chart.x, chart.shuffled), Axis(chart.y, 0, float(top))
    return Drawing("", [Panel(marks)], axes=axes, aspect=0.75, key=key)

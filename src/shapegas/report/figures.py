"""The report's figures, as Matplotlib functions.

Each takes a study or its folder, draws on `ax` or in a new figure, and returns the axes. Modes are
numbered as in the tables, from 1. 3D shapes are drawn on ordinary axes, from their broadest side.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from os import PathLike
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shapegas.errors import ShapegasError, require_choice, require_range
from shapegas.formats import match_names
from shapegas.report import chart_drawings, shape_drawings
from shapegas.report.analysis_drawings import charts_of
from shapegas.report.colouring import Colouring, colourings, first_groups
from shapegas.report.drawing import Drawing, Mark, Panel
from shapegas.report.plates import plates_of
from shapegas.report.plotting import plot, publishable
from shapegas.report.style import Style, specimen_view, style_of
from shapegas.report.thumbnails import MOST_BYTES, thumbnails
from shapegas.results.store import load
from shapegas.results.study import Study
from shapegas.runtime.publish import publishing
from shapegas.runtime.workers import SERIAL

Source = Study | str | PathLike[str]
Modes = int | Sequence[int] | None

INCHES = (7.2, 6.0)  # the width of a journal's page


def morphospace(
    study: Source,
    x: int = 1,
    y: int | None = None,
    *,
    by: str | None = None,
    shapes: bool = True,
    around: str = "none",
    labels: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Scores on two modes, coloured `by` a group column, over the shapes that lie across them.

    `around` each group go "hulls" or 95% "ellipses". With `labels`, the specimens are named.
    """
    require_choice("around", around, ("none", "hulls", "ellipses"))
    study, style = _opened(study)
    shown = _indices(study, (x,), 1) + ([] if y is None else _indices(study, y, 1))
    shown += [mode for mode in _indices(study, None, 2) if mode not in shown]
    drawing = chart_drawings.morphospace(
        study, style, shown[:2], _columns(study, by)[0], shapes, around
    )
    if labels:
        points = np.pad(
            study.scores[study.included][:, shown[:2]], ((0, 0), (0, 2 - len(shown[:2])))
        )
        names = Mark("labels", points, labels=list(compress(study.names, study.included)))
        drawing = replace(drawing, panels=[Panel([*drawing.panels[0].marks, names])])
    return _plot(drawing, style, ax)


def analysis(study: Source, name: str, *, ax: Axes | None = None) -> Axes:
    """The chart of one of `compare`'s tables, such as "canonical_variates" or "pls"."""
    study, style = _opened(study)
    require_choice("the name", name, [key for key, one in study.analyses.items() if one.chart])
    return _plot(next(charts_of(study, name)), style, ax)


def scatter(study: Source, *, ax: Axes | None = None) -> Axes:
    """The aligned landmarks and their mean, beside ellipses of one standard deviation."""
    study, style = _opened(study)
    return _plot(shape_drawings.scatter(study, style), style, ax)


def modes(study: Source, modes: Modes = None, *, ax: Axes | None = None) -> Axes:
    """The mean, and three standard deviations to either side; by default for three modes."""
    study, style = _opened(study)
    return _plot(shape_drawings.modes(study, style, _indices(study, modes, 3)), style, ax)


def arrows(study: Source, modes: Modes = None, *, ax: Axes | None = None) -> Axes:
    """Eigenvectors as arrows on the mean; by default for three modes."""
    study, style = _opened(study)
    return _plot(shape_drawings.arrows(study, style, _indices(study, modes, 3)), style, ax)


def grids(study: Source, modes: Modes = None, *, ax: Axes | None = None) -> Axes:
    """Thin-plate deformation grids at two standard deviations; by default for two modes."""
    study, style = _opened(study)
    return _plot(shape_drawings.grids(study, style, _indices(study, modes, 2)), style, ax)


def scree(study: Source, *, ax: Axes | None = None) -> Axes:
    """Each mode's share of the variance, and their running total."""
    study, style = _opened(study)
    _indices(study, None, 1)
    return _plot(chart_drawings.scree(study), style, ax)


def correlation(study: Source, *, ax: Axes | None = None) -> Axes:
    """The correlation matrix of the coordinates: every x, then every y."""
    study, style = _opened(study)
    _indices(study, None, 1)
    return _plot(chart_drawings.correlation(study), style, ax)


def group_means(study: Source, by: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The mean shape of each group in a column, and where it differs from the model's."""
    return _of_column(shape_drawings.group_means, "two or more groups", study, by, ax)


def trend(study: Source, by: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Shapes predicted at the least and the greatest of a numeric column, or "Centroid size"."""
    return _of_column(shape_drawings.trend, "a measurement", study, by, ax)


def regression(study: Source, by: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Each specimen's regression score against a numeric column, or "Centroid size"."""

    def draw(study: Study, _: Style, column: Colouring) -> Drawing | None:
        return chart_drawings.regression(study, column, first_groups(colourings(study)))

    return _of_column(draw, "a measurement", study, by, ax)


def quality(study: Source, *, ax: Axes | None = None) -> Axes:
    """Generalisation and specificity against the number of modes, as `compare` measured them."""
    study, style = _opened(study)
    if drawing := chart_drawings.quality(study):
        return _plot(drawing, style, ax)
    raise ShapegasError("the study has no quality curves: run compare with --quality first")


def specimen(study: Source, name: str, *, ax: Axes | None = None) -> Axes:
    """One specimen's landmarks, coloured in order, over its photo if it has one."""
    study, style = _opened(study)
    found = match_names([name], study.names)
    if not found:
        raise ShapegasError(f"no specimen is named {name}")
    row = study.names.index(found[name])
    points = study.landmarks[row]
    photos = thumbnails(
        {0: replace(study.specimens[row], landmarks=points)}, MOST_BYTES, False, SERIAL
    )
    shape = replace(style.along, points=points, fill=None if photos else style.along.fill)
    drawing = Drawing("specimen", [Panel([*photos.values(), shape], found[name])])
    return _plot(drawing, replace(style, view=specimen_view(study, style, row)), ax)


def save_all(
    study: Source, out: str | PathLike[str], format: str = "pdf", *, overwrite: bool = False
) -> list[Path]:
    """Write every figure of the report into a folder, as "pdf", "svg" or "png"."""
    require_choice("format", format, ("pdf", "svg", "png"))
    study, style = _opened(study)
    columns = _columns(study, None)
    plates = [drawings for _, drawings in plates_of(study, style, columns)]
    if shown := range(len(study.model.linear.modes))[:2]:
        plates.insert(0, [chart_drawings.morphospace(study, style, shown, columns[0])])
    named = {
        f"{drawing.name}{f'-{number}' * (number > 1)}.{format}": drawing
        for drawings in plates
        for number, drawing in enumerate(drawings, start=1)
    }
    with publishing(Path(out), overwrite) as scratch, publishable():
        for name, drawing in named.items():
            figure = Figure(INCHES)
            plot(drawing, style, figure.add_axes((0, 0, 1, 1)))
            figure.savefig(scratch / name, dpi=300, bbox_inches="tight")
    return [Path(out) / name for name in named]


def _opened(source: Source) -> tuple[Study, Style]:
    study = load(source)
    return study, style_of(study)


def _plot(drawing: Drawing, style: Style, ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=INCHES, layout="constrained").add_subplot()
    return plot(drawing, style, ax)


def _indices(study: Study, numbers: Modes, usual: int) -> list[int]:
    count = len(study.model.linear.modes)
    if not count:
        raise ShapegasError("the specimens all have the same shape, so there are no modes to draw")
    if numbers is None:
        return list(range(min(usual, count)))
    numbers = np.atleast_1d(numbers).tolist()
    for number in numbers:
        require_range("a mode", number, 1, count)
    return [number - 1 for number in numbers]


def _columns(study: Study, name: str | None) -> list[Colouring]:
    columns = list(colourings(study))
    if name is not None:
        require_choice("by", name, [column.name for column in columns])
    return [column for column in columns if name in (None, column.name)]


def _of_column(
    draw: Callable[[Study, Style, Colouring], Drawing | None],
    needs: str,
    source: Source,
    name: str | None,
    ax: Axes | None,
) -> Axes:
    study, style = _opened(source)
    for column in _columns(study, name):
        if drawing := draw(study, style, column):
            return _plot(drawing, style, ax)
    raise ShapegasError(f"{f'{name} does not hold' if name else 'no column holds'} {needs}")

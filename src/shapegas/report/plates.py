"""The table of the report's fixed figures. A new one is a function and a row."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from shapegas.report import chart_drawings, portraits, shape_drawings
from shapegas.report.analysis_drawings import charts_of
from shapegas.report.colouring import Colouring, colourings, first_groups
from shapegas.report.drawing import Drawing
from shapegas.report.style import Style
from shapegas.results.study import Study
from shapegas.statistics.files import TITLES

MOST_VARIANTS = 6  # and fewer for shapes of more than ORDINARY_SIZE coordinates
ORDINARY_SIZE = 1_600

Draw = Callable[[Study, Style, Sequence[Colouring]], Iterable[Drawing | None]]


@dataclass(frozen=True)
class Plate:
    title: str
    caption: str
    draw: Draw
    wide: bool = False


def plates_of(
    study: Study, style: Style, columns: Sequence[Colouring]
) -> list[tuple[Plate, list[Drawing]]]:
    """Each figure that this study has something to show in, with its variants."""
    plates = PLATES if len(study.model.linear.modes) else PLATES[len(CHARTS) :][:1]
    drawn = (filter(None, plate.draw(study, style, columns)) for plate in plates)
    most = max(1, MOST_VARIANTS * ORDINARY_SIZE // max(study.landmarks[0].size, ORDINARY_SIZE))
    variants = (list(islice(drawings, most)) for drawings in drawn)
    return [(plate, drawings) for plate, drawings in zip(plates, variants) if drawings]


def _of_modes(draw: Callable[[Study, Style, Sequence[int]], Drawing | None], count: int) -> Draw:
    return lambda study, style, _: [
        draw(study, style, range(len(study.model.linear.modes))[:count])
    ]


def _of_columns(draw: Callable[[Study, Style, Colouring], Drawing | None]) -> Draw:
    return lambda study, style, columns: (draw(study, style, by) for by in columns)


def _regressions(study: Study, _: Style, columns: Sequence[Colouring]) -> Iterable[Drawing | None]:
    groups = first_groups(colourings(study))
    return (chart_drawings.regression(study, by, groups) for by in columns)


def _of_analysis(name: str) -> Draw:
    return lambda study, *_: charts_of(study, name)


CHARTS = {
    "size_anova": "Each specimen's size.",
    "allometry": "Each group's own slope, seen along the slope that they have in common.",
    "trajectories": "Each group's mean shapes, in order from the hollow one.",
    "canonical_variates": "Each specimen lies on axes that were found without it.",
    "between_groups": "As for canonical variates, but distances are Procrustes distances.",
    "pls": "The first pair of axes. They are fitted, so even chance gives some correlation.",
    "modularity": "If they are modules, their ratio is lower than that of random divisions.",
    "integration": "The first two modules, on their first pair of axes.",
    "phylogenetic_signal": "Against that of species that were shuffled among the tips.",
    "phylomorphospace": "The species' mean shapes, joined through their estimated ancestors.",
    "symmetry": "How far each specimen's asymmetry departs from the mean asymmetry.",
    "measurements": "Width against length.",
    "fourier": "How much of the outlines each harmonic holds.",
}

PLATES = (
    *(Plate(TITLES[name], caption, _of_analysis(name)) for name, caption in CHARTS.items()),
    Plate(
        "Aligned specimens and their mean",
        "The landmarks after Procrustes alignment, and an ellipse for the spread of each.",
        lambda study, style, _: [shape_drawings.scatter(study, style)],
        wide=True,
    ),
    Plate(
        "Modes of variation",
        "The mean, and the shapes three standard deviations to either side of it.",
        _of_modes(shape_drawings.modes, 3),
    ),
    Plate(
        "The mean picture along the modes",
        "The average of the photos, each bent to the mean shape; and that, bent along each mode.",
        _of_modes(portraits.along_the_modes, 3),
        wide=True,
    ),
    Plate(
        "Deformation grids",
        "A square grid on the mean, bent by the thin-plate spline that takes it to each shape.",
        _of_modes(shape_drawings.grids, 2),
    ),
    Plate(
        "Eigenvectors",
        "Where landmarks move from the mean, at plus three standard deviations.",
        _of_modes(shape_drawings.arrows, 3),
        wide=True,
    ),
    Plate(
        "Scree",
        "Each mode's share of the variance in shape.",
        lambda study, *_: [chart_drawings.scree(study)],
    ),
    Plate(
        "Correlation matrix",
        "Red coordinates rise together, and blue ones against each other.",
        lambda study, *_: [chart_drawings.correlation(study)],
    ),
    Plate(
        "Group means",
        f"The mean shapes of the groups, up to the {shape_drawings.MOST_MEANS} largest, coloured "
        "by how they differ from the overall mean. The compare command tests whether they differ.",
        _of_columns(shape_drawings.group_means),
        wide=True,
    ),
    Plate(
        "Where the shape differs",
        "The effect of each term at every point. Its p values are corrected over the whole shape.",
        lambda study, style, _: (shape_drawings.effect_map(study, style, c) for c in study.maps),
        wide=True,
    ),
    Plate(
        "Regression of shape",
        "Each specimen's place along the direction in which shape changes with a measurement. That "
        "direction is fitted, so even chance gives a slope: the compare command tests it.",
        _regressions,
    ),
    Plate(
        "Trends in shape",
        "The shapes that the regression predicts at the two ends of the measurement's range.",
        _of_columns(shape_drawings.trend),
    ),
    Plate(
        "Model quality",
        "Generalisation is the error on specimens left out; specificity, the distance from sampled "
        "shapes to the nearest real one. Lower is better.",
        lambda study, *_: [chart_drawings.quality(study)],
        wide=True,
    ),
)

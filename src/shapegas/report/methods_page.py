"""The page of `evaluate`: the figures, then each method's landmarks on the same specimens."""

import numpy as np

from shapegas.arrays import Points
from shapegas.geometry.curves import resample
from shapegas.report.palette import LOOP, ramp
from shapegas.report.shape_drawings import evenly
from shapegas.report.style import own_upward
from shapegas.report.tables import table_of
from shapegas.report.templates import render
from shapegas.results.evaluation import Evaluation
from shapegas.specimen import Specimen

SHOWN = 6  # specimens
MOST_DOTS = 200
DETAIL = 400  # points of an outline
SIDE = 1000  # of a picture, in its own units


def methods_page(evaluation: Evaluation) -> str:
    shown = [evaluation.specimens[row] for row in evenly(len(evaluation.specimens), SHOWN)]
    return render(
        "methods.html",
        evaluation=evaluation,
        table=table_of("Methods", evaluation.table),
        side=SIDE,
        outlines={one.name: _outline(one) for one in shown},
        dots={
            method: [_dots(one, placed[one.name]) if one.name in placed else [] for one in shown]
            for method, placed in evaluation.landmarks.items()
        },
    )


def _outline(specimen: Specimen) -> str:
    curve = specimen.curves[0]
    points = _fitted(specimen, resample(curve.points, DETAIL, curve.closed))
    return "M" + " ".join(f"{x} {y}" for x, y in points) + ("Z" if curve.closed else "")


def _dots(specimen: Specimen, landmarks: Points) -> list[tuple[list[int], str]]:
    points = _fitted(specimen, landmarks[evenly(len(landmarks), MOST_DOTS)])
    return list(zip(points, ramp(LOOP, len(points))))


def _fitted(specimen: Specimen, points: Points) -> list[list[int]]:
    """In a square picture of the specimen, whose y runs down."""
    low, high = specimen.curves[0].points.min(axis=0), specimen.curves[0].points.max(axis=0)
    offsets = (points - (low + high) / 2) / (high - low).max() * [1, -(own_upward(specimen) or 1)]
    return np.rint(SIDE * (0.5 + 0.9 * offsets)).astype(int).tolist()

"""One specimen's points as they now stand: a person's, or else the latest prediction."""

from typing import NamedTuple

from shapegas.edits import Edits
from shapegas.workbench.catalogue import Catalogue


class PredictedPoints(NamedTuple):
    """Of the named points, by label."""

    points: dict[str, list[float]]
    quality: float
    doubt: str = ""


class ShownPoint(NamedTuple):
    """Its `state` is placed, predicted, automatic, given, estimated or missing."""

    label: str
    place: list[float] | None
    state: str


def points_on(
    name: str, catalogue: Catalogue, edits: Edits, prediction: PredictedPoints | None
) -> dict[str, ShownPoint]:
    """By key, with the named points first."""
    taught = catalogue.taught(edits)
    points = {label: ShownPoint(label, None, "predicted") for label in taught}
    study, landmarks = catalogue.study, catalogue.landmarks(name)
    if study and landmarks is not None:
        usual = "given" if catalogue.kind == "landmarks" else "automatic"
        estimated = study.estimated[catalogue.rows[name]]
        for key, label, place, is_estimated in zip(
            catalogue.keys(edits), study.model.labels, landmarks.tolist(), estimated
        ):
            if key in points:
                points[key] = ShownPoint(label, place, "predicted")
            elif catalogue.kind != "examples":
                points[key] = ShownPoint(label, place, "estimated" if is_estimated else usual)
    for key, place in (prediction.points if prediction else {}).items():
        if key in taught:
            points[key] = ShownPoint(key, place, "predicted")
    for key, place in edits.points.get(name, {}).items():
        if key in points:
            points[key] = points[key]._replace(place=place, state="placed")
    for key in edits.missing.get(name, ()):
        if key in points:
            points[key] = points[key]._replace(state="missing")
    return points

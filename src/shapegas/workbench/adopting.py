"""What results already hold of a person's work, as edits: so that no rebuild forgets it."""

import re
from dataclasses import replace

import numpy as np

from shapegas.edits import Edits, NamedPoints
from shapegas.landmarking.wireframe import Wire
from shapegas.results.study import Study

STAND_INS = 5


def adopted(edits: Edits, study: Study) -> Edits:
    """With the anchors and exclusions that were given as options, and a model's first examples."""
    applied, filed = study.edits, study.filed
    points = {
        name: {
            label: point for label, point in own.items() if label not in filed.points.get(name, {})
        }
        for name, own in applied.points.items()
    }
    typed = Edits(
        {name: own for name, own in points.items() if own},
        tuple(name for name in applied.excluded if name not in filed.excluded),
        tuple(name for name in applied.kept if name not in filed.kept),
    )
    if study.model.kind == "examples" and not (filed.points or filed.examples):
        typed = replace(typed, examples=_first_examples(study))
    if study.model.kind in ("examples", "landmarks") and not filed.wireframe:
        typed = replace(typed, wireframe=_wireframe(study))
    return typed.overruled_by(edits)


def _first_examples(study: Study) -> NamedPoints:
    """A model of format version 1 does not say, so its surest fits stand in for them."""
    best = [row for row in np.argsort(-study.quality) if study.included[row]][:STAND_INS]
    fits = {str(study.specimens[row].photo.path): study.landmarks[row] for row in best}
    shapes = study.model.examples or fits
    return {path: dict(zip(study.model.labels, own.tolist())) for path, own in shapes.items()}


def _wireframe(study: Study) -> tuple[tuple[str, ...], ...]:
    """Its curves, whose semilandmarks must go on sliding; and any lines that were given."""
    labels, counts = study.model.labels, dict[tuple[str, str], str]()
    for label in labels:
        if found := re.fullmatch(r"(.+)\.([0-9]+)", label):
            ends = [(a, found[1][len(a) + 1 :]) for a in labels if found[1].startswith(f"{a}-")]
            counts |= {pair: found[2] for pair in ends if pair[1] in labels}
    curves = [(*ends, count) for ends, count in counts.items()]
    between = {label for a, b, count in curves for label in Wire(a, b, int(count)).between}
    links = study.model.links if curves or "--wireframe" in study.command else ()
    lines = [(labels[start], labels[end]) for start, end in links]
    return (*curves, *(line for line in lines if between.isdisjoint(line)))

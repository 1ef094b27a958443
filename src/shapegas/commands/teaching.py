"""From photos with landmarks to the study of those examples, whose model can place them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from shapegas.arrays import Array
from shapegas.commands.examples import checked
from shapegas.edits import Edits
from shapegas.errors import ShapegasError
from shapegas.geometry.plane import as_points
from shapegas.landmarking.appearance import texture_refinement
from shapegas.landmarking.appearance.model import Example
from shapegas.landmarking.checks.review import review
from shapegas.landmarking.examples.landmarker import examples_of
from shapegas.landmarking.given.landmarker import GivenLandmarker
from shapegas.landmarking.group import learn_landmarker, place_all
from shapegas.landmarking.wireframe import Wire, wires_of
from shapegas.options import LandmarkOptions, ModelOptions, ReadOptions
from shapegas.results.learning import learn_model
from shapegas.results.scoring import score_study
from shapegas.results.study import Study
from shapegas.runtime.workers import Workers
from shapegas.specimen import Entry, Specimen, require_enough, specimens_among


def taught(
    entries: list[Entry],
    edits: Edits,
    options: LandmarkOptions,
    workers: Workers,
    wireframe: Any = None,
    refine: bool = False,
) -> Study:
    entries = edits.applied_to(workers.map(checked, entries, "Reading"))
    clicked = {one.name: one.named_points for one in require_enough(entries, 1)}
    wires = wires_of(wireframe, list(dict.fromkeys(key for own in clicked.values() for key in own)))
    between = [label for wire in wires for label in wire.between]
    entries = [_without(e, set(between)) if isinstance(e, Specimen) else e for e in entries]
    given = GivenLandmarker.learn(specimens_among(entries), options, workers)
    entries, placements = place_all(given, entries, workers)
    specimens = specimens_among(entries)
    reviewed = review(specimens, placements, fewest=1)
    if not reviewed.included.any():
        raise ShapegasError("every photo was excluded")

    rows, labels = reviewed.included.nonzero()[0], given.layout.labels
    shapes = np.array([one.landmarks for one in placements])

    def examples() -> list[Specimen]:
        return [replace(specimens[row], landmarks=shapes[row], labels=labels) for row in rows]

    if refine:
        moved = texture_refinement.refine(*examples_of(given, examples()), workers)
        shapes[rows] = as_points(np.array(moved))
    if between:
        own = [clicked[specimens[row].name] for row in rows]
        curves = np.full((len(shapes), len(between), 2), np.nan)
        curves[rows] = _curves(wires, labels, examples_of(given, examples())[1], own, workers)
        shapes, labels = np.hstack([shapes, curves]), (*labels, *between)
    reviewed.placements[:] = [replace(p, landmarks=s) for p, s in zip(reviewed.placements, shapes)]

    landmarker = learn_landmarker("examples", examples(), options, workers)
    model, _ = learn_model(
        "examples",
        landmarker,
        specimens,
        reviewed,
        ReadOptions(),
        ModelOptions(),
        wireframe=wireframe,
    )
    photos = {row: specimens[row].photo for row in rows if not specimens[row].guessed}
    stored = {
        str(one.path): shapes[row] for row, one in photos.items() if one.path and not one.page
    }
    model = replace(model, examples=stored)
    return replace(score_study(model, entries, reviewed), remarks=landmarker.remarks, edits=edits)


def _without(specimen: Specimen, labels: set[str]) -> Specimen:
    kept = [row for row, label in enumerate(specimen.labels) if label not in labels]
    if specimen.landmarks is None or len(kept) == len(specimen.labels):
        return specimen
    own = tuple(specimen.labels[row] for row in kept)
    return replace(specimen, landmarks=specimen.landmarks[kept], labels=own)


def _curves(
    wires: Sequence[Wire],
    labels: Sequence[str],
    examples: Sequence[Example],
    clicked: Sequence[dict[str, Array]],
    workers: Workers,
) -> Array:
    """An example keeps the semilandmarks that it came with, as after a fit was corrected."""
    from shapegas.landmarking.examples.semilandmarks import traced

    curves = []
    for wire in (wire for wire in wires if wire.semilandmarks):
        ends = np.array([labels.index(wire.start), labels.index(wire.end)])
        points = as_points(traced(examples, ends, wire.semilandmarks, workers))
        for row, own in enumerate(clicked):
            if own.keys() >= set(wire.between):
                points[row] = [own[label] for label in wire.between]
        curves.append(points)
    return np.hstack(curves)

"""The parts' layouts and placements as those of the whole, and back."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from shapegas.landmarking.contract import Landmarker
from shapegas.landmarks import Layout, Placement

DEPARTURE = 256  # numbers, for each part


def joined_layout(landmarkers: Mapping[str, Landmarker]) -> tuple[Layout, dict[str, int]]:
    """With the landmark that each anchor holds. An anchor keeps its name; others get the part's."""
    layouts = [one.layout for one in landmarkers.values()]
    firsts = np.cumsum([0, *(len(one.labels) for one in layouts)])
    counts = [one.mesh_faces.max(initial=-1) + 1 for one in layouts]
    named = [(name, one, label) for name, one in landmarkers.items() for label in one.layout.labels]
    layout = Layout(
        tuple(
            label if label in one.held and not label.isdecimal() else f"{name}-{label}"
            for name, one, label in named
        ),
        tuple(name for name, _, _ in named),
        np.concatenate([one.links + first for one, first in zip(layouts, firsts)]),
        np.concatenate([one.faces + first for one, first in zip(layouts, firsts)]),
        np.concatenate([one.mesh_faces + n for one, n in zip(layouts, np.cumsum([0, *counts]))]),
        np.arange(len(counts)).repeat(counts),
    )
    own = zip(landmarkers.values(), firsts.tolist())
    return layout, {label: first + n for one, first in own for label, n in one.held.items()}


def joined_placement(found: Mapping[str, Placement], layout: Layout, mirrored: bool) -> Placement:
    """A part that was not found is NaN."""
    dimensions = next(iter(found.values())).landmarks.shape[1]
    landmarks, vertices = (
        np.full((count, dimensions), np.nan)
        for count in (len(layout.labels), len(layout.mesh_parts))
    )
    radii, estimated = np.full(len(landmarks), np.nan), np.zeros(len(landmarks), bool)
    departure = np.zeros((len(names := dict.fromkeys(layout.parts)), DEPARTURE))
    for number, name in enumerate(names):
        if one := found.get(name):
            rows = layout.part_numbers == number
            landmarks[rows] = one.landmarks
            if one.vertices is not None:
                vertices[layout.mesh_parts == number] = one.vertices
            if one.estimated is not None:
                estimated[rows], radii[rows] = one.estimated, one.radii
            if one.departure is not None:
                departure[number, : len(one.departure)] = one.departure[:DEPARTURE]
    return Placement(
        landmarks,
        mirrored,
        min(one.quality for one in found.values()),
        tuple(
            replace(doubt, reason=f"{name}: {doubt.reason}")
            for name, one in found.items()
            for doubt in one.doubts
        ),
        max(one.trimmed for one in found.values()),
        departure.ravel() if departure.any() else None,
        radii if estimated.any() else None,
        vertices if len(vertices) else None,
        any(one.is_odd for one in found.values()),
        any(one.looks_cut for one in found.values()),
        estimated if estimated.any() else None,
        any(one.may_be_shape for one in found.values()),
    )


def split_placement(whole: Placement, layout: Layout) -> Iterator[Placement]:
    """Only each part's points."""
    for piece in layout.pieces:
        has_mesh = whole.vertices is not None and len(piece.faces)
        vertices = np.asarray(whole.vertices)[piece.vertices] if has_mesh else None
        yield Placement(whole.landmarks[piece.landmarks], vertices=vertices)

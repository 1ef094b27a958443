"""How one study's shapes are drawn: seen from where, joined how, and in which styles."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from shapegas.arrays import Array, Points, Shapes
from shapegas.geometry.superimpose import centred
from shapegas.report import palette
from shapegas.report.drawing import Mark
from shapegas.results.study import Study
from shapegas.specimen import Frame, Specimen

MOST_DOTTED = 80  # on an outline, more dots would hide the line
MOST_GUESSED = 200  # more landmarks show a shape with no lines between them


@dataclass(frozen=True, eq=False)
class Style:
    """The rows of `view` point right, up and, in 3D, at the reader.

    `runs` are lines through landmarks; a closed one ends where it began. They are `guessed` where
    they are no outline, and only guide the eye. The marks are styles, which lack only their points.
    """

    view: Array
    runs: list[list[int]]
    guessed: bool
    faces: Array
    plain: Mark
    heat: Mark  # coloured by its values
    ghost: Mark  # the mean, behind another shape
    small: Mark  # across the morphospace
    along: Mark  # a colour for each landmark
    normals: Array | None = None  # of a surface, at the landmarks of its mean
    light: tuple[float, ...] = (-0.17, 0.22, 0.44)  # on a surface, from the upper left
    ambient: float = 0.5


def style_of(study: Study) -> Style:
    model = study.model
    mean, solid = model.linear.mean, len(model.faces) > 0
    guessed = not solid and (model.kind == "pictures" or len(np.unique(model.links)) < len(mean))
    links = model.links[:0] if solid else model.links if len(model.links) else _neighbours(mean)
    view = _view(study)
    radius = float(np.clip(30 / np.sqrt(len(mean)), 1, 4.5))
    dots = 0.7 * radius if guessed or (len(mean) <= MOST_DOTTED and not solid) else 0
    fill = palette.BONE if solid else None
    plain = Mark("shape", colour=palette.BLUE, fill=fill, size=1.7, dots=dots)
    heat = palette.IN_AND_OUT if solid else palette.AMOUNT
    loop = model.kind == "outlines" and len(links) == len(mean)
    along = mean @ view[0] if solid else np.arange(len(mean))
    along = (along - along.min()) / np.ptp(along) * (1 if loop else 5 / 6)
    return Style(
        *(view, _runs(links), guessed, model.faces, plain),
        heat=replace(plain, size=3.2, dots=1.5 * dots, stops=heat),
        ghost=replace(plain, colour=palette.FAINT, size=1.3, dots=dots * guessed),
        small=replace(
            plain,
            colour=palette.GREY if guessed else "#b4bec7",
            fill=palette.WASH,
            size=0.9,
            dots=0.4 * dots * guessed,
        ),
        along=replace(
            plain,
            colour=palette.GREY,
            fill=fill or palette.WASH,
            dots=1.2 * radius,
            values=along,
            stops=palette.PALE_LOOP if solid else palette.LOOP,
        ),
        normals=_normals(study) if solid else None,
    )


def _normals(study: Study) -> Array:
    from shapegas.geometry.topology import vertex_normals, volume_of
    from shapegas.results.meshes import mean_normals, nearest_vertices

    model, mean = study.model, study.model.linear.mean
    if model.mesh is not None:
        return mean_normals(model)[nearest_vertices(model)]
    return vertex_normals(mean, model.faces) * np.sign(volume_of(mean, model.faces))


def _view(study: Study) -> Array:
    mean = study.model.linear.mean
    if mean.shape[1] == 2:
        return np.diag([1.0, upward(study) or 1.0])
    # The broadest side, with any bulge towards the reader.
    points = centred(mean)
    _, up, near = np.linalg.svd(points, full_matrices=False)[2]
    depth = points @ near
    near *= -1 if depth @ (np.square(points).sum(axis=1) - depth**2) > 0 else 1
    up *= np.sign(up[np.abs(up).argmax()])
    return np.array([np.cross(up, near), up, near])


def upward(study: Study) -> int:
    """1 if the model's y axis points up, -1 if down, and 0 if nothing says."""
    if study.model.frame == Frame.UNSTATED:
        return -any(specimen.picture is not None for specimen in study.specimens)
    return -1 if study.model.frame == Frame.Y_DOWN else 1


def own_upward(specimen: Specimen) -> int:
    """The same for one specimen. Points on a photo are its pixels, unless their file says not."""
    if specimen.frame == Frame.Y_UP:
        return 1
    return -1 if specimen.frame == Frame.Y_DOWN or specimen.picture else 0


def poses(landmarks: Shapes, aligned: Shapes) -> Array:
    """The turns, with a reflection for a mirrored specimen, into the model's frame."""
    left, _, right = np.linalg.svd(aligned.swapaxes(-1, -2) @ centred(landmarks))
    return left @ right


def specimen_view(study: Study, style: Style, row: int) -> Array:
    """In 2D a specimen lies as in its file. In 3D it is turned to face like the others."""
    if len(style.view) == 3:
        return style.view @ poses(study.landmarks[row], study.aligned[row])
    return np.diag([1, own_upward(study.specimens[row]) or style.view[1, 1]])


def _neighbours(mean: Points) -> Array:
    """Pairs with no third landmark nearer to both (the relative neighbourhood graph)."""
    if len(mean) > MOST_GUESSED:
        return np.empty((0, 2), int)
    apart = np.linalg.norm(mean[:, None] - mean, axis=2)
    by_a_third = np.array([np.maximum(row, apart).min(axis=1) for row in apart])
    return np.argwhere(np.triu(apart <= by_a_third, 1))


def _runs(links: Array) -> list[list[int]]:
    """Links that follow on from each other become one line."""
    onward = defaultdict(list)
    for start, end in links.tolist():
        onward[start].append(end)
    runs = []
    for start in list(onward):
        while onward[start]:
            run = [start]
            while onward[run[-1]]:
                run.append(onward[run[-1]].pop())
            runs.append(run)
    return runs

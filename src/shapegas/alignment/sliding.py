"""Semilandmarks slide along curves or surfaces, by the same steps as in geomorph's `gpagen`."""

import numpy as np

from shapegas.alignment.procrustes import turned_to
from shapegas.arrays import Array, Points, Shapes
from shapegas.geometry.spline import bending_matrix
from shapegas.geometry.superimpose import best_rotation, centroid_size

MOST_PASSES = 9
ON_A_SURFACE = -1  # in place of a slider's two neighbours
NEIGHBOURS = 5  # that give the surface's plane, the slider among them
SETTLED = 1e-4
_VALUES_AT_ONCE = 1 << 20


def learn_passes(shapes: Shapes, first: Points, sliders: Array, by: str) -> tuple[Shapes, Shapes]:
    """The slid shapes, and the target of each pass, with which any shape can repeat them."""
    shapes = turned_to(shapes, first)
    targets = [shapes.mean(axis=0)]
    agreement = _agreement(shapes)
    while True:
        slid = slide(shapes, targets[-1], sliders, by)
        shapes = slid @ best_rotation(slid, targets[-1])
        previous, agreement = agreement, _agreement(slid)
        if len(targets) == MOST_PASSES or abs(agreement - previous) <= SETTLED:
            return shapes, np.array(targets)
        mean = shapes.mean(axis=0)
        targets.append(mean / centroid_size(mean))


def repeat_passes(shapes: Shapes, targets: Shapes, sliders: Array, by: str) -> Shapes:
    for target in targets:
        shapes = slide(shapes, target, sliders, by)
        shapes = shapes @ best_rotation(shapes, target)
    return shapes


def slide(shapes: Shapes, target: Points, sliders: Array, by: str) -> Shapes:
    """Move each slider along its chord or its plane, to where it best fits the target."""
    moving, chords = _directions(shapes, target, sliders)
    if by == "procrustes":
        steps = ((target - shapes)[:, moving] * chords).sum(axis=2)
    else:
        bending = bending_matrix(target)[moving]
        pulls = (bending @ (target - shapes) * chords).sum(axis=2)
        parts = 1 + len(shapes) * len(moving) ** 2 // _VALUES_AT_ONCE
        blocks = zip(np.array_split(chords, parts), np.array_split(pulls, parts))
        steps = np.concatenate([_least_bending(bending[:, moving], *block) for block in blocks])
    slid = shapes.copy()
    np.add.at(slid.swapaxes(0, 1), moving, (steps[..., None] * chords).swapaxes(0, 1))
    return slid


def _directions(shapes: Shapes, target: Points, sliders: Array) -> tuple[Array, Array]:
    """A landmark for each direction, and those directions. A slider on a surface has two."""
    is_on_surface = sliders[:, 0] == ON_A_SURFACE
    (before, moving, after), free = sliders[~is_on_surface].T, sliders[is_on_surface, 1]
    chords = shapes[:, after] - shapes[:, before]
    chords /= np.maximum(np.linalg.norm(chords, axis=2, keepdims=True), np.finfo(float).tiny)
    if not len(free):
        return moving, chords
    apart = np.linalg.norm(target[free, None] - target, axis=2)
    patches = shapes[:, apart.argsort(axis=1)[:, :NEIGHBOURS]]
    patches = patches - patches.mean(axis=2, keepdims=True)
    planes = np.linalg.eigh(patches.swapaxes(2, 3) @ patches)[1]
    return np.r_[moving, free, free], np.hstack([chords, planes[..., 2], planes[..., 1]])


def _least_bending(bending: Array, chords: Array, pulls: Array) -> Array:
    stiffness = bending * (chords @ chords.swapaxes(1, 2))
    # A step that bends nothing, such as that of a slider without a chord, is not taken.
    stiffness += (1e-14 * np.abs(bending).max() + 1e-12) * np.eye(len(bending))
    return np.linalg.solve(stiffness, pulls[..., None])[..., 0]


def _agreement(shapes: Shapes) -> float:
    return float(np.square(shapes.sum(axis=0)).sum() / len(shapes))

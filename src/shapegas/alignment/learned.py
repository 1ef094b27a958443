"""The steps that align a group, kept so that new shapes take exactly the same ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapegas.alignment.poses import in_posture, usual_posture
from shapegas.alignment.procrustes import from_tangent, procrustes_mean, to_tangent, turned_to
from shapegas.alignment.sliding import ON_A_SURFACE, learn_passes, repeat_passes
from shapegas.arrays import Array, Points, Shapes
from shapegas.errors import ShapegasError
from shapegas.geometry.superimpose import best_rotation, centroid_size, preshape
from shapegas.options import ModelOptions

_VALUES_AT_ONCE = 1 << 20
_DEFAULTS = ModelOptions()


@dataclass(frozen=True, eq=False)
class Alignment:
    """`reference` is the mean shape: centred, of size 1, and facing as most inputs did.

    Shapes are turned to `start`, then slide towards each of `targets`, if there are `sliders`.
    With `bodies`, each part is first put into its place in the `posture`. With `keeps_size`,
    aligned shapes have their own sizes, and need no projection.
    """

    reference: Points
    start: Points
    targets: Shapes
    sliders: Array
    slide_by: str
    tangent: str
    keeps_size: bool = False
    bodies: Array | None = None
    posture: Points | None = None

    def posed(self, shapes: Shapes) -> Shapes:
        if self.bodies is None or self.posture is None:
            return shapes
        return in_posture(shapes, self.posture, self.bodies)

    def apply(self, shapes: Shapes) -> Shapes:
        """Aligned tangent coordinates, for one shape or a stack."""
        shapes = np.asarray(shapes)
        if shapes.shape[-2:] != self.reference.shape:
            raise ShapegasError(
                f"the model's shapes are {self.reference.shape}, but these are {shapes.shape[-2:]}"
            )
        stack = shapes.reshape(-1, *self.reference.shape)
        aligned = np.empty(stack.shape)
        step = 1 + _VALUES_AT_ONCE // self.reference.size
        for first in range(0, len(stack), step):
            posed = self.posed(stack[first : first + step])
            block = turned_to(posed, self.start)
            block = repeat_passes(block, self.targets, self.sliders, self.slide_by)
            aligned[first : first + step] = (
                block * centroid_size(posed)[:, None, None]
                if self.keeps_size
                else to_tangent(block, self.reference, self.tangent)
            )
        return aligned.reshape(shapes.shape)

    def restore(self, aligned: Shapes) -> Shapes:
        """Undo the tangent projection, which slightly distorts shapes far from the mean."""
        return aligned if self.keeps_size else from_tangent(aligned, self.reference, self.tangent)


def learn_alignment(
    shapes: Shapes,
    options: ModelOptions = _DEFAULTS,
    sliders: Array | None = None,
    bodies: Array | None = None,
) -> Alignment:
    """Learn from complete shapes. `sliders` has rows of landmark indices: before, slide, after;
    or -1, slide, -1 for one that slides on a surface.

    `bodies` numbers the part of each landmark, where their poses are to be taken out.
    """
    shapes = np.asarray(shapes)
    if shapes.ndim != 3 or shapes.shape[2] not in (2, 3) or not shapes.size:
        raise ShapegasError(f"shapes must be (specimens, landmarks, 2 or 3), not {shapes.shape}")
    sliders = np.array([] if sliders is None else sliders, int).reshape(-1, 3)
    posture = None if bodies is None else usual_posture(shapes, bodies)
    if bodies is not None and posture is not None:
        shapes = in_posture(shapes, posture, bodies)
    reference = start = procrustes_mean(shapes)
    targets = np.empty((0, *reference.shape))
    if len(sliders):
        _check_sliders(sliders, *reference.shape)
        start = turned_to(shapes[:1], reference)[0]
        slid, targets = learn_passes(shapes, start, sliders, options.slide_by)
        reference = preshape(slid.mean(axis=0))
    return Alignment(
        reference,
        start,
        targets,
        sliders,
        options.slide_by,
        options.tangent,
        options.keep_size,
        bodies,
        posture,
    )


def sliding_remark(alignment: Alignment, shapes: Shapes, names: Sequence[str]) -> tuple[str, ...]:
    """How far sliders moved, and how far they left the lines between the original points."""
    if not len(alignment.sliders):
        return ()
    moving, on_curves = alignment.sliders[:, 1], alignment.sliders[:, 0] != ON_A_SURFACE
    slid = turned_to(shapes, alignment.start)
    slid = repeat_passes(slid, alignment.targets, alignment.sliders, alignment.slide_by)
    slid = slid @ best_rotation(slid, original := preshape(shapes))
    moved = np.linalg.norm((slid - original)[:, moving], axis=2)
    said = f"Sliders moved by {moved.mean():.1%} of centroid size on average"
    said += f" ({moved.max():.1%} at most)"
    if not on_curves.any():
        return (f"{said}.",)
    before, moving, after = alignment.sliders[on_curves].T
    points = slid[:, moving]
    strayed = np.full(points.shape[:2], np.inf)
    for start, end in zip([*before, *moving], [*moving, *after]):
        edge = (original[:, end] - original[:, start])[:, None]
        offsets = points - original[:, start, None]
        squares = np.maximum(np.square(edge).sum(axis=2), np.finfo(float).tiny)
        along = np.clip((offsets * edge).sum(axis=2) / squares, 0, 1)
        strayed = np.minimum(strayed, np.linalg.norm(offsets - along[..., None] * edge, axis=2))
    return (
        f"{said}, and left their curves by {strayed.mean():.1%} ({strayed.max():.1%} at most, in "
        f"{names[strayed.max(axis=1).argmax()]}).",
    )


def _check_sliders(sliders: Array, landmarks: int, dimensions: int) -> None:
    is_on_surface = (sliders[:, ::2] == ON_A_SURFACE).all(axis=1)
    if is_on_surface.any() and (dimensions < 3 or landmarks - is_on_surface.sum() < 3):
        raise ShapegasError("to slide on a surface takes 3D landmarks, of which 3 or more do not")
    if (
        min(sliders[~is_on_surface].min(initial=0), sliders[:, 1].min()) < 0
        or sliders.max() >= landmarks
    ):
        raise ShapegasError(f"sliders must be landmark indices from 0 to {landmarks - 1}")
    if len(np.unique(sliders[:, 1])) < len(sliders):
        raise ShapegasError("a landmark can slide along only one curve, but one is listed twice")

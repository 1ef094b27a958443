"""Bilateral symmetry of one object, whose left and right landmarks are paired."""

import numpy as np

from shapegas.alignment import learn_alignment
from shapegas.alignment.missing import partners_of
from shapegas.arrays import Array, Mask, Points, Shapes, Table
from shapegas.geometry.superimpose import centred, superimpose

OFF_MIDLINE = 0.1  # of the mean's RMS radius


def split_symmetry(shapes: Shapes, pairs: Array) -> tuple[Shapes, Shapes]:
    """The symmetric part of each shape, and what is left; their sum is the aligned shape.

    `pairs` has rows of two landmark indices. All other landmarks must lie on the midline.
    """
    shapes = np.asarray(shapes, float)
    mirrored = shapes[:, partners_of(np.asarray(pairs, int), shapes.shape[1])]
    mirrored[..., 0] *= -1
    return split_by_mirror_images(shapes, mirrored)


def split_by_mirror_images(shapes: Shapes, mirrored: Shapes) -> tuple[Shapes, Shapes]:
    """The same, given the landmarks of each specimen's mirror image."""
    both = np.concatenate([shapes, superimpose(mirrored, shapes)])
    own, other = np.split(learn_alignment(both).apply(both), 2)
    return (own + other) / 2, (own - other) / 2


def paired_or_midline(mean: Points, pairs: Array) -> Mask:
    """The landmarks that are listed, or that lie on the plane between the pairs."""
    left, right = mean[pairs[:, 0]], mean[pairs[:, 1]]
    normal = np.linalg.svd(left - right, full_matrices=False)[2][0]
    heights = (mean - (left + right).mean(axis=0) / 2) @ normal
    radius = np.sqrt(np.square(centred(mean)).sum(axis=1).mean())
    usable = np.abs(heights) <= max(OFF_MIDLINE * radius, np.abs(heights[pairs].sum(axis=1)).max())
    usable[pairs] = True
    return usable


def symmetry_anova(
    symmetric: Shapes,
    asymmetric: Shapes,
    permutations: int,
    seed: int,
    subjects: Array | None = None,
) -> Table:
    """Directional asymmetry is tested by swapping the sides of specimens or subjects at random."""
    count, rows = len(asymmetric), asymmetric.reshape(len(asymmetric), -1)
    random = np.random.default_rng(seed)
    units = np.arange(count) if subjects is None else np.unique(subjects, return_inverse=True)[1]
    sides = (random.choice([-1.0, 1.0], units.max() + 1)[units] for _ in range(permutations))
    swapped = [np.square(signs @ rows).sum() for signs in sides]
    directional = np.square(rows.sum(axis=0)).sum()
    p = (1 + np.count_nonzero(np.array(swapped) >= directional * (1 - 1e-9))) / (1 + permutations)
    ss = np.array(
        [count * symmetric.var(axis=0).sum(), directional / count, count * rows.var(axis=0).sum()]
    )
    df = np.array([count - 1, 1, count - 1])
    with np.errstate(divide="ignore", invalid="ignore"):
        f = ss / df / (ss[2] / df[2])
    return {
        "term": np.array(["individuals", "directional asymmetry", "fluctuating asymmetry"]),
        "df": df,
        "ss": ss,
        "r2": ss / ss.sum(),
        "f": np.array([*f[:2], np.nan]),
        "p": np.array([np.nan, p, np.nan]),
    }

"""Missing landmarks, which are NaN, are estimated by bending the mean onto the others."""

import numpy as np

from shapegas.alignment.procrustes import MOST_ROUNDS, procrustes_mean
from shapegas.arrays import Array, Mask, Points, Shapes
from shapegas.errors import ShapegasError
from shapegas.geometry.spline import thin_plate_warp
from shapegas.geometry.superimpose import superimpose

MOST_KNOTS = 600


def estimate_missing(shapes: Shapes, reference: Points | None = None) -> Shapes:
    """The shapes with their gaps filled, in their own coordinates. Other points do not move."""
    shapes = np.asarray(shapes, float)
    if not np.isnan(shapes).any():
        return shapes
    seen = np.asarray(~np.isnan(shapes).any(axis=2))
    if seen.sum(axis=1).min() < shapes.shape[2]:
        raise ShapegasError(
            f"a specimen needs at least {shapes.shape[2]} landmarks for the rest to be estimated"
        )
    if reference is None:
        reference = _mean_despite_gaps(shapes, seen)
    filled = shapes.copy()
    for row in np.flatnonzero(~seen.all(axis=1)):
        shape, known = filled[row], seen[row]
        posed = superimpose(reference[known], shape[known], reference)
        knots = _knots(posed, known)
        shape[~known] = thin_plate_warp(posed[knots], shape[knots], posed[~known])
    return filled


def from_the_other_side(shapes: Shapes, pairs: Array | None) -> Shapes:
    """With each missing landmark that has a twin put where the shape's own mirror image has it."""
    if pairs is None or not np.isnan(shapes).any():
        return shapes
    filled, partners = shapes.copy(), partners_of(pairs, shapes.shape[1])
    for shape in filled:
        mirrored = shape[partners] * np.append(-1, np.ones(shapes.shape[2] - 1))
        seen, is_paired = ~np.isnan(shape[:, 0]), partners != np.arange(len(partners))
        both = seen & seen[partners]
        shared = both & is_paired if (both & is_paired).sum() > shapes.shape[2] else both
        if (
            (gaps := ~seen & seen[partners]).any()
            and (both & is_paired).any()
            and shared.sum() >= 3
        ):
            shape[gaps] = superimpose(mirrored[shared], shape[shared], mirrored[gaps])
    return filled


def partners_of(pairs: Array, count: int) -> Array:
    """Each landmark's twin; one that is in no pair is its own."""
    if not len(pairs) or len(np.unique(pairs)) < pairs.size:
        raise ShapegasError("symmetry needs pairs of landmarks, and no landmark in two of them")
    partners = np.arange(count)
    partners[pairs] = pairs[:, ::-1]
    return partners


def _knots(shape: Points, known: Mask) -> Array:
    """The known landmarks; or, of very many, those beside the gaps and a spread of the rest."""
    knots = np.flatnonzero(known)
    if len(knots) <= MOST_KNOTS:
        return knots
    from scipy.spatial import KDTree

    nearest = KDTree(shape[~known]).query(shape[knots])[0].argsort()[: MOST_KNOTS // 2]
    return np.union1d(knots[nearest], knots[:: 1 + 2 * len(knots) // MOST_KNOTS])


def _mean_despite_gaps(shapes: Shapes, seen: Mask) -> Points:
    """Each landmark is averaged over the specimens that have it."""
    complete = seen.all(axis=1)
    if complete.mean() >= 0.5:
        return procrustes_mean(shapes[complete])
    mean = shapes[seen.sum(axis=1).argmax()]
    for _ in range(MOST_ROUNDS):
        shared = seen & ~np.isnan(mean).any(axis=1)
        usable = shared.sum(axis=1) >= shapes.shape[2]
        own, on = shapes[usable], shared[usable][..., None]
        own, goal = own - _centre(own, on), mean - _centre(mean, on)
        fitted = superimpose(np.where(on, own, 0), np.where(on, goal, 0), own) + _centre(mean, on)
        previous, mean = mean, np.ma.masked_invalid(fitted).mean(axis=0).filled(np.nan)
        mean -= np.nanmean(mean, axis=0)
        mean /= np.sqrt(np.nansum(mean**2))
        if np.allclose(mean, previous, rtol=0, atol=1e-10, equal_nan=True):
            break
    if np.isnan(mean).any():
        raise ShapegasError(
            "some landmarks are on too few specimens to be estimated: pass --missing drop-landmarks"
        )
    return mean


def _centre(shapes: Shapes, on: Mask) -> Shapes:
    return np.where(on, shapes, 0).sum(axis=1, keepdims=True) / on.sum(axis=1, keepdims=True)

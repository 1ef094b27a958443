"""The median of a group's landmarks, which mirror images and slips do not disturb."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.superimpose import centroid_size, preshape

CLEAR_SIDES = 4.0  # standard deviations by which the usual lead of one side stands clear of 0
LEAST_SPREAD = 0.005  # radii: people place no point better
MOST_RIVALS = 40  # among which the most central shape is sought


@dataclass(frozen=True, eq=False)
class UsualShape:
    """`points` are centred and of size 1, with NaN for a landmark that too few specimens have.

    `spreads` are each landmark's median distance from its place, and `distance` a whole shape's.
    `lead` is the least by which specimens fit their own side better, in squared distance; or
    0, if the group shades from one side into the other, as shapes do that bend both ways.
    """

    points: Points
    spreads: Array
    distance: float
    lead: float
    count: int

    @classmethod
    def of(cls, shapes: Sequence[Points]) -> "UsualShape | None":
        if len(shapes) < 2:
            return None
        present = ~np.isnan(np.sum(shapes, axis=2))
        shared = present[present.sum(axis=1) >= np.median(present.sum(axis=1))].all(axis=0)
        whole = np.array(shapes)[present[:, shared].all(axis=1)][:, shared]
        whole = whole[centroid_size(whole) > 0] if shared.any() else whole
        if shared.sum() <= whole.shape[2] or len(whole) < 2:
            return None
        units = preshape(whole)
        rivals = units[:: 1 + len(units) // MOST_RIVALS]
        apart = np.array([fit_both_sides(units, one)[1].min(axis=0) for one in rivals])
        median = rivals[np.median(apart, axis=1).round(9).argmin()]
        fitted, squares = fit_both_sides(units, median)
        for _ in range(2):
            median = preshape(np.median(fitted[squares.argmin(axis=0), range(len(units))], axis=0))
            fitted, squares = fit_both_sides(units, median)
        lead = _clear_lead(squares)
        if np.median(squares[1] - squares[0]) < 0:  # most are the median's mirror image
            median, fitted, squares = (
                mirror_image(median),
                mirror_image(fitted[::-1]),
                squares[::-1],
            )
        sides = squares.argmin(axis=0) if lead else np.zeros(len(units), int)
        fitted = fitted[sides, range(len(units))]
        if not lead:
            median = preshape(np.median(fitted, axis=0))
            fitted = fit_both_sides(units, median)[0][0]
        residuals = np.linalg.norm(fitted - median, axis=2)
        few = 1 + 4 / len(units)  # a small group lies close to its own median
        spreads = few * np.median(residuals, axis=0)
        floor = max(np.median(spreads), LEAST_SPREAD / np.sqrt(len(median)))
        points, all_spreads = np.full(shapes[0].shape, np.nan), np.full(len(shared), np.nan)
        points[shared], all_spreads[shared] = median, np.maximum(spreads, floor)
        distance = max(few * np.median(np.linalg.norm(residuals, axis=1)), LEAST_SPREAD)
        return cls(points, all_spreads, float(distance), lead, len(units))


def fit_both_sides(units: Array, target: Points) -> tuple[Array, Array]:
    """Preshapes turned onto one, as they are and reflected; and their squared distances from it."""
    left, sizes, right = np.linalg.svd(units.swapaxes(-1, -2) @ target)
    signs = np.ones((2, *sizes.shape))
    signs[0, ..., -1] = np.sign(np.linalg.det(left @ right))
    signs[1, ..., -1] = -signs[0, ..., -1]
    fitted = units @ (left * signs[..., None, :]) @ right
    return fitted, np.square(fitted - target).sum(axis=(-2, -1))


def mirror_image(points: Points) -> Points:
    return points * np.append(-1, np.ones(points.shape[-1] - 1))


def _clear_lead(squares: Array) -> float:
    nearer = squares.min(axis=0)
    leads = np.abs(squares[1] - squares[0])[nearer <= 9 * np.median(nearer) + 1e-12]
    is_steady = leads.mean() > CLEAR_SIDES * (1 + 3 / len(leads)) * leads.std()
    # Leads that shade into each other would come this near to 0 in 99 groups of 100.
    least = np.quantile(leads, 0.02, method="lower")
    has_gap = least > (0.15 + 6 / len(leads)) * np.median(leads)
    return float(least) if (is_steady or has_gap) and least > LEAST_SPREAD**2 else 0.0

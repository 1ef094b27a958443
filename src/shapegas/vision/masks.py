"""From a rough map of where the object is to its mask: SAM proposes, and the map chooses.

A `likeness` is such a map. It runs from about 0 to about 1, and is above a half on the object.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from shapegas.arrays import Array, Mask, Points
from shapegas.pictures.grid import Grid, cut_out, whole_box
from shapegas.pictures.picture import Picture
from shapegas.tracing.morphology import connected_components, dilate, fill_holes
from shapegas.vision import networks
from shapegas.vision.networks import MASK_STEP, Proposal

ROUGH_SIDE, FINE_SIDE = 512, 1024  # pixels; the second takes five times as long
MARGIN = 0.15  # of the object's length
NEARLY_AS_GOOD = 0.03  # of the best proposal's value: such ones are averaged
THICK = 0.25  # patches from its edge: a part with a deeper point can be judged by the likeness
FOREIGN = (0.1, 0.55)  # the likeness below which such a part is something else; see `_is_foreign`
BENEFIT = 0.4  # of the doubt, in logits: faint tips and feet come in, and foreign parts go again
UNSURE = 0.3  # of the mask's usual logit
DOUBT = 0.15  # where SAM is unsure, the likeness must be so much higher
SLIVER = 3  # pixels of the mask, which may be left of a part
BORDERING = (0.45, 0.65)  # of a part's rim, for each of the two limits
MOST_REMOVED = 4


@dataclass(frozen=True, eq=False)
class Window:
    """The surroundings of an object, ready for any number of prompts. `grid` is that of masks."""

    grid: Grid
    embedded: list[Array]

    @classmethod
    def of(cls, picture: Picture, box: Points, side: int) -> "Window":
        grid = Grid(np.empty((side // MASK_STEP,) * 2), box)
        return cls(grid, networks.embedding(cut_out(picture, box, np.full(2, side))))

    def seen(self, likeness: Grid) -> Array:
        return likeness.at(self.grid.centres, order=2).clip(0, 1)


def box_around(picture: Picture, likeness: Grid) -> Points:
    points = likeness.centres[blob_of(likeness.values)]
    return padded(picture, points, 1.5 * likeness.cell)


def padded(picture: Picture, points: Points, more: Array | float = 0) -> Points:
    margin = MARGIN * np.ptp(points, axis=0).max() + more
    return np.clip([points.min(axis=0) - margin, points.max(axis=0) + margin], *whole_box(picture))


def blob_of(likeness: Array) -> Mask:
    """The weightiest piece that is like the object; never empty."""
    labels, _ = connected_components(likeness >= min(0.5, likeness.max()))
    return labels == 1 + np.bincount(labels.ravel(), likeness.ravel())[1:].argmax()


def solid(logits: Array) -> Mask:
    """The largest piece, without holes; never empty."""
    labels, areas = connected_components(logits >= min(0, logits.max()))
    return fill_holes(labels == areas.argmax())


def first_mask(window: Window, likeness: Grid) -> Grid:
    """Logits, by a likeness that may light up only the object's most telling part."""
    seen = window.seen(likeness)
    core = (2 * seen - 1).clip(1e-3) * blob_of(seen)

    def value(proposal: Proposal) -> float:
        mask = solid(proposal.logits)
        return core[mask].sum() / np.sqrt(mask.sum()) * soundness(proposal)

    return window.grid.holding(max(_proposals(window, seen), key=value).logits)


def best_mask(window: Window, likeness: Grid) -> Grid:
    """Logits, by a likeness that covers all of the object."""
    seen = window.seen(likeness)
    found, blob = _proposals(window, seen), blob_of(seen)
    values = np.array([overlap(seen, solid(one.logits), blob) * soundness(one) for one in found])
    weights = np.exp((values / (values.max() + 1e-9) - 1) / NEARLY_AS_GOOD)
    logits = np.average([one.logits for one in found], axis=0, weights=weights) + BENEFIT
    thick = THICK * np.sqrt(likeness.cell.prod() / window.grid.cell.prod())
    return window.grid.holding(_without_foreign_parts(window, logits, seen, thick))


def unsure_depth(mask: Grid) -> float:
    """Of the thickest part that SAM only just includes, as a share of the object's size."""
    inside = solid(mask.values)
    holes = ndimage.gaussian_filter(mask.values, 1) < 0
    return float(depths_in(inside & _unsure(mask.values) & ~holes).max() / np.sqrt(inside.sum()))


def _unsure(logits: Array) -> Mask:
    return ndimage.gaussian_filter(logits, 1) < UNSURE * np.median(logits[solid(logits)])


def overlap(seen: Array, mask: Mask, blob: Mask) -> float:
    """Intersection over union. Other things that are alike but lie apart do not count."""
    near = dilate(blob | mask, len(mask) // 20)
    return float(seen[mask].sum() / np.maximum(seen * near, mask).sum())


def soundness(proposal: Proposal) -> float:
    """Low for a mask that SAM doubts, that has no clear edge, or that is the ground."""
    logits, mask = proposal.logits, proposal.logits > 0
    stability = (logits > 1).sum() / max((logits > -1).sum(), 1)
    border = np.concatenate([mask[1], mask[-2], mask[:, 1], mask[:, -2]]).mean()
    return float(proposal.quality * stability * (1 - border))


def depths_in(mask: Mask) -> Array:
    return ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]


def _proposals(window: Window, seen: Array) -> list[Proposal]:
    """A loose box takes in the ground and a tight one cuts off tips, so one prompt has none."""
    blob = blob_of(seen)
    places, points = np.argwhere(blob)[:, ::-1], _spread_over(blob, 5)
    box = np.array([places.min(axis=0) - 0.5, places.max(axis=0) + 0.5])
    surest = blob & (seen >= np.quantile(seen[blob], 0.7))
    prompts = (points[:1], box), (points, box), (_spread_over(surest, 1), None)
    return [one for prompt in prompts for one in networks.proposals(window.embedded, *prompt)]


def _spread_over(mask: Mask, count: int) -> Points:
    """The deepest point, then each next as far from the others as it can be, well inside."""
    depths = depths_in(mask)
    deep = depths >= min(depths.max(), max(0.35 * depths.max(), 2))
    places, apart = np.argwhere(deep)[:, ::-1], np.full(deep.sum(), np.inf)
    chosen = [places[depths[deep].argmax()]]
    while len(chosen) < count:
        apart = np.minimum(apart, np.linalg.norm(places - chosen[-1], axis=1))
        chosen.append(places[apart.argmax()])
    return np.array(chosen, float)


def _without_foreign_parts(window: Window, logits: Array, seen: Array, thick: float) -> Array:
    """SAM takes a mount for part of what it holds. Pointed at, the mount has a mask of its own."""
    untried, limit = np.ones(seen.shape, bool), FOREIGN[1] + DOUBT * _unsure(logits)
    for _ in range(MOST_REMOVED):
        mask = solid(logits)
        unlike, sure = mask & (seen < limit) & untried, mask & (seen > 0.8)
        if not sure.any() or (depth := depths_in(unlike).max()) < thick:
            break
        point = _spread_over(unlike, 1)
        untried &= np.hypot(*(np.indices(seen.shape)[::-1] - point[0, :, None, None])) > 1.5 * depth
        parts = [
            ndimage.maximum_filter(one.logits, 3)
            for outside in (None, _spread_over(sure, 6))
            for one in networks.proposals(window.embedded, point, outside=outside)
            if one.quality > 0.5
        ]
        if parts := [part for part in parts if _is_foreign(mask & (part > 0), mask, seen, limit)]:
            part = max(parts, key=lambda part: (limit - seen)[mask & (part > 0)].sum())
            logits = np.minimum(logits, -part)
    return logits


def _is_foreign(part: Mask, mask: Mask, seen: Array, limit: Array) -> bool:
    """What lies behind the object borders on it all along. A tail or a foot joins it at one end.

    Thin parts have a low likeness too, so the less a part borders, the lower that must be.
    """
    if not part.any():
        return False
    bordering = mask[dilate(part, SLIVER + 1) & ~dilate(part, SLIVER)].mean()
    least = np.interp(bordering, BORDERING, (FOREIGN[0], limit[part].mean()))
    return bool(seen[part].mean() < least)

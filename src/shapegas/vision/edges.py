"""From a coarse mask to an outline that lies on the edge in the full-size photo."""

import numpy as np
from scipy import ndimage

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.curves import outward_normals, resample
from shapegas.pictures.grid import Grid, cut_out, size_of, whole_box
from shapegas.pictures.picture import Picture
from shapegas.tracing.contours import MOST_POINTS, outer_contour
from shapegas.tracing.region import Region
from shapegas.vision.masks import depths_in, solid

SURE = 2  # a logit
MOST_PIXELS = 4096  # across the window: more would not move the outline
REACH = 1.5  # pixels of the mask, to either side
STEPS = np.linspace(-1, 1, 15)
ALONG = 2.0  # points, over which an edge is averaged
CLOSE_UP = 256  # pixels across, in which edges are compared


def coarse_outline(mask: Grid) -> Points:
    """Where SAM sees no edge, as across a leg, its mask is speckled; a blur mends that."""
    logits = ndimage.gaussian_filter(mask.values, 1)
    logits = np.where(np.abs(mask.values) > SURE, mask.values, logits)
    return mask.to_photo(outer_contour(logits - min(logits.max() - 1e-3, 0) + 1, solid(logits)))


def refined_outline(picture: Picture, mask: Grid) -> Points:
    """Each point moves across the outline to where the colour changes fastest nearby."""
    outline, whole = coarse_outline(mask), whole_box(picture)
    outline = resample(outline, min(2 * len(outline), MOST_POINTS))
    zoom = min(MOST_PIXELS / np.ptp(mask.box, axis=0).max(), 1)
    planes = picture.rgb(round(size_of(picture).max() * zoom)).transpose(2, 0, 1)
    reach, normals = max(REACH * mask.cell.mean(), 1), outward_normals(outline)
    across = outline[:, None] + reach * STEPS[:, None] * normals[:, None]
    profiles = np.stack([Grid(plane, whole).at(across) for plane in planes])
    slopes = ndimage.gaussian_filter(profiles, (0, ALONG, 1), (0, 0, 1), mode=_ROUND_AND_ACROSS)
    weights = (np.square(slopes).sum(axis=0) + 1e-3) ** 2 * np.exp(-2 * STEPS**2)
    shifts = ndimage.gaussian_filter1d(weights @ STEPS / weights.sum(axis=1), ALONG, mode="wrap")
    on_frame = np.abs(outline[:, None] - mask.box).min(axis=(1, 2)) < 0.5
    return np.clip(outline + (reach * shifts * ~on_frame)[:, None] * normals, *mask.box)


def cut_of(outline: Points, mask: Grid) -> Mask | None:
    """Where it leaves the photo, or the window in which it was looked for, as a leg does."""
    width, height = np.ptp(mask.box, axis=0).round().astype(int)
    return Region(outline - mask.box[0] - 0.5).cut((width, height))


def edge_clearness(picture: Picture, mask: Grid) -> float:
    """The weaker stretches of the outline, over the strongest edges inside it.

    It is low for a wing, whose veins are clearer than its margin, and for an X-ray.
    """
    extent, inside = np.ptp(mask.box, axis=0), solid(mask.values)
    size = (extent * CLOSE_UP / extent.max()).round().clip(8).astype(int)
    planes = cut_out(picture, mask.box, size).transpose(2, 0, 1).astype(np.float32)
    slopes: Array = np.linalg.norm(
        [ndimage.gaussian_gradient_magnitude(plane, 0.8) for plane in planes], axis=0
    )
    on_edge = Grid(ndimage.maximum_filter(slopes, 3), mask.box).at(coarse_outline(mask))
    depths = depths_in(inside)
    deep = mask.centres[depths >= min(np.sqrt(inside.sum()) / 25 + 1, depths.max())]
    within = Grid(slopes, mask.box).at(deep)
    return float(np.quantile(on_edge, 0.25) / (np.quantile(within, 0.95) + 1e-3))


_ROUND_AND_ACROSS = ("nearest", "wrap", "nearest")

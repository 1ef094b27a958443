"""What a photo shows of whether an outline is a specimen's. The group is judged by it later."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from shapegas.arrays import Array, Mask
from shapegas.geometry.curves import outward_normals, resample
from shapegas.pictures.crops import Crop
from shapegas.specimen import PhotoEvidence
from shapegas.tracing.morphology import dilate, subsample
from shapegas.tracing.region import Region
from shapegas.tracing.segmentation import Segmentation

RIM_POINTS = 200
GREY_SIDE = 48  # pixels of the tiny copy
ACROSS = np.array([-6, -4, -2, 2, 6])  # hundredths of the object's size; inside is negative
STANDS_OUT = 1 / 3  # of the object's own contrast
HALO = 0.03  # of its size, within which blur and shadow are not clutter


def photo_evidence(
    segmentation: Segmentation | None, regions: Sequence[Region], others: Sequence[Region]
) -> list[PhotoEvidence] | list[None]:
    """For each of the regions that were taken; nothing for those of a mask."""
    if segmentation is None or segmentation.background is None:
        return [None] * len(regions)
    background, size = segmentation.background, segmentation.picture.size
    contrasts = segmentation.contrast
    inside = _covered(segmentation.view, regions)
    contrast = float(np.quantile(subsample(contrasts, inside), 0.75)) + 1
    outside = ~dilate(inside, 2 + int(HALO * np.sqrt(inside.sum() / len(regions))))
    busy = np.count_nonzero((contrasts > STANDS_OUT * contrast) & outside)
    apart = [one for one in others if one.depth_in(size).min() > 0]
    return [
        PhotoEvidence(
            clutter=float(busy / (outside.sum() + 1)),
            noise=max(background.light_noise, background.colour_noise) / contrast,
            area=region.area / (size[0] * size[1]),
            other_area=max((one.area for one in apart), default=0) / region.area,
            is_disc_or_tag=region.is_disc_or_tag,
            one_of_many=len(regions) > 1,
            **_close_up(region, contrast),
        )
        for region in regions
    ]


def _covered(view: Crop, regions: Sequence[Region]) -> Mask:
    image = Image.new("1", view.pixels.shape[1::-1])
    for region in regions:
        corners = view.from_picture(region.points[:: 1 + len(region.points) // 400]) + 0.5
        ImageDraw.Draw(image).polygon(corners.ravel().tolist(), fill=1, outline=1)
    return np.array(image)


def _close_up(region: Region, contrast: float) -> dict[str, Any]:
    """The colours across the outline, and the tiny copy."""
    view, step = region.crop, np.sqrt(region.area) / 100
    assert view is not None
    view = view.reduced(max(1, int(step / view.step)))
    rim = resample(region.points, RIM_POINTS)
    outward = outward_normals(rim)
    places = view.from_picture(rim + max(step, 1) * ACROSS[:, None, None] * outward)
    colours = _sampled(view.pixels, places)
    near, far = (np.linalg.norm(colours[a] - colours[b], axis=1) for a, b in ((2, 3), (0, 4)))

    box = np.array([region.points.min(axis=0), region.points.max(axis=0)])
    corners = (view.from_picture(box) + 0.5).clip(0, view.pixels.shape[1::-1])
    grey = Image.fromarray(view.pixels.mean(axis=2).astype(np.uint8))
    grey = grey.resize((GREY_SIDE, GREY_SIDE), Image.Resampling.BILINEAR, tuple(corners.ravel()))
    covered = _covered(view, [region])
    shades = view.pixels[..., 0][covered]
    inside, sharpness = colours[:2].mean(axis=0), np.minimum(near / (far + 1), 1)
    thin = _sampled(covered[..., None].astype(np.uint8), places[0])[:, 0] < 1
    inside[thin], sharpness[thin] = np.median(inside, axis=0), 1  # a leg has no inside to sample
    return {
        "texture": float(np.ptp(np.quantile(shades, [0.25, 0.75]))) / contrast,
        "rim": rim.astype(np.float32),
        "colours": np.broadcast_to(inside, (RIM_POINTS, 3)).astype(np.uint8),
        "sharpness": sharpness.astype(np.float16),
        "grey": np.asarray(grey),
        "box": box,
    }


def _sampled(pixels: Array, places: Array) -> Array:
    at = [places[..., 1], places[..., 0]]
    planes = pixels.transpose(2, 0, 1)
    return np.stack([ndimage.map_coordinates(p, at, float, 1, "nearest") for p in planes], axis=-1)

"""Which pixels of a photo are object, and which are background or shadow."""

from typing import Any

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.pictures.crops import Crop
from shapegas.tracing.appendages import appendages_of
from shapegas.tracing.background import Background, Contrast
from shapegas.tracing.morphology import connected_components, dilate, fill_holes, subsample

_LEVELS = np.array([0.5, 0.4, 0.6, 0.3, 0.2, 0.7, 0.8])  # of the object's contrast, best first
_FAINT = 0.15  # less than this share of the objects' contrast is a stain or a halo
_GRAINY = 0.08  # noise, as a share of the object's contrast, from which a photo is smoothed


def stands_out(contrast: Contrast, background: Background) -> Mask:
    """All that is clearly not plain background, shadows included."""
    colour, light = contrast.colour, np.abs(contrast.light)
    clear = (colour > background.colour_noise + 2) | (light > background.light_noise + 3)
    if not clear.any():
        return clear
    faint = _FAINT * np.quantile(subsample(contrast.total, clear), 0.75)
    return clear & ((colour > faint / 2) | (light > faint))


def regions(contrast: Contrast, background: Background) -> tuple[Array, Array]:
    """Labels and areas of what stands out, less the patches of light, whose rims are soft."""
    mask = stands_out(contrast, background)
    steep = _slope(contrast.total) > 0.2 * contrast.total
    first = labels, areas = connected_components(mask)
    for _ in range(6):
        rim = mask & dilate(~mask, 1)
        soft = np.bincount(labels[rim], steep[rim] - 0.6, len(areas)) < 0
        if not soft.any():
            break
        patches = soft[labels]  # an object may lie in one, so they are worn down by steps
        mask &= ~patches | (contrast.total > 1.5 * np.median(contrast.total[patches & rim]))
        labels, areas = connected_components(mask)
    return (labels, areas) if areas.any() else first


def foreground_field(view: Crop, background: Background, region: Mask) -> Array:
    """A field that is above 1 in the object, which is most of the region."""
    contrast = background.contrast(view)
    clear = region & stands_out(contrast, background)  # the coarse region is blurred
    region = clear if clear.any() else region
    contrast = _without_grain(contrast, view, background, region)
    usual = Contrast(*(np.median(subsample(part, region)) for part in contrast))
    field = _without_shadow(contrast, usual, background)
    field /= _sharpest_level(field, _median(field, region))
    if -usual.light > 3 * usual.colour:  # dark and colourless, as a shadow is
        field[_soft_shadow(contrast, field > 1, usual)] = 0
    strong = np.quantile(subsample(contrast.total, region), 0.9)
    field = _with_appendages(
        field, contrast, (0.5 * strong, _FAINT * usual.total), view, background
    )
    return _without_inlets(field, contrast) if usual.light > usual.colour else field


def _without_grain(
    contrast: Contrast, view: Crop, background: Background, region: Mask
) -> Contrast:
    grain = np.median(np.abs(np.diff(contrast.light[::16]))) / (_median(contrast.total, region) + 1)
    if grain <= _GRAINY:
        return contrast
    return background.contrast(view.blurred(min(float(grain) / _GRAINY, 4)))


def _with_appendages(
    field: Array, contrast: Contrast, levels: tuple[Any, Any], view: Crop, background: Background
) -> Array:
    """At a strong and a faint level. A faint part must be large, or dust would cling on."""
    on_frame, body = ~view.ends_short(background.size), _without_crumbs(field > 1)
    for level, least in zip(levels, (0.0005, 0.005)):
        if level > background.light_noise + 2:
            parts = appendages_of(contrast.total / level, contrast, body, least, on_frame)
            if parts.any():
                level = max(level, 0.5 * _median(contrast.total, parts & ~body))
                field[parts] = np.maximum(field[parts], contrast.total[parts] / level)
                body |= parts & (field > 1)
    return field


def _without_crumbs(mask: Mask) -> Mask:
    """A dim stalk falls into crumbs, and is then found whole as a part."""
    labels, areas = connected_components(mask)
    return (areas > 0.02 * areas.max()).take(labels)


def _without_inlets(field: Array, contrast: Contrast) -> Array:
    """Dim veins in a light object would let the outline wander in; a true gap is darker still."""
    labels, areas = connected_components(field > 1)
    if not areas.any():
        return field
    body, reach = labels == areas.argmax(), 1 + int(np.sqrt(areas.max()) / 80)
    narrow = ~dilate(~fill_holes(dilate(body, reach)), reach + 1) & (contrast.light > 0)
    field[narrow] *= 2.2
    return field


def _without_shadow(contrast: Contrast, usual: Contrast, background: Background) -> Array:
    """The better its colour tells the object from the background, the less light needs to count."""
    colour, light, total = float(usual.colour), float(usual.light), float(usual.total) + 0.1
    weight = max(1 - max(colour - background.colour_noise, 0) / (0.4 * total), 0)
    if colour > 8 + background.colour_noise:
        weight = min(weight, 0.8 * colour / total)
    # Beside an object that is lighter than the background, what is darker is its shadow.
    lit = np.maximum(contrast.light, 0) if light > 0.5 * total else contrast.light
    return np.sqrt(np.square(contrast.colour) + np.square(weight * lit))


def _slope(field: Array) -> Array:
    return np.sqrt(sum(np.square(np.gradient(field, axis=axis)) for axis in (0, 1)))


def _median(values: Array, region: Mask) -> float:
    return float(np.median(subsample(values, region)))


def _sharpest_level(field: Array, typical: float) -> float:
    """Half the contrast, unless another level runs along a clearly sharper, smoother edge."""
    lines = field[::4], field.T[::4]
    low = np.concatenate([np.minimum(line[:, 2:], line[:, :-2]).ravel() for line in lines])
    high = np.concatenate([np.maximum(line[:, 2:], line[:, :-2]).ravel() for line in lines])
    levels = (_LEVELS * max(typical, 1)).tolist()
    near = np.flatnonzero((low <= max(levels)) & (min(levels) < high))
    low, high = low[near], high[near]
    steps = [(high - low)[(low <= level) & (level < high)] for level in levels]
    lengths = np.array([len(step) + 1 for step in steps])
    # A ragged line is long. But a line at a high level may be short only because it drops parts.
    raggedness = np.where(_LEVELS > 0.5, np.maximum(lengths, lengths[0]), lengths)
    sharpness = np.array([step.sum() for step in steps]) / lengths / raggedness
    return float(levels[np.argmax(sharpness >= 0.85 * sharpness.max())])


def _soft_shadow(contrast: Contrast, body: Mask, usual: Contrast) -> Mask:
    """Where colour is no help: from where the rim fades away, in to a sharper edge."""
    slope = _slope(contrast.total)
    outside = ~fill_holes(body)
    rim = body & dilate(outside, 1)
    soft = rim & ~dilate(slope > 0.4 * np.quantile(slope[rim], 0.75), 1) if rim.any() else rim
    if np.count_nonzero(soft) <= 0.03 * np.count_nonzero(rim):
        return np.zeros_like(body)
    from skimage.segmentation import watershed

    near = dilate(soft, int(0.1 * np.sqrt(np.count_nonzero(body))))
    sure = ~near | (contrast.total > usual.total) | (2 * contrast.colour > -contrast.light)
    seeds = np.where(body, 2 * sure, ~dilate(body, 2))
    slope += _slope(contrast.colour)
    ridges = slope.clip(np.median(slope[soft]))  # level, so that a gap in the edge lets little by
    return watershed(ridges, seeds, mask=dilate(near & (seeds == 0), 1)) == 1

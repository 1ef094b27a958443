"""From a volume's voxels to the surface of its object, in world coordinates."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from pathlib import Path

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.errors import ShapegasError
from shapegas.geometry.meshes import decimated
from shapegas.options import ReadOptions
from shapegas.specimen import Frame, Specimen, Surface
from shapegas.wording import listed

MOST_VOXELS = 2**31
SMOOTHING = 0.8  # voxels
CANAL = 2  # voxels: the radius of an opening through which a cavity still counts as enclosed


@dataclass(frozen=True, eq=False)
class Volume:
    """World coordinates are `origin + indices @ axes`. Any `label` is that of a named segment."""

    voxels: Array
    axes: Array
    origin: Array
    frame: Frame
    label: int | None = None
    unit: str = ""
    notes: tuple[str, ...] = ()


def specimen_of(
    name: str, path: Path, load: Callable[[], Volume], kind: str, options: ReadOptions
) -> Specimen:
    """`kind` names the format, for the error if it cannot be loaded."""
    volume = _loaded(load, kind)
    inside, notes = _object(volume, options)
    surface = decimated(_surface(volume, inside), partial(_reload, load, kind, options))
    specimen = Specimen(name, str(path), surface=surface, frame=volume.frame, unit=volume.unit)
    return replace(specimen, scale=1.0 if volume.unit else None, notes=volume.notes + notes)


def require_beside(path: Path, linked: str) -> None:
    if not (path.parent / linked).resolve().is_relative_to(path.parent.resolve()):
        raise ShapegasError(f"its data file, {linked}, is outside its own folder")


def require_one_volume(shape: tuple[int, ...], layers: int) -> None:
    if len(shape) != 3 or min(shape) < 2:
        raise ShapegasError(f"it is not a volume: its size is {' x '.join(map(str, shape))}")
    if layers > 1:
        raise ShapegasError(f"it holds {layers} volumes or layers: save one of them alone")
    if prod(shape) > MOST_VOXELS:
        raise ShapegasError(f"it has {prod(shape):,} voxels, over the limit of {MOST_VOXELS:,}")


def _loaded(load: Callable[[], Volume], kind: str) -> Volume:
    try:
        volume = load()
    except (ShapegasError, MemoryError):
        raise
    except Exception as error:  # the parsers raise whatever the damage leads to
        cause = str(error).split("\n")[0]
        raise ShapegasError(f"it is damaged, or is not in {kind} format ({cause})") from error
    if not np.isfinite([*volume.axes, volume.origin]).all() or not np.linalg.det(volume.axes):
        raise ShapegasError("its header gives the voxels no size or no position")
    return volume


def _reload(load: Callable[[], Volume], kind: str, options: ReadOptions) -> Surface:
    volume = _loaded(load, kind)
    return _surface(volume, _object(volume, options)[0])


def _surface(volume: Volume, inside: Mask) -> Surface:
    from scipy.ndimage import gaussian_filter
    from skimage.measure import marching_cubes

    spans = [np.flatnonzero(inside.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    inside = np.pad(inside[tuple(slice(span[0], span[-1] + 1) for span in spans)], 1)
    # Smoothing takes the steps out, and the clamps keep every voxel's centre on its own side.
    level = gaussian_filter(inside, SMOOTHING, output=np.float32, mode="constant")
    np.maximum(level, 0.6, out=level, where=inside)
    np.minimum(level, 0.4, out=level, where=~inside)
    indices, faces, *_ = marching_cubes(level, 0.5, gradient_direction="ascent")
    corner = np.array([span[0] - 1 for span in spans])
    outward = faces if np.linalg.det(volume.axes) > 0 else faces[:, ::-1]
    return Surface(volume.origin + (indices + corner) @ volume.axes, outward.astype(np.int32))


def _object(volume: Volume, options: ReadOptions) -> tuple[Mask, tuple[str, ...]]:
    from shapegas.tracing.crossings import crossing_note, whole_label

    voxels, notes = volume.voxels, tuple[str, ...]()
    label = options.label if volume.label is None else volume.label
    if voxels.dtype.kind not in "biuf":
        raise ShapegasError("its voxels are colours or complex numbers, so it is not a mask")
    if label is not None:
        (inside, crossing), lack = whole_label(voxels, label), f"no voxel has the label {label}"
        notes = crossing_note(crossing)
    elif options.segment:
        raise ShapegasError(f"its labels are numbers, and it names no segment {options.segment!r}")
    elif options.threshold is not None:
        inside, lack = voxels > options.threshold, f"no voxel is above {options.threshold:g}"
    else:
        inside, lack = (voxels > 0) | (voxels < 0), "every voxel is zero"
        if inside.all():
            raise ShapegasError("no voxel is zero, so it is not a mask (see --label, --threshold)")
        if len(labels := np.unique(voxels[inside])) > 1:
            named = listed([f"{value:g}" for value in labels], 5)
            notes = (f"its labels {named} were merged into one object; --label takes one",)
    if not inside.any():
        raise ShapegasError(lack)
    return _filled(inside) if options.holes == "fill" else inside, notes


def _filled(inside: Mask) -> Mask:
    """Also a cavity that is open through narrow canals, or at the edge of the scan."""
    from scipy import ndimage

    (box,) = ndimage.find_objects(inside.view(np.uint8))
    own = inside[box].copy()
    for axis, side in enumerate(box):
        for end in [0] * (side.start == 0) + [-1] * (side.stop == inside.shape[axis]):
            face = own.swapaxes(0, axis)[end]
            face[...] = ndimage.binary_fill_holes(face)
    sealed = ndimage.maximum_filter(np.pad(own, CANAL + 1), 2 * CANAL + 1)
    solid = ndimage.minimum_filter(whole := ndimage.binary_fill_holes(sealed), 2 * CANAL + 1)
    cavities = ndimage.maximum_filter(whole & ~sealed, 4 * CANAL + 1) & solid
    filled = inside.copy()
    filled[box] = ndimage.binary_fill_holes(own | cavities[(slice(CANAL + 1, -CANAL - 1),) * 3])
    return filled

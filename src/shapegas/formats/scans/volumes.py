"""NIfTI and NRRD masks, as the surface of their object in world coordinates."""

from dataclasses import dataclass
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
NRRD_SPACES = {  # each with the frame it is given in, and the sign of x there
    **dict.fromkeys(["right-anterior-superior", "ras"], (Frame.RAS, 1)),
    **dict.fromkeys(["left-anterior-superior", "las"], (Frame.RAS, -1)),
}


@dataclass(frozen=True, eq=False)
class Volume:
    """World coordinates are `origin + indices @ axes`."""

    voxels: Array
    axes: Array
    origin: Array
    frame: Frame


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    volume = _load(path)
    reload = partial(_reload, path.resolve(), options)
    inside = _object(volume.voxels, options)
    surface = decimated(_surface(volume, inside), reload)
    name = Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
    return [
        Specimen(
            name,
            str(path),
            surface=surface,
            frame=volume.frame,
            notes=_merged_labels(volume.voxels[inside], options),
        )
    ]


def _reload(path: Path, options: ReadOptions) -> Surface:
    volume = _load(path)
    return _surface(volume, _object(volume.voxels, options))


def _merged_labels(values: Array, options: ReadOptions) -> tuple[str, ...]:
    if options.threshold is not None or values.min() == values.max():
        return ()
    labels = [f"{value:g}" for value in np.unique(values)]
    return (f"its labels {listed(labels, 5)} were merged into one object; --label takes one",)


def _load(path: Path) -> Volume:
    nrrd = path.suffix.lower() in (".nrrd", ".nhdr")
    try:
        volume = _load_nrrd(path) if nrrd else _load_nifti(path)
    except (ShapegasError, MemoryError):
        raise
    except Exception as error:  # the parsers raise whatever the damage leads to
        kind, cause = "NRRD" if nrrd else "NIfTI", str(error).split("\n")[0]
        raise ShapegasError(f"it is damaged, or is not in {kind} format ({cause})") from error
    if not np.isfinite([*volume.axes, volume.origin]).all() or not np.linalg.det(volume.axes):
        raise ShapegasError("its header gives the voxels no size or no position")
    return volume


def _load_nifti(path: Path) -> Volume:
    import nibabel

    image = nibabel.load(path)
    assert isinstance(image, nibabel.Nifti1Image)
    _require_one_volume(image.shape[:3], prod(image.shape[3:]))
    voxels = np.asanyarray(image.dataobj).reshape(image.shape[:3])
    # Slicer shows every NIfTI file in millimetres.
    millimetres = {"meter": 1e3, "micron": 1e-3}.get(image.header.get_xyzt_units()[0], 1)
    affine = image.affine[:3] * millimetres
    return Volume(voxels, affine[:, :3].T, affine[:, 3], Frame.RAS)


def _load_nrrd(path: Path) -> Volume:
    import nrrd

    header = nrrd.read_header(str(path))
    sizes = np.array(header["sizes"])
    axes = np.array(header.get("space directions", np.diag(header.get("spacings", sizes**0))))
    spatial = np.isfinite(np.diag(axes) if len(axes) == 3 else axes[:, 0])
    _require_one_volume(tuple(sizes[spatial].tolist()), prod(sizes[~spatial].tolist()))
    linked = Path(header.get("data file", header.get("datafile", path.name)))
    if not (path.parent / linked).resolve().is_relative_to(path.parent.resolve()):
        raise ShapegasError(f"its data file, {linked}, is outside its own folder")
    voxels = nrrd.read(str(path))[0].reshape(sizes[spatial])
    frame, sign = NRRD_SPACES.get(header.get("space", "").lower(), (Frame.LPS, 1))
    signs = np.array([sign, 1, 1])
    return Volume(voxels, axes[spatial] * signs, header.get("space origin", 0) * signs, frame)


def _require_one_volume(shape: tuple[int, ...], layers: int) -> None:
    if len(shape) != 3 or min(shape) < 2:
        raise ShapegasError(f"it is not a volume: its size is {' x '.join(map(str, shape))}")
    if layers > 1:
        raise ShapegasError(f"it holds {layers} volumes or layers: save one of them alone")
    if prod(shape) > MOST_VOXELS:
        raise ShapegasError(f"it has {prod(shape):,} voxels, over the limit of {MOST_VOXELS:,}")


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


def _object(voxels: Array, options: ReadOptions) -> Mask:
    if voxels.dtype.kind not in "biuf":
        raise ShapegasError("its voxels are colours or complex numbers, so it is not a mask")
    if options.label is not None:
        inside, lack = voxels == options.label, f"no voxel has the label {options.label}"
    elif options.threshold is not None:
        inside, lack = voxels > options.threshold, f"no voxel is above {options.threshold:g}"
    else:
        inside, lack = (voxels > 0) | (voxels < 0), "every voxel is zero"
        if inside.all():
            raise ShapegasError("no voxel is zero, so it is not a mask (see --label, --threshold)")
    if not inside.any():
        raise ShapegasError(lack)
    return inside

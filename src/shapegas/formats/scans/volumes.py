"""NIfTI and NRRD masks, and 3D Slicer's segmentations, which are NRRD files of named segments."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.formats.common.limits import require_within
from shapegas.formats.registry import stem
from shapegas.formats.scans.voxels import (
    MOST_VOXELS,
    Volume,
    require_beside,
    require_one_volume,
    specimen_of,
)
from shapegas.options import ReadOptions
from shapegas.pictures.units import MILLIMETRES
from shapegas.specimen import Frame, Specimen, axis_signs
from shapegas.wording import listed

NRRD_SPACES = {  # each with the frame it is given in, and the sign of x there
    **dict.fromkeys(["right-anterior-superior", "ras"], (Frame.RAS, 1)),
    **dict.fromkeys(["left-anterior-superior", "las"], (Frame.RAS, -1)),
}


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    if path.suffix.lower() in (".nrrd", ".nhdr"):
        load, kind = partial(_load_nrrd, path.resolve(), options), "NRRD"
    else:
        load, kind = partial(_load_nifti, path.resolve()), "NIfTI"
    return [specimen_of(stem(path), path, load, kind, options)]


def _load_nifti(path: Path) -> Volume:
    import nibabel

    image = nibabel.load(path)
    assert isinstance(image, nibabel.Nifti1Image)
    require_one_volume(image.shape[:3], prod(image.shape[3:]))
    voxels = np.asanyarray(image.dataobj).reshape(image.shape[:3])
    # Slicer shows every NIfTI file in millimetres.
    unit = image.header.get_xyzt_units()[0]
    affine = image.affine[:3] * MILLIMETRES.get(unit, 1)
    volume = Volume(
        voxels, affine[:, :3].T, affine[:, 3], Frame.RAS, unit="mm" * (unit != "unknown")
    )
    qform, sform = image.get_qform(coded=True)[0], image.get_sform(coded=True)[0]
    if qform is None and sform is None:
        return _as_in_itk(path, volume, "its header does not say where it lies")
    if qform is not None and sform is not None and not np.allclose(qform, sform, atol=1e-3):
        return _as_in_itk(path, volume, "the qform and the sform in its header disagree")
    return volume


def _as_in_itk(path: Path, volume: Volume, doubt: str) -> Volume:
    """nibabel and ITK choose differently, and landmarks placed in Slicer follow ITK."""
    from shapegas.formats.scans.itk_volumes import placement

    try:
        axes, origin = placement(path, "NiftiImageIO")
    except ValueError:
        return replace(volume, notes=(f"{doubt}, and ITK cannot read it; nibabel placed it",))
    signs, note = (
        axis_signs(Frame.LPS, Frame.RAS, 3),
        f"{doubt}; it was placed as in ITK and Slicer",
    )
    return replace(volume, axes=axes * signs, origin=origin * signs, notes=(note,))


def _load_nrrd(path: Path, options: ReadOptions) -> Volume:
    import nrrd

    header = nrrd.read_header(str(path))
    sizes = np.array(header["sizes"])
    axes = np.array(header.get("space directions", np.diag(header.get("spacings", sizes**0))))
    spatial = np.isfinite(np.diag(axes) if len(axes) == 3 else axes[:, 0])
    shape, layers = tuple(sizes[spatial].tolist()), prod(sizes[~spatial].tolist())
    layer, label = _segment(header, options, layers)
    require_one_volume(shape, layers if layer is None else 1)
    require_within(prod(shape) * layers, MOST_VOXELS, "voxels in its layers")
    require_beside(path, header.get("data file", header.get("datafile", path.name)))
    voxels = np.moveaxis(nrrd.read(str(path))[0], np.flatnonzero(spatial), range(3))
    voxels = voxels.reshape(*shape, layers)[..., layer or 0]
    frame, sign = NRRD_SPACES.get(header.get("space", "").lower(), (Frame.LPS, 1))
    signs = np.array([sign, 1, 1])
    origin = header.get("space origin", 0) * signs
    units = set(header.get("space units") or header.get("units") or ()) - {""}
    unit = units.pop() if len(units) == 1 else "mm" * ("Segment0_Name" in header)
    return Volume(voxels, axes[spatial] * signs, origin, frame, label, unit)


def _segment(
    header: Mapping[str, Any], options: ReadOptions, layers: int
) -> tuple[int | None, int | None]:
    """The layer and the label that the options mean, if they mean a segment.

    Each layer numbers its labels afresh. Before Slicer 4.11, each segment had a layer to itself.
    """
    numbers = [found[1] for key in header if (found := re.fullmatch(r"Segment(\d+)_Name", key))]
    segments = [
        (
            header[f"Segment{n}_Name"],
            int(header.get(f"Segment{n}_Layer", n if layers > 1 else 0)),
            int(header.get(f"Segment{n}_LabelValue", 1)),
        )
        for n in numbers
    ]
    name = options.segment.casefold()
    meant = [one for one in segments if one[0].casefold() == name or one[2] == options.label]
    if len(meant) == 1:
        return meant[0][1:]
    if segments and (name or layers > 1):
        lack = "has several such segments" if meant else "has no such segment"
        lack = lack if name or options.label is not None else "has segments that overlap"
        choices = listed([repr(one[0]) for one in meant or segments], 20)
        raise ShapegasError(f"it {lack}: choose with --label from {choices}")
    return None, None

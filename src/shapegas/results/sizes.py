"""Whether the specimens' sizes are in one unit, so that they can enter a test."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.specimen import Specimen

OTHER_UNIT = 100.0  # no two neighbours in size, of one kind of object, differ so much
SUSPECT_GAP = 5.0  # as with centimetres and millimetres


def size_unit(specimen: Specimen) -> str:
    in_pixels = specimen.scale is None and specimen.picture is not None
    return specimen.unit or ("pixels" if in_pixels else "")


def size_problem(specimens: Sequence[Specimen], sizes: Array, used: Mask) -> str:
    """Why the used specimens' sizes cannot be compared, or nothing."""
    specimens = list(compress(specimens, used))
    units = Counter(s.unit or ("no scale" if s.scale is None else "a scale") for s in specimens)
    if len(units) > 1:
        return ", ".join(f"{count} have {unit}" for unit, count in units.items())
    if "no scale" in units and len(resolutions := _resolutions(specimens)) > 1:
        return f"the pictures state different resolutions ({_dpi(resolutions)}), and have no scale"
    ratio, smaller = _widest_gap(sizes[used])
    if ratio > OTHER_UNIT:
        return f"{smaller} are {ratio:,.0f} times smaller than the rest, as if in another unit"
    return ""


def size_cautions(specimens: Sequence[Specimen], sizes: Array, used: Mask) -> list[str]:
    """What should be said beside a test of size that can be made."""
    specimens, cautions = list(compress(specimens, used)), []
    ratio, smaller = _widest_gap(sizes[used])
    if ratio > SUSPECT_GAP:
        cautions.append(
            f"{smaller} specimens are at least {ratio:.0f} times smaller than the rest: "
            "check that all are in one unit."
        )
    one_scale = len({one.scale for one in specimens}) == 1
    if one_scale and len(resolutions := _resolutions(specimens)) > 1:
        cautions.append(f"One scale was used for pictures of {_dpi(resolutions)}.")
    pictures = {one.picture.size for one in specimens if one.picture}
    if pictures and specimens[0].scale is None:
        differing = f", which come in {len(pictures)} sizes," if len(pictures) > 1 else ""
        cautions.append(
            f"Sizes are in pixels, so the pictures{differing} must all be at one magnification."
        )
    return cautions


def _resolutions(specimens: Sequence[Specimen]) -> list[float]:
    return sorted({s.picture.resolution for s in specimens if s.picture and s.picture.resolution})


def _dpi(resolutions: list[float]) -> str:
    return f"{resolutions[0]:g} to {resolutions[-1]:g} dpi"


def _widest_gap(sizes: Array) -> tuple[float, int]:
    """The greatest ratio between neighbours in size, and how many lie below it."""
    ordered = np.sort(sizes)
    ratios = np.append(1, ordered[1:] / ordered[:-1])
    return float(ratios.max()), int(ratios.argmax())

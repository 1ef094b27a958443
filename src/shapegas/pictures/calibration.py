"""The size of a picture's pixels, where its file can be believed.

Most resolutions are a program's default or a camera's advice to the printer, and measure nothing.
"""

from typing import Any

import numpy as np
from PIL import ExifTags

from shapegas.arrays import Array
from shapegas.pictures.decoding import PillowReader, TiffReader
from shapegas.pictures.radiographs import DicomReader
from shapegas.pictures.units import INCH, MILLIMETRES

_PER_INCH = {2: 1, 3: 2.54}  # by TIFF's ResolutionUnit
_DEFAULT_DPI = (72, 96)
_MOST_OBLONG = 20
_SCANNER_DPI = 590  # cameras and editors stay below 600


def length_per_pixel(opened: PillowReader, unit: str) -> float | None:
    """Of the shorter side, as ImageJ, OME or DICOM calibrated it, or a scanner resolved it."""
    shorter = min(_measured(opened))
    return shorter / MILLIMETRES[unit] if shorter > 0 and unit in MILLIMETRES else None


def voxel_size(opened: PillowReader) -> Array | None:
    """In millimetres, for a stack that ImageJ calibrated."""
    stated = (isinstance(opened, TiffReader) and opened.file.imagej_metadata) or {}
    depth = float(stated.get("spacing", 0)) * MILLIMETRES.get(stated.get("unit", ""), 0)
    size = np.array([*_measured(opened), depth])
    return size if (size > 0).all() else None


def stated_resolution(opened: PillowReader) -> float | None:
    """In dots an inch, whether or not it measures anything."""
    dpi = _stated(opened)[0]
    if isinstance(opened, TiffReader):
        dpi *= _PER_INCH.get(opened.file.pages[0].resolutionunit, 0)
    return round(dpi) if dpi > 1 else None


def pixel_aspect(opened: PillowReader) -> float:
    """An upright pixel's height over its width. A screen's resolution says nothing of it."""
    stated = _stated(opened)
    is_ome = isinstance(opened, TiffReader) and opened.file.is_ome
    width, height = _measured(opened) if is_ome or not any(stated) else stated[::-1]
    aspect = height / width if width > 0 and height > 0 else 1.0
    if not 1.002 < max(aspect, 1 / aspect) < _MOST_OBLONG:
        return 1.0
    if {round(count) for count in stated} & {1, *_DEFAULT_DPI} and not any(_measured(opened)):
        return 1.0
    return 1 / aspect if opened.orientation > 4 else aspect


def _measured(opened: PillowReader) -> tuple[float, float]:
    if isinstance(opened, DicomReader):
        return opened.spacing
    return _in_tiff(opened.file) if isinstance(opened, TiffReader) else _in_other(opened)


def _stated(opened: PillowReader) -> tuple[float, float]:
    if isinstance(opened, DicomReader):
        return 0, 0
    if isinstance(opened, TiffReader):
        return opened.file.pages[0].resolution
    across, down = opened.file.info.get("dpi", (0, 0))
    return float(across), float(down)


def _in_tiff(file: Any) -> tuple[float, float]:
    page = file.pages[0]
    if file.is_ome:
        from defusedxml.ElementTree import fromstring

        pixels = fromstring(file.ome_metadata).find(".//{*}Pixels")
        across, down = (
            float(pixels.get(key, 0)) * MILLIMETRES.get(pixels.get(key + "Unit", "µm"), 0)
            for key in ("PhysicalSizeX", "PhysicalSizeY")
        )
        return across, down
    if "XResolution" not in page.tags or min(page.resolution) <= 0:
        return 0, 0
    unit = MILLIMETRES.get((file.imagej_metadata or {}).get("unit", ""), 0)
    if unit not in (0, INCH):
        return unit / page.resolution[0], unit / page.resolution[1]
    per_inch = _PER_INCH.get(page.resolutionunit, 1 if unit else 0)
    tags = {tag.name: tag.value for tag in page.tags} | page.tags.valueof("ExifTag", {})
    dpi = [count * per_inch for count in page.resolution]
    return _if_scanned(dpi, (page.imagewidth, page.imagelength), tags)


def _in_other(opened: PillowReader) -> tuple[float, float]:
    exif = opened.file.getexif()
    found = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    tags = {ExifTags.TAGS.get(code, ""): value for code, value in found.items()}
    dpi = [float(count) for count in opened.file.info.get("dpi", (0, 0))]
    return _if_scanned(dpi, opened.file.size, opened.file.info | tags)


def _if_scanned(
    dpi: list[float], size: tuple[int, int], tags: dict[str, Any]
) -> tuple[float, float]:
    from_camera = tags.keys() & {"ExposureTime", "FNumber", "FocalLength"}
    if from_camera or not min(dpi) > 1 or round(dpi[0]) in _DEFAULT_DPI:
        return 0, 0
    width, height = sorted(count * INCH / dpi[0] for count in size)
    whole_page = 205 < width < 220 and 275 < height < 300  # A4 or Letter
    named = any("scan" in str(tags.get(key)).lower() for key in ("Make", "Model", "Software"))
    return (
        (INCH / dpi[0], INCH / dpi[1]) if whole_page or named or dpi[0] > _SCANNER_DPI else (0, 0)
    )

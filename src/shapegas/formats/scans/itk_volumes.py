"""MetaImage files and folders of DICOM slices, as ITK reads them: in LPS."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import SimpleITK

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.formats.registry import stem
from shapegas.formats.scans.voxels import Volume, require_beside, require_one_volume, specimen_of
from shapegas.options import ReadOptions
from shapegas.specimen import Entry, Frame, Skipped

HEADER = 2**16  # bytes
UNEVEN = 0.1  # of the distance between slices
SOP_CLASS, SEGMENTATION = "0008|0016", "1.2.840.10008.5.1.4.1.1.66.4"
POSITION = "0020|0032"

SimpleITK.ProcessObject.SetGlobalWarningDisplay(False)


def read(path: Path, options: ReadOptions) -> list[Entry]:
    """A folder gives a specimen for each series in it."""
    whole = path.resolve()
    if path.suffix.lower() in (".mha", ".mhd") and not path.is_dir():
        return [specimen_of(stem(path), path, partial(_load_meta, whole), "MetaImage", options)]
    if not path.is_dir():
        return [specimen_of(stem(path), path, partial(_load_dicom, [str(whole)]), "DICOM", options)]
    reader, entries = SimpleITK.ImageSeriesReader, list[Entry]()
    series = sorted(reader.GetGDCMSeriesFileNames(whole, n) for n in reader.GetGDCMSeriesIDs(whole))
    for number, files in enumerate(series, start=1):
        name = whole.name + (f"-{number}" if len(series) > 1 else "")
        name = name if len(files) > 1 else stem(Path(files[0]))
        try:
            entries.append(specimen_of(name, path, partial(_load_dicom, files), "DICOM", options))
        except ShapegasError as error:
            entries.append(Skipped(name, str(path), str(error)))
    if not entries:
        raise ShapegasError("its files are damaged, or are not DICOM images")
    return entries


def _load_meta(path: Path) -> Volume:
    with path.open("rb") as file:
        linked = re.search(rb"ElementDataFile\s*[=:]\s*([^\r\n]*)", file.read(HEADER))
    if not linked:
        raise ValueError("it names no ElementDataFile")
    name = linked[1].decode(errors="replace").strip()
    if name.upper().startswith("LIST") or "%" in name:
        raise ShapegasError("its slices are in separate files: save it as one .mha file")
    require_beside(path, name)
    reader = _opened(str(path), "MetaImageIO")
    require_one_volume(reader.GetSize(), reader.GetNumberOfComponents())
    return _volume(reader)


def _load_dicom(files: list[str]) -> Volume:
    first = _opened(files[0], "GDCMImageIO")
    if first.HasMetaDataKey(SOP_CLASS) and first.GetMetaData(SOP_CLASS).strip() == SEGMENTATION:
        raise ShapegasError("it is a DICOM segmentation object: save it from Slicer as .seg.nrrd")
    columns, rows, frames = first.GetSize()
    if frames * len(files) == 1:
        raise ShapegasError("it is a single slice: give the folder of the whole series")
    require_one_volume((columns, rows, frames * len(files)), first.GetNumberOfComponents())
    if len(files) == 1:
        return _volume(first, "mm")
    reader = SimpleITK.ImageSeriesReader()
    reader.SetFileNames(files)
    reader.MetaDataDictionaryArrayUpdateOn()
    volume = _volume(reader, "mm")
    if not all(reader.HasMetaDataKey(n, POSITION) for n in range(len(files))):
        raise ShapegasError("its slices do not say where they lie")
    places = [reader.GetMetaData(n, POSITION).split("\\") for n in range(len(files))]
    steps = np.diff(np.array(places, float), axis=0)
    if np.abs(steps - steps.mean(axis=0)).max() > UNEVEN * np.linalg.norm(steps.mean(axis=0)):
        raise ShapegasError("its slices are unevenly spaced: some may be missing")
    volume.axes[2] = steps.mean(axis=0)  # ITK stacks them squarely, even from a tilted gantry
    return volume


def _opened(file: str, kind: str) -> SimpleITK.ImageFileReader:
    reader = SimpleITK.ImageFileReader()
    reader.SetImageIO(kind)
    reader.SetFileName(file)
    try:
        reader.ReadImageInformation()
    except RuntimeError as error:  # its message is mostly a place in ITK's source
        raise ValueError("its header cannot be read") from error
    return reader


def _volume(
    reader: SimpleITK.ImageFileReader | SimpleITK.ImageSeriesReader, unit: str = ""
) -> Volume:
    try:
        image = reader.Execute()
    except RuntimeError as error:
        raise ValueError("its voxels are missing or cut short") from error
    return Volume(SimpleITK.GetArrayFromImage(image).T, *_placed(image), Frame.LPS, unit=unit)


def placement(path: Path, kind: str) -> tuple[Array, Array]:
    """The axes and the origin, in LPS, from the header alone."""
    return _placed(_opened(str(path), kind))


def _placed(image: SimpleITK.Image | SimpleITK.ImageFileReader) -> tuple[Array, Array]:
    spacing = image.GetSpacing()
    axes = (np.reshape(image.GetDirection(), (len(spacing), -1)) * spacing).T
    return axes[:3, :3], np.array(image.GetOrigin()[:3])

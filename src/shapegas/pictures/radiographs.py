"""DICOM files that are pictures by themselves, and not slices of a scan."""

from pathlib import Path
from typing import Any

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.pictures.decoding import PillowReader, check_size

MODALITY, POSITION = "0008|0060", "0020|0032"
SPACINGS = ("0028|0030", "0018|1164")  # calibrated, or else at the detector
FLAT = ("CR", "DX", "MG", "IO", "PX", "RG", "XA", "RF", "US", "XC", "GM", "OP")
SLICED = ("CT", "MR", "PT", "NM", "SEG")


class DicomReader(PillowReader):
    SUFFIXES = (".dcm", ".dicom", ".ima")

    def __init__(self, path: Path) -> None:
        import SimpleITK

        SimpleITK.ProcessObject.SetGlobalWarningDisplay(False)
        self.path, self.file = path, SimpleITK.ImageFileReader()
        self.file.SetImageIO("GDCMImageIO")
        self.file.SetFileName(str(path))
        try:
            self.file.ReadImageInformation()
        except RuntimeError:  # its message is mostly a place in ITK's source
            raise ShapegasError("it is damaged, or is not a DICOM image") from None

    def tag(self, key: str) -> str:
        return str(self.file.GetMetaData(key)).strip() if self.file.HasMetaDataKey(key) else ""

    @property
    def orientation(self) -> int:
        return 1

    @property
    def spacing(self) -> tuple[float, float]:
        """Across and down, in millimetres; 0 if it is not stated. DICOM lists the rows' first."""
        stated = next(filter(None, map(self.tag, SPACINGS)), "0\\0")
        down, across = map(float, stated.split("\\"))
        return across, down

    def pages(self) -> list[int]:
        return [0]

    def size(self, page: int = 0) -> tuple[int, int]:
        width, height = self.file.GetSize()[:2]
        check_size(width, height)
        return width, height

    def pixels(self, page: int, indices: bool = False) -> Array:
        import SimpleITK

        self.size()
        try:
            image: Any = self.file.Execute()
        except RuntimeError:
            raise ShapegasError("its pixels are missing or cut short") from None
        return SimpleITK.GetArrayFromImage(image)[0]


def is_radiograph(path: Path) -> bool:
    try:
        opened = DicomReader(path)
    except ShapegasError:
        return False
    modality = opened.tag(MODALITY)
    stands_alone = modality in FLAT or not (modality in SLICED or opened.tag(POSITION))
    return stands_alone and opened.file.GetSize()[2:] in ((), (1,))

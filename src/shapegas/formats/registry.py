"""The table of formats. A module is imported when its first file is met.

A reader is `read(path, options)`. It gives a list of specimens, with a `Skipped` for any that it
cannot use, or raises `ShapegasError`. A writer is `write(path, specimens)`.
"""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from shapegas.specimen import Frame


class Kind(Enum):
    PICTURE = auto()
    SCAN = auto()
    POINTS = auto()
    TABLE = auto()  # or notes: in a folder of pictures or scans it is not input


@dataclass(frozen=True)
class Format:
    module_name: str
    suffixes: tuple[str, ...]
    kind: Kind = Kind.POINTS
    frame: Frame = Frame.UNSTATED  # which way y must point in a written file
    single: bool = False  # a file holds one specimen
    keeps: tuple[str, ...] = ()  # what a written file holds besides names and coordinates
    each_suffix: str = ""  # of the files in a folder, if the program needs another

    @property
    def module(self) -> ModuleType:
        return import_module(f"shapegas.formats.{self.module_name}")


PICTURES = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".bmp", ".gif", ".webp"),
    *(".heic", ".heif", ".hif", ".avif"),
)
_IMAGES = Format("images", PICTURES, Kind.PICTURE)
_MESHES = (".ply", ".stl", ".obj", ".off", ".vtk", ".vtp")
SLICES = (".dcm", ".dicom", ".ima")  # a folder of these is one input
_ITK = Format("scans.itk_volumes", (".mha", ".mhd", *SLICES), Kind.SCAN)

READERS = (
    _IMAGES,
    Format("scans.meshes", _MESHES, Kind.SCAN),
    Format("scans.volumes", (".nii", ".nii.gz", ".nrrd", ".seg.nrrd", ".nhdr"), Kind.SCAN),
    _ITK,
    Format("landmarks.tps", (".tps",)),
    Format("landmarks.nts", (".nts", ".dta")),
    Format("landmarks.morphologika", (".morphologika", ".morphologika.txt")),
    Format("landmarks.slicer", (".fcsv",)),
    Format("annotations.json_files", (".json", ".mrk.json")),
    Format("landmarks.pts", (".pts",)),
    Format("landmarks.asf", (".asf",)),
    Format("landmarks.meshlab", (".pp",)),
    Format("landmarks.amira", (".am", ".landmarkascii", ".landmarks")),
    Format("annotations.xml_files", (".xml",)),
    Format("annotations.imagej", (".roi", ".zip")),
    Format("annotations.svg", (".svg",)),
    Format("annotations.chc", (".chc",)),
    Format("landmarks.particles", (".particles",)),
    Format("tables.point_tables", (".csv", ".dlc.csv", ".tsv", ".xlsx", ".xlsm"), Kind.TABLE),
    Format(
        "landmarks.text_files",
        (".txt", ".xy", ".xyz", ".dat", ".morphoj", ".morphoj.txt", ".stereomorph.txt"),
        Kind.TABLE,
    ),
)
WRITERS = (
    Format("tables.long_table", (".csv",), keeps=("labels", "curves", "surface", "marks")),
    Format("landmarks.tps", (".tps",), frame=Frame.Y_UP, keeps=("curves", "scale")),
    Format("landmarks.nts", (".nts", ".dta")),
    Format("landmarks.morphologika", (".morphologika", ".morphologika.txt"), keeps=("groups",)),
    Format("tables.wide_table", (".txt", ".morphoj", ".morphoj.txt")),
    Format("landmarks.slicer", (".mrk.json",), keeps=("labels", "curves", "frame")),
    Format("landmarks.pts", (".pts",), frame=Frame.Y_DOWN, single=True),
    Format("landmarks.particles", (".particles",), single=True),
    Format("annotations.dlib", (".xml",), frame=Frame.Y_DOWN, keeps=("labels", "photo")),
    Format("tables.deeplabcut", (".dlc.csv",), frame=Frame.Y_DOWN, keeps=("labels", "photo")),
    Format(
        "landmarks.stereomorph",
        (".stereomorph.txt",),
        frame=Frame.Y_DOWN,
        single=True,
        keeps=("labels", "curves", "scale"),
        each_suffix=".txt",
    ),
    Format("annotations.svg", (".svg",), frame=Frame.Y_DOWN, keeps=("labels", "curves")),
    Format("scans.meshes", _MESHES, Kind.SCAN, single=True, keeps=("surface", "frame")),
)

_READER_OF = {suffix: row for row in READERS for suffix in row.suffixes}


def suffix_of(name: str) -> str:
    """The known suffix that the name ends with, in lower case, or nothing."""
    parts = name.lower().split(".")[1:]
    endings = ("." + ".".join(parts[-count:]) for count in (2, 1))
    return next((ending for ending in endings if ending in _READER_OF), "")


def without_suffix(name: str) -> str:
    return name[: len(name) - len(suffix_of(name))] or name


def stem(path: Path) -> str:
    return without_suffix(path.name)


def reader_of(path: Path) -> Format | None:
    suffix = suffix_of(path.name)
    if (
        suffix in SLICES
        and path.is_file()
        and _is_radiograph(path.absolute(), path.stat().st_mtime)
    ):
        return _IMAGES
    return _READER_OF.get(suffix) or (_ITK if path.is_dir() else None)


@lru_cache(maxsize=100_000)
def _is_radiograph(path: Path, modified: float) -> bool:
    from shapegas.pictures.radiographs import is_radiograph

    return is_radiograph(path)


def kind_of(path: Path) -> Kind | None:
    reader = reader_of(path)
    return reader.kind if reader else None

"""Formats that hold shapes but are not read, each with a way to convert it."""

from pathlib import Path
from typing import NamedTuple

from shapegas.formats.registry import Kind


class Unread(NamedTuple):
    what: str
    kind: Kind
    way: str
    suffixes: str


UNREAD = (
    Unread(
        "a raw photo",
        Kind.PICTURE,
        "export it as TIFF or JPEG, with darktable or your camera's program",
        ".cr2 .cr3 .crw .nef .nrw .arw .dng .orf .raf .rw2 .pef .srw",
    ),
    Unread(
        "a microscope's own file",
        Kind.PICTURE,
        "open it in Fiji and save it as TIFF",
        ".czi .lif .nd2 .lsm .oib .oir .vsi .zvi .ims .svs .ndpi .dm3 .dm4",
    ),
    Unread(
        "a picture",
        Kind.PICTURE,
        "export it as PNG or TIFF, with GIMP for example",
        ".psd .xcf .jp2 .j2k .jxl .pgm .ppm .pbm .tga .exr .pcx",
    ),
    Unread("a film", Kind.POINTS, "save its frames as pictures, in Fiji", ".mp4 .mov .avi .mkv"),
    Unread("a drawing", Kind.POINTS, "save it as SVG or PNG, in Inkscape", ".pdf .eps .ai .dxf"),
    Unread(
        "a mesh",
        Kind.SCAN,
        "export it as PLY, from MeshLab or the program that made it",
        ".glb .gltf .fbx .dae .3ds .3mf .wrl .x3d .surf .blend .step .stp .iges .igs .pcd .e57",
    ),
    Unread(
        "a volume",
        Kind.SCAN,
        "save it as NRRD, from 3D Slicer or the program that made it",
        ".hdr .mgz .mgh .mnc .vti .vgl .vgi .mrc .gipl",
    ),
    Unread("a Slicer scene", Kind.POINTS, "save its contents as separate files", ".mrb .mrml"),
    Unread("a workbook", Kind.TABLE, "save it as .xlsx", ".xls .xlsb .ods .numbers"),
    Unread(
        "another program's data",
        Kind.TABLE,
        "export a CSV table with the columns specimen,landmark,x,y",
        ".rds .rda .rdata .mat .h5 .hdf5 .slp .npy .pkl .pickle .parquet",
    ),
    Unread("an archive", Kind.TABLE, "unpack it first", ".gz .tgz .tar .7z .rar .bz2 .xz"),
)
_OF_SUFFIX = {suffix: row for row in UNREAD for suffix in row.suffixes.split()}


def unread_format(path: Path) -> Unread | None:
    return _OF_SUFFIX.get(path.suffix.lower())


def why_unread(path: Path) -> str:
    cause = f"shapegas reads no {path.suffix or 'suffixless'} files"
    if known := unread_format(path):
        return f"{cause}: it is {known.what}, so {known.way}"
    return cause if path.suffix else f"{cause}: add the suffix of its format, such as .dcm"

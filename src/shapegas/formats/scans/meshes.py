"""Meshes and point clouds: PLY, STL, OBJ and OFF, and through `vtk_meshes`, VTK and VTP.

As in 3D Slicer, a mesh is in LPS unless its header says `SPACE=RAS`, or the user does.
"""

import re
from codecs import BOM_UTF8
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from shapegas.errors import ShapegasError
from shapegas.formats.scans import binary_ply
from shapegas.geometry.meshes import NO_FACES, decimated, merged, usable
from shapegas.options import ReadOptions
from shapegas.specimen import Frame, Specimen, Surface, axis_signs

LARGEST_FILE = 2 * 2**30
VTK = ("VTK", "VTP")
HEADER = 1024  # bytes in which the frame is looked for


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    if path.stat().st_size > LARGEST_FILE:
        raise ShapegasError(f"it is over the limit of {LARGEST_FILE >> 30} GB for a mesh")
    if not path.stat().st_size:
        raise ShapegasError("it is empty")
    with path.open("rb") as file:
        space = re.search(rb"SPACE=(RAS|LPS)", file.read(HEADER))
    written, stated = _load(path)
    frame = stated or Frame(space[1].decode() if space else options.frame or "LPS")
    broken = int((~np.isfinite(written.vertices)).any(axis=-1).sum())
    notes = (f"vertices left out because they are not numbers: {broken:,}",) if broken else ()
    surface = decimated(_tidy(written, path), partial(_reload, path.resolve()))
    return [Specimen(path.stem, str(path), surface=surface, frame=frame, notes=notes)]


def write(path: Path, specimen: Specimen) -> None:
    """In LPS, which is what other programs assume of a mesh."""
    if specimen.surface is None:
        raise ShapegasError(f"{specimen.name} has no surface to write to {path.name}")
    surface = specimen.surface.whole
    signs, kind = axis_signs(specimen.frame, Frame.LPS, 3), path.suffix.lower()[1:]
    vertices = surface.vertices * signs
    if kind.upper() in VTK:
        from shapegas.formats.scans import vtk_meshes

        values = {n: one * signs if one.ndim > 1 else one for n, one in surface.values.items()}
        return vtk_meshes.save(path, Surface(vertices, surface.faces), values)
    shape: Any
    if len(surface.faces):
        shape = trimesh.Trimesh(vertices, surface.faces, process=False)
    elif kind in ("ply", "obj"):
        shape = trimesh.PointCloud(vertices)
    else:
        raise ShapegasError(f"{specimen.name} is a point cloud: write it as .ply or .obj")
    # Text is written to a number of decimal places, and the unit may be metres.
    places = {"digits": max(1, 12 - int(np.log10(np.ptp(vertices, axis=0).max() or 1)))}
    content = shape.export(file_type=kind, **(places if kind in ("obj", "off") else {}))
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def _reload(path: Path) -> Surface:
    return _tidy(_load(path)[0], path)


def _tidy(written: Surface, path: Path) -> Surface:
    surface = usable(written)
    if path.suffix.lower() != ".stl":
        return surface
    # STL repeats a vertex for each of its triangles.
    offsets = (surface.vertices - surface.vertices[0]).astype(np.float32) + 0  # no negative zeros
    return usable(merged(surface, offsets.view(np.int32)))


def _load(path: Path) -> tuple[Surface, Frame | None]:
    kind, frame = path.suffix.upper()[1:], None
    try:
        if kind in VTK:
            from shapegas.formats.scans import vtk_meshes

            surface, frame = vtk_meshes.load(path)
        else:
            content = path.read_bytes()
            with np.errstate(all="ignore"):
                surface = _parse_obj(content) if kind == "OBJ" else _parse(content, kind)
    except MemoryError:
        raise
    except Exception as error:  # the parsers raise whatever the damage leads to
        raise ShapegasError(f"it is damaged, or is not in {kind} format ({error})") from error
    if not len(surface.vertices):
        raise ShapegasError(f"it has no vertices: it is cut short, or not in {kind} format")
    return surface, frame


def _parse(content: bytes, kind: str) -> Surface:
    """All the file's parts as one. A texture that it links to is not opened."""
    if kind == "PLY" and b"format binary" in content[:HEADER]:
        return binary_ply.parse(content)
    stl_size = 84 + 50 * int.from_bytes(content[80:84], "little")
    if kind == "STL" and len(content) >= stl_size:
        content = bytes(80) + content[80:stl_size]
    else:  # comments and names come in any encoding, and are not needed
        text, mark, rest = content.partition(b"end_header")
        content = text.decode("ascii", "ignore").encode() + mark + rest
        _require_stated_rows(content)
    loader = trimesh.exchange.load.mesh_loaders[kind.lower()]
    loaded = loader(BytesIO(content), skip_materials=True, fix_texture=False)
    vertices, faces, count = [np.empty((0, 3))], [NO_FACES], 0
    for part in loaded.get("geometry", {"": loaded}).values():
        vertices.append(part["vertices"])
        if part.get("faces") is not None and len(part["faces"]):
            faces.append(trimesh.geometry.triangulate_quads(part["faces"]) + count)
        count += len(part["vertices"])
    return Surface(np.concatenate(vertices), np.concatenate(faces))


def _require_stated_rows(content: bytes) -> None:
    """trimesh takes a text PLY or OFF file that is cut short for a smaller mesh."""
    if header := re.match(rb"ply\s+format ascii.*?end_header", content, re.DOTALL):
        counts = re.findall(rb"^element \w+ +(\d+)", header[0], re.MULTILINE)
    elif header := re.match(rb"(?:#.*\n|\s)*C?OFF(?:#.*\n|\s)*(\d+)\s+(\d+)", content):
        counts = list(header.groups())
    else:
        return
    if content.rstrip().count(b"\n", header.end()) < sum(map(int, counts)):
        raise ValueError("it is cut short: it has fewer rows than its header says")


def _parse_obj(content: bytes) -> Surface:
    """Not by trimesh, which counts a negative index back from the end of the file, not the line.

    It also fails on tabs, on indented lines and on a comment after a face (as of version 5.2).
    """
    vertices: list[bytes] = []
    corners: list[int] = []
    plain = re.sub(rb"/\S*|#[^\r\n]*|\\\r?\n", b" ", content.removeprefix(BOM_UTF8))
    for words in map(bytes.split, plain.splitlines()):
        if words and words[0] == b"v":
            vertices.append(b" ".join(words[1:4]))
        elif words and words[0] == b"f":
            a, b, *rest = (n - 1 if n >= 0 else n + len(vertices) for n in map(int, words[1:]))
            for c in rest:
                corners += a, b, c
                b = c
    points = np.loadtxt(vertices, ndmin=2) if vertices else np.empty((0, 3))
    return Surface(points, np.array(corners, np.int64).reshape(-1, 3))

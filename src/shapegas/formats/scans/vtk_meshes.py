"""VTK's meshes: legacy `.vtk` and XML `.vtp`. Both can hold values for each vertex."""

from collections.abc import Mapping
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from vtkmodules.vtkCommonCore import (
    vtkLogger,
    vtkOutputWindow,
    vtkPoints,
    vtkStringArray,
    vtkStringOutputWindow,
)
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPointSet, vtkPolyData
from vtkmodules.vtkFiltersCore import vtkTriangleFilter
from vtkmodules.vtkFiltersGeometry import vtkGeometryFilter
from vtkmodules.vtkIOLegacy import vtkDataSetReader, vtkPolyDataWriter
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader, vtkXMLPolyDataWriter

from shapegas.arrays import Array
from shapegas.geometry.meshes import NO_FACES
from shapegas.specimen import Frame, Surface

SPACE = "SPACE"  # the field in which 3D Slicer states the frame

_LISTENING = Lock()


def load(path: Path) -> tuple[Surface, Frame | None]:
    """A mesh of solid cells gives its outer surface."""
    reader: Any = vtkXMLPolyDataReader() if path.suffix.lower() == ".vtp" else vtkDataSetReader()
    reader.SetFileName(str(path))
    complaints = _complaints_of(reader)
    found = reader.GetOutput()
    if (
        "error" in complaints.lower()
        or not isinstance(found, vtkPointSet)
        or not found.GetNumberOfPoints()
    ):
        raise ValueError("VTK finds no whole mesh in it")
    space = found.GetFieldData().GetAbstractArray(SPACE)
    stated = space.GetValue(0) if isinstance(space, vtkStringArray) else ""
    if not isinstance(found, vtkPolyData):
        _require_sound(found, [found.GetCells()] if hasattr(found, "GetCells") else [])
        found = _filtered(vtkGeometryFilter(), found)
    _require_sound(found, [found.GetPolys(), found.GetStrips(), found.GetLines(), found.GetVerts()])
    corners = vtk_to_numpy(_filtered(vtkTriangleFilter(), found).GetPolys().GetConnectivityArray())
    faces = corners.reshape(-1, 3).copy() if len(corners) else NO_FACES
    vertices = vtk_to_numpy(found.GetPoints().GetData()).astype(float)
    return Surface(vertices, faces), Frame(stated) if stated in ("RAS", "LPS") else None


def save(path: Path, surface: Surface, values: Mapping[str, Array]) -> None:
    mesh, points, cells, space = vtkPolyData(), vtkPoints(), vtkCellArray(), vtkStringArray()
    points.SetData(numpy_to_vtk(surface.vertices.astype(float), deep=True))
    cells.SetData(3, numpy_to_vtkIdTypeArray(surface.faces.astype(np.int64).ravel(), deep=True))
    space.SetName(SPACE)
    space.InsertNextValue("LPS")
    mesh.SetPoints(points)
    mesh.SetPolys(cells)
    mesh.GetFieldData().AddArray(space)
    for name, column in values.items():
        array = numpy_to_vtk(column.astype(np.float32), deep=True)
        array.SetName(name)
        mesh.GetPointData().AddArray(array)
    writer: Any = vtkXMLPolyDataWriter() if path.suffix.lower() == ".vtp" else vtkPolyDataWriter()
    if isinstance(writer, vtkPolyDataWriter):
        writer.SetFileVersion(42)  # ITK and older programs cannot read version 5.1
        writer.SetFileTypeToBinary()
    writer.SetFileName(str(path))
    writer.SetInputData(mesh)
    if not writer.Write():
        raise OSError(f"{path.name} could not be written")


def _complaints_of(reader: Any) -> str:
    """VTK raises nothing. It reports a file that is cut short only to its one global window."""
    with _LISTENING:
        usual, window = vtkOutputWindow.GetInstance(), vtkStringOutputWindow()
        vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
        vtkOutputWindow.SetInstance(window)
        try:
            reader.Update()
        finally:
            vtkOutputWindow.SetInstance(usual)
    return str(window.GetOutput())


def _require_sound(mesh: vtkPointSet, cells: list[vtkCellArray]) -> None:
    """VTK's filters trust the numbers in a file."""
    for some in filter(vtkCellArray.GetNumberOfCells, cells):
        corners = vtk_to_numpy(some.GetConnectivityArray())
        if not some.IsValid() or corners.min() < 0 or corners.max() >= mesh.GetNumberOfPoints():
            raise ValueError("a cell names a vertex that it does not have")


def _filtered(step: Any, mesh: vtkPointSet) -> Any:
    step.SetInputData(mesh)
    step.Update()
    return step.GetOutput()

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK
from solids import ellipsoid, solid
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

from shapegas import Frame, Specimen, Surface
from shapegas.formats import read_inputs, write_specimens
from shapegas.options import ReadOptions

GRID = np.indices((30, 24, 20)).transpose(1, 2, 3, 0)
MIDDLE, SPACING, ORIGIN = np.array([12, 11, 9]), np.array([0.5, 1, 2]), np.array([10.0, -20, 30])
RADII = np.linalg.norm(GRID - MIDDLE, axis=3)
BALL = (RADII < 7).astype(np.uint8)
TURN = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])
CENTRE = ORIGIN + TURN @ (MIDDLE * SPACING)


def read(path, **options):
    (entry,) = read_inputs(path, ReadOptions.among(options)).entries
    return entry


def itk_image():
    image = SimpleITK.GetImageFromArray(BALL.T.astype(np.int16))
    image.SetSpacing(SPACING.tolist())
    image.SetOrigin(ORIGIN.tolist())
    image.SetDirection(TURN.ravel().tolist())
    return image


def write_slices(folder, numbers=range(20)):
    folder.mkdir(parents=True)
    image, writer = itk_image(), SimpleITK.ImageFileWriter()
    writer.KeepOriginalImageUIDOn()
    for k in numbers:
        one, place = image[:, :, k], image.TransformIndexToPhysicalPoint((0, 0, k))
        one.SetMetaData("0008|0060", "CT")
        one.SetMetaData("0020|000e", "1.2.826.0.1.3680043.2.1125.1")
        one.SetMetaData("0020|0032", "\\".join(map(str, place)))
        one.SetMetaData("0020|0037", "\\".join(map(str, TURN.T.ravel()[:6])))
        writer.SetFileName(str(folder / f"{7 * k % 20}.dcm"))  # names say nothing of the order
        writer.Execute(one)


def is_the_ball(specimen):
    mesh = solid(specimen.surface)
    in_place = np.allclose(mesh.center_mass, CENTRE, atol=0.01) and specimen.frame == Frame.LPS
    return in_place and mesh.volume == pytest.approx(BALL.sum(), rel=0.05)


@pytest.mark.parametrize("suffix", [".mha", ".mhd", ".MHA"])
def test_metaimages_lie_where_itk_puts_them(tmp_path, suffix):
    SimpleITK.WriteImage(itk_image(), tmp_path / f"ball{suffix.lower()}", True)
    (tmp_path / f"ball{suffix.lower()}").rename(tmp_path / f"ball{suffix}")
    assert is_the_ball(found := read(tmp_path)) and found.name == "ball"


def test_each_folder_of_dicom_slices_is_a_specimen(tmp_path):
    for patient in "ab":
        write_slices(tmp_path / patient / "labels")
    write_slices(tmp_path / "c" / "labels", [k for k in range(20) if k != 9])
    first, second, third = read_inputs(tmp_path).entries
    assert [first.name, second.name] == ["a/labels", "b/labels"] and is_the_ball(first)
    assert "some may be missing" in third.reason
    assert "single slice" in read(tmp_path / "a" / "labels" / "0.dcm").reason


def test_segments_are_found_in_their_layers_by_name_or_number(tmp_path):
    layers = np.stack([BALL + (RADII < 4), (RADII < 5).astype(np.uint8)])
    header = {"space": "left-posterior-superior", "space origin": ORIGIN}
    header["space directions"] = np.vstack([np.full(3, np.nan), (TURN * SPACING).T])
    for n, (name, layer, value) in enumerate([("rind", 0, 1), ("core", 0, 2), ("the Ball", 1, 1)]):
        header |= {
            f"Segment{n}_Name": name,
            f"Segment{n}_Layer": layer,
            f"Segment{n}_LabelValue": value,
        }
    nrrd.write(str(path := tmp_path / "s0.seg.nrrd"), layers, header)
    for label, radius in (("the ball", 5), (2, 4)):
        found = read(path, label=label)
        assert solid(found.surface).volume == pytest.approx((radius > RADII).sum(), rel=0.15)
        assert found.name == "s0" and np.allclose(
            solid(found.surface).center_mass, CENTRE, atol=0.01
        )
    assert "several such segments" in read(path, label=1).reason
    assert "'rind', 'core', 'the Ball'" in read(path).reason
    assert list(read(path, label=["rind", "middle=2"]).parts) == ["rind", "middle"]


def test_cavities_are_filled_also_through_a_canal_or_at_the_scans_edge(tmp_path):
    radii = np.linalg.norm(np.indices((30, 30, 40))[:2] - 14.5, axis=0)
    shaft = (radii < 11) & (np.arange(40) < 34)
    bone = shaft & ~((radii < 7) & (np.arange(40) < 29))
    bone[14:16, :15, 12:14] = False
    nibabel.save(nibabel.Nifti1Image(np.int16(900 * bone), np.eye(4)), path := tmp_path / "ct.nii")
    filled = solid(read(path, threshold=300, holes="fill").surface)
    assert filled.euler_number == 2 and filled.volume == pytest.approx(shaft.sum(), rel=0.03)
    assert solid(read(path, threshold=300).surface).volume < 0.75 * shaft.sum()


def test_a_label_that_another_cuts_in_two_is_one_piece(tmp_path):
    labels = np.where(GRID[..., 0] // 2 == 6, 2, BALL).astype(np.uint8)
    nibabel.save(nibabel.Nifti1Image(labels, np.eye(4)), path := tmp_path / "cut.nii")
    mesh = solid(read(path, label=1).surface)
    assert mesh.body_count == 1 and mesh.volume == pytest.approx(BALL.sum(), rel=0.1)


@pytest.mark.parametrize("suffix", [".vtk", ".vtp"])
def test_vtk_meshes_come_back_in_lps_with_their_values(tmp_path, suffix):
    ball = ellipsoid([3, 2, 1], [5, 6, 7])
    values = {"height": ball.vertices[:, 2], "place": ball.vertices}
    own = Specimen("", surface=Surface(ball.vertices, ball.faces, values=values), frame=Frame.RAS)
    write_specimens(path := tmp_path / f"ball{suffix}", [own])
    found = read(path).surface
    assert (found.vertices == ball.vertices * [-1, -1, 1]).all() and (
        found.faces == ball.faces
    ).all()
    if suffix == ".vtp":
        reader = vtkXMLPolyDataReader()
        reader.SetFileName(str(path))
        reader.Update()
        place = vtk_to_numpy(reader.GetOutput().GetPointData().GetArray("place"))
        np.testing.assert_allclose(place, found.vertices, atol=1e-5)
    path.write_bytes(path.read_bytes()[:3000])
    assert "damaged" in read(path).reason


TETRAHEDRON = (
    "# vtk DataFile Version 3.0\n3D Slicer output. SPACE=RAS\nASCII\nDATASET {}\nPOINTS 4 float\n"
)
TETRAHEDRON += "0 0 0 1 0 0 0 1 0 0 0 1\n"


@pytest.mark.parametrize(
    ("kind", "cells", "faces"),
    [
        ("UNSTRUCTURED_GRID", "CELLS 1 5\n4 0 1 2 3\nCELL_TYPES 1\n10\n", 4),
        ("POLYDATA", "TRIANGLE_STRIPS 1 5\n4 0 1 2 3\n", 2),
        ("POLYDATA", "POLYGONS 1 4\n3 0 1 99999\n", None),
        ("POLYDATA", "POLYGONS 2 8\n3 0 1 2\n", None),
    ],
)
def test_legacy_vtk_files_of_any_cells(tmp_path, kind, cells, faces):
    (path := tmp_path / "a.vtk").write_text(TETRAHEDRON.format(kind) + cells)
    found = read(path)
    assert (
        (len(found.surface.faces), found.frame) == (faces, Frame.RAS)
        if faces
        else "damaged" in found.reason
    )


def test_a_header_cannot_name_data_outside_its_folder(tmp_path):
    SimpleITK.WriteImage(itk_image(), tmp_path / "ball.mhd")
    (tmp_path / "in").mkdir()
    text = (tmp_path / "ball.mhd").read_text().replace("ball.raw", "../ball.raw")
    (tmp_path / "in" / "ball.mhd").write_text(text)
    assert "outside its own folder" in read(tmp_path / "in").reason

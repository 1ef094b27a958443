"""Files of the programs that people come from, and what ImageJ's and pictures' files also say."""

import struct
import zipfile

import nibabel
import numpy as np
import pillow_heif
import pytest
import SimpleITK
import tifffile
from numpy.testing import assert_allclose, assert_equal
from PIL import Image
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

import shapegas
from shapegas import ShapegasError, Specimen
from shapegas.formats import read_inputs, write_specimens
from shapegas.geometry.curves import signed_area
from shapegas.pictures.picture import Picture
from shapegas.specimen import Frame

POINTS = np.array([(20, 10), (59, 12), (np.nan, np.nan), (25, 29)])
LABELS = ("2 left", "10", "tip", "vein (1)")
BOX = np.pad(np.full((20, 40), 255, np.uint8), [(10, 30), (20, 20)])


@pytest.mark.parametrize("name", ["a.xml", "a.dlc.csv", "a.stereomorph.txt"])
def test_what_is_written_for_them_reads_back_on_its_photo(tmp_path, photo, name):
    picture = Picture(photo("photos/a.png"))
    one = Specimen("a", "", POINTS, LABELS, frame=Frame.Y_DOWN, picture=picture)
    write_specimens(tmp_path / "photos" / name, [one])
    [back] = read_inputs(tmp_path / "photos" / name).entries
    assert_equal(back.named_points, one.named_points)
    assert (back.name, back.frame, back.picture.path) == ("a", Frame.Y_DOWN, picture.path)


def test_stereomorph_brings_its_scale_and_curves(read):
    [one] = read(
        "a.txt",
        "<shapes type=list>\n<scaling type=vector >0.5</scaling>\n"
        "<scaling.units >cm</scaling.units>\n"
        "<landmarks.pixel rownames=TRUE ncol=2 >\n\tjaw tip\t1\t2\n\teye\tNA\tNA\n"
        "</landmarks.pixel>\n"
        "<curves.pixel>\n<rim type=matrix >\n1\t2\n3\t4\n</rim>\n</curves.pixel>\n</shapes>",
    )
    assert (one.labels, one.scale, one.unit) == (("jaw tip", "eye"), 0.5, "cm")
    assert one.curve.points.tolist() == [[1, 2], [3, 4]] and list(one.named_points) == ["jaw tip"]


def test_deeplabcut_with_several_animals_and_likelihoods(read):
    a, b = read(
        "a.csv",
        "scorer,,,s,s,s,s,s,s\nindividuals,,,a,a,a,b,b,b\nbodyparts,,,eye,eye,eye,eye,eye,eye\n"
        "coords,,,x,y,likelihood,x,y,likelihood\nlabeled-data,v,i.png,1,2,0.9,3,4,0.1",
    )
    assert (a.name, a.landmarks.tolist(), a.doubts) == ("i-a", [[1, 2]], ())
    assert b.name == "i-b" and "unsure of eye" in b.doubts[0].reason


def test_cvat_polygons_skeletons_and_masks(read):
    first, second, third = read(
        "a.xml",
        '<annotations><image name="a.jpg"><polygon label="leaf" points="1,2;5,2;5,9"/><box/>'
        '<skeleton><points label="tip" points="1,2"/>'
        '<points label="base" points="0,0" outside="1"/>'
        '</skeleton></image><image name="b.jpg">'
        '<mask rle="0, 2, 1, 2, 1" left="10" top="20" width="3" height="2"/></image></annotations>',
    )
    assert len(first.curve.points) == 3 and "box" in first.notes[0]
    assert_equal(second.landmarks, [[1, 2], [np.nan] * 2])
    assert_allclose(third.curve.points.mean(axis=0), (10.5, 20.5))


def test_yolo_needs_its_pictures(file, photo, tmp_path):
    file("set/labels/a.txt", "0 0.5 0.5 0.8 0.8 0.25 0.5 2 0 0 0 0.75 0.25 1 0.5 0.8 2")
    file("set/labels/b.txt", "0 0.5 0.5 0.8 0.8 0.25 0.5 0.75 0.25 0.5 0.8")
    file("set/labels/c.txt", "3 0.25 0.25 0.75 0.25 0.75 0.5 0.25 0.5")
    assert "width and height" in read_inputs(tmp_path / "set").entries[0].reason
    for name in "abc":
        photo(f"set/images/{name}.png")
    a, b, c = read_inputs(tmp_path / "set").entries
    assert_allclose(a.landmarks, [[20, 30], [np.nan] * 2, [60, 15], [40, 48]])
    assert_allclose(b.landmarks, [[20, 30], [60, 15], [40, 48]])
    assert_allclose(c.curve.points, [[20, 15], [60, 15], [60, 30], [20, 30]])


def test_meshlab_and_amira(read, refusal):
    [one] = read(
        "skull_picked_points.pp",
        "<!DOCTYPE PickedPoints><PickedPoints>"
        '<point y="2" x="1" z="3" active="1" name="M2 (upper)"/>'
        '<point x="0" y="0" z="0" active="0" name="b"/></PickedPoints>',
    )
    assert (one.name, one.labels) == ("skull", ("M2 (upper)", "b"))
    assert_equal(one.landmarks, [[1, 2, 3], [np.nan] * 3])
    header = "define Markers 1\nMarkers { float[3] Coordinates } @1\n"
    a, b = read("a.am", header + "Markers { float[3] Coordinates2 } @2\n@1\n1 2 3\n@2\n4 5 6")
    assert (a.landmarks.tolist(), b.name) == ([[1, 2, 3]], "a-2")
    assert "NIfTI" in refusal("b.am", "# AmiraMesh 3D\ndefine Lattice 2 2 2")


def test_xml_with_entities_is_refused(refusal):
    assert "XML" in refusal("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><dataset>&b;</dataset>')


def roi(points, kind, **fields):
    selection = ImagejRoi.frompoints(np.array(points, float))
    for name, value in {"roitype": kind, **fields}.items():
        setattr(selection, name, value)
    return selection.tobytes()


def test_an_imagej_spline_is_smooth(read):
    turns = np.arange(6) * np.pi / 3
    nodes = 100 + 50 * np.column_stack([np.cos(turns), np.sin(turns)])
    options = ROI_OPTIONS.SPLINE_FIT | ROI_OPTIONS.SUB_PIXEL_RESOLUTION
    [one] = read("a.roi", roi(nodes, ROI_TYPE.POLYGON, options=options))
    assert abs(signed_area(one.curve.points)) == pytest.approx(np.pi * 50**2, rel=0.01)


def test_imagej_points_keep_their_names_and_slices(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a_RoiSet.zip", "w") as archive:
        for name, number in (("snout tip", 1), ("eye", 5)):
            archive.writestr(f"{name}.roi", roi([(number, 2)], ROI_TYPE.POINT, position=number))
    [one] = read_inputs(path).entries
    assert (one.labels, one.landmarks.tolist()) == (("snout tip", "eye"), [[1, 2, 0], [5, 2, 4]])
    stack, metadata = np.zeros((5, 9, 9), np.uint8), {"unit": "mm", "spacing": 3, "axes": "ZYX"}
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=True, resolution=(2, 2), metadata=metadata)
    assert read_inputs(path).entries[0].landmarks[1].tolist() == [2.5, 1, 12]


def size_of(specimen):
    return np.ptp(specimen.curve.points, axis=0) * (specimen.scale or 1)


def test_oblong_pixels_give_true_proportions_to_photos_and_annotations(tmp_path, file):
    path, metadata = tmp_path / "a.tif", {"unit": "meter"}
    tifffile.imwrite(path, BOX, imagej=True, resolution=(3000, 1000), metadata=metadata)
    [one] = read_inputs(path).entries
    assert_allclose(size_of(one), (40 / 3, 20), rtol=0.01)
    assert one.picture.rgb().shape == (180, 80, 3)
    drawn = file("a.roi", roi([(20, 10), (60, 10), (60, 30)], ROI_TYPE.POLYGON))
    assert_allclose(size_of(read_inputs(drawn).entries[0]), (40, 60))


def test_jfif_heic_avif_and_radiographs(tmp_path):
    image = Image.fromarray(BOX).convert("RGB")
    image.save(tmp_path / "a.jfif", quality=95)
    image.save(tmp_path / "b.avif", quality=95)
    pillow_heif.from_pillow(image).save(tmp_path / "c.HEIC", quality=95)
    for name in "de":
        radiograph = SimpleITK.GetImageFromArray(BOX.astype(np.uint16) * 12)
        radiograph.SetSpacing((0.5, 1))
        for key, value in {"0008|0060": "CR", "0008|0016": "1.2.840.10008.5.1.4.1.1.1"}.items():
            radiograph.SetMetaData(key, value)
        SimpleITK.WriteImage(radiograph, tmp_path / f"{name}.dcm")
    sizes = [size_of(one) for one in read_inputs(tmp_path).entries]
    assert_allclose(sizes, [(40, 20)] * 3 + [(20, 20)] * 2, rtol=0.03)


def test_no_file_is_passed_over_unnamed(file, photo, tmp_path):
    for name in ("raw/b.NEF", "both/b.nef", "both/a.cr2", "both/list.xls", "both/odd.thing"):
        file(name, "?")
    with pytest.raises(ShapegasError, match=r"b\.NEF.*export it as TIFF"):
        shapegas.build(tmp_path / "raw")
    photo("both/a.png")
    (a, b), remarks = read_inputs(tmp_path / "both")
    assert a.curves and "export it as TIFF" in b.reason
    assert all(word in " ".join(remarks) for word in ("a.cr2", "list.xls", ".xlsx", "odd.thing"))


@pytest.mark.parametrize("codes", [(0, 0), (1, 2), (2, 1), (1, 0), (0, 2)])
def test_nifti_lies_where_itk_puts_it(tmp_path, codes):
    voxels = np.pad(np.ones((4, 6, 8), np.uint8), [(2, 5), (3, 2), (2, 2)])
    image = nibabel.Nifti1Image(voxels, None)
    image.set_sform(nibabel.affines.from_matvec(np.diag([-1, 2, 3]), (50, 0, 9)), codes[1])
    image.set_qform(nibabel.affines.from_matvec(np.diag([1, 2, 3]), (5, 6, 7)), codes[0])
    image.header["sform_code"] = codes[1]
    nibabel.Nifti1Image(voxels, None, image.header).to_filename(path := tmp_path / "a.nii")
    centre = SimpleITK.ReadImage(path).TransformContinuousIndexToPhysicalPoint((3.5, 5.5, 5.5))
    [one] = read_inputs(path).entries
    assert_allclose(one.surface.vertices.mean(axis=0) * [-1, -1, 1], centre, atol=0.01)
    assert bool(one.notes) == (codes in [(0, 0), (1, 2), (2, 1)])


@pytest.mark.parametrize("order", "<>")
def test_binary_ply_with_mixed_faces_and_a_final_newline(read, refusal, order):
    corners = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0.5, 0.5, 1)]
    faces = [(0, 1, 4), (1, 2, 4), (3, 2, 1, 0), (2, 3, 4), (3, 0, 4)]
    content = (
        f"ply\nformat binary_{'big' if order == '>' else 'little'}_endian 1.0\nelement vertex 5\n"
        + "".join(f"property double {axis}\n" for axis in "xyz")
        + "element face 5\nproperty list uchar int vertex_indices\nproperty uchar red\nend_header\n"
    ).encode()
    content += b"".join(struct.pack(f"{order}3d", *corner) for corner in corners)
    content += b"".join(struct.pack(f"{order}B{len(f)}iB", len(f), *f, 7) for f in faces)
    surface = read("a.ply", content + b"\n")[0].surface
    assert np.linalg.det(surface.vertices[surface.faces]).sum() / 6 == pytest.approx(1 / 3)
    assert len(surface.faces) == 6 and "cut short" in refusal("a.ply", content[:-3])

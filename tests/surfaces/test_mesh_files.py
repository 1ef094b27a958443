import nibabel
import nrrd
import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from shapegas import Frame, ShapegasError, Specimen, Surface
from shapegas.formats.scans import meshes, volumes
from shapegas.geometry.meshes import LIGHT, area_vectors, closest_points
from shapegas.options import ReadOptions

BALL = trimesh.creation.icosphere(2)
CORNERS = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"
SKEW = np.array([[0, -2, 0.3, 10], [1.5, 0, 0, -20], [0, 0.2, -1, 5], [0, 0, 0, 1]])


def ply(vertices, faces, count=None, comment=""):
    return (
        f"ply\nformat ascii 1.0\ncomment {comment}\nelement vertex {vertices.count(chr(10))}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {count or faces.count(chr(10))}\n"
        f"property list uchar int vertex_indices\nend_header\n{vertices}{faces}"
    )


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    reader = volumes if {".nii", ".nrrd", ".nhdr"} & set(path.suffixes) else meshes
    return reader.read(path, ReadOptions(**options))[0]


def as_mesh(surface):
    return trimesh.Trimesh(surface.vertices, surface.faces, process=False)


def two_blocks():
    voxels = np.zeros((20, 16, 14), np.uint8)
    voxels[:8, 2:12, 3:11], voxels[12:18, 2:12, 3:11] = 1, 2
    return voxels


@pytest.mark.parametrize("suffix", [".ply", ".STL", ".obj", ".off"])
@pytest.mark.parametrize("unit", [1, 1e-6])
def test_a_written_mesh_reads_back_whole_and_in_lps(tmp_path, suffix, unit):
    path, vertices = tmp_path / f"ball{suffix}", (BALL.vertices + np.array([1, 2, 3])) * unit
    meshes.write(path, Specimen("ball", surface=Surface(vertices, BALL.faces), frame=Frame.RAS))
    back = read(path)
    assert (back.name, back.frame, len(back.surface.vertices)) == ("ball", Frame.LPS, len(vertices))
    expected = vertices[BALL.faces] * [-1, -1, 1]
    assert as_mesh(back.surface).triangles == pytest.approx(expected, abs=1e-6 * unit)


@pytest.mark.parametrize("suffix", [".ply", ".obj"])
def test_a_point_cloud_reads_back(tmp_path, suffix):
    meshes.write(tmp_path / f"a{suffix}", Specimen("a", surface=Surface(BALL.vertices, [])))
    cloud = read(tmp_path / f"a{suffix}").surface
    assert not len(cloud.faces) and cloud.vertices == pytest.approx(BALL.vertices, abs=1e-6)


OBJ = "".join(f"v {row}\n" for row in CORNERS.splitlines())
SQUARES = {
    "quad.ply": ply(CORNERS, "4 0 1 2 3\n"),
    "windows.ply": ply(CORNERS, "3 0 1 2\n3 0 2 3\n").replace("\n", "\r\n"),
    "quad.off": f"OFF\n# a comment\n4 1 0\n{CORNERS}\n4 0 1 2 3\n",
    "relative.obj": f"{OBJ}f -4 -3 -2 -1\no next\nv 7 7 9\n",
    "typed.obj": f"{OBJ}  f 1 2 3 4 # a quad\n".replace(" ", "\t"),
    "accent.ply": ply(CORNERS, "4 0 1 2 3\n", comment="crâne").encode("latin-1"),
    "mixed.ply": ply(CORNERS + "0.5 0 0\n", "4 0 4 1 2\n3 0 2 3\n"),
    "accent.obj": f"# crâne\n{OBJ}f 1 2 3 4\n".encode("latin-1"),
    "marked.obj": f"\ufeff{OBJ}f 1 2 3 4\n",
    "materials.obj": f"mtllib absent.mtl\n{OBJ}vt 0 0\nvt 1 1\nvn 0 0 1\n"
    "o a\nusemtl a\nf 1/1/1 2/2/1 3/1/1\no b\nusemtl b\nf 1/2/1 3/2/1 4/1/1\n",
    "text.stl": trimesh.Trimesh(np.loadtxt(CORNERS.splitlines()), [[0, 1, 2], [0, 2, 3]]).export(
        file_type="stl_ascii"
    ),
}


@pytest.mark.parametrize("name", SQUARES)
def test_variants_give_the_same_square(tmp_path, name):
    surface = read(tmp_path / name, SQUARES[name]).surface
    assert area_vectors(surface.vertices, surface.faces).sum(axis=0) == pytest.approx([0, 0, 1])


def test_the_header_can_say_ras(tmp_path):
    assert read(tmp_path / "a.ply", ply(CORNERS, "3 0 1 2\n", comment="SPACE=RAS")).frame == "RAS"


def test_a_vertex_that_is_not_a_number_is_left_out_with_a_note(tmp_path):
    specimen = read(tmp_path / "a.ply", ply("nan 0 0\n" + CORNERS, "3 0 1 2\n3 1 2 3\n"))
    assert as_mesh(specimen.surface).area == 0.5 and "not numbers: 1" in specimen.notes[0]


DEFECTS = {
    "empty.stl": ("", "it is empty"),
    "words.obj": ("not a mesh\n", "no vertices"),
    "words.ply": ("not a mesh\n", "not in PLY format"),
    "short.stl": (BALL.export(file_type="stl")[:-70], "cut short"),
    "short.ply": (BALL.export(file_type="ply")[:-70], "damaged"),
    "short text.ply": (ply(CORNERS, "3 0 1 2\n", count=2), "cut short"),
    "short.off": (f"OFF\n4 2 0\n{CORNERS}3 0 1 2\n", "cut short"),
    "index.ply": (ply(CORNERS, "3 0 1 7\n"), "not among its 4"),
    "line.ply": (ply("0 0 0\n1 1 1\n2 2 2\n", "3 0 1 2\n"), "no area"),
    "few.obj": (OBJ, "only 4 points"),
    "short.nii": (nibabel.Nifti1Image(two_blocks(), SKEW).to_bytes()[:-70], "damaged"),
    "blank.nii": (nibabel.Nifti1Image(two_blocks() * 0, SKEW).to_bytes(), "every voxel is zero"),
    "scan.nii": (nibabel.Nifti1Image(two_blocks() + 1, SKEW).to_bytes(), "not a mask"),
    "slice.nii": (nibabel.Nifti1Image(two_blocks()[..., 5], SKEW).to_bytes(), "not a volume"),
    "words.nrrd": ("not a volume\n", "not in NRRD format"),
    "vast.nrrd": (
        "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 9000 9000 9000\nencoding: raw\n\n",
        "over the limit",
    ),
    "linked.nhdr": (
        "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 2\nencoding: raw\ndata file: ../a.raw\n",
        "outside its own folder",
    ),
}


@pytest.mark.parametrize("name", DEFECTS)
def test_defects_are_named(tmp_path, name):
    content, cause = DEFECTS[name]
    with pytest.raises(ShapegasError, match=cause):
        read(tmp_path / name, content)


def test_a_large_mesh_is_held_light_and_written_whole(tmp_path):
    large = trimesh.creation.icosphere(6)
    specimen = read(tmp_path / "large.ply", large.export(file_type="ply"))
    assert len(specimen.surface.faces) <= LIGHT < len(large.faces)
    assert as_mesh(specimen.surface).volume == pytest.approx(large.volume, rel=0.005)
    meshes.write(tmp_path / "copy.ply", specimen)
    assert (read(tmp_path / "copy.ply").surface.reload().faces == large.faces).all()


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.nrrd", "a.nhdr"])
@pytest.mark.parametrize("hand", [1, -1])
def test_a_mask_takes_its_whole_affine(tmp_path, name, hand):
    affine, path = SKEW * [hand, 1, 1, 1], tmp_path / name
    if ".nii" in name:
        nibabel.save(nibabel.Nifti1Image(two_blocks()[..., None], affine), path)
    else:
        space = {"space directions": affine[:3, :3].T, "space origin": affine[:3, 3]}
        nrrd.write(str(path), two_blocks(), {"space": "left-posterior-superior", **space})
    block, voxel = read(path, label=2), abs(np.linalg.det(affine))
    assert (block.name, block.frame) == ("a", "RAS" if ".nii" in name else "LPS")
    assert as_mesh(block.surface).center_mass == pytest.approx(affine[:3] @ [14.5, 6.5, 6.5, 1])
    assert as_mesh(block.surface).volume == pytest.approx(6 * 10 * 8 * voxel, rel=0.1)
    both = as_mesh(read(path).surface)
    assert both.is_watertight and both.volume == pytest.approx(14 * 10 * 8 * voxel, rel=0.1)
    with pytest.raises(ShapegasError, match="no voxel has the label 3"):
        read(path, label=3)


def test_a_nrrd_file_without_a_space_takes_its_spacings(tmp_path):
    nrrd.write(str(tmp_path / "a.nrrd"), two_blocks(), {"spacings": [1, 2, 3]})
    centre = as_mesh(read(tmp_path / "a.nrrd", label=2).surface).center_mass
    assert centre == pytest.approx([14.5, 13, 19.5])


@given(st.integers(0, 10**6))
def test_closest_points_agree_with_a_search_of_every_triangle(seed):
    rng = np.random.default_rng(seed)
    vertices, points = rng.normal(size=(30, 3)), rng.normal(0, 2, (8, 3))
    faces = rng.permutation(30).reshape(-1, 3)
    found = closest_points(Surface(vertices, faces), points, reach=0.05)
    for point, place in zip(points, found):
        each = trimesh.triangles.closest_point(vertices[faces], np.tile(point, (len(faces), 1)))
        assert place == pytest.approx(each[np.linalg.norm(each - point, axis=1).argmin()])

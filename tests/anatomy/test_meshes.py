import h5py
import nibabel
import numpy as np
import pytest
import trimesh
from solids import ellipsoid, gaps, solid

import shapegas
from shapegas import ShapegasError, Specimen, Surface
from shapegas.formats import read_inputs, write_specimens
from shapegas.geometry.remeshing import even_mesh
from shapegas.geometry.superimpose import superimpose
from shapegas.geometry.topology import manifold, topology_of

BALL = trimesh.creation.icosphere(3)


def test_every_specimen_gets_one_closed_mesh_that_lies_on_its_scan(femora, cli, tmp_path):
    assert cli("convert", femora.folder, "-o", tmp_path / "{name}.ply").status == 0
    mean = trimesh.load(femora.folder / "mean.ply", process=False)
    assert mean.is_volume and mean.euler_number == 2 and len(mean.vertices) >= 4000
    assert mean.edges_unique_length.std() < 0.25 * mean.edges_unique_length.mean()
    for name, bone in zip(femora.study.names, femora.bones):
        mesh = trimesh.load(tmp_path / f"{name}.ply", process=False)
        assert (mesh.faces == mean.faces[:, :: -1 if bone.left else 1]).all()
        assert mesh.volume == pytest.approx(solid(bone.surface).volume, rel=0.01)
        assert gaps(bone.surface, mesh.vertices).mean() < 0.3  # mm, at a radius of 120
        assert gaps(Surface(mesh.vertices, mesh.faces), bone.surface.vertices).mean() < 0.3


def test_modes_are_meshes_of_real_size_with_no_triangle_turned_over(femora, tmp_path):
    shapegas.sample(femora.folder / "model.npz", tmp_path / "{name}.ply", modes=9)
    mean = trimesh.load(femora.folder / "mean.ply", process=False)
    assert mean.volume == pytest.approx(
        np.mean([solid(b.surface).volume for b in femora.bones]), rel=0.1
    )
    for file in tmp_path.glob("mode*.ply"):
        mesh = trimesh.load(file, process=False)
        posed = solid(Surface(superimpose(mesh.vertices, mean.vertices), mesh.faces))
        assert (mesh.faces == mean.faces).all() and mesh.extents.max() * 1.7 > 300
        assert ((posed.face_normals * mean.face_normals).sum(axis=1) > 0).all()
    assert len(list(tmp_path.glob("mode*.ply"))) == 18


def test_a_specimens_scores_give_back_its_mesh(femora, tmp_path):
    study = femora.study
    shapegas.sample(study, tmp_path / "first.ply", scores=study.scores[0])
    drawn = trimesh.load(tmp_path / "first.ply", process=False).vertices
    assert np.abs(superimpose(drawn, study.vertices[0]) - study.vertices[0]).max() < 0.5


@pytest.mark.parametrize(
    ("mesh", "topology"),
    [
        (trimesh.creation.torus(3, 1), (1, 0, 1)),
        (trimesh.creation.box([10, 8, 0.05]), (1, 0, 0)),  # far thinner than an edge is long
        (BALL.submesh([BALL.triangles_center[:, 2] > 0.1], append=True), (1, 1, 0)),
    ],
    ids=["ring", "plate", "bowl"],
)
def test_an_even_mesh_has_the_topology_of_its_source(mesh, topology):
    mesh = trimesh.Trimesh(mesh.vertices, mesh.faces)
    even = even_mesh(manifold(Surface(np.array(mesh.vertices), np.array(mesh.faces))), 800)
    assert topology_of(even) == topology and solid(even).is_winding_consistent
    assert solid(even).area == pytest.approx(mesh.area, rel=0.06)


def test_clouds_get_a_closed_mesh_too():
    sizes = np.random.default_rng(0).normal([3, 2, 1.2], 0.1, (3, 3))
    study = shapegas.build([ellipsoid(size, detail=4).vertices for size in sizes], landmarks=64)
    for mesh, size in zip(study.meshes(), sizes):
        assert solid(mesh).is_volume
        assert solid(mesh).volume == pytest.approx(4 / 3 * np.pi * size.prod(), rel=0.02)


def test_a_users_template_keeps_its_triangles_and_gives_its_side(femora, tmp_path):
    left = next(bone for bone in femora.bones if bone.left)
    write_specimens(tmp_path / "own.ply", [Specimen("own", surface=left.surface)])
    some = femora.bones[:4]
    study = shapegas.build([b.surface for b in some], template=tmp_path / "own.ply", landmarks=64)
    assert study.mirrored.tolist() == [not bone.left for bone in some]
    assert (study.model.layout.mesh_faces == left.surface.faces).all()
    assert all(solid(mesh).volume > 0 for mesh in study.meshes())
    assert gaps(some[0].surface, study.vertices[0]).mean() < 0.5
    assert shapegas.apply(study, [femora.new[0].surface]).mirrored[0] != femora.new[0].left


def test_the_side_can_be_that_of_a_specimen_or_of_a_group():
    hands = {str(n): hand.outline for n, hand in enumerate(shapegas.synthetic.hands(8))}
    hands["0"] = hands["0"] * [-1, 1]
    sides = {"side": {name: "L" if name == "0" else "R" for name in hands}}
    usual, other = (shapegas.build(hands, groups=sides, side=side) for side in ("side=r", "0"))
    assert usual.mirrored.sum() == 1 and (other.mirrored == ~usual.mirrored).all()
    np.testing.assert_allclose(other.landmarks, usual.landmarks)
    np.testing.assert_allclose(other.model.linear.variances, usual.model.linear.variances)
    assert shapegas.apply(other, hands).mirrored.tolist() == other.mirrored.tolist()
    with pytest.raises(ShapegasError, match="no specimen has 'X'"):
        shapegas.build(hands, groups=sides, side="side=X")


def test_the_model_for_scalismo_draws_the_same_meshes(femora, tmp_path):
    shapegas.convert(femora.folder, tmp_path / "model.h5")
    mean = trimesh.load(femora.folder / "mean.ply", process=False)
    shapegas.sample(femora.study, tmp_path / "one.ply", sd=[1])
    one = trimesh.load(tmp_path / "one.ply", process=False).vertices
    with h5py.File(tmp_path / "model.h5") as file:
        assert file["representer"].attrs["datasetType"] == b"POLYGON_MESH"
        assert (file["version/majorVersion"][()], file["version/minorVersion"][()]) == (0, 9)
        assert (mean.faces == file["representer/cells"][:].T).all()
        basis, centre = file["model/pcaBasis"][:], file["model/mean"][:]
        deviations = np.sqrt(file["model/pcaVariance"][:])
    assert np.abs(centre.reshape(-1, 3) - mean.vertices).max() < 0.3
    np.testing.assert_allclose(basis.T @ basis, np.eye(9), atol=1e-4)
    assert np.linalg.norm((one.ravel() - centre) @ basis / deviations) == pytest.approx(1, abs=0.05)


def test_all_that_is_written_for_a_mask_overlays(tmp_path):
    grid = np.indices((34, 26, 20)).T - [16, 12, 9]
    for number, radii in enumerate(np.random.default_rng(0).normal([12, 8, 6], 0.5, (3, 3))):
        mask = (np.linalg.norm(grid / radii, axis=3) < 1).T.astype(np.uint8)
        affine = np.eye(4) + np.pad([[40], [25], [-10]], ((0, 1), (3, 0)))
        nibabel.save(nibabel.Nifti1Image(mask, affine), tmp_path / f"s{number}.nii.gz")
    study = shapegas.build(tmp_path / "*.nii.gz", tmp_path / "out", landmarks=64, report=False)
    for name in ("{name}.vtp", "{name}.ply", "{name}_local.particles", "{name}.mrk.json"):
        shapegas.convert(tmp_path / "out", tmp_path / "files" / name)
    mesh, twin, markups = (
        read_inputs(tmp_path / "files" / f"s1.{end}").entries[0]
        for end in ("vtp", "ply", "mrk.json")
    )
    local, world = (
        np.loadtxt(tmp_path / "files" / f"s1_{end}.particles") for end in ("local", "world")
    )
    np.testing.assert_allclose(mesh.surface.vertices, twin.surface.vertices, atol=1e-4)
    np.testing.assert_allclose(local, study.landmarks[1] * [-1, -1, 1], atol=1e-4)
    np.testing.assert_allclose(
        shapegas.formats.in_frame(markups, "LPS").landmarks, local, atol=1e-4
    )
    assert gaps(mesh.surface, local).max() < 0.2
    assert np.abs(world.mean(axis=0)).max() < 1e-4
    np.testing.assert_allclose(superimpose(world, local), local, atol=1e-3)

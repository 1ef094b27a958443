import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import shapegas
from shapegas import Frame, Specimen, Surface
from shapegas.formats import write_specimens
from shapegas.formats.scans import meshes
from shapegas.geometry.meshes import area_vectors, closest_points
from shapegas.synthetic import bones
from shapegas.synthetic.bone import KNOBS

BONES = bones(8, left=0.4)
NAMED = {f"bone{number}": bone for number, bone in enumerate(BONES)}
SURFACES = {name: bone.surface for name, bone in NAMED.items()}
TURN = Rotation.from_rotvec([0.5, -2, 1]).as_matrix()
BALL = trimesh.creation.icosphere(3)


@pytest.fixture(scope="module")
def study():
    return shapegas.build(SURFACES, jobs=1)


def distances(first, second):
    return np.linalg.norm(first - second, axis=-1)


def applied(study, surface, **fields):
    return shapegas.apply(study.model, [Specimen("new", surface=surface, **fields)], jobs=1)


def test_landmarks_correspond_in_any_pose_and_hand(study):
    tips = distances(BONES[0].landmarks[:, None], study.landmarks[0]).argmin(axis=1)
    errors = distances(study.landmarks[:, tips], np.array([bone.landmarks for bone in BONES]))
    assert errors.mean() < 5 and errors.max() < 16  # millimetres, on bones of 400
    assert study.mirrored.tolist() == [bone.left for bone in BONES]
    assert not any(study.doubts) and (study.quality > 0.5).all() and (study.quality <= 1).all()


def test_landmarks_lie_on_the_mesh_and_make_a_closed_surface_without_folds(study):
    faces = study.model.faces
    mean = trimesh.Trimesh(study.model.linear.mean, faces, process=False)
    assert mean.is_volume and mean.euler_number == 2
    for bone, landmarks, aligned in zip(BONES, study.landmarks, study.aligned):
        assert distances(closest_points(bone.surface, landmarks, 1), landmarks).max() < 1e-5
        assert ((area_vectors(aligned, faces) * mean.face_normals).sum(axis=1) > 0).all()


def test_apply_repeats_build(study):
    assert (applied(study, BONES[2].surface).landmarks[0] == study.landmarks[2]).all()


def test_landmarks_follow_a_turn_a_shift_and_a_change_of_unit(study):
    vertices, faces = BONES[1].surface.vertices, BONES[1].surface.faces
    moved = applied(study, Surface(vertices @ TURN / 1000 + 50, faces), frame=Frame.RAS)
    assert distances((moved.landmarks[0] - 50) * 1000 @ TURN.T, study.landmarks[1]).mean() < 2


def scrambled(vertices, faces):
    flipped = np.random.default_rng(0).random((len(faces), 1)) < 0.5
    return vertices, np.where(flipped, faces[:, ::-1], faces)


def uneven(vertices, faces):
    return trimesh.remesh.subdivide(vertices, faces, np.arange(len(faces) // 3))


def with_debris(vertices, faces):
    speck = BALL.vertices * 2 + vertices[0] + 40
    return np.vstack([vertices, speck]), np.vstack([faces, faces[:50], BALL.faces + len(vertices)])


FLAWS = {
    "scrambled winding": scrambled,
    "inside out": lambda vertices, faces: (vertices, faces[:, ::-1]),
    "uneven": uneven,
    "debris": with_debris,
    "holes": lambda vertices, faces: (vertices, faces[np.arange(len(faces)) % 11 > 0]),
    "cloud": lambda *mesh: (
        trimesh.sample.sample_surface(trimesh.Trimesh(*mesh), 6000, seed=0)[0],
        [],
    ),
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_flawed_scans_are_taken_as_they_are(study, flaw):
    new = applied(study, Surface(*FLAWS[flaw](BONES[1].surface.vertices, BONES[1].surface.faces)))
    assert distances(new.landmarks[0], study.landmarks[1]).mean() < 3 and new.doubts == ("",)


def test_landmarks_lie_on_the_whole_mesh_and_not_its_light_copy(study):
    light = BONES[1].surface
    whole = Surface(light.vertices + 0.3, light.faces)
    landmarks = applied(study, replace(light, reload=lambda: whole)).landmarks[0]
    assert distances(closest_points(whole, landmarks, 1), landmarks).max() < 1e-5


def test_a_wrong_object_stays_out_and_a_broken_one_is_skipped():
    others = {
        "ball": Surface(BALL.vertices, BALL.faces),
        "dot": Surface(np.ones((3, 3)), [[0, 1, 2]]),
    }
    found = shapegas.build(dict([*SURFACES.items()][:4]) | others, landmarks=100, mirror="never")
    assert found.included.tolist() == [True] * 4 + [False] and "another object" in found.doubts[4]
    assert "no area" in found.skipped[0].reason and not found.mirrored.any()


def test_a_missing_end_is_noticed(study):
    bone = BONES[1].surface
    assert applied(
        study, Surface(bone.vertices, bone.faces[(bone.faces < 3600).all(axis=1)])
    ).doubts[0]


def test_symmetric_shapes_keep_their_pose_and_hand():
    sizes = np.random.default_rng(0).normal([3, 2, 1.2], 0.12, (6, 3))
    found = shapegas.build(
        [Surface(BALL.vertices * size, BALL.faces) for size in sizes], landmarks=64
    )
    on_ball = found.landmarks / sizes[:, None]
    assert distances(on_ball, on_ball.mean(axis=0)).max() < 0.2
    assert found.included.all() and not found.mirrored.any()


def test_anchors_are_held_exactly_and_found_on_the_others():
    marks = {
        name: dict(zip(bone.labels, bone.landmarks))
        | {"far": bone.landmarks[0] * 1.2 - bone.landmarks[3] * 0.2}
        for name, bone in [*NAMED.items()][:5]
    }
    given = {name: marks[name] for name in ("bone0", "bone2")}
    found = shapegas.build({name: SURFACES[name] for name in marks}, anchors=given, landmarks=200)
    numbers = [found.model.labels.index(label) for label in marks["bone0"]]
    errors = distances(
        found.landmarks[:, numbers], np.array([[*m.values()] for m in marks.values()])
    )
    assert not errors[[0, 2]].any() and errors[:, :5].mean() < 4 and errors.max() < 25
    assert numbers[-1] == 200 and not any(found.doubts)


def test_the_commands_work_on_meshes(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, bone in NAMED.items():
        meshes.write(tmp_path / f"{name}.stl", Specimen(name, surface=bone.surface))
    rows = "".join(f"{name},{bone.group}\n" for name, bone in NAMED.items())
    (tmp_path / "groups.csv").write_text(f"specimen,build\n{rows}", encoding="utf-8")
    tips = BONES[0].landmarks * [-1, -1, 1]
    marked = Specimen("bone0", landmarks=tips, labels=BONES[0].labels, frame=Frame.RAS)
    write_specimens(tmp_path / "bone0.mrk.json", [marked])
    for command in (
        "build *.stl -o out --no-report",
        "apply out/model.npz bone1.stl -o new --no-report",
        "transfer out --from bone0.mrk.json -o tips.csv",
        "compare out --groups groups.csv --by build",
        "sample out/model.npz -o mean.ply",
    ):
        assert cli(*command.split()).status == 0
    carried = np.loadtxt("tips.csv", delimiter=",", skiprows=1, usecols=(2, 3, 4))
    assert distances(carried, np.vstack([bone.landmarks for bone in BONES])).mean() < 4
    mean = trimesh.load("mean.ply")
    assert mean.is_volume and len(mean.vertices) == 5000


@pytest.mark.parametrize(
    ("name", "error", "mirrored"),
    [("molars", 11.85, 29), ("mouse-skulls", 3.5, 0), ("hip-bones", 3.67, 9)],
)
def test_landmarks_agree_with_peoples(data, tmp_path, name, error, mirrored):
    folder, scorer = data / "surfaces" / name, data.parent / "tools" / "score_surfaces.py"
    found = shapegas.build(folder / "meshes", tmp_path / "out", report=False)
    command = [sys.executable, scorer, tmp_path / "out" / "landmarks.csv", folder]
    score = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert score["transfer_error"] <= error and score["surface_gap"] <= 9
    assert not score["lost_specimens"] and found.mirrored.sum() == mirrored and found.included.all()


def test_a_dragged_landmark_is_held_and_its_neighbours_follow(study):
    before = study.landmarks[1]
    goal = before[distances(before, before[7]).argsort()[1]]
    new = applied(study, BONES[1].surface, landmarks=goal[None], labels=("landmark 7",))
    after = new.landmarks[0]
    assert (after[7] == goal).all()
    assert np.sort(distances(after, goal))[1] > distances(before[7], goal) / 4


def test_anchors_settle_the_pose_and_hand_of_symmetric_shapes():
    rng, tips = np.random.default_rng(0), np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [-1, 0, 0]])
    maps = np.array(
        [
            np.diag(rng.normal([3, 2, 1.2], 0.1)) @ Rotation.random(None, rng).as_matrix()
            for _ in range(4)
        ]
    )
    maps[3] *= -1
    surfaces = {str(n): Surface(BALL.vertices @ each, BALL.faces) for n, each in enumerate(maps)}
    anchors = {str(n): dict(zip("abcd", tips @ each)) for n, each in enumerate(maps)}
    found = shapegas.build(surfaces, anchors=anchors, landmarks=64)
    on_ball = found.landmarks @ np.linalg.inv(maps)
    assert distances(on_ball, on_ball.mean(axis=0)).max() < 0.2
    assert found.mirrored.tolist() == [False, False, False, True]


def test_a_model_of_right_bones_mirrors_a_new_left_one():
    rights = shapegas.build([bone.surface for bone in BONES if not bone.left], landmarks=64)
    assert not rights.mirrored.any() and applied(rights, BONES[2].surface).mirrored[0]


def test_faint_knobs_tell_left_from_right(monkeypatch):
    for label, (place, angle, height, *extent) in KNOBS.items():
        monkeypatch.setitem(KNOBS, label, (place, angle, height / 3, *extent))
    faint = bones(10, seed=1, left=0.4)
    found = shapegas.build([bone.surface for bone in faint], landmarks=64)
    assert found.mirrored.tolist() == [bone.left for bone in faint]

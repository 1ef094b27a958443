import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.spatial.transform import Rotation
from solids import ellipsoid, gaps, solid

import shapegas
from shapegas import ShapegasError, Specimen, Surface
from shapegas.formats import read_inputs, write_specimens
from shapegas.geometry.curves import signed_area
from shapegas.options import ReadOptions

RING = np.exp(2j * np.pi * np.arange(120) / 120)


def oval(rng, length, width):
    return (
        rng.normal(length, 0.03 * length) * RING.real
        + 1j * rng.normal(width, 0.03 * width) * RING.imag
    )


def limb(seed, bend=0.0, left=False):
    """Three parts, each symmetric on its own, so that only the whole has a side and a way up."""
    rng = np.random.default_rng(seed)
    parts = {
        "upper": oval(rng, 50, 15),
        "lower": 55 + (40 + oval(rng, 36, 10)) * np.exp(1j * np.radians(bend)),
        "cap": 30 + 32j + oval(rng, 9, 9),
    }
    turn = np.exp(2j * np.pi * rng.random())
    placed = {name: (z.conj() if left else z) * turn for name, z in parts.items()}
    return {name: np.c_[z.real, z.imag] for name, z in placed.items()}


def by_part(limbs):
    return {name: {f"s{n}": one[name] for n, one in enumerate(limbs)} for name in limbs[0]}


@pytest.mark.parametrize("first", [0, 12, 48, 96])
def test_the_whole_settles_the_side_and_the_pose_of_symmetric_parts(first):
    sides = [n % 3 == 0 for n in range(12)]
    study = shapegas.build(
        part=by_part([limb(n, left=s) for n, s in enumerate(sides, first)]), landmarks=24
    )
    assert study.mirrored.tolist() == sides and not any(study.doubts)
    assert np.sqrt(study.model.linear.variances.sum()) < 0.03
    table = study.to_frame("landmarks")
    assert list(dict.fromkeys(table["part"])) == ["upper", "lower", "cap"]
    assert len(set(study.model.labels)) == 72
    assert shapegas.apply(study, part=by_part([limb(50, left=True)])).mirrored[0]


def test_poses_can_be_held_apart_from_the_shapes():
    bends = np.tile([-20, 20], 8) + np.linspace(-5, 5, 16)
    parts = by_part([limb(n, bend) for n, bend in enumerate(bends)])
    groups = {"bent": {f"s{n}": "up" if bend > 0 else "down" for n, bend in enumerate(bends)}}
    lying, apart = (
        shapegas.build(part=parts, poses=way, groups=groups) for way in ("together", "apart")
    )
    assert abs(np.corrcoef(lying.scores[:, 0], bends)[0, 1]) > 0.99
    poses = apart.to_frame("poses").query("part == 'lower'")
    np.testing.assert_allclose(poses["turn"] - poses["turn"].mean(), bends, atol=2)
    found = shapegas.compare(apart, by="bent")
    assert found["anova"]["p"][0] > 0.05 and found["anova_poses"]["r2"][0] > 0.9


def test_named_points_stay_with_their_own_part():
    limbs = [limb(n, bend) for n, bend in enumerate(np.linspace(-25, 25, 8))]
    tips = np.array([[one["upper"][0], one["lower"][60]] for one in limbs])
    named = {"s0": dict(zip(("elbow", "head"), tips[0]))}
    study = shapegas.build(part=by_part(limbs))
    assert np.abs(shapegas.transfer(study, named).points - tips).max() < 1
    anchored = shapegas.build(part=by_part(limbs), anchors=named)
    rows = [anchored.model.labels.index(label) for label in ("elbow", "head")]
    assert [anchored.model.layout.parts[row] for row in rows] == ["upper", "lower"]
    assert np.abs(anchored.landmarks[:, rows] - tips).max() < 1


def test_bones_that_touch_get_meshes_of_their_own(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bones, balls = shapegas.synthetic.bones(4, left=0.3), []
    for n, bone in enumerate(bones):
        outward = bone.landmarks[0] - bone.landmarks[1]
        balls.append(ellipsoid(30 + n, bone.landmarks[0] + 31 * outward / np.linalg.norm(outward)))
        write_specimens(tmp_path / f"scans/z{n}_shaft.ply", [Specimen("", surface=bone.surface)])
        write_specimens(tmp_path / f"scans/z{n}_ball.vtp", [Specimen("", surface=balls[-1])])
    parts = ("--part", "ball=scans/*.vtp", "--part", "shaft=scans/*.ply")
    assert cli("build", *parts, "--landmarks", 64, "-o", "out").status == 0
    assert cli("convert", "out", "-o", "meshes/{name}-{part}.ply").status == 0
    assert cli("convert", "out", "-o", "sw/{name}_local.particles").status == 0
    study = shapegas.load("out")
    assert study.names == ["z0", "z1", "z2", "z3"] and study.command[1:5] == parts
    assert study.mirrored.tolist() == [bone.left for bone in bones]
    assert list(study.load_sources()[2].parts) == ["ball", "shaft"]
    for name, scan in (("ball", balls[3]), ("shaft", bones[3].surface)):
        mesh = read_inputs(f"meshes/z3-{name}.ply").entries[0].surface
        assert solid(mesh).is_volume and gaps(scan, mesh.vertices).max() < 1
        assert gaps(scan, np.loadtxt(f"sw/z3_{name}_local.particles")).max() < 0.01


@pytest.mark.parametrize("seed", [2, 5])
def test_a_round_part_never_decides_the_side(seed):
    bones = shapegas.synthetic.bones(4, seed, left=0.3)
    outward = [bone.landmarks[0] - bone.landmarks[1] for bone in bones]
    balls = [
        ellipsoid(30 + n, bone.landmarks[0] + 31 * way / np.linalg.norm(way))
        for n, (bone, way) in enumerate(zip(bones, outward))
    ]
    study = shapegas.build(part={"ball": balls, "shaft": [b.surface for b in bones]}, landmarks=64)
    assert study.mirrored.tolist() == [bone.left for bone in bones]


def slide(seed, band=(10, 190), holes=()):
    """Label 2 is a band that is painted across label 1."""
    rng, image = np.random.default_rng(seed), Image.new("L", (220, 260))
    pen = ImageDraw.Draw(image)
    pen.ellipse([40, 20, 160 + rng.integers(10), 230 + rng.integers(10)], fill=1)
    pen.rectangle([band[0], 55, band[1] + rng.integers(5), 70], fill=2)
    for x, y in holes:
        pen.ellipse([x - (r := rng.integers(13, 18)), y - r, x + r, y + r], fill=0)
    return np.array(image)


@pytest.mark.parametrize("band", [(10, 190), (10, 125)], ids=["right across", "most of the way"])
def test_a_label_that_another_crosses_stays_whole(band):
    crossed, bare = (
        read_inputs([slide(0, b)], ReadOptions(label=1)).entries[0] for b in (band, (0, 5))
    )
    assert signed_area(crossed.curve.points) == pytest.approx(
        signed_area(bare.curve.points), rel=0.01
    )
    assert "label 2 crosses it" in crossed.notes[0] and not crossed.doubts


def test_a_wall_is_not_filled_with_the_chamber_that_it_holds():
    image = Image.new("L", (160, 220))
    ImageDraw.Draw(image).ellipse([30, -100, 130, 200], fill=1)
    ImageDraw.Draw(image).ellipse([48, -100, 112, 180], fill=2)
    labels = np.pad(np.array(image), 10)
    wall = read_inputs([labels], ReadOptions(label=1)).entries[0]
    assert abs(signed_area(wall.curve.points)) == pytest.approx((labels == 1).sum(), rel=0.03)


def test_holes_are_parts_told_apart_by_place_and_one_that_is_absent_is_estimated():
    places = [(100, 120), (100, 185)]
    slides = [slide(n, holes=places[: 2 - (n == 5)]) for n in range(8)]
    study = shapegas.build(slides, label={"body": 1, "band": 2}, landmarks=32)
    pieces = study.model.layout.pieces
    assert [piece.name for piece in pieces] == ["body", "body-hole", "body-hole2", "band"]
    middles = np.array([study.landmarks[:, piece.landmarks].mean(axis=1) for piece in pieces[1:3]])
    assert (
        np.abs(middles - np.array(places)[:: 1 if middles[0, 0, 1] < 150 else -1, None]).max() < 6
    )
    assert (
        study.estimated.sum(axis=1).tolist() == [0] * 5 + [32, 0, 0] and "lacks" in study.doubts[5]
    )
    filled = shapegas.build(slides, label=[1, 2], holes="fill", landmarks=32)
    assert set(filled.model.layout.parts) == {"1", "2"}


def test_an_inner_wall_is_a_part_or_is_filled():
    outer, inner = ellipsoid([30, 20, 15]), ellipsoid([20, 12, 8])
    turn = Rotation.from_rotvec([1, 2, 3]).as_matrix()
    vertices = np.vstack([outer.vertices, inner.vertices]) @ turn
    shell = Surface(vertices, np.vstack([outer.faces, inner.faces[:, ::-1] + len(outer.vertices)]))
    split, filled = (
        read_inputs([shell], ReadOptions(holes=way)).entries[0] for way in ("parts", "fill")
    )
    volumes = [abs(solid(one.surface).volume) for one in (*split.parts.values(), filled)]
    assert list(split.parts) == ["outer", "outer-hole"]
    assert volumes == pytest.approx([solid(one).volume for one in (outer, inner, outer)])


def test_a_specimen_that_lacks_a_part_is_named():
    parts = by_part([limb(n) for n in range(5)])
    del parts["cap"]["s3"]
    study = shapegas.build(part=parts, landmarks=16)
    assert [(one.name, one.reason) for one in study.skipped] == [("s3", "no cap has this name")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"label": ["a=1", "a=2"]}, "part a was given 2 times"),
        ({"label": ["a=1", "b=1"]}, "label 1 was given 2 times"),
        ({"label": ["a=1", "b=7"]}, "b: no pixel has the label 7"),
        ({"label": ["a=1", "b=two"]}, "whole numbers"),
        ({"part": ["a=folder"]}, "either INPUT or --part"),
        ({"label": 1, "poses": "apart"}, "needs several parts"),
    ],
)
def test_what_cannot_be_meant_is_refused(options, cause):
    with pytest.raises(ShapegasError, match=cause):
        shapegas.build([slide(n) for n in range(3)], **options)

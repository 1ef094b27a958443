import numpy as np
import pytest
from solids import cut, gaps, solid

import shapegas
from shapegas import Curve, ShapegasError
from shapegas.geometry.curves import resample


def misses(study, whole):
    return np.linalg.norm(study.landmarks - whole.landmarks, axis=2)


def leaf(rng, tip=1.0, notch=0.0):
    """With a blunt base, and a tip that can be cut off straight."""
    angles = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    x = np.cos(angles) * rng.normal(100, 4)
    y = np.sin(angles) * rng.normal(45, 3) * (1 - rng.normal(0.4, 0.04) * np.cos(angles))
    y *= 1 - notch * (1 - np.abs(angles - 2) / 0.15).clip(0)
    return np.c_[x, y][x <= tip * x.max()]


@pytest.mark.parametrize(("end", "capped"), [(0, False), (-1, True)])
def test_a_bone_without_an_end_is_completed_and_marked(femora, end, capped, tmp_path):
    whole = shapegas.apply(femora.study, [bone.surface for bone in femora.new])
    study = shapegas.apply(femora.study, [cut(b, 0.2, end, capped) for b in femora.new], tmp_path)
    # With no head, little tells a drawn bone's side. One that is in doubt must stay out.
    sure = study.included
    errors, lacking = misses(study, whole)[sure], study.estimated[sure]
    assert sure.any() and (study.mirrored == whole.mirrored)[sure].all()
    assert all("missing" in doubt for doubt in study.doubts)
    assert 0.15 < lacking.mean() < 0.45 and not whole.estimated.any()
    assert errors[lacking].mean() < 12 and errors[~lacking].mean() < 5  # mm, on bones of 400
    assert (errors < study.radii[sure])[lacking].mean() > 0.7
    assert np.isnan(study.radii[~study.estimated]).all()
    assert {"estimated", "radius_90"} <= set(study.to_frame("landmarks"))
    for mesh, bone in zip(study.meshes(), femora.new):
        assert solid(mesh).is_volume
        assert gaps(bone.surface, mesh.vertices[~mesh.values["estimated"]]).mean() < 0.5


def test_a_few_named_points_give_the_whole_bone(femora):
    whole = shapegas.apply(femora.study, [bone.surface for bone in femora.new])
    named = {str(n): dict(zip(bone.labels, bone.landmarks)) for n, bone in enumerate(femora.new)}
    study = shapegas.apply(femora.study, named)
    assert (study.mirrored == whole.mirrored).all() and misses(study, whole).mean() < 6
    assert (~study.estimated).sum() == 10 and not study.included.any()
    assert (study.landmarks[0, study.model.labels.index("head")] == named["0"]["head"]).all()
    with pytest.raises(ShapegasError, match="only 1 of its points"):
        shapegas.apply(femora.study, {"new": {"head": [0, 0, 0], "a": [1, 0, 0], "b": [0, 1, 1]}})


def test_damage_does_not_become_the_first_mode(femora):
    scans = [bone.surface for bone in femora.bones[:8]]
    scans[1], scans[4] = cut(femora.bones[1], 0.2, 0), cut(femora.bones[4], 0.15, -1, True)
    study = shapegas.build(scans, landmarks=256)
    assert study.estimated.any(axis=1).nonzero()[0].tolist() == [1, 4] and study.included.all()
    assert study.model.linear.variances.sum() < 1.5 * femora.study.model.linear.variances.sum()


def test_with_trim_the_height_of_a_cut_is_not_shape(femora):
    """The same three bones, each cut at two heights."""
    scans = [
        cut(b, share, -1, n % 2) for n, b in enumerate(femora.bones[:3]) for share in (0.3, 0.6)
    ]
    study = shapegas.build(scans, landmarks=128, trim=True)
    assert np.linalg.norm(study.landmarks[::2] - study.landmarks[1::2], axis=2).mean() < 1.5
    assert (study.trimmed[::2] > study.trimmed[1::2] + 0.2).all() and not study.estimated.any()
    again = shapegas.apply(study, [femora.bones[1].surface])
    assert np.linalg.norm(again.landmarks[0] - study.landmarks[2], axis=1).mean() < 1.5


@pytest.mark.parametrize("is_open", [False, True])
def test_a_broken_outline_is_completed(is_open):
    rng = np.random.default_rng(0)
    model, seeds = shapegas.build([leaf(rng) for _ in range(20)]), range(3)
    whole = shapegas.apply(model, [leaf(np.random.default_rng(n)) for n in seeds])
    pieces = [Curve(leaf(np.random.default_rng(n), 0.6), closed=not is_open) for n in seeds]
    study = shapegas.apply(model, pieces)
    assert study.estimated.any(axis=1).all() and misses(study, whole).mean() < 3
    if not is_open:
        stretched = shapegas.apply(model, pieces, damage="shape")
        assert not stretched.estimated.any() and misses(stretched, whole).mean() > 8


def test_a_lone_bite_is_damage_and_one_that_several_share_is_shape():
    rng = np.random.default_rng(0)
    plain, notched = [leaf(rng) for _ in range(30)], [leaf(rng, notch=0.6) for _ in range(4)]
    lone, several = shapegas.build(plain + notched[:1]), shapegas.build(plain + notched)
    assert lone.estimated.any(axis=1).nonzero()[0].tolist() == [30]
    assert not several.estimated.any() and several.included.all()


def test_a_growth_is_never_taken_for_damage():
    rng = np.random.default_rng(0)
    study = shapegas.build([*(leaf(rng) for _ in range(20)), resample(leaf(rng, notch=-0.8), 400)])
    assert study.doubts[-1] and not study.estimated.any()

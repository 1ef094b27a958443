"""Landmarks that people placed are checked, and are never moved."""

import numpy as np
import pytest
from drawing import hands
from scipy.spatial.transform import Rotation

import shapegas
from shapegas.synthetic.bending import hinges, tadpoles


@pytest.fixture(params=[2, 3], ids=["2D", "3D"])
def shapes(request):
    random, dimensions = np.random.default_rng(0), request.param
    shapes = random.uniform(100, 900, (9, dimensions)) + random.normal(0, 6, (14, 9, dimensions))
    if dimensions == 3:
        return shapes @ Rotation.random(14, 0).as_matrix()
    return shapes


def test_sound_landmarks_are_ok(shapes):
    assert not any(shapegas.build(shapes).doubts)


def test_mirror_images_are_reflected_for_alignment_and_named(shapes):
    mixed = shapes.copy()
    mixed[[2, 7], :, 0] *= -1
    study = shapegas.build(mixed)
    assert np.flatnonzero(study.mirrored).tolist() == [2, 7] and not any(study.doubts)
    assert (study.landmarks == mixed).all()
    assert study.model.linear.variances == pytest.approx(
        shapegas.build(shapes).model.linear.variances
    )
    unreflected = shapegas.build(mixed, mirror="never")
    assert not unreflected.mirrored.any() and "mirror image" in unreflected.doubts[2]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("draw", [tadpoles, hinges])
def test_shapes_that_bend_both_ways_are_not_mirror_images(draw, seed):
    study = shapegas.build(draw(10, seed=seed))
    assert not study.mirrored.any() and study.included.all()


def test_a_swapped_pair_is_named_also_when_two_specimens_share_it(shapes):
    shapes[3:5, [1, 6]] = shapes[3:5, [6, 1]]
    study = shapegas.build(shapes)
    assert study.doubts[3] == study.doubts[4] == "landmarks 1 and 6 seem to be swapped"
    assert np.flatnonzero(~study.included).tolist() == [3, 4]


def test_a_stray_point_and_a_typing_slip_are_named(shapes):
    shapes[3, 4] += 250
    shapes[8, 2, 1] *= 10
    study = shapegas.build(shapes)
    assert "landmark 4 is far" in study.doubts[3] and "landmark 2" in study.doubts[8]
    assert "in y alone" in study.doubts[8]
    assert np.flatnonzero(~study.included).tolist() == [3, 8] and not study.mirrored.any()
    assert shapegas.apply(study, shapes[8:9]).doubts[0] == study.doubts[8]
    assert shapegas.build(shapes, keep="all").included.all()


def test_specimens_that_share_a_long_spine_are_a_kind(shapes):
    shapes[:3, 4] += 0.7 * (shapes[:3, 4] - shapes[:3].mean(axis=1))
    assert shapegas.build(shapes).included.all()


def test_posture_is_no_slip():
    study = shapegas.build(np.array([hand.landmarks for hand in hands(60).values()]))
    assert not any(study.doubts)

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from shapegas import ShapegasError
from shapegas.alignment import (
    Alignment,
    centroid_size,
    estimate_missing,
    fit_onto,
    learn_alignment,
    summed_radii,
    thin_plate_warp,
)
from shapegas.geometry.spline import warp_weights
from shapegas.geometry.superimpose import best_rotation, preshape
from shapegas.models import Sums, fit_linear, principal_components
from shapegas.options import ModelOptions
from shapegas.records import from_tree, to_tree
from shapegas.statistics import distance

SQUARE = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
both = pytest.mark.parametrize("dimensions", [2, 3])


def posed(shapes, seed=1):
    random, (count, _, dimensions) = np.random.default_rng(seed), shapes.shape
    turns = best_rotation(np.eye(dimensions), random.normal(size=(count, dimensions, dimensions)))
    return shapes @ turns * random.uniform(1, 9, (count, 1, 1)) + random.normal(
        size=(count, 1, dimensions)
    )


def model_of(shapes, **settings):
    aligned = learn_alignment(shapes, ModelOptions(**settings)).apply(shapes)
    return fit_linear(aligned), aligned


@pytest.mark.parametrize(
    ("settings", "modes"), [({}, 1), ({"tangent": "scaled"}, 1), ({"tangent": "none"}, 2)]
)
def test_rectangles_have_one_mode_in_the_tangent_plane(settings, modes):
    rectangles = posed(np.array([SQUARE * [aspect, 1] for aspect in np.geomspace(0.2, 5, 20)]))
    assert len(model_of(rectangles, **settings)[0].modes) == modes


@both
@pytest.mark.parametrize("count", [6, 40])
def test_scores_depend_on_neither_pose_nor_order(scattered, dimensions, count):
    shapes = scattered(count, dimensions=dimensions)
    (linear, aligned), (other, moved) = model_of(shapes), model_of(posed(shapes)[::-1])
    assert_allclose(other.project(moved)[::-1], linear.project(aligned), atol=1e-9)
    assert_allclose(principal_components(aligned)[1], linear.project(aligned), atol=1e-12)
    assert_allclose(linear.reconstruct(linear.project(aligned)), aligned, atol=1e-12)


@both
def test_the_mean_faces_as_most_specimens_do(scattered, dimensions):
    shapes = scattered(30, dimensions=dimensions)
    upright = preshape(shapes.mean(axis=0))
    shapes[:10] = posed(shapes[:10])
    assert np.linalg.norm(learn_alignment(shapes).reference - upright) < 0.05


@both
def test_nothing_is_reflected(scattered, dimensions):
    shapes = scattered(10, dimensions=dimensions)
    shapes[0, :, 0] *= -1
    alignment = learn_alignment(shapes)
    assert np.linalg.norm(alignment.apply(shapes[0]) - alignment.reference) > 0.3


@pytest.mark.parametrize("tangent", ["orthogonal", "scaled", "none"])
def test_a_stored_alignment_restores_the_shapes(scattered, tangent):
    shapes = scattered(10, noise=0.3)
    stored = from_tree(Alignment, to_tree(learn_alignment(shapes, ModelOptions(tangent=tangent))))
    assert distance(stored.restore(stored.apply(shapes[3])), shapes[3]) < 1e-12


def test_divisors_and_sums(scattered):
    _, aligned = model_of(scattered(50))
    whole = fit_linear(aligned)
    assert_allclose(fit_linear(aligned, "n").variances, whole.variances * 49 / 50)
    assert_allclose(
        (Sums.of(aligned[:7]) + Sums.of(aligned[7:])).model().modes, whole.modes, atol=1e-9
    )


def test_identical_shapes_have_no_modes():
    assert len(model_of(posed(np.array([SQUARE] * 5)))[0].modes) == 0


@pytest.mark.parametrize(("count", "landmarks"), [(20, 4000), (8000, 10)])
def test_memory_is_not_the_square_of_the_larger_side(scattered, count, landmarks):
    shapes = scattered(count, landmarks)
    tracemalloc.start()
    model_of(shapes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * shapes.nbytes


def test_sizes_and_fits(scattered):
    assert centroid_size(SQUARE) == pytest.approx(8**0.5)
    assert summed_radii(SQUARE) == pytest.approx(4 * 2**0.5)
    shapes = posed(scattered(4))
    assert_allclose(fit_onto(shapes, shapes[0], "closed-form"), fit_onto(shapes, shapes[0]))
    assert_allclose(fit_onto(shapes[0] @ [[1, 2], [0, 3]] + 5, shapes[0], "affine"), shapes[0])


@both
def test_a_spline_meets_its_landmarks_and_keeps_affine_maps(scattered, dimensions):
    source, target, points = scattered(3, dimensions=dimensions, noise=0.5)
    assert_allclose(thin_plate_warp(source, target, source), target, atol=1e-10)
    assert_allclose(warp_weights(source, points) @ target, thin_plate_warp(source, target, points))
    shear = np.tri(dimensions)
    assert_allclose(thin_plate_warp(source, source @ shear + 2, points), points @ shear + 2)
    assert distance(source @ shear, source, "bending") < 1e-10 < distance(target, source, "bending")


def test_a_spline_bears_repeated_and_flat_knots():
    flat = np.pad(SQUARE[[0, 1, 2, 3, 3]], ((0, 0), (0, 1)))
    assert_allclose(thin_plate_warp(flat, flat + 1, [[0, 0, 2]]), [[1, 1, 3]], atol=1e-9)


def test_known_hausdorff_distance_and_bending_energy():
    assert distance(SQUARE * [7, 1], SQUARE, "hausdorff") == pytest.approx(0.1**0.5)
    twisted = SQUARE + 0.01 * np.outer([1, -1, 1, -1], [1, 0])
    assert distance(twisted, SQUARE, "bending") == pytest.approx(1e-4 / np.log(2), rel=1e-3)


@both
@pytest.mark.parametrize(("incomplete", "landmarks"), [(3, 12), (20, 12), (2, 5000)])
def test_missing_landmarks_are_estimated(scattered, dimensions, incomplete, landmarks):
    shapes = posed(scattered(20, landmarks, dimensions, noise=0.002))
    gaps = shapes.copy()
    gaps[np.arange(incomplete), np.arange(incomplete) % 12] = np.nan
    filled = estimate_missing(gaps)
    assert np.array_equal(filled[np.isfinite(gaps)], shapes[np.isfinite(gaps)])
    assert (np.abs(filled - shapes).max(axis=(1, 2)) < 0.01 * centroid_size(shapes)).all()


def test_shapes_that_cannot_be_aligned_are_refused(scattered):
    shapes = scattered(5)
    shapes[:, 0] = np.nan
    with pytest.raises(ShapegasError, match="too few specimens"):
        estimate_missing(shapes)
    with pytest.raises(ShapegasError, match="missing"):
        learn_alignment(shapes)
    with pytest.raises(ShapegasError, match="one point"):
        learn_alignment(np.ones((3, 4, 2)))

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import shapegas
from shapegas.alignment import learn_alignment
from shapegas.models import MODELS, advice, fit_linear, fit_model
from shapegas.options import ModelOptions
from shapegas.synthetic.bending import chains, clusters, hinges, tadpoles

both = pytest.mark.parametrize("dimensions", [2, 3])


def seen_and_unseen(draw, dimensions):
    alignment = learn_alignment(seen := draw(100, 1, dimensions))
    return alignment.apply(seen), alignment.apply(draw(100, 2, dimensions))


def fitted(aligned, name, modes=None):
    return fit_model(aligned, fit_linear(aligned), ModelOptions(model=name, modes=modes))


def errors(shapes, others):
    return np.linalg.norm(shapes - others, axis=(-2, -1))


@both
@pytest.mark.parametrize("name", MODELS)
def test_every_model_keeps_the_same_contract(tmp_path, name, dimensions):
    study = shapegas.build(tadpoles(40, 0, dimensions), tmp_path, model=name, modes=2, report=False)
    model, shapes = shapegas.load_model(tmp_path / "model.npz").shape, study.aligned
    scores = model.project(shapes)
    assert model.name == name
    assert scores.shape == (40, 2)
    assert_allclose(scores, study.model.shape.project(shapes), atol=1e-7)
    assert_allclose(model.project(shapes[5]), scores[5], atol=1e-6)
    assert_allclose(model.project(model.reconstruct(scores)), scores, atol=0.02 * scores.std())
    assert errors(model.reconstruct(scores), shapes).mean() < 0.03
    assert np.array_equal(model.sample(5, seed=1), model.sample(5, seed=1))
    assert errors(model.sample(20)[:, None], shapes).min(axis=1).mean() < 0.06
    wild = shapes[0] + np.random.default_rng(0).normal(0, 0.03, shapes[0].shape)
    assert errors(model.nearest_plausible(wild), shapes[0]) < errors(wild, shapes[0]) / 2


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(("count", "landmarks"), [(3, 3), (4, 30), (25, 6)])
def test_every_model_bears_few_and_unstructured_shapes(scattered, name, count, landmarks):
    study = shapegas.build(scattered(count, landmarks), model=name)
    model = study.model.shape
    rebuilt = model.reconstruct(model.project(study.aligned))
    assert (
        errors(rebuilt, study.aligned).mean()
        < errors(study.model.linear.mean, study.aligned).mean() / 2
    )
    assert errors(model.sample(20), study.model.linear.mean).max() < 0.2


def test_the_linear_model_keeps_a_share_and_three_deviations(scattered):
    linear = shapegas.build(scattered(50)).model.linear
    kept = linear.truncate(0.8)
    assert kept.shares[:-1].sum() < 0.8 <= kept.shares.sum()
    far = kept.reconstruct([9, -1] * kept.deviations[:2])
    assert_allclose(kept.project(kept.nearest_plausible(far))[:2] / kept.deviations[:2], [3, -1])


@both
@pytest.mark.parametrize("name", ["polar", "polynomial", "neural"])
@pytest.mark.parametrize(("draw", "modes"), [(tadpoles, 2), (hinges, 1), (chains, 2)])
def test_bending_models_halve_the_error_on_unseen_shapes(draw, modes, name, dimensions):
    seen, unseen = seen_and_unseen(draw, dimensions)
    linear, curved = (
        errors(model.reconstruct(model.project(unseen)), unseen).mean()
        for model in (fitted(seen, "linear", modes), fitted(seen, name, modes))
    )
    assert curved < linear / 2


@pytest.mark.parametrize("name", ["polar", "polynomial", "neural"])
def test_bending_models_lose_little_where_the_linear_one_is_exact(name):
    seen, unseen = seen_and_unseen(partial(chains, joints=(0.5,), bend=0.6), 2)
    linear, curved = (
        errors(model.reconstruct(model.project(unseen)), unseen).mean()
        for model in (fitted(seen, "linear", 1), fitted(seen, name, 1))
    )
    assert curved < 1.05 * linear


@pytest.mark.parametrize("name", ["polynomial", "neural"])
def test_the_limits_of_a_curved_mode_are_real_shapes(name):
    study = shapegas.build(chains(150, bend=1.4), model=name, modes=2)
    limits = study.model.alignment.apply(shapegas.sample(study, modes=2))
    real = study.model.alignment.apply(chains(4000, 1, noise=0, bend=2.2))
    assert errors(limits[:, None], real).min(axis=1).max() < 0.06


@both
def test_a_mixture_keeps_out_of_the_gaps(dimensions):
    seen, unseen = seen_and_unseen(clusters, dimensions)
    linear, mixture = fitted(seen, "linear"), fitted(seen, "mixture")
    gaps = [errors(m.sample(100)[:, None], unseen).min(axis=1).mean() for m in (linear, mixture)]
    assert len(mixture.weights) == 3
    assert gaps[1] < gaps[0] / 2
    assert errors(mixture.nearest_plausible(linear.mean), unseen).min() < 0.03


@pytest.mark.parametrize(
    ("draw", "word"),
    [(tadpoles, "polynomial"), (hinges, "polar"), (chains, "horseshoe"), (clusters, "mixture")],
)
def test_build_says_which_model_to_try(draw, word):
    assert any(word in remark for remark in shapegas.build(draw(60)).remarks)


@pytest.mark.parametrize("count", [15, 40, 300])
def test_no_advice_for_plain_scatter_or_one_outlier(scattered, count):
    for seed in range(20):
        shapes = scattered(count, seed=seed)
        shapes[0, 0] += seed % 2
        linear = fit_linear(aligned := learn_alignment(shapes).apply(shapes))
        assert advice(linear, linear.project(aligned)) == ()

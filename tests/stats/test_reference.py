import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import shapegas
from shapegas.alignment import fit_onto, learn_alignment
from shapegas.models import fit_linear
from shapegas.options import ModelOptions
from shapegas.statistics import distance

SETS = ["gorillas", "hummingbirds", "macaques", "plethodon", "scallops"]


def assert_same_modes(linear, expected):
    first = expected["eigenvalues"][0]
    assert_allclose(linear.variances, expected["eigenvalues"], rtol=0, atol=1e-8 * first)
    assert_allclose(linear.shares, expected["variance_shares"], rtol=0, atol=1e-8)


@pytest.mark.parametrize("name", SETS)
def test_the_model_is_geomorphs(reference, name):
    real = reference(name)
    study, expected = shapegas.build(real.folder / "landmarks.csv"), real.expected
    assert_allclose(study.sizes, expected["centroid_sizes"], rtol=1e-8)
    mean = np.array(expected["mean_shape"])
    assert_allclose(fit_onto(study.model.linear.mean, mean), mean, rtol=0, atol=1e-8)
    assert_same_modes(study.model.linear, expected["pca"])
    assert_allclose(abs(study.scores[:, 0]), np.abs(expected["pca"]["pc1_scores"]), atol=1e-8)


@pytest.mark.parametrize("name", SETS)
def test_without_projection(reference, name):
    real = reference(name)
    aligned = learn_alignment(real.shapes, ModelOptions(tangent="none")).apply(real.shapes)
    assert_same_modes(fit_linear(aligned), real.expected["pca_without_projection"])


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("kind", ["partial", "full", "riemannian"])
def test_distances(reference, name, kind):
    real = reference(name)
    found = [distance(real.shapes[:5], shape, kind) for shape in real.shapes[:5]]
    assert_allclose(found, real.expected["distances_first_5"][kind], atol=1e-8)


@pytest.mark.parametrize("name", ["hummingbirds", "scallops"])
@pytest.mark.parametrize(
    ("by", "key"), [("bending", "bending_energy"), ("procrustes", "procrustes_distance")]
)
def test_sliding_is_geomorphs_and_is_repeated_on_new_specimens(reference, name, by, key):
    real = reference(name)
    landmarks = real.folder / "landmarks.csv"
    study = shapegas.build(landmarks, sliders=real.folder / "sliders.csv", slide_by=by)
    assert_same_modes(study.model.linear, real.expected["sliding"][key]["geomorph_defaults"])
    assert_allclose(study.model.alignment.apply(real.shapes[2]), study.aligned[2], atol=1e-10)
    [remark] = [remark for remark in study.remarks if "Sliders moved" in remark]
    assert any(f"in {specimen})" in remark for specimen in study.names)


@pytest.mark.parametrize("name", ["gorillas", "macaques", "plethodon"])
def test_anova_is_geomorphs(reference, cli, tmp_path, name):
    real = reference(name)
    shapegas.build(real.folder / "landmarks.csv", tmp_path, report=False)
    for formula, rows in real.expected["anova"].items():
        options = ("--groups", real.folder / "groups.csv", "--by", formula, "--no-report")
        assert cli("compare", tmp_path, *options).status == 0
        found, expected = pd.read_csv(tmp_path / "anova.csv"), pd.DataFrame(rows)
        assert list(found) == ["term", "df", "ss", "r2", "f", "p", "z"]
        assert list(found.term) == list(expected.term)
        assert_allclose(
            found[["df", "ss", "r2", "f"]], expected[["Df", "SS", "R2", "F"]], rtol=1e-8
        )
        assert_allclose(found.p, expected.p, atol=0.05)

"""The statistics that reviewers ask for, against geomorph's numbers."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import shapegas


@pytest.fixture
def real(data):
    def read(name):
        folder = data / "reference" / name
        groups = folder / "groups.csv"
        study = shapegas.build(folder / "landmarks.csv", groups=groups if groups.exists() else None)
        return folder, study, json.loads((folder / "expected.json").read_text(encoding="utf-8"))

    return read


def assert_same_table(found, expected):
    expected = pd.DataFrame(expected).T.astype(float)
    found = found.set_index("term").loc[expected.index]
    assert_allclose(found[["df", "ss", "r2", "f"]], expected[["df", "ss", "r2", "f"]], rtol=1e-6)
    assert_allclose(found.p, expected.p, atol=0.05)
    assert_allclose(found.z, expected.z, atol=0.6)


@pytest.mark.parametrize("ss", ["I", "II", "III"])
def test_each_type_of_sums_of_squares(real, ss):
    _, study, expected = real("pupfish")
    found = shapegas.compare(study, by="log_size+sex*population", ss=ss, permutations=9999)
    assert_same_table(found["anova"], expected["anova"][ss])
    if ss == "I":
        assert_same_table(found["size_anova"], expected["size_anova"])


def test_modules_and_trajectories(real):
    folder, study, expected = real("pupfish")
    found = shapegas.compare(
        study, by="population", trajectories="sex", modules=folder / "parts.csv"
    )
    for name, statistic in (("modularity", "cr"), ("integration", "r_pls")):
        assert found[name][statistic][0] == pytest.approx(expected[name][statistic], rel=1e-6)
        assert found[name].p[0] == pytest.approx(expected[name]["p"], abs=0.01)
    paths = found["trajectories"].iloc[0]
    assert_allclose(
        [paths.angle, paths.length_difference], list(expected["trajectories"].values()), rtol=1e-6
    )


def test_partial_least_squares(real):
    _, study, expected = real("plethodon-diet")
    table = shapegas.compare(study, pls="prey*")["pls"]
    assert_allclose(table.singular_value, expected["singular_values"], rtol=1e-6)
    assert (table.r_pls[0], table.p[0]) == pytest.approx((expected["r_pls"], 0.001), rel=1e-6)


def test_a_tree(real):
    folder, study, expected = real("plethodon-species")
    found = shapegas.compare(study, by="log_size", tree=folder / "tree.nwk", permutations=9999)
    signal = found["phylogenetic_signal"].iloc[0]
    assert signal.k_mult == pytest.approx(expected["k_mult"], rel=1e-6)
    assert signal.p == pytest.approx(expected["k_p"], abs=0.02)
    assert_same_table(found["pgls"], expected["pgls"])
    root = found["phylomorphospace"].iloc[0, 2:].astype(float)
    assert np.linalg.norm(root) == pytest.approx(expected["root_distance_from_mean"], rel=1e-6)

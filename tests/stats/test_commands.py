from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import shapegas
from shapegas import ShapegasError, Specimen, synthetic
from shapegas.formats import read_inputs
from shapegas.statistics import FILES, distance

LABELS = tuple("abcdefgh")


@pytest.fixture
def draw(scattered):
    """Specimens of two kinds, `[b]1/a` and `=2`, whose names must stay text wherever they go."""

    def specimens(seed=0):
        shapes = scattered(24, seed=seed)
        shapes[::2, 0] += 0.4
        return [
            Specimen(
                f"s{n}",
                landmarks=shape * (1 + n / 10),
                labels=LABELS,
                groups={"kind": ["[b]1/a", "=2"][n % 2]},
            )
            for n, shape in enumerate(shapes)
        ]

    return specimens


@pytest.fixture
def out(draw, tmp_path):
    shapegas.build(draw(), tmp_path / "out", report=False)
    return tmp_path / "out"


def test_compare_writes_every_table_and_a_new_build_removes_them(cli, draw, out, tmp_path):
    (tmp_path / "pairs.csv").write_text("left,right\na,b\nc,d\n")
    rows = "".join(f"s{n},{n % 12}\n" for n in reversed(range(24)))
    (tmp_path / "groups.csv").write_text(f"specimen,skull\n{rows}")
    run = cli(
        *("compare", out, "--groups", tmp_path / "groups.csv", "--by", "log_size+kind"),
        *("--subject", "skull", "--repeatability", "--outliers", "--covariance", "--quality"),
        *(
            "--map",
            "--distances",
            "full",
            "--pairs",
            tmp_path / "pairs.csv",
            "--warp",
            "[b]1/a",
            "=2",
        ),
    )
    assert run.status == 0
    assert "[b]1/a" in run.out
    asked = (
        "anova size_anova map repeatability outliers correlation quality distances asymmetry warp"
    )
    assert all((out / f"{name}.csv").exists() for name in asked.split())
    assert "Procrustes ANOVA" in (out / "report.html").read_text(encoding="utf-8")
    assert "skull" in pd.read_csv(out / "scores.csv")
    shapegas.build(draw(), out, report=False)
    assert not any((out / name).exists() for name in FILES)


def test_a_new_formula_replaces_only_the_tables_of_the_old_one(out):
    shapegas.compare(out, by="kind", quality=True, report=False)
    said = " ".join(shapegas.compare(out, by="log_size", report=False).remarks)
    for name in ("pairwise.csv", "confusion.csv"):
        assert name in said and not (out / name).exists()
    assert "replace earlier tables: anova.csv" in said
    assert (out / "quality.csv").exists()
    assert set(shapegas.load(out).analyses) == {"anova", "quality"}


def test_the_report_says_how_the_tables_that_it_shows_were_made(out):
    shapegas.compare(out, by="kind", report=False)
    shapegas.compare(out, by="log_size", permutations=49, seed=3)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert page.count("The effects of log_size on the shapes of 24 specimens") == 2
    assert "49 permutations of the residuals (seed 3)" in page
    assert page.index("The effects of log_size") < page.index("The effects of kind")


def test_repeats_of_a_subject_are_no_evidence_of_directional_asymmetry(tmp_path):
    (tmp_path / "pairs.csv").write_text("left,right\n0,1\n2,3\n")
    mean = np.array([[-1, 0], [1, 0], [-2, 2], [2, 2], [0, 3]])
    random = np.random.default_rng(0)
    shapes = random.normal(random.normal(mean, 0.05, (4, 5, 2)).repeat(15, axis=0), 0.001)
    asked = {"groups": {"skull": sorted("abcd" * 15)}, "pairs": tmp_path / "pairs.csv"}
    assert shapegas.compare(shapes, **asked)["symmetry"].p[1] < 0.05
    assert shapegas.compare(shapes, **asked, subject="skull")["symmetry"].p[1] > 0.1


def test_apply_classifies_new_specimens(draw, out):
    assert list(shapegas.compare(out, report=False)["confusion"].correct) == [1, 1]
    new = shapegas.apply(out / "model.npz", draw(seed=1))
    assert new.groups["predicted"] == new.groups["kind"]


def test_specimens_outside_the_model_are_outside_the_tests(draw):
    study = shapegas.build(draw(), exclude=["s0", "s5"])
    without = shapegas.build([one for one in draw() if one.name not in ("s0", "s5")])
    tables = [shapegas.compare(each, by="kind*log_size")["anova"] for each in (study, without)]
    pd.testing.assert_frame_equal(*tables)


def test_a_group_of_one_is_tested_but_not_classified(draw):
    specimens = draw()
    specimens[0] = replace(specimens[0], groups={"kind": "lone"})
    found = shapegas.compare(shapegas.build(specimens), by="kind")
    assert found["anova"].df[0] == 2
    assert "lone" not in set(found["confusion"].group)
    assert any("only one specimen: lone" in remark for remark in found.remarks)


@pytest.mark.parametrize("formula", ["log_size", "kind*log(centroid_size)"])
def test_sizes_in_mixed_units_are_refused(draw, formula):
    study = shapegas.build(
        [replace(one, scale=1, unit=["mm", "cm"][n % 2]) for n, one in enumerate(draw())]
    )
    assert shapegas.compare(study, by="kind")["anova"].p[0] == 0.001
    with pytest.raises(ShapegasError, match="12 have mm, 12 have cm"):
        shapegas.compare(study, by=formula)


def test_allometry_of_shapes_that_were_scaled_already_is_refused(draw):
    scaled = shapegas.sample(shapegas.build(draw()), count=20).round(6)
    with pytest.raises(ShapegasError, match="all have one size"):
        shapegas.compare(scaled, by="log_size")


def test_a_measurement_far_from_zero_gives_the_same_anova(draw):
    study = shapegas.build(draw())
    near, far = (
        shapegas.compare(study, groups={"day": start + np.arange(24) + 0.5}, by="day*kind")["anova"]
        for start in (0, 1_700_000_000)
    )
    assert_allclose(near.ss, far.ss, rtol=1e-5)


def test_the_covariance_after_apply_is_that_of_the_new_specimens(draw, out):
    new = shapegas.apply(out, draw(seed=1)[::2])
    table = shapegas.compare(new, covariance=True)["covariance"]
    assert_allclose(table.iloc[:, 1:], np.cov(np.concatenate(new.aligned.T)), atol=1e-15)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "sex"], "no column 'sex'"),
        (["--by", "kind", "--subject", "who"], "no column 'who'"),
        (["--repeatability"], "needs --subject"),
        (["--distances", "far"], "must be one of"),
        (["--warp", "s1", "nobody"], "'nobody' is not a specimen"),
        (["--permutations", "0"], "between 1 and"),
    ],
)
def test_a_bad_request_changes_nothing(cli, out, options, message):
    before = {path: path.read_bytes() for path in out.iterdir()}
    run = cli("compare", out, *options)
    assert (run.status, message in run.err) == (2, True)
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_samples_have_the_scores_that_were_asked_for(cli, out, tmp_path):
    file = tmp_path / "shapes.csv"
    assert (
        cli("sample", out / "model.npz", "-o", file, "--scores", "-0.1,0.02", "--sd", "0,2").status
        == 0
    )
    study = shapegas.apply(out, file)
    second = 2 * study.model.linear.deviations[1]
    assert_allclose(study.scores[:, :3], [[-0.1, 0.02, 0], [0, second, 0]], atol=1e-8)


def test_a_specimens_scores_give_its_shape(draw):
    study = shapegas.build(draw())
    assert distance(shapegas.sample(study, scores=study.scores[3]), study.landmarks[3]) < 1e-10


def test_random_plausible_and_extreme_samples(out):
    assert np.array_equal(
        shapegas.sample(out, count=4, seed=2), shapegas.sample(out, count=4, seed=2)
    )
    assert_allclose(shapegas.sample(out, sd=[8], plausible=True), shapegas.sample(out, modes=1)[1:])
    with pytest.raises(ShapegasError, match="at most 12"):
        shapegas.sample(out, sd=[1] * 13)


@pytest.mark.parametrize("suffix", [".csv", ".tps", ".nts"])
def test_samples_go_to_any_format(out, tmp_path, suffix):
    shapes = shapegas.sample(out, tmp_path / f"drawn{suffix}", count=3, size=100)
    read = read_inputs(tmp_path / f"drawn{suffix}").entries
    assert_allclose([one.landmarks for one in read], shapes, atol=1e-5)


def test_a_model_with_faces_gives_a_mesh(scattered, tmp_path):
    model = shapegas.build(scattered(5, 4, 3)).model
    with pytest.raises(ShapegasError, match="only landmarks"):
        shapegas.sample(model, tmp_path / "mean.ply")
    faces = np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]])
    mean = shapegas.sample(
        replace(model, layout=replace(model.layout, faces=faces)), tmp_path / "mean.ply"
    )[0]
    assert_allclose(read_inputs(tmp_path / "mean.ply").entries[0].surface.vertices, mean, atol=1e-6)


def test_automatic_landmarks_are_compared_like_given_ones():
    outlines = [hand.outline * [1 + 0.3 * (n % 2), 1] for n, hand in enumerate(synthetic.hands(16))]
    found = shapegas.compare(shapegas.build(outlines), groups={"width": ["slim", "wide"] * 8})
    assert found["anova"].p[0] < 0.05

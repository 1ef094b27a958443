"""The statistics that reviewers ask for, against their definitions and on null data."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, stats

import shapegas
from shapegas import ShapegasError, compare, figures

TURNS = np.linspace(0, 2 * np.pi, 240, endpoint=False)
COUNT = 24
SITES, STEPS = np.repeat(["a", "b"], COUNT // 2), np.tile(["1st", "2nd", "3rd"], COUNT // 3)


def study_of(shapes, **groups):
    return replace(
        shapegas.build(shapes), groups={k: tuple(map(str, v)) for k, v in groups.items()}
    )


def random_tree(count, random):
    """As Newick, with the covariance of its tips."""
    clades, covariance = [(f"sp_{n}", [n]) for n in range(count)], np.zeros((count, count))
    while len(clades) > 1:
        pair, texts = [clades.pop(random.integers(len(clades))) for _ in range(2)], []
        for text, tips in pair:
            covariance[np.ix_(tips, tips)] += (length := round(random.uniform(0.1, 2), 3))
            texts.append(f"{text}:{length}")
        clades.append((f"({','.join(texts)})", pair[0][1] + pair[1][1]))
    return f"{clades[0][0]};", covariance


def test_p_values_are_uniform_on_null_data(scattered, tmp_path):
    random, found, species = np.random.default_rng(0), [], [f"sp {n}" for n in range(COUNT)]
    text, covariance = random_tree(COUNT, random)
    (tree := tmp_path / "tree.nwk").write_text(text, encoding="utf-8")
    along, evolving = 0.1 * random.normal(size=(2, 8, 2)), np.linalg.cholesky(covariance)
    for seed in range(80):
        sizes, x = random.lognormal(0, 0.3, COUNT), random.normal(size=COUNT)
        shapes = scattered(COUNT, seed=seed)
        settings = {"permutations": 99, "seed": seed}
        plain = study_of(shapes, x=x, species=species)
        first = compare(plain, pls="x", tree=tree, modules={"m": "0123", "n": "4567"}, **settings)
        # What is not being tested has a real effect.
        alike = (
            shapes
            + np.multiply.outer(np.log(sizes), along[0])
            + np.multiply.outer(STEPS == "2nd", along[1])
        )
        growing = study_of(alike * sizes[:, None, None], site=SITES, step=STEPS)
        second = compare(growing, by="log_size+site", trajectories="step", ss="III", **settings)
        evolved = shapes.mean(axis=0) + np.tensordot(
            evolving, shapes - scattered(COUNT, noise=0), 1
        )
        third = compare(
            study_of(evolved, x=evolving @ x, species=species), by="x", tree=tree, **settings
        )
        found.append(
            {name: first[name].p[0] for name in ("pls", "phylogenetic_signal", "modularity")}
            | {
                "type III": second["anova"].p[1],
                "size": second["size_anova"].p[0],
                "pgls": third["pgls"].p[0],
            }
            | {"slopes": second["allometry"].p[2]}
            | {name: second["trajectories"][name][0] for name in ("length_p", "angle_p", "shape_p")}
        )
    for name, p in pd.DataFrame(found).items():
        assert stats.kstest(p, "uniform").pvalue > 0.003 and (p <= 0.05).mean() < 0.13, name


def test_random_groups_are_not_separated_although_there_are_more_coordinates(scattered):
    found = compare(study_of(scattered(45, 100), kind=list("abc") * 15), by="kind")
    for name, axis in (("canonical_variates", "CV1"), ("between_groups", "bgPC1")):
        table = found[name]
        fitted, honest = (
            table.groupby("group")[c].transform("mean").var() / table[c].var()
            for c in (f"{axis}_fitted", axis)
        )
        assert fitted > 0.7 and honest < 0.2


def test_canonical_variates_meet_their_definition(scattered):
    random, kinds = np.random.default_rng(1), np.arange(3000) % 3
    noise = random.normal(size=(3000, 8)) @ random.normal(0, 0.01, (8, 8))
    study = study_of(
        scattered(1, 4) + (noise + random.normal(0, 0.02, (3, 8))[kinds]).reshape(-1, 4, 2),
        kind=np.array(list("abc"))[kinds],
    )
    table, scores = (
        compare(study, by="kind", permutations=1)["canonical_variates"],
        study.scores[:, :4],
    )
    means = np.array([scores[kinds == kind].mean(axis=0) for kind in range(3)])
    first = linalg.eigh(np.cov(means.T), np.cov((scores - means[kinds]).T))[1][:, -1]
    for column in ("CV1", "CV1_fitted"):
        assert abs(np.corrcoef(table[column], scores @ first)[0, 1]) > 0.999
    assert table.groupby("group").CV1_fitted.std().mean() == pytest.approx(1, abs=0.05)


def test_slopes_are_compared_and_size_is_taken_out(scattered):
    random = np.random.default_rng(0)
    sizes, slope = (
        np.exp(random.normal(0, 0.2, COUNT) + 0.4 * (SITES == "b")),
        0.2 * random.normal(size=(8, 2)),
    )

    def grown(steepness):
        change = np.multiply.outer(np.log(sizes) * steepness, slope)
        return study_of(
            (scattered(COUNT, noise=0.004) + change) * sizes[:, None, None],
            site=SITES,
            x=np.log(sizes),
        )

    apart = compare(grown(np.where(SITES == "a", 1, 2)), by="log_size+site")
    slopes = apart["slopes"].iloc[0]
    assert apart["allometry"].p[2] == slopes.length_p == 0.001 and slopes.angle < 15
    assert slopes.other_length / slopes.length == pytest.approx(2, rel=0.15)

    study = grown(1)
    assert (
        compare(study, by="site")["anova"].p[0] < 0.01
        and compare(study, pls="x")["pls"].p[0] < 0.01
    )
    corrected = compare(study, by="site", pls="x", correct_size=True)
    assert corrected["anova"].set_index("term").p["site"] > 0.05 and corrected["pls"].p[0] > 0.05
    assert (
        corrected.study.model.classifier is None
        and (corrected.study.aligned == study.aligned).all()
    )
    spread = corrected["corrected_shapes"].groupby("landmark").x.std().mean()
    assert spread < 0.2 * study.aligned[..., 0].std(axis=0).mean()


def test_two_studies_are_related_by_name(scattered):
    common = np.random.default_rng(0).normal(size=(COUNT, 1, 1))
    first = shapegas.build(scattered(COUNT) + 0.2 * common * scattered(1, noise=1)[0], keep="all")
    shapes = scattered(COUNT, 5, 3, seed=1) + 0.2 * common * scattered(1, 5, 3, noise=1)[0]
    others = [
        shapegas.Specimen(str(n), landmarks=shapes[n], labels=tuple("abcde"))
        for n in range(COUNT - 1, 1, -1)
    ]
    found = compare(first, pls=shapegas.build(others, keep="all"))
    assert found["pls"].r_pls[0] > 0.95 and len(found["pls_scores"]) == COUNT - 2
    assert "0, 1" in found.cautions[0]


def test_a_nexus_tree_is_pruned_specimens_are_averaged_and_ancestors_weighted(scattered, tmp_path):
    (tree := tmp_path / "t.nex").write_text(
        "#NEXUS\nbegin trees;\ntranslate 1 'A a', 2 B_b, 3 C_c, 4 D_d, 5 E_e;\n"
        "tree one = [&R] ((1:1,2:3):1000,((3:1,5:9):1,4:2):1000);\nend;",
        encoding="utf-8",
    )
    study = study_of(scattered(10), kind=["A_a", "b b", "C c", "D d", "Z z"] * 2)
    found = compare(study, tree=tree)
    assert found["phylogenetic_signal"].species[0] == 4
    assert "Z z" in found.cautions[0] and "E_e" in found.cautions[1]
    nodes = found["phylomorphospace"].set_index("node").drop(columns="parent")
    assert_allclose(
        nodes.loc["node 1"], 0.75 * nodes.loc["A a"] + 0.25 * nodes.loc["B_b"], atol=1e-4
    )
    apart = study.aligned[[0, 5]].mean(axis=0) - study.aligned[[1, 6]].mean(axis=0)
    assert np.linalg.norm(nodes.loc["A a"] - nodes.loc["B_b"]) == pytest.approx(
        np.linalg.norm(apart)
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("((0,1),(2,3));", "needs a length"),
        ("((0:1,1:1):1,(2:1", "not a tree"),
        ("((w:1,x:1):1,(y:1,z:1):1);", "0 of its species"),
        ("((0:0,1:0):1,(2:1,3:1):1);", "no length"),
        ("(" * 5000 + "0:1" + ",1:1)" * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_tree_is_refused_with_its_cause(scattered, tmp_path, text, cause):
    (tmp_path / "t.nwk").write_text(text, encoding="utf-8")
    with pytest.raises(ShapegasError, match=cause):
        compare(scattered(6), tree=tmp_path / "t.nwk")


def test_ages_are_not_taken_for_groups_unasked(scattered):
    study = study_of(scattered(12), age=[1, 2, 3] * 4, sex=[0, 1] * 6)
    with pytest.raises(ShapegasError, match=r"factor\(age\)"):
        compare(study, by="age")
    assert [
        compare(study, by=by)["anova"].df[0] for by in ("factor(age)", "number(age)", "sex")
    ] == [2, 1, 1]


def test_type_three_needs_every_combination(scattered):
    study = study_of(scattered(12), a=list("xxxxyyyyzzzz"), b=list("ppqqppqqpppp"))
    assert compare(study, by="a*b", ss="II")["anova"].df.tolist()[:3] == [2, 1, 1]
    with pytest.raises(ShapegasError, match="no type III test"):
        compare(study, by="a*b", ss="III")


@pytest.mark.parametrize("by", ["bending", "procrustes"])
def test_sliding_on_a_surface_removes_only_the_scatter_along_it(by):
    random, grid = np.random.default_rng(0), np.mgrid[-1:1:7j, -1:1:7j].reshape(2, -1).T
    inner, heights = np.abs(grid).max(axis=1) < 1, random.uniform(0.2, 0.4, 20)
    places = grid + inner[:, None] * random.normal(0, 0.05, (20, 49, 2))
    shapes = np.dstack([places, heights[:, None] * (places**2).sum(axis=2)])
    slid = shapegas.build(shapes, sliders=[("", n, "") for n in np.flatnonzero(inner)], slide_by=by)
    assert shapegas.build(shapes).model.linear.shares[0] < 0.6 < 0.9 < slid.model.linear.shares[0]
    assert abs(np.corrcoef(slid.scores[:, 0], heights)[0, 1]) > 0.99


def test_a_missing_landmark_comes_from_the_other_side():
    random = np.random.default_rng(0)
    left = np.array([[1, 0], [2, 1], [1.5, 3]]) + random.normal(0, 0.2, (8, 3, 2))
    shapes = np.hstack([left, left * [-1, 1], np.tile([[[0, -1], [0, 4]]], (8, 1, 1))]) @ [
        [0.6, 0.8],
        [-0.8, 0.6],
    ]
    gappy = shapes.copy()
    gappy[2, 1] = np.nan
    study = shapegas.build(gappy, pairs=[(0, 3), (1, 4), (2, 5)])
    assert_allclose(study.landmarks, shapes, atol=1e-9)
    assert_allclose(shapegas.apply(study, gappy[2:3]).landmarks[0], shapes[2], atol=1e-9)
    assert study.estimated[2, 1]


def leaves(lean):
    random = np.random.default_rng(3)  # a sample that does not lean by chance
    for _ in range(30):
        radii = 1 + 0.25 * np.cos(TURNS) + random.normal(0.15, 0.02) * np.cos(3 * TURNS)
        radii += random.normal(lean, 0.006) * np.sin(4 * TURNS) + random.normal(0, 0.006) * np.sin(
            5 * TURNS
        )
        yield np.column_stack([1.5 * radii * np.cos(TURNS), radii * np.sin(TURNS)])


def test_automatic_landmarks_show_asymmetry_only_where_there_is_some():
    even, leaning = (shapegas.build(list(leaves(lean)), mirror="never") for lean in (0, 0.01))
    p = [compare(study, pairs="auto")["symmetry"].p[1] for study in (even, leaning)]
    assert p[0] > 0.05 and p[1] == 0.001
    hands = shapegas.build([hand.outline for hand in shapegas.synthetic.hands(5)], mirror="never")
    with pytest.raises(ShapegasError, match="not symmetric"):
        compare(hands, pairs="auto")


def test_ellipses_have_their_known_measurements_and_harmonics():
    lengths = np.linspace(2, 3, 6)
    ellipses = [np.column_stack([a * np.cos(TURNS), np.sin(TURNS)]) for a in lengths]
    study = shapegas.build(ellipses, scale=0.5, unit="mm")
    found = compare(study, measurements=True, fourier=40)
    table = found["measurements"]
    assert_allclose(
        table[["length", "width", "area"]], np.c_[lengths, [1] * 6, np.pi * lengths / 4], rtol=0.004
    )
    outline = study.model.alignment.restore(study.aligned)[0]
    steps = np.linalg.norm(np.roll(outline, -1, axis=0) - outline, axis=1)
    angles = 2 * np.pi * np.outer(steps.cumsum() - steps, np.arange(1, 41)) / steps.sum()
    a, b, c, d = found["fourier"].iloc[0, 1:].to_numpy(float).reshape(4, -1)
    drawn = np.cos(angles) @ np.c_[a, c] + np.sin(angles) @ np.c_[b, d]
    assert np.ptp(drawn - outline, axis=0).max() < 1e-3 * np.ptp(outline)


def test_a_folder_keeps_each_question_with_its_tables_figures_and_methods(
    scattered, tmp_path, cli, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    sizes = np.random.default_rng(0).lognormal(0, 0.2, (COUNT, 1, 1))
    groups = {
        "site": list(SITES),
        "step": list(STEPS),
        "x": list(sizes.ravel() % 0.1),
        "sp": [f"sp_{n % 8}" for n in range(COUNT)],
    }
    shapegas.build(scattered(COUNT) * sizes, "out", groups=groups)
    Path("t.nwk").write_text(random_tree(8, np.random.default_rng(0))[0], encoding="utf-8")
    Path("m.csv").write_text("Module;Landmark\nA;0\nA;1\nB;2\nB;3\nC;4\nc;5\n", encoding="utf-8")
    asked = [
        "--by log_size+site",
        "--by site --trajectories step",
        "--by x --tree t.nwk",
        "--pls x --modules m.csv",
    ]
    for words in (*asked, asked[0] + " --measurements"):
        assert cli("compare", "out", *words.split()).status == 0
    study, page = shapegas.load("out"), Path("out/report.html").read_text(encoding="utf-8")
    assert len(study.questions) == len(list(Path("out/analyses").iterdir())) == 4
    assert all(f"<summary><bdi>{one.title}" in page for one in study.questions)
    assert (
        Path("out/analyses/log_size+site/anova.csv").read_bytes()
        == Path("out/anova.csv").read_bytes()
    )
    assert [
        len(pd.read_csv(path)) for path in sorted(Path("out/analyses").glob("*/anova.csv"))
    ] == [4, 5, 3]
    assert all(
        f"{cited}," in page
        for cited in ("Rohlf and Corti", "Collyer and Adams", "Adams and Collyer")
    )
    saved = {path.stem for path in figures.save_all("out", "figures", "svg")}
    assert saved >= {
        "trajectories",
        "phylomorphospace",
        "pls",
        "modularity",
        "allometry",
        "size-anova-2",
    }
    shapegas.build(scattered(COUNT), "out")
    assert not list(Path("out/analyses").iterdir())

import numpy as np
import pytest
from numpy.testing import assert_allclose

from shapegas import ShapegasError
from shapegas.statistics import cross_validate, make_design, procrustes_anova
from shapegas.statistics.contrasts import Contrasts
from shapegas.statistics.permutation import adjust_p

TABLE = {
    "a": list("xxxxxxyyyyyy"),
    "b": list("pqrpqrpqrpqr"),
    "twin": list("uuuuuuvvvvvv"),
    "code": list("112233112233"),
    "body mass": ["1.5", "2", "2.5", "3", "7", "4", "5.5", "6", "1", "8", "9", "3.5"],
    "gaps": ["m", "f", "", "NA", *"mfmfmfmf"],
    "typo": [*"123456789", "10", "11", "1z"],
    "sex": ["male", "Male", *["female"] * 10],
    "place": ["EU", "NA"] * 6,
    "id": list("abcdefghijkl"),
    "same": ["s"] * 12,
}
VALUES = np.random.default_rng(0).normal(size=(12, 5))


def anova(formula, subject=None):
    return procrustes_anova(VALUES, make_design(formula, TABLE, subject), 99)


@pytest.mark.parametrize(
    ("formula", "terms", "df"),
    [
        ("a*b", "a b a:b", [1, 2, 2]),
        ("~ B:a + a", "a b:a", [1, 4]),
        ("a/b", "a a:b", [1, 4]),
        ("(a + b):place", "a:place b:place", [3, 4]),
        ("factor(code)", "code", [2]),
        ("number(code)", "code", [1]),
        ("a * log(code)", "a log(code) a:log(code)", [1, 1, 1]),
        ("a + a:twin", "a a:twin", [1, 0]),
        ("place", "place", [1]),
    ],
)
def test_terms_and_their_freedom(formula, terms, df):
    table = anova(formula)
    assert list(table["term"]) == [*terms.split(), "Residuals", "Total"]
    assert list(table["df"]) == [*df, 11 - sum(df), 11]


def test_a_slope_has_the_sum_of_squares_of_least_squares():
    mass = [float(cell) for cell in TABLE["body mass"]]
    assert anova("body mass")["ss"][1] == pytest.approx(
        np.polyfit(mass, VALUES, 1, full=True)[1].sum()
    )


def test_empty_cells_leave_their_specimens_out():
    assert anova("gaps")["df"][-1] == 9
    assert "having no gaps: 2 of the specimens" in make_design("gaps", TABLE).remarks[0]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a +", "nothing more"),
        ("(a", "closing bracket"),
        ("a ** b", "column's name"),
        ("", "column's name"),
        ("print(1)", "no column 'print'"),
        ("species", "there are: a, b"),
        ("a + twin", "twin is confounded with a"),
        ("typo", "'1z'"),
        ("sex", "both 'male' and 'Male'"),
        ("id", "more than one specimen"),
        ("same", "for every specimen"),
        ("(" * 50 + "a" + ")" * 50, "brackets"),
        ("a*b*twin*code*gaps*place*id", "at most 64 terms"),
    ],
)
def test_a_formula_that_cannot_be_tested_says_why(formula, message):
    with pytest.raises(ShapegasError, match=message):
        anova(formula)


def test_many_repeated_whole_numbers_must_be_declared():
    with pytest.raises(ShapegasError, match=r"factor\(age\).*number\(age\)"):
        make_design("age", {"age": [str(number % 20) for number in range(60)]})


def test_a_subject_cannot_be_its_own_group():
    with pytest.raises(ShapegasError, match="several subjects"):
        anova("b", subject="b")


def assert_uniform(p):
    assert np.abs(np.sort(p) - np.linspace(0, 1, len(p))).max() < 1.7 / np.sqrt(len(p))


def test_shuffled_labels_give_uniform_p_and_chance_accuracy():
    random = np.random.default_rng(0)
    wide = random.normal(size=(30, 200)) / np.arange(1, 201)
    p, accuracy = [], []
    for seed in range(150):
        labels = random.permutation(list("abc") * 10)
        p.append(procrustes_anova(wide, make_design("g", {"g": labels}), 99, seed)["p"][0])
        if seed < 30:
            accuracy.append(np.mean(cross_validate(wide, labels)["predicted"] == labels))
    assert_uniform(p)
    assert np.mean(accuracy) == pytest.approx(1 / 3, abs=0.06)


def test_repeated_measures_do_not_invent_groups():
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(12), [3, 5, 4] * 4)
    found = {"together": [], "pose": [], "apart": []}
    accuracy = []
    for seed in range(100):
        shapes = 3 * random.normal(size=(12, 40))[person] + random.normal(size=(48, 40))
        table = {
            "g": random.permutation(list("ab") * 6)[person],
            "pose": list("xy") * 24,
            "person": person,
        }
        p = procrustes_anova(shapes, make_design("g + pose", table, "person"), 99, seed)["p"]
        found["together"].append(p[0])
        found["pose"].append(p[1])
        found["apart"].append(procrustes_anova(shapes, make_design("g", table), 99)["p"][0])
        accuracy.append(
            np.mean(cross_validate(shapes, table["g"], person)["predicted"] == table["g"])
        )
    assert_uniform(found["together"])
    assert_uniform(found["pose"])
    assert np.median(found["apart"]) < 0.05
    assert np.mean(accuracy) < 0.56


def test_effects_within_and_between_subjects_are_found():
    random = np.random.default_rng(0)
    person, pose = np.repeat(np.arange(12), 4), np.tile([0, 1], 24)
    shapes = random.normal(size=(12, 20))[person] + 0.2 * random.normal(size=(48, 20))
    shapes += (2 * (person % 2) + 0.3 * pose)[:, None]
    design = make_design("g + pose", {"g": person % 2, "pose": pose, "person": person}, "person")
    assert (procrustes_anova(shapes, design)["p"][:2] < 0.01).all()


def test_an_interaction_within_subjects_has_uniform_p():
    random = np.random.default_rng(0)
    person, pose = np.repeat(np.arange(12), 4), np.tile([0, 1], 24)
    design = make_design("g * pose", {"g": person % 2, "pose": pose, "person": person}, "person")
    p = []
    for seed in range(100):
        shapes = random.normal(random.normal(size=(12, 60))[person], 0.3)
        p.append(procrustes_anova(shapes, design, 99, seed)["p"][2])
    assert_uniform(p)


def test_many_groups_get_the_p_of_the_plain_f_test():
    from scipy.stats import f_oneway

    values = np.random.default_rng(3).normal(size=(200, 1))
    design = make_design("factor(g)", {"g": np.arange(200) % 20})
    table, plain = procrustes_anova(values, design, 4999), f_oneway(*values.reshape(10, 20).T)
    assert table["f"][0] == pytest.approx(plain.statistic)
    assert table["p"][0] == pytest.approx(plain.pvalue, abs=0.03)


def test_pairs_and_disparity_allow_for_a_covariate():
    random = np.random.default_rng(1)
    group = np.repeat([0, 1, 2], 40)
    size = random.normal(group, 1)
    values = random.normal(size=(120, 4)) * np.array([0.1, 0.1, 0.2])[group, None]
    values[:, 0] += size
    values[:, 1] += 2 * (group == 2)
    contrasts = Contrasts(values, make_design("size + factor(g)", {"size": size, "g": group}))
    pairs = contrasts.pairwise(199, 0)
    assert_allclose(pairs["distance"], [0, 2, 2], atol=0.1)
    assert list(pairs["p"] < 0.02) == list(pairs["disparity_p"] < 0.02) == [False, True, True]
    assert_allclose(contrasts.disparity()["disparity"], [0.04, 0.04, 0.16], rtol=0.25)
    assert np.corrcoef(size, contrasts.regression_scores()["size_score"])[0, 1] > 0.98


def test_adjusted_p():
    assert_allclose(adjust_p(np.array([0.04, np.nan, 0.01, 0.03])), [0.04, np.nan, 0.03, 0.04])

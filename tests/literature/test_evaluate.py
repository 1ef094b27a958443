import csv
import json
import subprocess
import sys

import numpy as np
import pytest

import shapegas
from shapegas import Curve, ShapegasError
from shapegas.formats import write_table
from shapegas.landmarking.literature import tree
from shapegas.landmarking.methods import OUTLINE_METHODS
from shapegas.statistics.correspondence import outline_gap, transfer_error
from shapegas.synthetic import hands

COLUMNS = ["method", "seconds", "outline_gap", "compactness", "generalisation", "specificity"]
DRAWN = dict(zip(["a", "b", "c", "d", "<script>e"], hands(5)))
OUTLINES = {name: hand.outline for name, hand in DRAWN.items()}
TRUTH = {name: dict(zip(hand.labels, hand.landmarks)) for name, hand in DRAWN.items()}


@pytest.fixture
def outlines_file(tmp_path):
    names = [name for name, outline in OUTLINES.items() for _ in outline]
    x, y = np.concatenate(list(OUTLINES.values())).T
    write_table(tmp_path / "outlines.csv", {"specimen": names, "x": x, "y": y})
    return tmp_path / "outlines.csv"


def rows_of(folder):
    with (folder / "methods.csv").open(encoding="utf-8") as file:
        return {row["method"]: row for row in csv.DictReader(file)}


def test_every_method_gets_a_row_and_pictures(tmp_path):
    shapegas.evaluate(OUTLINES, tmp_path, truth=TRUTH, landmarks=60)
    rows, page = rows_of(tmp_path), (tmp_path / "methods.html").read_text(encoding="utf-8")
    assert list(rows) == list(OUTLINE_METHODS)
    assert list(rows["gng"]) == [*COLUMNS, "transfer_error"]
    assert all(float(row[column]) > 0 for row in rows.values() for column in COLUMNS[1:])
    assert float(rows["elastic"]["transfer_error"]) < float(rows["gng"]["transfer_error"])
    assert "A compact model can still be wrong" in page
    assert page.count('role="img"') == len(rows) * len(OUTLINES)
    assert "<script>" not in page


def test_one_failure_does_not_stop_the_others(cli, outlines_file, tmp_path, monkeypatch):
    monkeypatch.setattr(tree.MatchTree, "fields", lambda *_: 1 / 0)
    done = cli("evaluate", outlines_file, "--methods", "tree,equal", "-o", tmp_path / "out")
    rows = rows_of(tmp_path / "out")
    assert done.status == 1
    assert "No result from tree: ZeroDivisionError" in done.out
    assert list(rows["equal"]) == COLUMNS
    assert rows["tree"]["seconds"] == ""
    assert float(rows["equal"]["outline_gap"]) < 1


def test_open_curves_go_to_the_methods_that_take_them():
    result = shapegas.evaluate(OUTLINES, open=True, truth=TRUTH)
    assert list(result.landmarks) == ["elastic", "equal"]
    assert "needs closed outlines" in result.failures["mdl"]


def test_it_gives_the_landmarks_of_build_and_needs_only_part_of_a_truth():
    partial = {"a": TRUTH["a"], "b": dict(list(TRUTH["b"].items())[:2])}
    result = shapegas.evaluate(OUTLINES, methods=["curvature"], truth=partial)
    built = shapegas.build(OUTLINES, method="curvature").landmarks
    np.testing.assert_array_equal(list(result.landmarks["curvature"].values()), built)
    assert 0 < result.table["transfer_error"][0] < 10


def test_a_large_group_is_sampled_and_keeps_its_truth():
    many = {f"copy {n}": OUTLINES["c"][::8] * [1, 1 + n / 1000] for n in range(320)}
    result = shapegas.evaluate(many | OUTLINES, methods="equal", truth=TRUTH, landmarks=12)
    assert result.remarks == ("The methods ran on 300 of the 325 specimens.",)
    assert TRUTH.keys() <= result.landmarks["equal"].keys()


@pytest.mark.parametrize(
    ("inputs", "options", "cause"),
    [
        (OUTLINES, {"methods": "equal,best"}, "not 'best'"),
        (OUTLINES, {"methods": "tree", "open": True}, "no method could be run"),
        (OUTLINES, {"truth": {"a": TRUTH["a"]}}, "at least 2"),
        (OUTLINES, {"truth": "absent.csv"}, "no such file"),
        (np.array([hand.landmarks for hand in DRAWN.values()]), {}, "given landmarks"),
    ],
)
def test_what_cannot_be_compared_is_refused(inputs, options, cause):
    with pytest.raises(ShapegasError, match=cause):
        shapegas.evaluate(inputs, **options)


def test_the_figures_of_a_circle_by_hand():
    circle = np.exp(2j * np.pi * np.arange(3600) / 3600).view(float).reshape(-1, 2)
    curves, truth = [Curve(circle)] * 2, np.array([circle[:1]] * 2)
    turned = np.array([circle, np.roll(circle, 600, axis=0)])  # by 60 degrees: a chord of 1 radius
    assert transfer_error(turned, curves, truth) == pytest.approx(100, rel=1e-4)
    gap = 100 * np.sqrt(0.5) * (4 / np.pi - 1)  # the mean height of a quarter arc over its chord
    assert outline_gap(np.array([circle[::900]] * 2), curves) == pytest.approx(gap, rel=1e-3)


def test_the_figures_are_those_of_the_scorer(data, tmp_path):
    folder = data / "outlines" / "hands"
    shapegas.build(folder / "outlines.csv", tmp_path, method="tree", report=False)
    scorer = [sys.executable, data.parent / "tools" / "score_outlines.py"]
    theirs = json.loads(subprocess.check_output([*scorer, tmp_path / "landmarks.csv", folder]))
    ours = shapegas.evaluate(folder / "outlines.csv", truth=folder / "truth.csv", methods="tree")
    for figure in ("transfer_error", "outline_gap"):
        assert ours.table[figure][0] == pytest.approx(theirs[figure], abs=0.01)

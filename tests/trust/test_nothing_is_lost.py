"""Corrections stay small, results read back, and no run harms another's files."""

import shutil

import nibabel
import numpy as np
import pandas as pd
import pytest
from drawing import hands, named_on, outlines_of, radius, star, write_table
from PIL import Image

import shapegas
from shapegas import Curve, Frame, ShapegasError, Specimen, synthetic
from shapegas.runtime.progress import watched_by

HANDS = hands(10)
GROUPS = {name: hand.group for name, hand in HANDS.items()}


@pytest.fixture
def out(tmp_path):
    """Three left hands among right ones, and a star that is left out."""
    sides = {name: [-1 if name in ("h1", "h4", "h5") else 1, 1] for name in HANDS}
    outlines = {name: hand.outline * sides[name] for name, hand in HANDS.items()}
    source = write_table(tmp_path / "outlines.csv", outlines | {"star": 90 * star(7)})
    shapegas.build(
        source, tmp_path / "out", groups=GROUPS | {"star": "broad"}, landmarks=40, report=False
    )
    return tmp_path / "out"


@pytest.mark.parametrize("label", ["landmark 37", "tip"])
def test_an_anchor_renumbers_nothing_and_moves_only_its_neighbours(label):
    before = shapegas.build(outlines_of(HANDS))
    point = before.landmarks[3, 37] + [1, 1]
    after = shapegas.build(outlines_of(HANDS), anchors={"h3": {label: point}})
    assert (after.landmarks[3, 37] == point).all()
    moved = np.linalg.norm(after.landmarks - before.landmarks, axis=2)
    assert moved.max() < 2.5 and np.median(moved) < 0.05


def test_an_anchor_between_touching_fingers_keeps_to_its_own():
    outlines = outlines_of(hands(10, spread=0.1))
    study = shapegas.build(outlines)
    own = study.landmarks[0]
    gaps = np.linalg.norm(own[:, None] - own, axis=2) + 99 * (
        abs(np.subtract.outer(*[range(144)] * 2)) < 12
    )
    number, other = np.unravel_index(gaps[12:-12].argmin(), (120, 144)) + np.array([12, 0])
    point = own[number] + 0.7 * (own[other] - own[number])
    after = shapegas.apply(
        study, {"h0": outlines["h0"]}, anchors={"h0": {f"landmark {number}": point}}
    )
    assert np.linalg.norm(after.landmarks[0] - own, axis=1).max() < 0.08 * radius(outlines["h0"])


@pytest.mark.parametrize(
    "name", ["a.csv", "a.tps", "a.nts", "a.txt", "a.morphologika.txt", "a/{name}.mrk.json", "a.pts"]
)
def test_results_read_back_to_the_same_model(out, name):
    said = " ".join(shapegas.convert(out, out.parent / "elsewhere" / name).remarks)
    again, study = shapegas.build(out.parent / "elsewhere", dimensions=2), shapegas.load(out)
    assert again.model.linear.variances == pytest.approx(study.model.linear.variances)
    assert "Mirror images" in said and (
        name == "a.csv" or "left out of the model (1): star" in said
    )


def test_a_file_for_analysis_has_one_side_and_one_for_overlays_their_own(out, tmp_path):
    for name, side, mirrored in [("a.nts", "auto", 0), ("b.nts", "own", 3), ("c.csv", "common", 0)]:
        shapegas.convert(out, tmp_path / name, side=side)
        assert shapegas.build(tmp_path / name).mirrored.sum() == mirrored
    shapegas.convert(out, tmp_path / "all.tps", keep="all")
    assert len(shapegas.convert(tmp_path / "all.tps").entries) == 11


def test_a_copy_of_the_table_keeps_frames_and_scales(tmp_path):
    shapes = np.random.default_rng(0).normal(0, 0.02, (5, 6, 3)) + np.random.default_rng(1).normal(
        size=(6, 3)
    )
    specimens = [
        Specimen(str(n), landmarks=shape, frame=Frame.RAS, scale=1 + n, unit="mm")
        for n, shape in enumerate(shapes)
    ]
    study = shapegas.build(specimens, tmp_path / "out", report=False)
    again = shapegas.build(shutil.copy(tmp_path / "out/landmarks.csv", tmp_path / "copy.csv"))
    assert again.sizes == pytest.approx(study.sizes)
    assert again.model.frame == Frame.RAS and not again.groups


def test_a_moved_study_finds_its_sources(tmp_path):
    (tmp_path / "here/photos").mkdir(parents=True)
    for name, hand in list(HANDS.items())[:4]:
        Image.fromarray(synthetic.photograph(hand)).save(tmp_path / f"here/photos/{name}.jpg")
    study = shapegas.build(tmp_path / "here/photos", tmp_path / "here/out", report=False)
    before = study.load_sources()
    moved = shapegas.load((tmp_path / "here").rename(tmp_path / "there") / "out")
    for old, new in zip(before, moved.load_sources(), strict=True):
        assert (new.curve.points == old.curve.points).all() and new.picture.rgb().shape[2] == 3


def test_specimens_of_several_parts_share_one_side(tmp_path):
    specimens = []
    for name, hand in HANDS.items():
        side = [-1 if name == "h2" else 1, 1]
        ring = hand.outline.mean(axis=0) + 15 * star(3, 0.2) * [1.5, 1]
        parts = {"hand": hand.outline, "mark": ring}
        specimens.append(
            Specimen(
                name, parts={k: Specimen(k, curves=(Curve(p * side),)) for k, p in parts.items()}
            )
        )
    study = shapegas.build(specimens, tmp_path, landmarks=30)
    assert (
        np.flatnonzero(study.mirrored).tolist() == [2] and study.model.linear.variances.sum() < 0.01
    )
    assert (
        pd.read_csv(tmp_path / "landmarks.csv").part.tolist()[:60] == ["hand"] * 30 + ["mark"] * 30
    )
    assert shapegas.apply(tmp_path, specimens).scores == pytest.approx(study.scores)


def test_points_in_the_other_frame_are_not_transferred():
    bones = synthetic.bones(3, left=0)
    study = shapegas.build([bone.surface for bone in bones], landmarks=128)
    named = dict(zip(bones[0].labels, bones[0].landmarks))
    assert shapegas.transfer(study, {"0": named}).points.shape == (3, 5, 3)
    with pytest.raises(ShapegasError, match="RAS and LPS"):
        shapegas.transfer(study, {"0": {label: p * [-1, -1, 1] for label, p in named.items()}})


def test_points_in_another_unit_are_not_transferred(out):
    with pytest.raises(ShapegasError, match="do not lie on it"):
        shapegas.transfer(out, {"h0": {k: 3 * p for k, p in named_on(HANDS["h0"]).items()}})


def test_an_input_is_never_replaced_or_removed(out, cli):
    (out.parent / "pairs.csv").write_text("left,right\n1,39\n2,38\n3,37\n")
    shapegas.compare(out, pairs=out.parent / "pairs.csv", report=False)
    before = {path: path.read_bytes() for path in out.glob("*.*")}
    for words in (
        ["build", out / "landmarks.csv", "-o", out],
        ["build", out / "symmetric_shapes.csv", "-o", out],
        ["build", out / "sym*_shapes.csv", "-o", out],
        ["build", out.parent / "outlines.csv", "--groups", out / "scores.csv", "-o", out],
        ["convert", out, "-o", out / "landmarks.csv"],
        ["transfer", out, "--from", out / "landmarks.csv", "-o", out / "landmarks.csv"],
    ):
        assert cli(*words, "--overwrite").status == 2, words
    assert before == {path: path.read_bytes() for path in out.glob("*.*")}


def test_a_second_run_in_the_folder_is_refused(out):
    refusals = []

    def intrude(task, done, total):
        if task == "Placing landmarks" and not done:
            with pytest.raises(ShapegasError, match="another run"):
                shapegas.compare(out)
            refusals.append(task)

    with watched_by(intrude):
        shapegas.build(outlines_of(HANDS), out, report=False)
    assert refusals and shapegas.compare(out, report=False).tables


def test_a_rebuild_says_which_statistics_go_and_keeps_edited_ones_apart(out):
    shapegas.compare(out, by="group", report=False)
    (out / "pairwise.csv").write_text("my notes")
    said = " ".join(shapegas.build(outlines_of(HANDS), out, report=False).remarks)
    assert "anova.csv" in said and "pairwise.csv" in said
    assert not (out / "anova.csv").exists() and not (out / "pairwise.csv").exists()
    assert (out / "pairwise.outdated.csv").read_text() == "my notes"


def test_a_changed_group_table_outdates_what_was_made_from_the_old_one(out):
    shapegas.compare(out, by="group")
    found = shapegas.compare(out, groups=dict.fromkeys(HANDS, "x"), outliers=True, report=False)
    assert "anova.csv" in " ".join(found.remarks) and not shapegas.load(out).model.classifier
    assert not (out / "anova.csv").exists() and not (out / "report.html").exists()


def test_the_rows_of_one_folder_are_not_applied_to_another(tmp_path):
    for number, name in enumerate(["oak/1", "oak/2", "oak/4", "elm/3", "elm/5"]):
        (tmp_path / "leaves" / name).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(tmp_path / "leaves" / f"{name}.txt", HANDS[f"h{number}"].outline)
    (tmp_path / "g.csv").write_text("specimen,kind\noak/1,a\noak/2,a\nelm/3,b\nelm/4,b\nelm/5,b\n")
    study = shapegas.build(tmp_path / "leaves", groups=tmp_path / "g.csv", exclude=["elm/4"])
    assert study.included.all() and study.groups["kind"][study.names.index("4")] == ""
    assert sum("elm/4" in remark for remark in study.remarks) == 2


def test_merged_labels_and_a_repeated_option_are_not_silent(tmp_path, cli):
    voxels = np.zeros((12, 12, 12), "u1")
    voxels[2:6, 2:9, 2:9], voxels[6:9, 2:9, 2:9] = 1, 2
    nibabel.save(nibabel.Nifti1Image(voxels, np.eye(4)), tmp_path / "a.nii")
    assert (
        "labels 1, 2 were merged"
        in cli("convert", tmp_path / "a.nii", "-o", tmp_path / "a.ply").out
    )
    done = cli(
        "convert", tmp_path / "a.nii", "--threshold", 0, "--threshold", 1, "-o", tmp_path / "b.ply"
    )
    assert done.status == 2 and "--threshold" in done.err


def test_running_out_of_memory_is_one_sentence(out, cli, monkeypatch):
    monkeypatch.setattr("shapegas.results.learning.fit_linear", lambda *_: np.empty(2**57))
    done = cli("build", out.parent / "outlines.csv", "-o", out)
    assert done.status == 2 and done.err.count("\n") == 1 and "memory" in done.err


@pytest.mark.parametrize("count", [1, 2])
def test_marks_are_read_with_as_few_points_as_transfer_may_write(tmp_path, count):
    rows = [f"{name},p{n},{n},5,ok,{name != 'b'}" for name in "abc" for n in range(count)]
    table = tmp_path / "points.csv"
    table.write_text("\n".join(["specimen,landmark,x,y,status,in_model", *rows]))
    assert [one.in_model for one in shapegas.convert(table).entries] == [True, False, True]


@pytest.mark.parametrize("edited", [0, 4])
def test_marks_are_read_in_any_case_and_must_hold_for_a_whole_specimen(tmp_path, edited):
    rows = [f"{name},{n},{n},{n * n},{name == 'a'}" for name in "ab" for n in range(3)]
    table = tmp_path / "points.csv"
    table.write_text("\n".join(["Specimen,Landmark,X,Y,In Model", *rows]))
    assert [one.in_model for one in shapegas.convert(table).entries] == [True, False]
    rows[edited] = f"{rows[edited].rpartition(',')[0]},{edited > 2}"
    table.write_text("\n".join(["Specimen,Landmark,X,Y,In Model", *rows]))
    with pytest.raises(ShapegasError, match="In Model must be the same"):
        shapegas.convert(table)

"""Files that earlier releases wrote, a folder for each format version. They are never rewritten."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from drawing import leaf

import shapegas
from shapegas import synthetic

STORED = sorted(Path(__file__).parent.glob("stored/*/*"))
each_study = pytest.mark.parametrize("folder", STORED, ids=lambda f: f"{f.parent.name}-{f.name}")


def stored(name, version=1):
    return Path(__file__).parent / "stored" / str(version) / name


def limbs():
    upper = [leaf(1 + n / 20, 0) for n in range(6)]
    return {"upper": upper, "lower": [0.7 * leaf(1.2 - n / 30, 0) + (3, n / 9) for n in range(6)]}


@each_study
def test_it_opens_whole(folder):
    found = shapegas.load(folder).to_frame("scores")
    expected = pd.read_csv(folder / "scores.csv", dtype={"specimen": str})
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-9)


@each_study
def test_its_model_still_places_landmarks(folder):
    study = shapegas.load(folder)
    if study.model.kind == "examples":
        hands = synthetic.hands(9, size=200)
        photos = [synthetic.photograph(hands[number], number) for number in (6, 7, 8)]
        found = shapegas.fit(folder / "model.npz", photos)
        np.testing.assert_allclose(found.landmarks, study.landmarks, atol=1.5)
        return
    if study.model.kind == "parts":
        found = shapegas.apply(folder / "model.npz", part=limbs())
        np.testing.assert_allclose(found.scores, study.scores, atol=0.01)
        return
    inputs = {
        "landmarks": study.landmarks,
        "outlines": [hand.outline for hand in synthetic.hands(6)[:4]],
        "surfaces": [bone.surface for bone in synthetic.bones(3, left=0)],
    }[study.model.kind]
    if folder.name == "trimmed":
        inputs = [leaf(1 + (n % 3) / 10, 0.4 + n / 5) for n in range(8)]
    found = shapegas.apply(folder / "model.npz", inputs, anchors=study.edits.points or None)
    np.testing.assert_allclose(found.scores, study.scores, atol=0.01)


def test_edits_statistics_and_the_classifier_survive(tmp_path):
    trimmed = shapegas.load(stored("trimmed"))
    assert trimmed.edits.excluded == ("7",) and trimmed.edits.points["0"]["tip"] == [-2, 0]
    assert trimmed.model.labels[-1] == "vein" and not trimmed.included[7]

    before = shapegas.load(stored("model-polar"))
    assert "Procrustes ANOVA" in before.analyses["anova"].method
    assert "predicted" in shapegas.apply(before, before.landmarks).groups
    shutil.copytree(stored("model-polar"), tmp_path / "out")
    shapegas.compare(tmp_path / "out", quality=True, overwrite=True)  # which writes it anew
    after = shapegas.load(tmp_path / "out")
    assert set(after.analyses) == {*before.analyses, "quality"}
    np.testing.assert_equal(after.analyses["anova"].table, before.analyses["anova"].table)
    pd.testing.assert_frame_equal(after.to_frame(), before.to_frame())


def test_meshes_radii_questions_and_the_file_of_edits_survive():
    (mesh, *_), fitted = shapegas.load(stored("surfaces", 2)).meshes(), stored("examples", 2)
    assert len(mesh.vertices) > 4000 and np.isfinite(shapegas.load(fitted).radii).all()
    asked = shapegas.load(stored("landmarks", 2))
    assert len(asked.questions) == 2 and "z" in asked.analyses["anova"].table
    outlines = [hand.outline for hand in synthetic.hands(6)[:4]]
    edited = shapegas.build(outlines, landmarks=24, edits=stored("outlines", 2) / "edits.json")
    assert "tip" in edited.model.labels and edited.included.tolist() == [True, True, True, False]

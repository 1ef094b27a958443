"""Files that earlier releases wrote, a folder for each format version. They are never rewritten."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import shapegas
from shapegas import synthetic

STORED = sorted(Path(__file__).parent.glob("stored/*/*"))
each_study = pytest.mark.parametrize("folder", STORED, ids=lambda f: f"{f.parent.name}-{f.name}")


@each_study
def test_it_opens_whole(folder):
    found = shapegas.load(folder).to_frame("scores")
    stored = pd.read_csv(folder / "scores.csv", dtype={"specimen": str})
    assert found.columns.tolist() == stored.columns.tolist()
    np.testing.assert_allclose(found.filter(like="PC"), stored.filter(like="PC"), atol=1e-9)


@each_study
def test_its_model_still_scores_new_specimens(folder):
    study = shapegas.load(folder)
    if folder.name == "appearance":
        hands = synthetic.hands(9, size=200)
        photos = [synthetic.photograph(hands[number], number) for number in (6, 7, 8)]
        found = shapegas.fit(folder / "model.npz", photos)
        np.testing.assert_allclose(found.landmarks, study.landmarks, atol=1.5)
        return
    inputs = {
        "landmarks": study.landmarks,
        "outlines": [hand.outline for hand in synthetic.hands(6)[:4]],
        "surfaces": [bone.surface for bone in synthetic.bones(3, left=0)],
    }
    scores = shapegas.apply(folder / "model.npz", inputs[study.model.kind]).scores
    np.testing.assert_allclose(scores, study.scores, atol=0.01)

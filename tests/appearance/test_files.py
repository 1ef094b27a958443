"""The command line, from masks to corrected fits."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import shapegas
from shapegas import synthetic
from shapegas.synthetic.camera import silhouette


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("clutter")
    for name in ("masks", "photos", "new"):
        (root / name).mkdir()
    for n, drawn in enumerate(synthetic.hands(13, size=256)):
        photo = Image.fromarray(synthetic.photograph(drawn, n))
        photo.save(root / ("photos" if n < 10 else "new") / f"hand{n}.jpg")
        if n < 10:
            silhouette(drawn.outline, drawn.size).save(root / "masks" / f"hand{n}.png")
    shapegas.build(root / "masks", root / "traced", landmarks=80, report=False)
    shapegas.train(root / "photos", root / "traced" / "landmarks.csv", root / "model.npz")
    return root


def test_fit_writes_what_apply_does_and_lies_on_the_object(cli, folder, tmp_path):
    assert cli("fit", folder / "model.npz", folder / "new", "-o", tmp_path / "fit").status == 0
    shapegas.apply(folder / "traced", folder / "masks" / "hand0.png", tmp_path / "apply")
    written = [{file.name for file in (tmp_path / name).iterdir()} for name in ("fit", "apply")]
    assert written[0] == written[1]
    assert pd.read_csv(tmp_path / "fit" / "specimens.csv").status.tolist() == ["ok"] * 3
    for shape, drawn in zip(
        shapegas.load(tmp_path / "fit").landmarks, synthetic.hands(13, size=256)[10:]
    ):
        found, true = (np.asarray(silhouette(s, drawn.size)) > 127 for s in (shape, drawn.outline))
        assert (found & true).sum() / (found | true).sum() > 0.9


def test_corrected_fits_train_the_next_model(cli, folder, tmp_path):
    shapegas.fit(folder / "model.npz", folder / "new", tmp_path, report=False)
    table = pd.read_csv(tmp_path / "landmarks.csv")
    table.loc[5, "x"] += 4
    table.to_csv(tmp_path / "landmarks.csv", index=False)
    again = shapegas.train([folder / "photos", folder / "new"], tmp_path)
    assert again.landmarks[0, 5, 0] == pytest.approx(table.x[5])
    assert "10 of the photos had no landmarks" in again.remarks[0]

    words = folder / "photos", folder / "new", "--shapes", folder / "traced", "--shapes", tmp_path
    done = cli("train", *words, "--refine", "-o", tmp_path / "next")
    assert done.status == 0
    assert len(pd.read_csv(tmp_path / "next-landmarks.csv")) == 13 * 80
    assert shapegas.load_model(tmp_path / "next").kind == "examples"


def test_damaged_photos_are_skipped(cli, folder, tmp_path):
    whole = (folder / "photos" / "hand0.jpg").read_bytes()
    (tmp_path / "hand0.jpg").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "hand1.jpg").write_text("no picture")
    photos = [tmp_path, *(folder / "photos" / f"hand{n}.jpg" for n in (2, 3, 4))]
    for command in (("train", "--shapes", folder / "traced"), ("fit", folder / "model.npz")):
        done = cli(*command, *photos, "-o", tmp_path / command[0])
        assert done.status == 1
        assert "Skipped (2)" in done.out


def test_boxes_as_numbers_and_as_a_table(cli, folder, tmp_path):
    (tmp_path / "boxes.csv").write_text("specimen,landmark,x,y\nhand10,a,40,220\nhand10,b,220,30\n")
    for name, box in (("typed", "40,30,220,220"), ("table", tmp_path / "boxes.csv")):
        words = folder / "model.npz", folder / "new" / "hand10.jpg", "--box", box, "--no-report"
        assert cli("fit", *words, "-o", tmp_path / name).status == 0
    assert np.array_equal(
        *(shapegas.load(tmp_path / name).landmarks for name in ("typed", "table"))
    )


def test_a_foreign_file_is_not_overwritten(cli, folder, tmp_path):
    (tmp_path / "mine.npz").write_text("mine")
    done = cli(
        "train", folder / "photos", "--shapes", folder / "traced", "-o", tmp_path / "mine.npz"
    )
    assert done.status == 2
    assert (tmp_path / "mine.npz").read_text() == "mine"


def test_tps_points_are_turned_onto_their_photo(folder, tmp_path):
    points = shapegas.load(folder / "traced").landmarks[0]
    rows = "".join(f"{x} {256 - y}\n" for x, y in points)
    (tmp_path / "gold.tps").write_text(f"LM=80\n{rows}IMAGE=hand0.jpg\nID=7\n")
    study = shapegas.train(folder / "photos", tmp_path / "gold.tps")
    assert study.names == ["hand0"]
    assert study.landmarks[0] == pytest.approx(points)

"""Named landmarks from a few examples: how exact they are, and what the user is told."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from wings import BOW, LABELS, SIZE, first, vein, wing

import shapegas
from shapegas import ShapegasError
from shapegas.geometry.curves import at_indices, nearest_indices


def misses(study, shapes):
    return np.linalg.norm(study.landmarks - shapes, axis=2)


def test_landmarks_are_within_a_pixel_and_keep_the_variation(wings):
    assert misses(wings.fitted, wings.shapes)[5:].mean() < 0.6
    people = shapegas.build(wings.shapes).model.linear.variances.sum()
    assert wings.fitted.model.linear.variances.sum() == pytest.approx(people, rel=0.15)


def test_the_stated_errors_hold(wings):
    true = misses(wings.fitted, wings.shapes)[5:]
    assert (true < wings.fitted.radii[5:]).mean() > 0.8 and wings.fitted.radii.mean() < 3
    accuracy = shapegas.load_model(wings.home / "model.npz").accuracy
    radius = np.sqrt(wings.shapes.var(axis=1).sum(axis=1)).mean()
    assert 0.5 < accuracy.errors.mean() * radius / true.mean() < 2
    assert (accuracy.errors.mean(axis=0) < accuracy.variation).all()
    table = pd.read_csv(wings.home / "fitted" / "landmarks.csv")
    assert table.radius_90.to_numpy() == pytest.approx(wings.fitted.radii.ravel(), abs=0.01)


def test_a_fit_is_a_study_of_its_own(wings):
    study = shapegas.load(wings.home / "fitted")
    assert study.scores.var(axis=0, ddof=1) == pytest.approx(study.model.linear.variances)
    again = shapegas.build(wings.home / "fitted" / "landmarks.csv")
    assert again.model.linear.variances == pytest.approx(study.model.linear.variances)
    assert set(study.to_frame("specimens").unit) == {"pixels"}
    page = (wings.home / "fitted" / "report.html").read_text("utf-8")
    for words in ("placed 6 landmarks automatically", "from 5 annotated", "mean error was"):
        assert words in page
    assert "existing model" not in page
    later = shapegas.fit(wings.home / "fitted", wings.photos / "w07.png")
    assert np.array_equal(later.landmarks[0], study.landmarks[7])


def test_one_example_gives_statistics(wings):
    gold = shapegas.train(wings.photos, first(wings.truth, 1))
    study = shapegas.fit(gold, wings.photos, groups=["a", "b"] * 10)
    assert misses(study, wings.shapes).mean() < 1 and not any(study.doubts)
    assert shapegas.compare(study, by="group")["anova"].df[0] == 1


def test_a_misplaced_point_comes_first_on_the_page(wings, cli, tmp_path):
    rows = [
        (name, label, *at)
        for name, own in first(wings.truth, 5).items()
        for label, at in own.items()
    ]
    table = pd.DataFrame(rows, columns=["specimen", "landmark", "x", "y"])
    table.loc[(table.specimen == "w03") & (table.landmark == "lower"), "y"] += 8
    table.replace("tip", "<i>tip</i>").to_csv(tmp_path / "points.csv", index=False)
    done = cli("train", wings.photos, "--shapes", tmp_path / "points.csv", "-o", tmp_path / "m.npz")
    assert "would put them on w03." in done.out and "More examples" in done.out
    page = (tmp_path / "m-report.html").read_text("utf-8")
    assert page.count("<image") == 5 and "<i>" not in page
    assert page.split("<figcaption>")[1].startswith("<bdi>w03</bdi>: look at lower")


def test_a_damaged_photo_is_the_one_worth_correcting(wings):
    photos = {str(n): wing(n)[0] for n in range(5, 9)}
    photos["7"][30:100, 110:200] = 200, 170, 90
    study = shapegas.fit(wings.trained, photos)
    assert "Most worth correcting, to train again with: 7" in " ".join(study.remarks)
    assert study.radii[2].argmax() == LABELS.index("upper")


def test_strange_surroundings_are_no_cause_for_doubt(wings):
    photo, points = wing(9)
    padded = np.pad(photo, [(150, 150), (150, 150), (0, 0)])
    study = shapegas.fit(wings.trained, [padded, np.rot90(photo), 90 + photo // 2])
    turned = points[:, ::-1] * [1, -1] + [0, SIZE[0] - 1]
    assert misses(study, [points + 150, turned, points]).mean(axis=1).max() < 1.5
    assert not any(study.doubts)


def upside_down(named):
    return {
        n: {k: at * [1, -1] + [0, SIZE[1]] for k, at in own.items()} for n, own in named.items()
    }


def test_y_up_is_recognised_or_asked_about(wings):
    trained = shapegas.train(wings.photos, upside_down(first(wings.truth, 2)))
    assert trained.landmarks == pytest.approx(wings.shapes[:2])
    assert "y runs up" in trained.remarks[0]
    one = upside_down(first(wings.truth, 1))
    with pytest.raises(ShapegasError, match="--y up"):
        shapegas.train(wings.photos, one)
    assert shapegas.train(wings.photos, one, y="up").landmarks == pytest.approx(wings.shapes[:1])
    with pytest.raises(ShapegasError, match="up, down"):
        shapegas.train(wings.photos, one, y="north")


def test_transfer_uses_the_photos_and_leaves_a_page(wings, tmp_path):
    outlines, named = shapegas.build(wings.photos, mirror="never"), first(wings.truth, 1)
    carried = shapegas.transfer(outlines, upside_down(named), tmp_path / "points.csv", y="up")
    assert carried.points[0] == pytest.approx(wings.shapes[0], abs=1e-9)
    assert np.linalg.norm(carried.points - wings.shapes, axis=2).mean() < 1
    assert (tmp_path / "points-report.html").read_text("utf-8").count("<image") == 20
    lone = shapegas.transfer(wings.fitted, {"w00": {"fork": wings.shapes[0, 1]}}).points
    assert np.linalg.norm(lone[:, 0] - wings.shapes[:, 1], axis=1).mean() < 1


def test_transfer_goes_on_without_photos_that_have_gone(wings, tmp_path):
    for number in range(4):
        Image.fromarray(wing(number)[0]).save(tmp_path / f"w{number:02}.png")
    study, named = shapegas.fit(wings.trained, tmp_path), first(wings.truth, 1)
    (tmp_path / "w03.png").unlink()
    assert [bool(doubt) for doubt in shapegas.transfer(study, named).doubts] == [0, 0, 0, 1]
    (tmp_path / "w00.png").unlink()
    carried = shapegas.transfer(study, named)
    assert "photos were not used" in carried.remarks[0]
    assert np.abs(carried.points - wings.shapes[:4]).max() < 3


def test_a_curve_gets_semilandmarks_that_slide(wings, tmp_path):
    (tmp_path / "wires.csv").write_text("From;To;Semilandmarks\nbase;fork;NA\nupper;tip;4.0\n")
    trained = shapegas.train(wings.photos, first(wings.truth, 1), wireframe=tmp_path / "wires.csv")
    study = shapegas.fit(trained, wings.photos, tmp_path / "out", report=False)
    assert study.model.labels[6:] == tuple(f"upper-tip.{n}" for n in (1, 2, 3, 4))
    assert study.model.links.tolist() == [[0, 1], [2, 6], [6, 7], [7, 8], [8, 9], [9, 4]]
    assert study.model.alignment.sliders[:, 1].tolist() == [6, 7, 8, 9]
    gaps = []
    for found, true in zip(study.landmarks, wings.shapes @ [1, 1j]):
        line = vein(true[2], true[4], BOW).view(float).reshape(-1, 2)
        gaps.append(found[6:] - at_indices(line, nearest_indices(line, found[6:], False), False))
    assert np.linalg.norm(gaps, axis=2).mean() < 0.7

    corrected = {"w01": dict(zip(study.model.labels, study.landmarks[1] + 0.25))}
    shapes, wires = [first(wings.truth, 1), corrected], [("upper", "tip", 4)]
    again = shapegas.train(wings.photos, shapes, wireframe=wires)
    assert again.landmarks == pytest.approx(
        np.array([trained.landmarks[0], study.landmarks[1] + 0.25])
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("0", "9")], "no landmark is labelled"),
        ([("0", "0")], "one landmark twice"),
        ([("0", "1", "some")], "line 1"),
        ([("0", "1", 999)], "at most 200"),
        ([("0", "1", 3)], "give the wireframe to train"),
    ],
)
def test_wireframes_of_given_landmarks(wings, rows, message):
    lines = shapegas.build(wings.shapes, wireframe=[(0, 1), (4, 2), (2, 4)]).model.links
    assert lines.tolist() == [[0, 1], [2, 4]]
    with pytest.raises(ShapegasError, match=message):
        shapegas.build(wings.shapes, wireframe=rows)


def test_every_object_on_a_slide(wings):
    photos, shapes = map(list, zip(*map(wing, range(30, 34))))
    photos[1], shapes[1] = photos[1][:, ::-1], shapes[1] * [-1, 1] + [SIZE[0] - 1, 0]
    photos[2], shapes[2] = photos[2][::-1, ::-1], np.subtract(SIZE, 1) - shapes[2]
    slide = np.vstack([np.hstack(photos[:2]), np.hstack(photos[2:])])
    bare = np.random.default_rng(0).integers(200, 220, (150, 150), np.uint8)
    study = shapegas.fit(wings.trained, {"slide": slide, "bare": bare}, objects="all")
    assert study.names == [f"slide-{n}" for n in (1, 2, 3, 4)]
    assert study.mirrored.tolist() == [False, True, False, False]
    corners = np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * SIZE
    assert misses(study, shapes + corners[:, None]).mean() < 1
    assert [one.name for one in study.skipped] == ["bare"]


@pytest.mark.parametrize(("name", "limit"), [("fly-wings", 1.15), ("snails", 2.9)])
def test_real_photos_from_five_examples(data, name, limit):
    folder = data / "photos" / name
    truth = shapegas.formats.read_named_points(folder / "truth.csv")
    trained = shapegas.train(folder, {one.name: one.named_points for one in truth[:5]})
    tested = truth[len(truth) // 2 :]
    study = shapegas.fit(trained, [folder / f"{one.name}.jpg" for one in tested])
    shapes = np.array([one.landmarks for one in tested])
    radii = np.sqrt(shapes.var(axis=1).sum(axis=1))
    assert 100 * (misses(study, shapes).mean(axis=1) / radii).mean() < limit
    assert 0.8 < (misses(study, shapes) < study.radii).mean() < 0.98
    assert not any(study.doubts)

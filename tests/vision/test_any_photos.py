"""From photos to landmarks with the real networks. Each test is a whole story, as they are slow."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw

import shapegas
from shapegas import ShapegasError, synthetic
from shapegas.report import figures
from shapegas.synthetic.camera import silhouette

SIDE = 240
HANDS = synthetic.hands(14, size=SIDE)


def cluttered(number):
    """A hand over coloured bars, which run out of the picture and differ in each."""
    random, hand = np.random.default_rng(number), HANDS[number]
    ground = Image.new("RGB", (SIDE, SIDE), tuple(random.integers(60, 200, 3).tolist()))
    for _ in range(14):
        ends = random.uniform(-SIDE, 2 * SIDE, (2, 2))
        ends[1] = 2 * random.uniform(0, SIDE, 2) - ends[0]
        colour = (int(random.integers(80)), *random.integers(0, 255, 2).tolist())
        ImageDraw.Draw(ground).line(ends.ravel().tolist(), colour, 22)
    photo = Image.fromarray(synthetic.photograph(hand, number))
    return Image.composite(photo, ground, silhouette(hand.outline, hand.size))


def saved(folder, images):
    folder.mkdir()
    for name, image in images.items():
        image.save(folder / f"{name}.png")
    return folder


def overlap(first, second, size=(SIDE, SIDE)):
    a, b = (np.array(silhouette(one, size)) > 127 for one in (first, second))
    return (a & b).sum() / (a | b).sum()


def error(found, expected):
    return np.linalg.norm(found - expected, axis=-1).mean() / np.sqrt(expected.var(axis=0).sum())


def test_clutter_is_traced_by_the_networks_and_apply_does_the_same(networks, tmp_path, cli):
    photos = saved(tmp_path / "photos", {f"hand{n}": cluttered(n) for n in range(4)})
    done = cli("build", photos, "-o", tmp_path / "out")
    study = shapegas.load(tmp_path / "out")
    assert "Pretrained networks found" in done.out and not study.problem
    assert all(overlap(one, hand.outline) > 0.9 for one, hand in zip(study.landmarks, HANDS))
    assert "dinov2-with-registers-small, revision" in study.model.weights[0]
    assert study.model.weights[1] in (tmp_path / "out/report.html").read_text("utf-8")

    new = shapegas.apply(tmp_path / "out", {"new": np.array(cluttered(5))})
    assert overlap(new.landmarks[0], HANDS[5].outline) > 0.9 and new.doubts == ("",)
    with pytest.raises(ShapegasError, match="--threshold does not go with this model"):
        shapegas.apply(tmp_path / "out", photos, threshold=100)


@pytest.mark.parametrize("pointer", [None, "seed1.png,290,110"])
def test_a_coin_is_passed_over_unless_it_is_pointed_at(networks, tmp_path, pointer):
    turns = np.linspace(0, 2 * np.pi, 200)
    coin = np.column_stack([290 + 70 * np.cos(turns), 120 + 70 * np.sin(turns)])
    images, seeds = {}, []
    for number in range(3):
        width = (18 + 4 * number) * np.sin(turns) * (1 - 0.4 * np.cos(turns))
        seeds.append(np.column_stack([100 + 50 * np.cos(turns), 120 + width]))
        image = images[f"seed{number}"] = Image.new("RGB", (400, 240), (232, 232, 225))
        image.paste((170, 140, 70), mask=silhouette(coin, image.size))
        image.paste((110, 70, 40), mask=silhouette(seeds[-1], image.size))
    found = shapegas.convert(saved(tmp_path / "photos", images), object=pointer)
    for entry, seed in zip(found.entries, seeds, strict=True):
        assert overlap(entry.curve.points, coin if pointer else seed, (400, 240)) > 0.97
    assert "Pretrained networks found" in found.remarks[-1]


def test_picture_from_photos_to_new_specimens(networks, tmp_path):
    images = {f"hand{n:02}": Image.fromarray(synthetic.photograph(HANDS[n], n)) for n in range(14)}
    images["hand03"] = images["hand03"].transpose(Image.Transpose.ROTATE_90)
    images["hand04"] = images["hand04"].resize((2 * SIDE, 2 * SIDE))
    images["hand05"] = images["hand05"].transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    truth = np.array([hand.landmarks for hand in HANDS])
    truth[3] = truth[3, :, ::-1] * [1, -1] + [0, SIDE - 1]
    truth[4], truth[5, :, 0] = 2 * truth[4] + 0.5, SIDE - 1 - truth[5, :, 0]
    unseen, tip = images.pop("hand13"), truth[0, 3]
    photos, out = saved(tmp_path / "photos", images), tmp_path / "out"
    study = shapegas.build(
        photos, out, method="picture", landmarks=60, anchors={"hand00": {"tip": tip}}
    )

    assert study.included.all() and np.flatnonzero(study.mirrored).tolist() == [5]
    assert study.model.labels[-1] == "tip" and len(study.model.links) > 30
    assert np.array_equal(study.landmarks[0, -1], tip)
    assert np.linalg.norm(study.landmarks[:, -1] - truth[:13, 3], axis=1).mean() < 0.02 * SIDE
    carried = shapegas.transfer(study, {"hand00": dict(zip(HANDS[0].labels, truth[0]))}).points
    assert max(map(error, carried, truth)) < 0.08
    assert tmp_path / "mean-picture.png" in figures.save_all(out, tmp_path, "png")

    moved = study.landmarks[1, 7] + 3
    blank = np.random.default_rng(0).integers(100, 140, (SIDE, SIDE, 3), np.uint8)
    inputs = {"same": photos / "hand02.png", "held": photos / "hand01.png", "blank": blank}
    inputs["new"] = np.array(unseen)
    new = shapegas.apply(out, inputs, anchors={"held": {"landmark 7": moved}})
    np.testing.assert_allclose(new.landmarks[0], study.landmarks[2], atol=1e-3)
    assert np.array_equal(new.landmarks[1, 7], moved)
    assert new.failed.tolist() == [False, False, True, False]
    assert np.linalg.norm(new.landmarks[3, -1] - truth[13, 3]) < 0.03 * SIDE


def test_plain_photos_load_no_network(networks, tmp_path):
    plain = {f"hand{n}": Image.fromarray(synthetic.photograph(HANDS[n], n)) for n in range(5)}
    script = (
        "import sys, shapegas; study = shapegas.build(sys.argv[1]); shapegas.convert(sys.argv[1]);"
        "print(study.model.route, 'torch' in sys.modules)"
    )
    words = [sys.executable, "-c", script, saved(tmp_path / "photos", plain)]
    printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    assert printed == "Each photo was traced against its background. False\n"


def test_without_the_networks_the_plain_result_says_what_would_help(tmp_path):
    study = shapegas.build({str(n): np.array(cluttered(n)) for n in range(6)})
    assert "cannot be trusted" in study.problem
    assert any(remark.startswith("Networks can find the object") for remark in study.remarks)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"object": "nobody,5,5"}, "no specimen is named nobody"),
        ({"object": "1,5"}, "PHOTO,X,Y or"),
        ({"object": ("1", 5, 900)}, "lies outside 1, which is 240 by 240"),
        ({"object": "1,50,50,20,90"}, "left,top,right,bottom"),
        ({"method": "picture", "objects": "all"}, "--objects does not go with"),
        ({"method": "picture", "trim": True}, "--trim is for outlines"),
        ({"method": "picture", "landmarks": 501}, "between 4 and 500"),
        ({"trace": "sam"}, "auto, plain, networks"),
    ],
)
def test_options_that_cannot_work_are_refused_before_any_network_loads(options, cause):
    with pytest.raises(ShapegasError, match=cause):
        shapegas.build([np.array(cluttered(n)) for n in range(3)], **options)


def test_a_network_takes_over_where_one_example_is_not_enough(networks, tmp_path):
    shapegas.train([np.array(cluttered(0))], HANDS[0].landmarks[None], tmp_path / "gold.npz")
    photos = [255 - np.array(cluttered(number)) for number in range(1, 9)]  # as negatives
    shapes = np.array([hand.landmarks for hand in HANDS[1:9]])
    study = shapegas.fit(tmp_path / "gold.npz", photos, tmp_path / "out")
    assert study.model.accuracy.network
    errors = np.linalg.norm(study.landmarks - shapes, axis=2).mean(axis=1)
    assert (errors < 0.1 * np.sqrt(shapes.var(axis=1).sum(axis=1))).all()
    later = shapegas.fit(tmp_path / "out", photos[:1])
    assert later.landmarks[0] == pytest.approx(study.landmarks[0], abs=0.01)

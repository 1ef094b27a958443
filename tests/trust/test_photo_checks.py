"""A photo's outline is `ok` only if the photo bears it out."""

import numpy as np
import pytest
from drawing import leaf
from PIL import Image, ImageDraw, ImageFilter

import shapegas
from shapegas import ShapegasError

PAPER, SEED = (235, 232, 225), (110, 70, 40)


def scene(number, extra=None, size=30):
    image = Image.new("RGB", (420, 300), PAPER)
    if extra:
        extra(ImageDraw.Draw(image), np.random.default_rng(number))
    outline = leaf(0.8 + 0.04 * number) * size + [110, 150]
    ImageDraw.Draw(image).polygon(outline.ravel().tolist(), fill=SEED)
    noise = np.random.default_rng(number).normal(0, 2, (300, 420, 1))
    return (np.asarray(image.filter(ImageFilter.BoxBlur(0.5))) + noise).clip(0, 255).astype("u1")


def coin(draw, random):
    draw.ellipse((230, 70, 390, 230), fill=(170, 140, 70))


def tag(draw, random):
    draw.rounded_rectangle((220, 80, 400, 220), 50, fill=(60, 90, 170))


def ruler(draw, random):
    draw.rectangle((220, 20, 260, 280), fill=(40, 40, 40))


def rubble(draw, random):
    for x, y in random.uniform(0, 400, (40, 2)):
        corners = np.array([x, y]) + random.normal(0, 35, (4, 2))
        draw.polygon(corners.ravel().tolist(), fill=tuple(random.integers(30, 200, 3)))


@pytest.mark.parametrize(("extra", "cause"), [(coin, "coin"), (tag, "tag"), (rubble, "plain")])
def test_a_group_that_was_traced_wrongly_is_not_ok_and_gives_no_statistics(extra, cause):
    photos = [scene(n, extra) for n in range(8)]
    study = shapegas.build(photos, groups=["a", "b"] * 4)
    assert cause in study.problem and all(study.doubts)
    with pytest.raises(ShapegasError, match="cannot be trusted"):
        shapegas.compare(study)
    with pytest.raises(ShapegasError, match="cannot be trusted"):
        shapegas.transfer(study, {"0": {"a": study.landmarks[0, 0]}})
    with pytest.raises(ShapegasError, match="cannot be trusted"):
        shapegas.sample(study)
    assert all(shapegas.apply(study, [scene(9)]).doubts)
    assert (
        "anova"
        in shapegas.compare(shapegas.build(photos, groups=["a", "b"] * 4, keep="all")).tables
    )


def test_the_summary_says_so_first_and_exports_say_so_too(tmp_path, cli):
    for number in range(4):
        Image.fromarray(scene(number, coin)).save(tmp_path / f"{number}.png")
    out = tmp_path / "out"
    assert cli("build", tmp_path, "-o", out).out.startswith("These results cannot be trusted")
    assert "cannot be trusted" in (out / "report.html").read_text("utf-8")
    assert cli("compare", out).status == cli("convert", out, "-o", tmp_path / "a.tps").status == 2
    assert shapegas.build(out / "landmarks.csv").problem


@pytest.mark.parametrize("extra", [None, ruler])
def test_plain_photos_are_ok_also_beside_a_ruler(extra):
    study = shapegas.build([scene(n, extra) for n in range(8)])
    assert not study.problem and not any(study.doubts)


def test_a_speck_a_sliver_and_an_odd_size_are_caught():
    sliver = scene(0, size=0)
    sliver[:, :9] = 30
    study = shapegas.build([*map(scene, range(8)), scene(3, size=2.2), sliver, scene(3, size=7)])
    assert [bool(doubt) for doubt in study.doubts] == [False] * 8 + [True] * 3
    assert "speck" in study.doubts[8] and "frame" in study.doubts[9] and "size" in study.doubts[10]
    assert study.included[8:].tolist() == [False, False, True]


@pytest.mark.parametrize("angle", [0, 12])
def test_a_transparent_border_is_not_the_specimen(angle):
    padded = Image.fromarray(scene(2)).convert("RGBA").crop((-20, -20, 440, 320)).rotate(angle)
    [found] = shapegas.tracing.trace(np.asarray(padded))
    assert np.ptp(found.curve.points[:, 0]) == pytest.approx(119, abs=4)
    assert "transparent border" in found.notes[0]


def test_sizes_in_another_unit_or_resolution_enter_no_test(tmp_path):
    outlines = [leaf(0.8 + 0.04 * n) * (1 + n / 9) * (1000 if n % 2 else 1) for n in range(8)]
    with pytest.raises(ShapegasError, match="another unit"):
        shapegas.compare(shapegas.build(outlines), by="log_size")
    for n in range(6):
        Image.fromarray(scene(n)).save(tmp_path / f"{n}.png", dpi=[150 + 150 * (n % 2)] * 2)
    with pytest.raises(ShapegasError, match="150 to 300 dpi"):
        shapegas.compare(shapegas.build(tmp_path), by="log_size")
    assert (
        "300 dpi" in shapegas.compare(shapegas.build(tmp_path, scale=2), by="log_size").cautions[0]
    )


def test_dropped_pieces_and_other_labels_are_named():
    labels = np.zeros((120, 160), "u1")
    labels[20:80, 20:80], labels[84:100, 30:60], labels[20:50, 110:140] = 1, 1, 7
    for options in ({}, {"label": 1}):
        [found] = shapegas.convert([labels], **options).entries
        assert "1 piece, of 13" in found.doubts[0].reason
    assert "largest of 2 labels" in shapegas.convert([labels]).entries[0].notes[0]


SETS = {
    "bee-wings": False,
    "trilobites": False,
    "salamander-feet": False,
    "pinned-butterflies": False,
    "rodent-skulls": True,
    "fly-wings": True,
    "snails": True,
}


@pytest.mark.parametrize("name", SETS)
def test_real_photos_are_traced_rightly_or_are_said_not_to_be(data, name):
    study = shapegas.build(data / "photos" / name)
    assert (not study.problem) == SETS[name]
    assert (
        np.mean([not doubt for doubt in study.doubts]) >= 0.8 if SETS[name] else all(study.doubts)
    )


def test_few_hand_photos_need_a_check_and_a_small_correction_is_small(data):
    photos = data / "images/hand-photos"
    before = shapegas.build(photos)
    assert sum(map(bool, before.doubts)) <= 5
    row = before.names.index("hand0065")
    for number in (40, 78, 100):
        anchors = {"hand0065": {f"landmark {number}": before.landmarks[row, number] - [0, 2]}}
        after = shapegas.apply(before, photos / "hand0065.jpg", anchors=anchors)
        assert np.linalg.norm(after.landmarks[0] - before.landmarks[row], axis=1).max() < 5

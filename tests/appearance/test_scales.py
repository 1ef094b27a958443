"""Each photo's own scale."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from wings import wing

import shapegas
from shapegas import Picture, ShapegasError
from shapegas.tracing.rulers import read_ruler

THREE = {name: wing(seed)[0] for seed, name in enumerate("abc")}


def scale_bar(division, count, kind="ticks", angle=0):
    """On a wing, which is enlarged to make room."""
    unit, length = 40, 40 * (count + 2)
    card = Image.new("RGBA", (length, 4 * unit if kind == "squares" else 9 * unit), "white")
    pen = ImageDraw.Draw(card)
    for n in range(count + 1):
        x = unit * (n + 1)
        if kind != "squares":
            pen.rectangle([x - 5, 0, x + 4, unit * (3 if n % 5 else 4)], "black")
        elif n < count and n % 2 == 0:
            pen.rectangle([x, unit, x + unit - 1, 2 * unit], "black")
        if kind == "inches too":
            pen.rectangle([1.59 * x - 5, 6 * unit, 1.59 * x + 4, 9 * unit], "black")
    card = card.resize([round(side * division / unit) for side in card.size], Image.Resampling.BOX)
    return card.rotate(angle, Image.Resampling.BICUBIC, expand=True)


def with_bar(photo, card):
    image = Image.new("RGB", (660, 420), (225, 228, 230))
    image.paste(Image.fromarray(photo), (400, 100))
    image.paste(card, (10, 10), card)
    return np.array(image)


@pytest.mark.parametrize("angle", [0, 31, 90, 118])
@pytest.mark.parametrize(("kind", "division", "count"), [("ticks", 7.5, 38), ("squares", 30, 9)])
def test_a_scale_is_read_at_any_angle(kind, division, count, angle):
    photo = with_bar(THREE["a"], scale_bar(division, count, kind, angle))
    ruler, doubt = read_ruler(Picture.of(photo))
    assert ruler.pixels == pytest.approx(division, rel=0.005) and not doubt


def test_two_scales_or_none_are_doubted():
    photo = with_bar(THREE["a"], scale_bar(7.5, 38, "inches too"))
    assert "two scales" in read_ruler(Picture.of(photo))[1]
    assert read_ruler(Picture.of(THREE["a"]))[0] is None


def test_sizes_follow_the_rulers(wings, tmp_path):
    bars = [(10, 30), (11, 28), (10, 30), (10, 30), (20, 15)]
    for n, bar in enumerate(bars):
        Image.fromarray(with_bar(wing(n)[0], scale_bar(*bar))).save(tmp_path / f"{n}.png")
    Image.fromarray(wing(5)[0]).save(tmp_path / "5.png")
    shapegas.fit(wings.trained, tmp_path, tmp_path / "out", division=0.5, unit="mm")
    study = shapegas.load(tmp_path / "out")
    true = np.sqrt(6 * wings.shapes[:4].var(axis=1).sum(axis=1)) * 0.5 / np.array(bars)[:4, 0]
    assert study.sizes[:4] == pytest.approx(true, rel=0.01)
    assert study.specimens[1].ruler.divisions == 28 and study.specimens[1].unit == "mm"
    assert "other ticks" in study.doubts[4] and "no ruler" in study.doubts[5]
    assert study.included.tolist() == [True] * 4 + [False] * 2


@pytest.mark.parametrize(
    ("column", "cells", "unit"),
    [
        ("mm_per_pixel", ["0,5", "0,25", "2"], "mm"),
        ("Pixels/cm", ["2", "4", "0.5"], "cm"),
        ("zoom", ["0.5", "0.25", "2"], ""),
    ],
)
def test_a_column_gives_each_its_scale(wings, column, cells, unit):
    groups = {"specimen": list(THREE), column: cells}
    for study in (
        shapegas.fit(wings.trained, THREE, groups=groups, scale=column.lower()),
        shapegas.build(THREE, groups=groups, scale=column),
    ):
        assert [(s.scale, s.unit) for s in study.specimens] == [(n, unit) for n in (0.5, 0.25, 2)]


def test_a_tps_file_with_no_points_gives_scales(wings, cli, tmp_path):
    records = (f"LM=0\nIMAGE=C:\\w0{n}.png\nID={n}\nSCALE=0.{n + 1}\n" for n in range(3))
    (tmp_path / "scales.tps").write_text("".join(records))
    photos = [wings.photos / f"w0{n}.png" for n in range(4)]
    words = "--scale", tmp_path / "scales.tps", "--unit", "mm", "-o", tmp_path / "out"
    done = cli("fit", wings.home / "model.npz", *photos, *words)
    assert [one.scale for one in shapegas.load(tmp_path / "out").specimens] == [0.1, 0.2, 0.3, None]
    assert "Sizes cannot be compared" in done.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scale": "zoom"}, "no --groups"),
        ({"scale": "zom", "groups": {"zoom": [1, 2, 3]}}, "its columns are zoom"),
        ({"scale": "zoom", "groups": {"zoom": [1, -2, 3]}}, "zoom of b"),
        ({"scale": "0"}, "scale"),
        ({"scale": 1, "division": 1}, "not both"),
        ({"division": 1}, "no ruler"),
    ],
)
def test_scales_that_cannot_be_had(wings, options, message):
    with pytest.raises(ShapegasError, match=message):
        shapegas.fit(wings.trained, THREE, **options)

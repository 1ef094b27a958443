"""Writing the page, with no browser."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import shapegas
from shapegas.report.page import write_report
from shapegas.results.analyses import Analysis
from shapegas.specimen import Picture, Skipped


@pytest.fixture
def page(tmp_path):
    def written(study):
        write_report(study, tmp_path / "report.html")
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return written


def specimens_in(html):
    return json.loads(re.search(r'id="study">(.*?)</script>', html)[1])["specimens"]


def repeated(study, count):
    """The same few specimens many times over, each a little better matched than the last."""
    rows = np.arange(count) % len(study.landmarks)
    arrays = ("landmarks", "estimated", "aligned", "sizes", "mirrored", "included", "trimmed")
    return replace(
        study,
        **{name: getattr(study, name)[rows] for name in arrays},
        inputs=tuple(shapegas.Specimen(f"specimen {n}") for n in range(count)),
        quality=np.linspace(0.1, 0.9, count),
        doubts=("",) * count,
        groups={name: tuple(np.array(values)[rows]) for name, values in study.groups.items()},
    )


def test_the_summary_says_what_became_of_each_input(hands, page):
    rows = np.arange(12)
    html = page(
        replace(
            hands,
            inputs=(*hands.inputs, Skipped("blank", "blank.png", "no object was found")),
            doubts=("", "", "a finger is missing", *[""] * 9),
            mirrored=rows < 2,
            included=rows != 2,
        )
    )
    text = " ".join(re.sub(r"<[^>]*>", "", html[html.index("<body") : html.index("<h2")]).split())
    needed = (hands.model.linear.shares.cumsum() < 0.95).sum() + 1
    assert f"modes hold 95%{needed}" in text
    assert "1 skipped blank.png: no object was found" in text
    assert "1 to check a finger is missing: hand2" in text
    assert "2 mirrored reflected before alignment: hand0, hand1" in text
    assert "2 mirror images were reflected" in html
    assert specimens_in(html)["names"][0] == "hand2"


def test_the_methods_give_the_settings(hands, page):
    outlines = [np.array(points) for points in hands.landmarks[:4]]
    html = page(shapegas.build(outlines, landmarks=40, seed=7, mirror="never", divisor="n", jobs=1))
    for words in (
        "4 specimens",
        "40 corresponding",
        "seed 7",
        "not allowing for mirror",
        "divisor n)",
    ):
        assert words in html


def test_the_numbers_of_a_table_line_up(hands, page):
    table = {"ss": [0.5, -0.25, 0.00004], "p": [0.0001, 0.47, np.nan], "odd": [True, False, True]}
    analysis = Analysis({name: np.array(cells) for name, cells in table.items()}, "")
    html = page(replace(hands, analyses={"anova": analysis}))
    assert re.findall(r"<td[^>]*>(.*?)</td>", html) == [
        *("0.50000", "&lt; 0.001", "yes"),
        *("\N{MINUS SIGN}0.25000", "0.470", "no"),
        *("0.00004", "", "yes"),
    ]


def test_the_same_study_gives_the_same_page(hands, page):
    assert page(hands) == page(hands)


@pytest.mark.parametrize("count", [10_000, 30_000])
def test_a_large_study_stays_under_15_mb_and_keeps_its_worst(hands, page, count):
    html = page(repeated(hands, count))
    names = specimens_in(html)["names"]
    assert len(html.encode()) < 15e6
    assert names[:1000] == [f"specimen {n}" for n in range(1000)]
    assert (len(set(names)), names[-1]) == (10_000, f"specimen {count - 1}")
    assert ("holds 10,000 of the 30,000 specimens" in html) == (count > 10_000)


def test_forty_noisy_photos_stay_under_3_mb(hands, page, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (1000, 1000, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.bmp")
    study = repeated(hands, 40)
    inputs = tuple(replace(one, picture=Picture(tmp_path / "noise.bmp")) for one in study.inputs)
    html = page(replace(study, inputs=inputs, landmarks=2 * study.landmarks))
    assert len(specimens_in(html)["photos"]) == 40
    assert len(html.encode()) < 3e6


def test_ten_thousand_photos_with_notes_and_columns_stay_under_15_mb(hands, page, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (180, 180, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.bmp")
    study, photo = repeated(hands, 10_000), Picture(tmp_path / "noise.bmp")
    inputs = tuple(replace(one, name=f"{one.name:_>40}", picture=photo) for one in study.inputs)
    groups = dict.fromkeys("abcdefghijklmnopqrstuvwxyz", study.groups["age"])
    doubts = ("the outline is cut by the edge of the picture, so a part is estimated",) * 10_000
    landmarks = study.landmarks / 2
    html = page(replace(study, inputs=inputs, landmarks=landmarks, doubts=doubts, groups=groups))
    assert len(html.encode()) < 15e6
    assert f"Only the {len(specimens_in(html)['photos'])} worst" in html


def test_a_photo_that_is_gone_costs_only_its_backdrop(hands, page, tmp_path):
    inputs = tuple(
        replace(one, picture=Picture(tmp_path / "gone.png", (9, 9))) for one in hands.inputs
    )
    found = specimens_in(page(replace(hands, inputs=inputs)))
    assert (len(found["names"]), found["photos"]) == (12, {})


def test_writing_the_page_does_not_import_matplotlib(tmp_path):
    program = (
        "import sys, numpy, shapegas;"
        "shapegas.build(numpy.random.default_rng(0).random((5, 6, 2)), sys.argv[1]);"
        "sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, tmp_path]).returncode == 0
    assert (tmp_path / "report.html").exists()

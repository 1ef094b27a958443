"""Reading the page in Chromium."""

import re
import zlib
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import shapegas
from shapegas.results.study import Analysis

ORANGE = (0xE6, 0x9F, 0x00)  # the second group's colour


def shown_shape(reader):
    table = reader.download("#save-shape")
    return np.loadtxt(table, delimiter=",", skiprows=1, dtype=str)[:, 2:].astype(float)


def test_sliders_set_several_modes_and_the_saved_shape_is_the_shown_one(hands, read):
    reader, linear = read(hands), hands.model.linear
    before = reader.pixels("#shape")
    reader.page.get_by_role("slider", name="PC1 (").fill("2")
    reader.page.get_by_role("slider", name="PC3 (").press("Home")
    expected = linear.reconstruct([2, 0, -3] * linear.deviations[:3])
    assert np.allclose(shown_shape(reader), expected, atol=1e-6)
    assert (reader.pixels("#shape") != before).any()


def test_pointing_shows_a_specimen_or_the_shape_at_that_place(hands, read):
    reader = read(replace(hands, groups={"kind": ("a",) * 5 + ("b",) + ("a",) * 6}))
    reader.page.select_option("#y-mode", index=2)
    orange = reader.find("#space", ORANGE)
    place = orange[orange[:, 1] < orange[:, 1].min() + 12].mean(axis=0)  # the rest is in the key
    reader.point("#space", place)
    assert reader.text("#shape-name") == reader.text("#card-name") == "hand5"

    reader.drag("#space", place - [20, 0])
    scores = hands.model.linear.project(shown_shape(reader))
    assert scores[0] < hands.scores[5, 0]
    assert np.allclose(scores[1:4], [0, hands.scores[5, 2], 0], atol=2e-3)


def test_the_keyboard_reaches_each_specimen_and_opens_it(hands, read):
    reader, order = read(hands), np.argsort(hands.scores[:, 0])
    for row in order[:3]:
        reader.page.press("#space", "]")
        assert reader.text("#shape-name") == hands.names[row]
    assert np.allclose(shown_shape(reader), hands.aligned[order[2]], atol=1e-4)
    reader.page.press("#space", "Enter")
    assert reader.text("#specimen-name") == hands.names[order[2]]


def test_tab_passes_through_the_whole_page(hands, read):
    page, reached = read(hands).page, []
    while "copy-methods" not in reached and len(reached) < 150:
        page.keyboard.press("Tab")
        reached.append(page.evaluate("document.activeElement.id"))
    assert {"space", "specimen", "landmark", "exclude", "search", "copy-methods"} <= set(reached)


def test_specimens_are_listed_worst_first_and_can_be_found(hands, read):
    reader = read(replace(hands, quality=np.linspace(0.9, 0.5, 12), doubts=("",) * 12))
    names = reader.page.locator("#tiles bdi")
    assert names.all_text_contents() == hands.names[::-1]
    reader.page.fill("#search", "ND1")
    reader.settle()
    assert names.all_text_contents() == ["hand11", "hand10", "hand1"]


def test_figures_are_saved_as_svg_pdf_and_png(hands, read):
    reader = read(replace(hands, groups={"place": ("Zürich", "東京") * 6}))
    svg, pdf, png = (
        reader.download(f"figure:has(#space) button:text('{kind}')")
        for kind in ("SVG", "PDF", "PNG")
    )
    drawn = ElementTree.parse(svg).getroot()
    assert {"Zürich", "東京"} <= set(drawn.itertext())
    assert len(drawn.findall(".//{*}circle")) == 6 + 1
    assert Image.open(png).width == 4 * int(drawn.get("width"))

    content = pdf.read_bytes()
    table = content[int(content.split()[-2]) :]
    starts = [int(start) for start in re.findall(rb"(\d{10}) 00000 n", table)]
    assert [content[start:].split()[0] for start in starts] == [b"1", b"2", b"3", b"4", b"5"]
    operators = zlib.decompressobj().decompress(content.split(b"stream\n")[1])
    assert "Zürich".encode("latin-1").hex().encode() in operators


def test_the_tables_of_compare_are_shown(hands, read):
    anova = {"term": np.array(["<i>site", "Total"]), "r2": np.array([0.123456, np.nan])}
    page = read(replace(hands, analyses={"anova": Analysis(anova, "")})).page
    assert page.locator("#statistics td").all_text_contents() == ["<i>site", "0.123", "Total", ""]


def test_a_surface_turns_by_pointer_and_by_keyboard(eggs, read):
    reader = read(eggs)

    def width():
        return np.ptp(np.nonzero((reader.pixels("#shape")[8:-50, 8:-8] < 250).any(axis=2))[1])

    broad = width()
    reader.drag("#shape", (100, 100), (241, 100))  # a quarter turn
    assert width() / broad == pytest.approx(1 / 3, abs=0.07)
    for _ in range(9):
        reader.page.press("#shape", "ArrowLeft")
    assert width() / broad == pytest.approx(1, abs=0.03)


def test_the_page_fits_a_phone(hands, read):
    page = read(replace(hands, remarks=("x" * 300,)), width=360).page
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def unusual_studies():
    random = np.random.default_rng(0)
    shapes = random.normal(size=(7, 2)) + random.normal(0, 0.05, (6, 7, 2))
    gappy, arc = shapes.copy(), np.linspace(0, 2, 50)
    gappy[0, 0] = np.nan
    rectangles = np.array([[[0, 0], [w, 0], [w, 1], [0, 1]] for w in (2, 2.5, 3)])
    arcs = [np.column_stack([arc, np.sin(bend * arc)]) for bend in (1, 1.1, 1.2, 1.3)]
    return {
        "estimated": lambda: shapegas.build(gappy),
        "one specimen": lambda: shapegas.apply(shapegas.build(shapes), shapes[:1]),
        "one mode": lambda: shapegas.build(rectangles),
        "no modes": lambda: shapegas.build(shapes[[0, 0, 0]]),
        "in a line": lambda: shapegas.build(shapes * [1, 0]),
        "3D triangles": lambda: shapegas.build(random.normal(size=(5, 3, 3))),
        "open curves": lambda: shapegas.build(arcs, open=True, jobs=1),
    }


@pytest.mark.parametrize("kind", unusual_studies())
def test_every_figure_is_drawn_for_an_unusual_study(read, kind):
    inked = """(canvases) => canvases.map((canvas) => canvas.getContext("2d")
        .getImageData(0, 0, canvas.width, canvas.height).data.some((v) => v > 0 && v < 200))"""
    drawn = read(unusual_studies()[kind]()).page.locator("canvas:visible").evaluate_all(inked)
    assert len(drawn) >= 6 and all(drawn)


def test_the_mean_picture_bends_with_the_shape(networks, read):
    drawn = shapegas.synthetic.hands(4, size=160)
    photos = [shapegas.synthetic.photograph(hand, number) for number, hand in enumerate(drawn)]
    reader = read(shapegas.build(photos, method="picture", landmarks=30))
    reader.page.wait_for_timeout(200)

    def skin():
        pixels = reader.pixels("#shape")
        return pixels[..., 0] > pixels[..., 2] + 25

    before = skin()
    reader.page.get_by_role("slider", name="PC1 (").fill("3")
    after = skin()
    assert before.mean() > 0.1 and 0.5 < (before & after).sum() / (before | after).sum() < 0.95
    assert reader.page.get_by_text("The mean picture along the modes").count()

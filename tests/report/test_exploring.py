"""Reading the page in Chromium."""

import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import shapegas
from shapegas.results.analyses import Analysis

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
    assert {"space", "specimen", "landmark", "picked", "search", "copy-methods"} <= set(reached)


def test_specimens_are_listed_worst_first_and_can_be_found(hands, read):
    reader = read(replace(hands, quality=np.linspace(0.9, 0.5, 12), doubts=("",) * 12))
    names = reader.page.locator("#tiles bdi")
    assert names.all_text_contents() == hands.names[::-1]
    reader.page.fill("#search", "ND1")
    reader.settle()
    assert names.all_text_contents() == ["hand11", "hand10", "hand1"]


def test_figures_are_saved_as_svg_and_png_that_agree(hands, read):
    reader = read(replace(hands, groups={"place": ("Zürich", "東京") * 6}))
    svg, png = (reader.download(f"figure:has(#space) button:text('{k}')") for k in ("SVG", "PNG"))
    drawn, picture = ElementTree.parse(svg).getroot(), Image.open(png)
    assert {"Zürich", "東京"} <= set(drawn.itertext())
    assert len(drawn.findall(".//{*}circle")) == 6 + 1
    assert picture.width == 4 * int(drawn.get("width"))
    assert picture.info["dpi"] == pytest.approx((384, 384), abs=0.1)
    if not shutil.which("rsvg-convert"):
        pytest.skip("rsvg-convert is not on the PATH")
    subprocess.run(["rsvg-convert", "-z", "4", svg, "-o", "second.png"], check=True)
    first, second = (
        np.array(p.convert("L").resize((100, 80)), int) for p in (picture, Image.open("second.png"))
    )
    assert np.quantile(np.abs(first - second), 0.99) < 10


def test_the_shape_is_never_clipped_and_is_saved_with_its_scores(hands, read):
    reader = read(hands)
    for mode in ("PC1 (", "PC2 (", "PC3 ("):
        reader.page.get_by_role("slider", name=mode).press("Home")
    inked = (reader.pixels("#shape") < 200).any(axis=2)
    assert inked.any() and not (inked[[0, 1, -2, -1]].any() or inked[:, [0, 1, -2, -1]].any())
    saved = ElementTree.parse(reader.download("figure:has(#shape) button:text('SVG')"))
    assert "PC1 -3 SD, PC2 -3 SD" in "".join(saved.getroot().itertext()).replace(
        "\N{MINUS SIGN}", "-"
    )


def test_the_page_leads_with_the_answer_and_shows_the_groups_that_were_tested(hands, read):
    long = "a site with a very long name " * 5
    groups = {
        "group": hands.groups["group"],
        "site": tuple(f"{long}{n}" for n in (10, 10, 2, 2) * 3),
    }
    reader = read(shapegas.compare(replace(hands, groups=groups), by="group*site").study)
    page = reader.page
    assert page.locator("#answers p").first.inner_text().startswith("Shape differs with group (")
    assert page.locator("#statistics").bounding_box()["y"] < 700
    assert page.locator("tr.significant td").first.inner_text() == "group"
    cells = [f"{group}, {long}{n}" for group in sorted(set(groups["group"])) for n in (2, 10)]
    assert page.locator("#picked option").all_text_contents() == ["all", *cells]

    def saved():
        return ElementTree.parse(reader.download("figure:has(#space) button:text('SVG')")).getroot()

    words = "".join(saved().itertext()).replace(" ", "")
    assert all(cell.replace(" ", "") in words for cell in cells)
    page.select_option("#around", "ellipses")
    page.select_option("#picked", index=2)
    page.check("#names")
    drawn = saved()
    assert sum(text.startswith("hand") for text in drawn.itertext()) == 3
    assert sum(len(one.get("points").split()) == 61 for one in drawn.findall(".//{*}polyline")) == 2


def test_hostile_names_stay_text(read):
    names = ["</script><img src=x onerror=alert(1)>", "__proto__", "<!--{{ 1 }}", "it's \u202eé"]
    shapes = np.random.default_rng(0).normal(size=(4, 4, 2))
    study = shapegas.build(
        [shapegas.Specimen(n, landmarks=s, labels=tuple(names)) for n, s in zip(names, shapes)]
    )
    page = read(replace(study, groups={"<img src=x>": tuple(names)})).page
    assert sorted(page.locator("#tiles bdi").all_text_contents()) == sorted(names)
    assert page.locator("img").count() == 0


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

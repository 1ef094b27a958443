"""The pages in real browsers, against the real server, with the checks made on the files."""

import io
import json
import shutil
import socket
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import shapegas
from shapegas import Frame, Picture, Specimen
from shapegas.formats import write_specimens

PATIENCE = 60_000  # milliseconds


@pytest.fixture
def visit(browser):
    """Any error in the page fails the test."""
    pages, faults = [], []

    def open_page(client, width=1366, at=""):
        page = browser.new_page(viewport={"width": width, "height": 768})
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.goto(client.address + at)
        page.wait_for_selector('#stage[data-shown]:not([data-shown=""])')
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def edits_once(page, holds, folder="out"):
    for _ in range(400):
        file = Path(folder, "edits.json")
        if file.exists() and holds(edits := json.loads(file.read_text(encoding="utf-8"))):
            page.wait_for_timeout(100)
            return edits
        page.wait_for_timeout(25)
    raise AssertionError(file.read_text(encoding="utf-8"))


def green_spot(page):
    pixels = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB")).astype(int)
    box = page.locator("#stage").bounding_box()
    places = np.argwhere(np.abs(pixels - (0, 255, 0)).max(axis=2) < 60)[:, ::-1] + 0.5
    return places[places[:, 0] > box["x"]].mean(axis=0).tolist()


def download(page, selector):
    with page.expect_download() as started:
        page.click(selector)
    started.value.save_as(started.value.suggested_filename)
    return Path(started.value.suggested_filename)


def test_from_photos_to_a_file_for_a_colleague_with_no_second_command(tips, serve, visit):
    page = visit(serve("photos", "out"))
    box = page.locator("#stage").bounding_box()
    scale = min(box["width"], box["height"]) / 300
    middle = np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
    for name, point in zip(("thumb", "<b>index", "", "", "little"), tips["hand0"]):
        page.mouse.click(*(middle + scale * (point - 149.5)))
        page.keyboard.type(name)
    page.keyboard.press("Enter")
    page.keyboard.press("c")
    stored = edits_once(page, lambda edits: "reviewed" in edits)["points"]["hand0"]
    assert list(stored) == ["thumb", "<b>index", "p3", "p4", "little"]
    assert np.allclose(list(stored.values()), tips["hand0"], atol=0.6)

    page.wait_for_selector("#points td.predicted")
    page.click("[data-route=named]")
    page.click("#to-results")
    page.wait_for_url("**/results")
    page.set_input_files("#table", "groups.csv")
    page.check("#columns [value=group]")
    page.check("#columns [value=log_size]")
    page.click("#test .main")
    page.wait_for_selector("#answers :text('size')")
    assert Path("out/anova.csv").read_text(encoding="utf-8").count("log_size") == 1

    assert "<b>index" not in (report := download(page, "[value='report.html']").read_text("utf-8"))
    assert "Shape differs" in report or "no clear sign" in report
    records = download(page, "[value='landmarks.tps']").read_text("utf-8").count("LM=5")
    assert records == shapegas.load("out").included.sum() > 4
    assert "anova.csv" in zipfile.ZipFile(download(page, "[value='tables.zip']")).namelist()
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_timeout(200)
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.set_viewport_size({"width": 1366, "height": 768})
    page.wait_for_timeout(200)
    pdf, png = (download(page, f"figure:has(#space) button:text('{k}')") for k in ("PDF", "PNG"))
    if not shutil.which("pdftoppm"):
        pytest.skip("pdftoppm is not on the PATH")
    fonts = subprocess.run(["pdffonts", pdf], capture_output=True, text=True).stdout
    assert {line.split()[-5] for line in fonts.splitlines()[2:]} == {"yes"}
    subprocess.run(["pdftoppm", "-r", "384", "-png", "-singlefile", pdf, "second"], check=True)
    first, second = (
        np.array(Image.open(f).convert("L").resize((100, 80)), int) for f in (png, "second.png")
    )
    assert np.quantile(np.abs(first - second), 0.99) < 15


@pytest.fixture
def dotted(serve):
    """A large photo, stored on its side, with one green pixel."""
    pixels, exif = np.full((2000, 3001, 3), 90, np.uint8), Image.Exif()
    pixels[1203, 1711], exif[274] = (0, 255, 0), 6
    Path("photos").mkdir()
    Image.fromarray(np.rot90(pixels)).save("photos/large.png", exif=exif, compress_level=1)
    return serve("photos", "out")


def test_one_pixel_of_a_large_turned_photo_can_be_clicked(dotted, visit):
    page = visit(dotted)
    box = page.locator("#stage").bounding_box()
    near = (np.array([1711, 1203]) - (1500, 1000)) * min(box["width"] / 3001, box["height"] / 2000)
    page.mouse.move(box["x"] + box["width"] / 2 + near[0], box["y"] + box["height"] / 2 + near[1])
    for _ in range(18):
        page.mouse.wheel(0, -100)
    page.wait_for_timeout(300)
    page.wait_for_selector("#stage[data-shown=large]")
    page.mouse.click(*green_spot(page))
    stored = edits_once(page, lambda edits: "points" in edits)["points"]["large"]["p1"]
    assert np.allclose(stored, (1711, 1203), atol=0.15)


def test_points_are_named_moved_and_undone_in_firefox(dotted):
    if not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("firefox is not on the PATH")
    from marionette_driver import By, Wait, keys
    from marionette_driver.marionette import Marionette

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    driver = Marionette(bin=firefox, port=port, headless=True, gecko_log="firefox.log")
    try:
        driver.start_session()
        driver.navigate(dotted.address)
        stage, patient = (
            driver.find_element(By.ID, "stage"),
            Wait(driver, 30, ignored_exceptions=OSError),
        )
        patient.until(lambda _: stage.get_attribute("data-shown") == "large")

        def stored():
            edits = json.loads(Path("out/edits.json").read_text(encoding="utf-8"))
            return edits["points"]["large"].get("middle")

        stage.click()
        driver.find_element(By.ID, "label").send_keys("middle", keys.Keys.ENTER)
        first = patient.until(lambda _: stored())
        assert np.allclose(first, (1500, 999.5), atol=8)
        patient.until(lambda _: "middle" in driver.find_element(By.ID, "points").text)
        stage.send_keys(keys.Keys.ESCAPE, keys.Keys.ARROW_RIGHT)
        patient.until(lambda _: stored()[0] > first[0])
        stage.send_keys(keys.Keys.CONTROL, "z")
        patient.until(lambda _: stored() == first)
        shown = Image.open(io.BytesIO(driver.screenshot(stage, format="binary"))).convert("RGB")
        assert shown.getpixel((shown.width // 3, shown.height // 2)) == (90, 90, 90)
    finally:
        driver.cleanup()


def test_points_whose_y_runs_up_are_stored_so(serve, visit):
    pixels = np.full((300, 400, 3), 90, np.uint8)
    pixels[68:73, 148:153] = (0, 255, 0)
    Image.fromarray(pixels).save("photo.png")
    corners = np.array([[100.0, 50], [300, 60], [290, 240], [110, 250]])
    known = {
        "labels": tuple("abcd"),
        "frame": Frame.Y_UP,
        "picture": Picture(Path("photo.png").absolute()),
    }
    shapegas.build(
        [Specimen(f"s{n}", landmarks=corners + n * np.eye(4, 2), **known) for n in range(3)], "out"
    )
    page = visit(serve("out"), at="#s1")
    page.keyboard.press("a")
    page.mouse.click(*green_spot(page))
    stored = edits_once(page, lambda edits: "points" in edits)["points"]["s1"]["p1"]
    assert np.allclose(stored, (150, 230), atol=0.6)


def test_all_of_it_works_by_keyboard_and_a_second_tab_follows(tips, serve, visit):
    client = serve("photos", "out")
    client.name("hand0", tips["hand0"])
    before = client.points("hand1")
    page, other = visit(client, at="#hand1"), visit(client, 360, at="#hand1")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("]", "Shift+ArrowRight", "ArrowUp")
    edits = edits_once(
        page,
        lambda edits: (
            edits["points"].get("hand1", {}).get("tip0", [0, 1e9])[1] < before["tip0"][0][1] - 0.1
        ),
    )
    assert edits["points"]["hand1"]["tip0"][0] > before["tip0"][0][0] + 2
    other.wait_for_selector("#points td.placed")
    assert other.evaluate("document.documentElement.scrollWidth") == 360

    press("]", "m", "]", "s", "]", "Enter", "l", "]", "Enter", "Escape", "f", "x", "k")
    press(
        "o",
        "Enter",
        "Shift+ArrowRight",
        "Shift+ArrowDown",
        "Enter",
        "r",
        "Enter",
        "Shift+ArrowLeft",
        "Enter",
    )
    page.keyboard.type("2.5\n")
    edits = edits_once(page, lambda edits: "scales" in edits)
    assert edits["points"]["hand1"].keys() == {"tip0", "tip2", "tip3"}
    assert np.allclose(edits["points"]["hand1"]["tip2"], before["tip3"][0], atol=4)
    assert (edits["missing"], edits["kept"]) == ({"hand1": ["tip1"]}, ["hand1"])
    assert (edits["flipped"], edits["wireframe"]) == ({"hand1": True}, [["tip3", "tip4"]])
    assert "hand1" in edits["boxes"] and "excluded" not in edits and edits["unit"] == "mm"

    press("Control+z", "Control+z", "Control+Shift+Z")
    edits_once(page, lambda edits: "scales" not in edits and "boxes" in edits)
    page.reload()
    page.wait_for_selector("#stage[data-shown=hand1]")
    press("]", "v", "n", "c")
    edits = edits_once(page, lambda edits: "hand2" in edits["points"])
    assert list(edits["points"]["hand2"]) == ["tip0"]
    page.locator("#close-ups canvas").nth(5).click(position={"x": 20, "y": 20})
    assert list(edits_once(page, lambda edits: "hand5" in edits["points"])["points"]["hand5"]) == [
        "tip0"
    ]


def test_a_point_is_named_on_the_near_side_of_a_scan(serve, visit):
    bones = shapegas.synthetic.bones(3)
    write_specimens(
        Path("scans/{name}.ply"),
        [Specimen(f"b{n}", surface=b.surface) for n, b in enumerate(bones)],
    )
    shapegas.build("scans", "out")
    page = visit(serve("out"), at="#b0")
    box = page.locator("#stage").bounding_box()
    for turn in (283, 0):  # half a turn lies between the two clicks
        page.keyboard.press("a")
        page.locator("#stage").click()
        page.keyboard.press("Escape")
        page.mouse.move(box["x"] + 9, box["y"] + 9)
        page.mouse.down()
        page.mouse.move(box["x"] + 9 + turn, box["y"] + 9)
        page.mouse.up()
        page.wait_for_timeout(200)
    stored = edits_once(page, lambda edits: len(edits["points"]["b0"]) == 2)["points"]["b0"]
    vertices, (front, back) = bones[0].surface.vertices, np.array(list(stored.values()))
    size = np.ptp(vertices, axis=0).max()
    assert 0.04 * size < np.linalg.norm(front - back) < 0.3 * size
    assert all(np.linalg.norm(vertices - one, axis=1).min() < 0.03 * size for one in (front, back))

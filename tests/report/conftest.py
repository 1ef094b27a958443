import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import ConvexHull

import shapegas
from shapegas import synthetic


@pytest.fixture(scope="session")
def hands():
    """A study of twelve drawn outlines, in two groups, with a covariate."""
    drawn = {f"hand{n}": hand for n, hand in enumerate(synthetic.hands(12))}
    study = shapegas.build({name: hand.outline for name, hand in drawn.items()}, jobs=1)
    groups = tuple(hand.group for hand in drawn.values())
    return replace(study, groups={"group": groups, "age": tuple(map(str, range(20, 32)))})


@pytest.fixture(scope="session")
def eggs():
    """Ellipsoids of varying proportions, as landmarks joined into a surface."""
    random = np.random.default_rng(0)
    ball = random.normal(size=(120, 3))
    ball /= np.linalg.norm(ball, axis=1, keepdims=True)
    study = shapegas.build(100 + ball * random.normal([30, 20, 10], 1, (8, 1, 3)))
    layout = replace(study.model.layout, faces=ConvexHull(ball).simplices)
    model = replace(study.model, kind="surfaces", layout=layout)
    return replace(study, model=model)


@pytest.fixture
def read(browser, tmp_path, monkeypatch):
    """Opens a study, or a folder of results. Any error or request from the page fails the test."""
    from shapegas.report.page import write_report

    monkeypatch.chdir(tmp_path)
    context, faults = browser.new_context(offline=True), []

    def open_report(source, width=1280):
        folder = tmp_path / source if isinstance(source, str) else tmp_path
        if not isinstance(source, str):
            write_report(source, folder / "report.html")
        page, address = context.new_page(), (folder / "report.html").as_uri()
        page.set_viewport_size({"width": width, "height": 1000})
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.goto(address)
        return Reader(page, tmp_path)

    yield open_report
    context.close()
    assert not faults


class Reader:
    """What a person does with the page. Places are in pixels from the corner of a canvas."""

    def __init__(self, page, folder):
        self.page, self.folder = page, folder
        self.settle()

    def settle(self):
        self.page.evaluate("new Promise((r) => requestAnimationFrame(() => setTimeout(r, 30)))")

    def text(self, selector):
        return self.page.locator(selector).text_content()

    def pixels(self, selector):
        self.settle()
        shot = self.page.locator(selector).screenshot()
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)

    def find(self, selector, colour):
        """The places that have this colour."""
        return np.argwhere(np.abs(self.pixels(selector) - colour).max(axis=2) < 30)[:, ::-1] + 0.5

    def point(self, selector, place):
        canvas = self.page.locator(selector)
        canvas.scroll_into_view_if_needed()
        box = canvas.bounding_box()
        self.page.mouse.move(box["x"] + float(place[0]), box["y"] + float(place[1]))

    def drag(self, selector, *places):
        self.point(selector, places[0])
        self.page.mouse.down()
        for place in places[1:]:
            self.point(selector, place)
        self.page.mouse.up()
        self.settle()

    def open(self, name):
        self.page.locator("#tiles button").filter(
            has=self.page.get_by_title(name, exact=True)
        ).click()
        self.settle()

    def download(self, button):
        with self.page.expect_download() as started:
            self.page.locator(button).click()
        path = self.folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

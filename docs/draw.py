"""Draw the tutorials' pictures, from the demo's specimens. The screenshots need Chromium."""

import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import sync_playwright

import shapegas
from shapegas import figures
from shapegas.formats import read_named_points

PICTURES = Path(__file__).parent.absolute() / "pictures"


def panels(count, width, height):
    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots(1, count)


def wings():
    shapegas.demo("wings", kind="wings")
    clicked = {one.name: one.named_points for one in read_named_points("wings/truth.csv")[:3]}
    model = shapegas.train("wings/photos", clicked)
    study = shapegas.fit(model, "wings/photos", groups="wings/groups.csv")
    figure = Figure((9, 4))
    ax = figure.add_axes((0, 0, 1, 1), frame_on=False, xticks=[], yticks=[])
    ax.imshow(Image.open("wings/photos/wing09.jpg"))
    ax.plot(*study.landmarks[8].T, "o", color="#0072b2", markersize=10, mec="white", mew=1.5)
    ax.set_ylim(450, 50)
    figure.savefig(PICTURES / "wing.jpg", dpi=100, pil_kwargs={"quality": 88})
    figure, ax = panels(1, 6, 4.5)
    figures.morphospace(study, by="group", around="hulls", shapes=False, ax=ax)
    figure.savefig(PICTURES / "wings-result.png", dpi=100)
    return clicked["wing01"]


def hands():
    study = shapegas.demo("hands")
    figure, axes = panels(3, 9, 3.2)
    for name, ax in zip(study.names, axes):
        figures.specimen(study, name, ax=ax)
    figure.savefig(PICTURES / "hands-landmarks.jpg", dpi=100, pil_kwargs={"quality": 88})
    figure, ax = panels(1, 7, 4.5)
    figures.modes(study, (1, 2), ax=ax)
    figure.savefig(PICTURES / "hands-modes.png", dpi=100)


def bones():
    shapegas.demo("bones", kind="bones")
    study = shapegas.build("bones/scans", groups="bones/groups.csv", keep_size=True, unit="mm")
    figure, ax = panels(1, 8, 2.8)
    figures.modes(study, (1, 2), ax=ax)
    figure.savefig(PICTURES / "bones-modes.png", dpi=100)
    figure, ax = panels(1, 8, 2.6)
    figures.group_means(study, "group", ax=ax)
    figure.savefig(PICTURES / "bones-groups.png", dpi=100)


def screenshots(clicked):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(Path("hands/report.html").absolute().as_uri())
        page.locator("#morphospace").scroll_into_view_if_needed()
        page.wait_for_timeout(1000)
        page.locator("#morphospace").screenshot(path=PICTURES / "report.png")
        with shapegas.open_workbench("wings/photos", "clicks", browser=False) as workbench:
            for label, place in clicked.items():
                edit = {"action": "add", "specimen": "wing01", "label": label, "place": list(place)}
                json_type = {"Content-Type": "application/json"}
                page.request.post(
                    workbench.address + "edit", data=json.dumps(edit), headers=json_type
                )
            page.goto(workbench.address)
            page.wait_for_timeout(8000)
            page.keyboard.press("n")
            page.wait_for_timeout(2000)
            page.screenshot(path=PICTURES / "workbench.jpg", quality=85)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        hands()
        bones()
        screenshots(wings())

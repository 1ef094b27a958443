"""How soon the workbench answers in Chromium, on 1,000 photos of 12 megapixels."""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

import shapegas
from benchmarks.harness import Absent, data, table
from shapegas.formats import read_named_points

COUNT, DISTINCT, SIZE = 1000, 60, (4000, 3000)
STEPS, CORRECTIONS = 30, 8

SPOT = """async (point) => {
  const { stage } = await import("./web/workbench/stage.js");
  const { x, y } = stage.canvas.getBoundingClientRect();
  const [u, v] = stage.camera.projection()(point);
  return [x + u, y + v];
}"""
# Each gives the milliseconds from a key to what a person waits for.
SHOWN = """async (key) => {
  const [{ dataset }, start] = [document.getElementById("stage"), performance.now()];
  const before = dataset.shown;
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  while ([before, ""].includes(dataset.shown)) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""
TAUGHT = """async () => {
  const [{ ui }, start] = [await import("./web/workbench/state.js"), performance.now()];
  const predicted = () =>
    ui.view.tiles.map(({ points }) => points.filter((p) => p.state === "predicted"));
  const before = predicted().map(JSON.stringify);
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowUp", bubbles: true }));
  while (predicted().some((points, n) => points.length && JSON.stringify(points) === before[n]))
    await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def run():
    if not (chromium := shutil.which("chromium")):
        raise Absent("chromium is not on the PATH")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        clicks, start = _photos(Path(folder, "photos")), time.perf_counter()
        with shapegas.open_workbench(Path(folder, "photos"), browser=False) as workbench:
            browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(workbench.address)
            page.wait_for_selector("#stage[data-shown=wing0]")
            rows = [["opening the folder", *[time.perf_counter() - start] * 2]]
            for point in clicks.tolist():
                page.mouse.click(*page.evaluate(SPOT, point))
            page.keyboard.press("Escape")
            page.wait_for_selector("#task:has-text('Placing')", timeout=120_000)
            waits = {"a correction, on all 12 in view": []}
            for _ in range(CORRECTIONS):
                page.keyboard.press("n")
                page.keyboard.press("]")
                page.wait_for_timeout(5000)
                waits["a correction, on all 12 in view"].append(page.evaluate(TAUGHT))
            for name, key in (
                ("the next specimen", "n"),
                ("the previous, never fetched ahead", "p"),
            ):
                page.goto(f"{workbench.address}#wing{500 * (key == 'p') + 100}")
                waits[name] = [
                    page.wait_for_timeout(500) or page.evaluate(SHOWN, key) for _ in range(STEPS)
                ]
            browser.close()
    rows += [[name, np.median(own) / 1000, max(own) / 1000] for name, own in waits.items()]
    table(["wait", "median, s", "longest, s"], rows)


def _photos(folder):
    """Bee wings, enlarged and given a camera's grain; and the true points on the first."""
    folder.mkdir()
    source, shapes = data("photos/bee-wings"), []
    grain = np.random.default_rng(0).normal(0, 3, (*SIZE[::-1], 1)).astype(np.int16)
    for number, one in enumerate(read_named_points(source / "truth.csv")[:DISTINCT]):
        wing = Image.open(source / f"{one.name}.jpg")
        scale, photo = SIZE[0] / wing.width, Image.new("RGB", SIZE, "grey")
        photo.paste(wing.resize((SIZE[0], round(scale * wing.height))), (0, 600))
        pixels = (np.asarray(photo) + grain).clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(folder / f"wing{number}.jpg", quality=90)
        shapes.append(one.landmarks * scale + [0, 600])
    for number in range(DISTINCT, COUNT):
        (folder / f"wing{number}.jpg").hardlink_to(folder / f"wing{number % DISTINCT}.jpg")
    return shapes[0]

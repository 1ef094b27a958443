"""The cost of `--method picture` on 1,000 photos of wings, beside bare passes of DINOv2."""

import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

import shapegas
from benchmarks.harness import data, measure, table
from shapegas.runtime.workers import start_workers
from shapegas.vision.networks import PATCH, patch_features

PHOTOS = 1000
PASSES = 20


def run():
    rows = []
    for name in ("fly-wings", "bee-wings"):
        with tempfile.TemporaryDirectory() as home:
            photos, out = Path(home, "photos"), Path(home, "out")
            _varied_copies(sorted(data(f"photos/{name}").glob("*.jpg")), photos)
            seconds, peak = measure(
                "-m", "shapegas", "build", photos, "--method=picture", "-o", out
            )
            ok = shapegas.load(out).doubts.count("")
        each, bare = 1000 * seconds / PHOTOS, 1000 * _bare_pass()
        rows.append((name, ok, each, bare, each / bare, peak))
    table(("set", "ok", "a photo, ms", "a DINOv2 pass, ms", "ratio", "peak, MB"), rows)


def _varied_copies(originals, folder):
    """Each a little turned, resized and lit otherwise, so that no two are the same."""
    random = np.random.default_rng(0)
    folder.mkdir()
    for number in range(PHOTOS):
        image = Image.open(originals[number % len(originals)]).convert("RGB")
        image = image.rotate(
            random.normal(0, 3), Image.Resampling.BICUBIC, fillcolor=image.getpixel((0, 0))
        )
        image = image.resize((np.array(image.size) * random.uniform(0.9, 1.1)).astype(int).tolist())
        image = ImageEnhance.Brightness(image).enhance(random.uniform(0.9, 1.1))
        image.save(folder / f"wing{number}.jpg", quality=90)


def _bare_pass():
    """Wall seconds for each, of 700 patches, with every core at work and the network loaded."""
    pictures = [np.zeros((20 * PATCH, 35 * PATCH, 3), np.uint8)] * PASSES
    with start_workers() as workers:
        workers.here(patch_features, pictures[:2])
        start = time.perf_counter()
        workers.here(patch_features, pictures)
        return (time.perf_counter() - start) / PASSES

"""Tracing: what a 12-megapixel photo costs beside Pillow's decoding, and the accuracy."""

import csv
import io
import shutil
import tempfile
from functools import partial
from itertools import permutations
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from benchmarks.harness import data, seconds, table
from shapegas import build
from shapegas.formats.images import read
from shapegas.geometry.curves import at_indices, nearest_indices
from shapegas.options import ReadOptions
from shapegas.synthetic import hands, photograph
from shapegas.tracing import trace

HEADER = ["picture", "Pillow's decoding, ms", "one more in a build, ms", "ratio"]
FEW, MANY = 8, 32  # photos in two builds, each with its report


def run():
    rows = [
        drawn("object as tall as the frame", (4000, 3000), 3400),
        drawn("the same, on its side", (3000, 4000), 3400, turned=True),
        drawn("the same, grainy", (3000, 4000), 3400, turned=True, grain=12),
        drawn("small object", (4000, 3000), 500),
    ]
    table([*HEADER, "file, MB", "mean error, % of the object's length"], rows)
    demo_hands()
    real()


def drawn(name, size, side, turned=False, grain=5):
    """A drawn hand in a square of `side` pixels, its ground cut or drawn out to fit the picture."""
    (hand,) = hands(1, size=min(side, 1500))
    square = np.asarray(Image.fromarray(photograph(hand)).resize((side, side)))
    corner = (np.array(size) - side) // 2
    x, y = ((np.arange(length) - start).clip(0, side - 1) for length, start in zip(size, corner))
    noise = np.random.default_rng(0).integers(0, grain, (*size[::-1], 1), np.uint8)
    image, exif = Image.fromarray(square[y][:, x] + noise), Image.Exif()
    if turned:
        image, exif[ExifTags.Base.Orientation] = image.transpose(Image.Transpose.ROTATE_90), 6
    true = (hand.outline + 0.5) * side / hand.size[0] - 0.5 + corner
    with tempfile.TemporaryDirectory() as folder:
        image.save(path := Path(folder) / "hand.jpg", quality=92, exif=exif)
        error = distances(true, read(path, ReadOptions())[0].curves[0].points).mean()
        megabytes = path.stat().st_size / 1e6
        return [name, *cost(path), megabytes, 100 * error / np.ptp(true, axis=0).max()]


def demo_hands():
    rows = []
    for seed, spread in enumerate((1.0, 0.5, 0.25, 0.1), start=10):
        gaps = []
        for number, hand in enumerate(hands(100, seed, spread=spread)):
            photo = Image.fromarray(photograph(hand, 100 * seed + number))
            photo.save(file := io.BytesIO(), "JPEG", quality=92)
            traced = trace(np.array(Image.open(file)))[0].curve.points
            gaps += [max(distances(*pair).max() for pair in permutations([traced, hand.outline]))]
        rows.append([spread, len(gaps), np.median(gaps), max(gaps)])
    table(["spread of the fingers", "photos", "greatest error, px: median", "worst"], rows)


def real():
    folder = data("images/many-objects")
    table(HEADER, [["beans.jpg", *cost(folder / "beans.jpg")]])
    counts = [
        [row["image"], row["objects"], len(read(folder / row["image"], ReadOptions(objects="all")))]
        for row in rows_of(folder / "counts.csv")
    ]
    table(["picture", "objects", "found"], counts)

    truth, errors = rows_of(data("images/hand-photos/truth.csv")), []
    for path in sorted(data("images/hand-photos").glob("*.jpg")):
        true = np.array([(r["x"], r["y"]) for r in truth if r["specimen"] == path.stem], float)
        (curve,) = read(path, ReadOptions())[0].curves
        errors += [
            *np.min([distances(true, line, False) for line in (curve.points, *curve.seams)], 0)
        ]
    header = ["hand-photos landmarks", "mean distance from outline or seam, px", "past 8 px"]
    table(header, [[len(errors), np.mean(errors), np.sum(np.array(errors) > 8)]])


def cost(path):
    def decode():
        with Image.open(path) as image:
            image.load()

    with tempfile.TemporaryDirectory() as folder:
        copies = [shutil.copy(path, Path(folder) / f"{n}.jpg") for n in range(MANY)]
        whole = partial(build, out=Path(folder) / "out", jobs=1)
        few, many = (seconds(partial(whole, copies[:count])) for count in (FEW, MANY))
    decoding, more = seconds(decode, 10), (many - few) / (MANY - FEW)
    return 1000 * decoding, 1000 * more, more / decoding


def distances(points, line, closed=True):
    return np.linalg.norm(
        points - at_indices(line, nearest_indices(line, points, closed), closed), axis=1
    )


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))

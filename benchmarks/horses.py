"""`convert` on photos of horses in fields, with no example, against the true masks."""

import time

import numpy as np
from PIL import Image

import shapegas
from benchmarks.clutter import overlap
from benchmarks.harness import data, table


def run():
    masks, start = data("images/horses/masks"), time.perf_counter()
    horses = shapegas.convert(data("images/horses/photos")).entries
    seconds = (time.perf_counter() - start) / len(horses)
    scores = [overlap(one.curve.points, Image.open(masks / f"{one.name}.png")) for one in horses]
    table(
        ("photos", "mean IoU", "worst", "seconds each"),
        [(len(horses), float(np.mean(scores)), float(min(scores)), seconds)],
    )

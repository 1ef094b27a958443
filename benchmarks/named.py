"""Named landmarks from 1, 5 and half of the photos: their error, and whether the checks hold."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

import shapegas
from benchmarks.harness import SHARED, data, table
from shapegas.formats import read_named_points

SETS = ("fly-wings", "bee-wings", "snails", "trilobites")
GOOD, LOST = 0.1, 0.25  # radii
HEADER = (
    *("set", "examples", "error, %", "cross-validated", "agreement", "variance ratio"),
    *("within 90% radius", "lost, check", "good, check", "network", "train, s", "fit, ms each"),
)


def run():
    table(HEADER, (row for name in SETS for row in rows_of(name)))
    _sizes()
    _strangers()


def rows_of(name, counts=(1, 5, None)):
    photos, truth = annotated(name)
    half = len(photos) // 2
    for count in counts:
        with tempfile.TemporaryDirectory() as out:
            times = [time.perf_counter()]
            trained = shapegas.train(photos[: count or half], _named(truth[: count or half]))
            times.append(time.perf_counter())
            study = shapegas.fit(trained, photos[half:], out, report=False)
            times.append(time.perf_counter())
            score = named_score(Path(out, "landmarks.csv"), name)
        misses, errors = _misses(study, truth[half:])
        accuracy, doubted = study.model.accuracy, np.array(study.doubts) != ""
        yield (
            *(name, count or half, score["error"]),
            100 * float(accuracy.errors.mean()) if len(accuracy.errors) else "",
            *(score["agreement"], score["variance_ratio"], float((misses < study.radii).mean())),
            *(f"{doubted[rows].sum()} of {rows.sum()}" for rows in (errors > LOST, errors < GOOD)),
            "yes" if accuracy.network else "no",
            *(np.diff(times) * [1, 1000 / len(errors)]).tolist(),
        )


def annotated(name):
    truth = read_named_points(data(f"photos/{name}/truth.csv"))
    return [data(f"photos/{name}/{one.name}.jpg") for one in truth], truth


def _sizes():
    """The same test on people's landmarks, and on those fitted from five examples."""
    photos, truth = annotated("bee-wings")
    groups, trained = data("photos/bee-wings/groups.csv"), shapegas.train(photos, _named(truth[:5]))
    people = shapegas.build(data("photos/bee-wings/truth.csv"), groups=groups, scale="mm_per_pixel")
    studies = {
        "people": people,
        "fit --scale": shapegas.fit(trained, photos, groups=groups, scale="mm_per_pixel"),
        "fit --division": shapegas.fit(trained, photos, groups=groups, division=0.05, unit="mm"),
    }
    rows = []
    for name, study in studies.items():
        shares = shapegas.compare(study, by="log_size+species").tables["anova"]["r2"][:2]
        scales = np.array([[s.scale or np.nan for s in one.specimens] for one in (study, people)])
        apart = np.abs(scales[0] / scales[1] - 1)[study.included]
        rows.append([name, *shares.tolist(), int(study.included.sum()), 100 * float(apart.max())])
    table(["bee wings", "R², size", "R², species", "in the test", "worst scale, %"], rows)


def _strangers():
    """Accurate fits that merely look unlike the examples should pass."""
    photos, truth = annotated("bee-wings")
    own = [n for n, one in enumerate(truth) if "_far_" in one.name][:5]
    others = [n for n, one in enumerate(truth) if "_far_" not in one.name][:20]
    trained = shapegas.train([photos[n] for n in own], _named(truth[n] for n in own))
    pictures = [np.array(Image.open(photos[n])) for n in others]
    changes = {
        "other species": (lambda p: p, lambda s, p: s),
        "and padded": (lambda p: np.pad(p, [(200, 200)] * 2 + [(0, 0)]), lambda s, p: s + 200),
        "and turned": (np.rot90, lambda s, p: s[:, ::-1] * [1, -1] + [0, p.shape[1] - 1]),
    }
    rows = []
    for name, (change, move) in changes.items():
        study = shapegas.fit(trained, list(map(change, pictures)))
        shapes = np.array([move(truth[n].landmarks, p) for n, p in zip(others, pictures)])
        errors, doubted = _misses(study, shapes)[1], np.array(study.doubts) != ""
        counts = (
            f"{doubted[some].sum()} of {some.sum()}" for some in (errors > LOST, errors < GOOD)
        )
        rows.append([name, 100 * float(np.median(errors)), *counts])
    table(["from five bees of one species", "median error, %", "lost, check", "good, check"], rows)


def _named(truth):
    return {one.name: one.named_points for one in truth}


def _misses(study, truth):
    """For each landmark in pixels, and for each specimen in radii."""
    shapes = np.array([getattr(one, "landmarks", one) for one in truth])
    misses = np.linalg.norm(study.landmarks - shapes, axis=2)
    return misses, misses.mean(axis=1) / np.sqrt(shapes.var(axis=1).sum(axis=1))


def named_score(landmarks, name):
    scorer = SHARED / "tools" / "score_photos.py"
    words = [sys.executable, scorer, "named", landmarks, data(f"photos/{name}")]
    return json.loads(subprocess.run(words, capture_output=True, check=True).stdout)

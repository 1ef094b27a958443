"""`build` on photos as people take them: is it right, and if not, does it say so?"""

import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import numpy as np

import shapegas
from benchmarks.harness import SHARED, data, table

PLAIN_YET_SCORED = ("fly-wings", "snails")
HEADER = ("set", "photos", "way", "seconds", "ok", "error", "lost", "lost, yet ok")


def run():
    folders = sorted(path for path in data("photos").iterdir() if path.is_dir())
    table(HEADER, [_built(folder) for folder in folders])
    table(HEADER, [_built(data(f"photos/{name}"), method="picture") for name in PLAIN_YET_SCORED])


def _built(folder, **options):
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        study = shapegas.build(folder, out, report=False, **options)
        seconds, model = round(time.perf_counter() - start), study.model
        ok = {name for name, doubt in zip(study.names, study.doubts) if not doubt}
        scores = _scores(Path(out, "landmarks.csv"), folder / "truth.csv", ok)
    way = "picture" if model.kind == "pictures" else "networks" if model.finder else "plain"
    way += "; cannot be trusted" * bool(study.problem)
    return folder.name, len(study.names), way, seconds, len(ok), *scores


def _scores(landmarks, truth, ok):
    if not truth.exists():
        return "", "", ""
    sys.path.append(str(SHARED / "tools"))
    scorer = import_module("score_photos")
    true = scorer.read(truth)
    errors = scorer.carried_errors(scorer.read(landmarks), true)
    lost = ~(errors <= scorer.LOST)
    return float(errors.mean()), int(lost.sum()), int(np.isin(list(true), list(ok))[lost].sum())

"""`build` on photos as people take them: is it right, and if not, does it say so?"""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

import numpy as np

import shapegas
from benchmarks.harness import SHARED, data, table


def run():
    rows = []
    for folder in sorted(path for path in data("photos").iterdir() if path.is_dir()):
        with tempfile.TemporaryDirectory() as out:
            study = shapegas.build(folder, out, report=False)
            ok = {name for name, doubt in zip(study.names, study.doubts) if not doubt}
            verdict = "cannot be trusted" if study.problem else "passes"
            scores = _scores(Path(out, "landmarks.csv"), folder / "truth.csv", ok)
        rows.append((folder.name, len(study.names), verdict, len(ok), *scores))
    table(("set", "photos", "the group", "ok", "error", "lost", "lost, yet ok"), rows)


def _scores(landmarks, truth, ok):
    if not truth.exists():
        return "", "", ""
    sys.path.append(str(SHARED / "tools"))
    scorer = import_module("score_photos")
    true = scorer.read(truth)
    errors = scorer.carried_errors(scorer.read(landmarks), true)
    lost = ~(errors <= scorer.LOST)
    return float(errors.mean()), int(lost.sum()), int(np.isin(list(true), list(ok))[lost].sum())

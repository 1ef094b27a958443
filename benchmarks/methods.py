"""Every landmarking method on the scored sets, and the time that `evaluate` takes."""

import tempfile
from functools import partial

import numpy as np

import shapegas
from benchmarks.harness import data, seconds, table
from benchmarks.inputs import SCORED, scored_outlines
from benchmarks.rivals import fdasrsf_seconds


def evaluated(name, out=None):
    folder = data(f"outlines/{name}")
    return shapegas.evaluate(folder / "outlines.csv", out, truth=folder / "truth.csv", jobs=1).table


def run():
    on_the_hands()
    tables = [evaluated(name) for name in SCORED]
    errors = np.array([one["transfer_error"] for one in tables]).T
    rows = np.c_[errors, np.exp(np.log(errors).mean(axis=1))]
    cells = [[name, *(f"{e:.1f}" for e in row)] for name, row in zip(tables[0]["method"], rows)]
    table(["method", *SCORED, "geometric mean"], cells)


def on_the_hands():
    figures, outlines = evaluated("hands"), list(scored_outlines("hands").values())
    table(list(figures), zip(*(column.tolist() for column in figures.values())))
    with tempfile.TemporaryDirectory() as out:
        ours = seconds(partial(evaluated, "hands", out), repeats=1)
    theirs = len(outlines) * fdasrsf_seconds(outlines)
    table(["on the 40 hands", "seconds"], [["evaluate, all methods", ours], ["fdasrsf", theirs]])

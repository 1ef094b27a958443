"""Each analysis of `compare` on 1,000 outlines, with 999 permutations, beside their `build`."""

import os
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import shapegas
from benchmarks.harness import seconds, table
from benchmarks.inputs import drawn_outlines

COUNT = 1000


def run():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])  # `compare` has no option for that
    try:
        _time_all()
    finally:
        os.sched_setaffinity(0, cores)


def _time_all():
    random, turns = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 300, endpoint=False)
    outlines = list(drawn_outlines(COUNT) * random.lognormal(0, 0.1, (COUNT, 1, 1)))
    building = seconds(partial(shapegas.build, outlines, jobs=1), 2)
    groups = {
        name: random.choice(list("abc"[:count]), COUNT) for name, count in (("a", 2), ("b", 3))
    }
    groups |= {f"x{number}": random.normal(size=COUNT) for number in range(16)}
    study = replace(
        shapegas.build(outlines), groups={k: tuple(map(str, v)) for k, v in groups.items()}
    )
    radii = (
        1
        + 0.2 * np.cos(3 * turns)
        + 0.2 * np.cos(turns)
        + random.normal(0, 0.01, (COUNT, 1)) * np.sin(2 * turns)
    )
    leaves = shapegas.build(
        list(np.dstack([radii * np.cos(turns), radii * np.sin(turns)])), mirror="never"
    )
    modules = {str(n): study.model.labels[36 * n :][:36] for n in range(4)}
    with tempfile.TemporaryDirectory() as folder:
        (tree := Path(folder, "tree.nwk")).write_text(_tree(study.names, random), encoding="utf-8")
        asked = {
            "two groups": {"by": "a"},
            "`log_size+a*b`, with slopes, pairs and axes": {"by": "log_size+a*b"},
            "the same, type III": {"by": "log_size+a*b", "ss": "III"},
            "a map": {"by": "a", "map": True},
            "trajectories of three steps": {"by": "a", "trajectories": "b"},
            "PLS with 16 columns": {"pls": "x*"},
            "PLS with another study": {"pls": leaves},
            "four modules": {"modules": modules},
            "a tree of 1,000 species, with a regression": {"by": "x0", "tree": tree},
            "measurements and 30 harmonics": {"measurements": True, "fourier": 30},
        }
        times = {
            name: seconds(partial(shapegas.compare, study, **own), 2) for name, own in asked.items()
        }
    times["symmetry of automatic landmarks"] = seconds(
        partial(shapegas.compare, leaves, pairs="auto"), 2
    )
    rows = [[name, own, own / building] for name, own in {"`build`": building, **times}.items()]
    table(["on one core", "seconds", "over `build`"], rows)


def _tree(names, random):
    clades = list(names)
    while len(clades) > 1:
        pair = [
            f"{clades.pop(random.integers(len(clades)))}:{random.uniform(0.1, 1)}" for _ in "ab"
        ]
        clades.append(f"({','.join(pair)})")
    return f"{clades[0]};"

"""Alignment and PCA beside ktch, and tests on shuffled labels."""

import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

import shapegas
from benchmarks.harness import peer, seconds, table
from shapegas import synthetic
from shapegas.alignment import learn_alignment
from shapegas.geometry.superimpose import best_rotation
from shapegas.models import principal_components


def run():
    beside_ktch()
    memory()
    shuffled(shapegas.build([hand.outline for hand in synthetic.hands(40)], jobs=1))


def drawn(count, landmarks, dimensions):
    random = np.random.default_rng(0)
    mean, *modes = random.normal(size=(6, landmarks, dimensions))
    shapes = mean + np.tensordot(random.normal(0, 0.05, (count, 5)), modes, 1)
    turns = best_rotation(np.eye(dimensions), random.normal(size=(count, dimensions, dimensions)))
    return random.normal(shapes, 0.02) @ turns


def model(shapes):
    return principal_components(learn_alignment(shapes).apply(shapes))[0]


def beside_ktch():
    sets = [drawn(1000, 100, 2), drawn(1000, 500, 3)]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{number}.npy" for number in range(len(sets))]
        for path, shapes in zip(paths, sets):
            np.save(path, shapes)
        theirs = peer("ktch_gpa", ["ktch", "scikit-learn"], *paths)
    rows = []
    for shapes, (time, share) in zip(sets, theirs):
        ours = seconds(partial(model, shapes))
        rows.append([shapes.shape, ours, time, time / ours, model(shapes).shares[0], share])
    table(["shapes", "shapegas, s", "ktch, s", "ratio", "PC1 share", "ktch's"], rows)


def memory():
    rows = []
    for size in [(100_000, 144, 2), (50, 10_000, 3)]:
        shapes = drawn(*size)
        tracemalloc.start()
        time = seconds(partial(model, shapes), repeats=1)
        rows.append([size, time, tracemalloc.get_traced_memory()[1] / shapes.nbytes])
        tracemalloc.stop()
    table(["shapes", "s", "peak memory, in copies of the input"], rows)


def shuffled(study, rounds=400):
    random = np.random.default_rng(0)
    results = []
    for seed in range(rounds):
        groups = {"g": random.permutation(["a", "b"] * 20)}
        found = shapegas.compare(study, groups=groups, permutations=199, seed=seed).tables
        p = found["anova"]["p"][0], found["pairwise"]["disparity_p"][0]
        results.append([*p, found["confusion"]["correct"].mean()])
    anova, disparity, accuracy = np.transpose(results)
    levels = (0.01, 0.05, 0.25, 0.5, 0.75)
    tests = {"ANOVA": anova, "disparity": disparity}
    rows = [[name, *(np.mean(p <= level) for level in levels)] for name, p in tests.items()]
    table(["shuffled labels", *(f"p <= {level}" for level in levels)], rows)
    table(["accuracy", "chance"], [[accuracy.mean(), 0.5]])

"""Processor time beside the fastest peers, on one core and in one run."""

import os
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

import shapegas
from benchmarks import rivals
from benchmarks.clutter import annotated_images
from benchmarks.harness import data, seconds, table
from benchmarks.inputs import drawn_outlines, scored_outlines, write_outlines
from benchmarks.named import annotated

RATIO = "times as fast"


def run():
    outlines()
    with mock.patch.dict(os.environ, SHAPEGAS_WEIGHTS="none"):
        photos()
        clutter()
    bones()


def one_more(work, few, many):
    """The seconds that a further specimen adds."""
    return (seconds(partial(work, many)) - seconds(partial(work, few))) / (len(many) - len(few))


def outlines():
    """From arrays to a study; and from a table to all the files of results, with the report."""
    groups = {"drawn hands": drawn_outlines(120)}
    for name in ("heart-shadows", "grape-halves", "coca-leaves"):
        groups[name] = list(scored_outlines(name).values())
    rows = []
    for name, group in groups.items():
        theirs, build = rivals.fdasrsf_seconds(group), partial(shapegas.build, jobs=1)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "outlines.csv")
            file = (
                write_outlines(file, group)
                if name == "drawn hands"
                else data(f"outlines/{name}/outlines.csv")
            )
            filed = seconds(partial(build, file, Path(folder, "out"))) / len(group)
        whole = seconds(partial(build, list(group))) / len(group)
        more = one_more(build, list(group) * 4, list(group) * 20)
        ours = (value for own in (whole, filed, more) for value in (1000 * own, theirs / own))
        rows.append((name, 1000 * theirs, *ours))
    header = ("whole build, ms", RATIO, "with files and report", RATIO, "one more", RATIO)
    table(("120 outlines", "fdasrsf, ms", *header), rows)


def photos(sets=("fly-wings", "bee-wings", "snails")):
    """Both learn from half of the photos, and read the others from their files."""
    rows = []
    for name in sets:
        files, truth = annotated(name)
        half = len(files) // 2
        theirs = rivals.dlib(name, files, [one.landmarks for one in truth])
        examples = {one.name: one.named_points for one in truth[:half]}
        train = partial(shapegas.train, files[:half], examples, jobs=1)
        fit = partial(shapegas.fit, train(), jobs=1)
        tested = [{f"{n}": f for n, f in enumerate(files[half:] * times)} for times in (1, 5)]
        more, trained = one_more(fit, *tested), seconds(train, 1)
        fitting = (1000 * theirs["fit"], 1000 * more, theirs["fit"] / more)
        rows.append((name, *fitting, theirs["train"], trained, theirs["train"] / trained))
    table(
        ("one more photo", "dlib, ms", "fit, ms", RATIO, "dlib learns, s", "train, s", RATIO), rows
    )


def clutter():
    """Both learn from three people's hands. menpofit is given the box, and shapegas searches."""
    files, shapes = annotated_images("hand-photos")
    theirs = rivals.menpofit(files, shapes, np.arange(40) >= 30, "igo")
    train = partial(shapegas.train, files[:30], shapes[:30], jobs=1)
    fit = partial(shapegas.fit, train(), files[30:], jobs=1)
    times = {"train": seconds(train, 1), "fit": seconds(fit) / 10}
    rows = [(job, theirs[job], ours, theirs[job] / ours) for job, ours in times.items()]
    table(("hands", "menpofit, s", "shapegas, s", RATIO), rows)


def bones():
    """GIAS3 gets points in the right pose. shapegas reads the file, and finds pose and side."""
    rows = []
    for name in ("femora", "hip-bones"):
        files, theirs = sorted(data(f"surfaces/{name}/meshes").iterdir()), rivals.gias3(name, 6)[2]
        build = partial(shapegas.build, files, jobs=1)
        more = one_more(partial(shapegas.apply, build().model, jobs=1), files[:4], files)
        whole = seconds(build, 1) / len(files)
        rows.append((name, 1000 * theirs, 1000 * whole, theirs / whole, 1000 * more, theirs / more))
    table(("a bone", "GIAS3, ms", "whole build, ms", RATIO, "one more in apply, ms", RATIO), rows)

"""The strongest peers' errors, by the scorers that judge shapegas. This takes over an hour."""

import tempfile
from pathlib import Path

import numpy as np

import shapegas
from benchmarks import rivals
from benchmarks.clutter import annotated_images, errors_of, overlap
from benchmarks.harness import data, score, table
from benchmarks.inputs import SCORED, scored_outlines
from benchmarks.named import SETS, annotated, named_score
from benchmarks.surfaces import scored
from shapegas.synthetic.camera import silhouette


def run():
    outlines()
    photos()
    clutter()
    bones()


def outlines(sets=SCORED):
    rows = []
    for name in sets:
        given = scored_outlines(name)
        both, unturned = (rivals.fdasrsf(list(given.values()), sides) for sides in (2, 0))
        closer = [max(sides, key=lambda one: one["likeness"]) for sides in both]
        ways = [sides[0] for sides in both], closer, [sides[0] for sides in unturned]
        errors = [_transfer_error(name, given, matches) for matches in ways]
        rows.append((name, *errors, min(errors)))
    means = np.exp(np.log([row[1:] for row in rows]).mean(axis=0)).tolist()
    header = ("fdasrsf", "one side", "the closer of both sides", "not turned", "its best")
    table(header, [*rows, ("geometric mean", *means)])


def _transfer_error(name, specimens, matches):
    with tempfile.TemporaryDirectory() as folder:
        file = _written(folder, specimens, [one["landmarks"] for one in matches])
        return score("score_outlines", file, data(f"outlines/{name}"))["transfer_error"]


def photos():
    rows = []
    for name in SETS:
        files, truth = annotated(name)
        found = rivals.dlib(name, files, [one.landmarks for one in truth])
        names = [one.name for one in truth[len(truth) // 2 :]]
        with tempfile.TemporaryDirectory() as folder:
            figures = named_score(_written(folder, names, found["shapes"], truth[0].labels), name)
        rows.append((name, figures["error"], figures["agreement"], found["train"]))
    table(("dlib, from half and the true box", "error, %", "agreement", "train, s"), rows)


def clutter():
    rows = []
    for feature in ("no_op", "igo", "double_igo"):
        hands, teeth = annotated_images("hand-photos"), annotated_images("incisors")
        errors = errors_of(_held_out(*hands, 4, feature), hands[1])
        pairs = zip(_held_out(*teeth, 7, feature), teeth[1])
        overlaps = [overlap(found, silhouette(true, (1600, 900))) for found, true in pairs]
        rows.append((feature, float(errors.mean()), float(np.mean(overlaps))))
    table(("menpofit, from the true box", "hands, %", "incisors, IoU"), rows)


def bones():
    rows = []
    for name in ("femora", "hip-bones"):
        names, landmarks, _ = rivals.gias3(name)
        rows.append((name, scored(names, landmarks, data(f"surfaces/{name}"))["transfer_error"]))
    table(("GIAS3, told the pose and the side", "transfer error"), rows)


def _held_out(files, shapes, folds, feature):
    numbers = np.arange(len(files))
    folds = (np.isin(numbers, fold) for fold in np.split(numbers, folds))
    return np.concatenate([rivals.menpofit(files, shapes, f, feature)["shapes"] for f in folds])


def _written(folder, names, shapes, labels=()):
    specimens = [
        shapegas.Specimen(name, landmarks=np.array(shape, float), labels=labels)
        for name, shape in zip(names, shapes)
    ]
    shapegas.formats.write_specimens(file := Path(folder, "landmarks.csv"), specimens)
    return file

"""`train` and `fit` on photos that they were not trained on."""

import os
from unittest import mock

import numpy as np
from PIL import Image

import shapegas
from benchmarks.harness import data, table
from shapegas.formats import read_named_points
from shapegas.synthetic.camera import silhouette
from shapegas.synthetic.heart import short_axis

METHODS = ("both", "aam", "asm")


def run():
    with mock.patch.dict(os.environ, SHAPEGAS_WEIGHTS="none"):
        _without_networks()
    _with_networks()


def _with_networks():
    """Where `train` finds them better. On the hands it does not try them."""
    teeth, (horses, masks) = annotated_images("incisors"), _horses()
    found = np.concatenate([s.landmarks for s in next(_held_out(*teeth, 7, METHODS[:1]))])
    tooth = [overlap(a, silhouette(b, (1600, 900))) for a, b in zip(found, teeth[1])]
    fitted = shapegas.fit(shapegas.train(horses[:70], shapegas.build(masks[:70])), horses[70:])
    horse = [overlap(a, Image.open(b)) for a, b in zip(fitted.landmarks, masks[70:])]
    table(["with networks: horses, IoU", "incisors, IoU"], [[np.mean(horse), np.mean(tooth)]])


def _horses():
    folder = data("images/horses")
    return sorted(folder.glob("photos/*.jpg")), sorted(folder.glob("masks/*.png"))


def _without_networks():
    hands, teeth = annotated_images("hand-photos"), annotated_images("incisors")
    horses, masks = _horses()
    from_masks = shapegas.train(horses[:70], shapegas.build(masks[:70]))
    rows = []
    for method, *studies in zip(METHODS, _held_out(*hands, 4), _held_out(*teeth, 7)):
        errors = errors_of(np.concatenate([study.landmarks for study in studies[0]]), hands[1])
        found = np.concatenate([study.landmarks for study in studies[1]])
        tooth = [overlap(a, silhouette(b, (1600, 900))) for a, b in zip(found, teeth[1])]
        fitted = shapegas.fit(from_masks, horses[70:], method=method)
        horse = [overlap(a, Image.open(b)) for a, b in zip(fitted.landmarks, masks[70:])]
        doubted = sum(bool(d) for s in (*studies[0], *studies[1], fitted) for d in s.doubts)
        rows.append([method, errors.mean(), errors.max(), np.mean(horse), np.mean(tooth), doubted])
    table(
        ["method", "hands, %", "worst hand", "horses, IoU", "incisors, IoU", "doubted of 84"], rows
    )
    _absent(
        [shapegas.train(*hands), shapegas.train(*teeth), from_masks], [hands[0], teeth[0], horses]
    )
    _texture(*hands)
    _neighbours(*teeth)
    _hearts()


def _absent(models, sets):
    rows = []
    for name, model, own in zip(("hands", "incisors", "horses"), models, sets):
        others = [photo for photos in sets if photos is not own for photo in photos[:5]]
        rows.append([name, sum(map(bool, shapegas.fit(model, others).doubts))])
    table(["model", "doubted, of 10 photos of other things"], rows)


def _texture(photos, shapes):
    from shapegas.geometry.curves import at_indices

    gold = shapegas.fit(shapegas.train(photos[:1], shapes[:1]), photos[1:])
    errors, random = errors_of(gold.landmarks, shapes[1:]), np.random.default_rng(0)
    slid = np.array([at_indices(s, np.arange(56) + random.normal(0, 0.3), False) for s in shapes])
    refined = [shapegas.train(photos, given, refine=True).landmarks for given in (slid, shapes)]
    table(
        ["gold: mean, %", "median", "slid", "then refined", "true, then refined"],
        [
            [
                errors.mean(),
                np.median(errors),
                *(errors_of(s, shapes).mean() for s in (slid, *refined)),
            ]
        ],
    )


def _neighbours(photos, shapes):
    """Fits that were sent to the tooth on either side, and stayed there."""
    doubted = []
    for fold in np.split(np.arange(len(photos)), 7):
        model = shapegas.train(list(np.delete(photos, fold)), np.delete(shapes, fold, axis=0))
        for side in (-1, 1):
            beside = shapes[fold] + side * np.ptp(shapes[fold], axis=1, keepdims=True) * [1, 0]
            boxes = {photos[n].stem: [*s.min(axis=0), *s.max(axis=0)] for n, s in zip(fold, beside)}
            study = shapegas.fit(model, [photos[n] for n in fold], box=boxes)
            doubted += list(study.quality[errors_of(study.landmarks, shapes[fold]) > 30] < 0.5)
    table(["fits on a neighbouring tooth", "doubted"], [[len(doubted), int(sum(doubted))]])


def _hearts():
    rows = []
    for name, faint in (("clear", False), ("small and faint", True)):
        scores = []
        for count in (7, 9, 12):
            photos, shapes = zip(*(short_axis(100 * count + n, faint) for n in range(count + 10)))
            model = shapegas.train(list(photos[:count]), np.array(shapes[:count]))
            found, truth = shapegas.fit(model, photos[count:]).landmarks, np.array(shapes[count:])
            walls = zip(found.reshape(-1, 33, 2), truth.reshape(-1, 33, 2))
            overlaps = np.reshape(
                [overlap(a, silhouette(b, (256, 256))) for a, b in walls], (-1, 2)
            )
            scores += zip(errors_of(found, truth), *overlaps.T)
        rows.append([name, *np.mean(scores, axis=0), np.max(scores, axis=0)[0]])
    table(["drawn hearts", "error, %", "inner wall, IoU", "outer wall, IoU", "worst, %"], rows)


def annotated_images(name):
    folder = data(f"images/{name}")
    truth = read_named_points(folder / "truth.csv")
    return [folder / f"{one.name}.jpg" for one in truth], np.array([one.landmarks for one in truth])


def _held_out(photos, shapes, folds, methods=METHODS):
    """For each method, the study of each fold."""
    studies = []
    for fold in np.split(np.arange(len(photos)), folds):
        model = shapegas.train(list(np.delete(photos, fold)), np.delete(shapes, fold, axis=0))
        studies.append([shapegas.fit(model, [photos[n] for n in fold], method=m) for m in methods])
    return zip(*studies)


def errors_of(found, truth):
    radii = np.sqrt(truth.var(axis=1).sum(axis=1))
    return 100 * np.linalg.norm(found - truth, axis=2).mean(axis=1) / radii


def overlap(shape, mask):
    found, true = (np.asarray(m.convert("L")) > 127 for m in (silhouette(shape, mask.size), mask))
    return (found & true).sum() / (found | true).sum()

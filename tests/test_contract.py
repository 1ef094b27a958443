"""What every landmarker promises, whatever it takes."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from shapegas import Curve, Frame, Picture, Specimen, synthetic
from shapegas.formats.common.points import moved
from shapegas.landmarking.group import learn_landmarker, place_one
from shapegas.landmarking.methods import LANDMARKERS
from shapegas.options import LandmarkOptions
from shapegas.records import from_tree, to_tree
from shapegas.results.archive import reading_archive, write_archive
from shapegas.runtime.workers import SERIAL

HANDS = synthetic.hands(7, size=200)
ROWS = [(kind, method) for kind, methods in LANDMARKERS.items() for method in methods]
SETTLE_THE_SIDE = [(kind, method) for kind, method in ROWS if method in ("", "elastic", "picture")]
each_landmarker = pytest.mark.parametrize(("kind", "method"), ROWS)


@pytest.fixture(autouse=True)
def networks_for_pictures(request, kind):
    if kind == "pictures":
        request.getfixturevalue("networks")


@cache
def group(kind):
    if kind == "surfaces":
        bones = synthetic.bones(4, left=0)
        return [Specimen(str(n), surface=bone.surface) for n, bone in enumerate(bones)]
    specimens = []
    for number, hand in enumerate(HANDS):
        outline = Specimen(str(number), curves=(Curve(hand.outline),))
        points = Specimen(str(number), landmarks=hand.landmarks, labels=hand.labels)
        picture = Picture.of(synthetic.photograph(hand, number))
        by_kind = {
            "outlines": outline,
            "landmarks": points,
            "examples": replace(points, picture=picture, frame=Frame.Y_DOWN),
            "pictures": Specimen(str(number), picture=picture, frame=Frame.Y_DOWN),
            "parts": Specimen(str(number), parts={"edge": outline, "joints": points}),
        }
        specimens.append(by_kind[kind])
    return specimens


def learn(kind, method, specimens):
    options = LandmarkOptions(method or "elastic", landmarks=32)
    return learn_landmarker(kind, specimens, options, SERIAL)


@cache
def learned(kind, method):
    return learn(kind, method, group(kind)[:-1])


def new(kind, scale=1, mirror=False):
    """A specimen that was not learned from; and what takes its points to where they now are."""
    specimen = group(kind)[-1]
    if kind in ("examples", "pictures"):
        pixels = specimen.picture.array.repeat(scale, 0).repeat(scale, 1)
        picture = Picture.of(pixels[:, ::-1] if mirror else pixels)
        factors, shift = [-scale if mirror else scale, scale], [200 * scale * mirror, 0]
        specimen = replace(specimen, landmarks=None, labels=(), picture=picture)
        return specimen, lambda points: (points + 0.5) * factors + shift - 0.5

    def move(points):
        return points * scale * np.where(np.arange(points.shape[1]) < mirror, -1, 1) + 10

    parts = {name: moved(part, move) for name, part in specimen.parts.items()}
    return replace(moved(specimen, move), parts=parts), move


def error(found, expected):
    return np.linalg.norm(found - expected, axis=1).mean() / np.sqrt(expected.var(axis=0).sum())


@each_landmarker
def test_it_places_its_layout_on_a_new_specimen(kind, method):
    landmarker = learned(kind, method)
    placement, layout = place_one(landmarker, new(kind)[0]), landmarker.layout
    assert len(placement.landmarks) == len(set(layout.labels)) == len(layout.labels)
    assert np.isfinite(placement.landmarks).all() and 0 <= placement.quality <= 1
    assert max(layout.links.max(initial=0), layout.faces.max(initial=0)) < len(layout.labels)
    assert placement.is_sound and not placement.mirrored


@each_landmarker
def test_it_is_the_same_after_it_has_been_stored(kind, method, tmp_path):
    landmarker = learned(kind, method)
    write_archive(tmp_path / "stored.npz", to_tree(landmarker))
    with reading_archive(tmp_path / "stored.npz", "model") as tree:
        stored = from_tree(type(landmarker), tree)
    before, after = (place_one(one, new(kind)[0]) for one in (landmarker, stored))
    np.testing.assert_allclose(after.landmarks, before.landmarks, atol=1e-4)
    assert after.quality == pytest.approx(before.quality, abs=1e-5)


@each_landmarker
def test_the_order_of_the_group_does_not_matter(kind, method):
    backwards = learn(kind, method, group(kind)[-2::-1])
    first, second = (place_one(one, new(kind)[0]) for one in (learned(kind, method), backwards))
    assert error(second.landmarks, first.landmarks) < 1e-3


@each_landmarker
def test_landmarks_move_and_grow_with_the_specimen(kind, method):
    (small, _), (large, move) = new(kind), new(kind, scale=2)
    back = new(kind)[1](np.zeros((1, 3 if kind == "surfaces" else 2)))
    first, second = (place_one(learned(kind, method), one).landmarks for one in (small, large))
    assert error(second, move(first - back)) < 0.03


@pytest.mark.parametrize(("kind", "method"), SETTLE_THE_SIDE)
def test_a_side_that_is_settled_is_obeyed(kind, method):
    (plain, shift), (flipped, move) = new(kind), new(kind, mirror=True)
    back = shift(np.zeros((1, 3 if kind == "surfaces" else 2)))
    first = place_one(learned(kind, method), plain)
    second = place_one(learned(kind, method), replace(flipped, mirrored=True))
    assert second.mirrored and error(second.landmarks, move(first.landmarks - back)) < 0.03
    assert not place_one(learned(kind, method), replace(flipped, mirrored=False)).mirrored

import numpy as np
import pytest
from scipy import ndimage
from tracing.scenes import X, Y, blob, cover, gap, photo

from shapegas.options import ReadOptions
from shapegas.tracing import trace
from shapegas.tracing.morphology import connected_components, fill_holes

ALL = ReadOptions(objects="all")
CENTRES = [(40, 45), (100, 38), (160, 48), (45, 120), (73, 124), (101, 119), (40, 190), (110, 195)]
SEEDS = [blob(centre, (15.5, 18), lobes=0) for centre in CENTRES]
CARD = (abs(X - 255) < 45) & (abs(Y - 70) < 50)
SQUARE = (abs(X - 250) < 15) & (abs(Y - 190) < 15)
DUST = np.hypot(X % 50 - 25, Y - 225) < 2
TRAY = photo(np.max([cover(*SEEDS), CARD, SQUARE, DUST], axis=0), (150, 90, 30), shadow=0.15)


def centres(found):
    return np.array([one.curve.points.mean(axis=0) for one in found])


def test_seeds_are_parted_and_in_reading_order_without_card_square_or_dust():
    assert centres(trace(TRAY, ALL)) == pytest.approx(np.array(CENTRES), abs=1)


def test_a_least_size_takes_the_place_of_the_rule_for_dust():
    assert len(trace(TRAY, ReadOptions(objects="all", min_size=6))) == len(SEEDS) + 6


def test_the_largest_is_neither_the_card_nor_a_clump_and_says_that_it_has_peers():
    (found,) = trace(TRAY)
    assert min(gap(found.curve.points, seed) for seed in SEEDS) < 2
    assert "largest of 8 similar objects" in found.notes[-1]


@pytest.mark.parametrize("share", [0, 0.2, 0.4, 0.6, 0.9, 1])
def test_pieces_and_holes_are_those_that_scipy_finds(share):
    mask = np.random.default_rng(0).random((90, 61)) < share
    labels, areas = connected_components(mask)
    assert np.array_equal(labels, ndimage.label(mask, np.ones((3, 3)))[0])
    assert np.array_equal(areas, np.bincount(labels[mask], minlength=1))
    assert np.array_equal(fill_holes(mask), ndimage.binary_fill_holes(mask))


def test_a_lone_object_has_no_note():
    assert trace(photo(np.maximum(cover(blob()), DUST), (150, 90, 30)))[0].notes == ()


def test_rectangles_are_specimens_where_there_is_nothing_else():
    assert len(trace(photo(np.max([CARD, SQUARE], axis=0) * 1.0, (150, 90, 30)), ALL)) == 2


def test_waisted_objects_are_not_parted():
    def peanut(x, y, apart):
        return [blob((x + side * apart, y), (22, 22), lobes=0) for side in (-1, 1)]

    mask = cover(*peanut(70, 60, 10), *peanut(200, 60, 10), *peanut(130, 170, 16)) > 0.5
    assert len(trace(mask, ALL)) == 3


@pytest.mark.parametrize("dtype", ["u1", "u2", "i4", "f4"])
def test_labels_part_what_touches(dtype):
    whole = cover(blob()) > 0.5
    labels = (whole * np.where(X < 130, 9, 2)).astype(dtype)
    assert [one.notes for one in trace(labels, ALL)] == [("label 9",), ("label 2",)]
    assert trace(labels)[0].curve.points[:, 0].min() == pytest.approx(129.5, abs=0.1)
    assert trace(labels, ReadOptions(label=9))[0].curve.points[:, 0].max() == pytest.approx(
        129.5, abs=0.1
    )

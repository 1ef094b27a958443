import numpy as np
import pytest

from shapegas.landmarking.appearance.outlines import curves, find_links, insideness

RING = np.exp(2j * np.pi * np.arange(20) / 20)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        (RING, [(0, 0)]),
        (RING[:12], [(0, 11)]),
        (np.r_[RING, RING[0]], [(0, 0)]),
        (np.r_[RING, 0.8 * RING], [(0, 0), (20, 20)]),
        (np.r_[0.5 * RING, RING[::-1]], [(0, 0), (20, 20)]),
        (np.r_[RING[:12], 5 + RING], [(0, 11), (12, 12)]),
        (np.roll(RING.real + 0.05j * RING.imag, 5), [(0, 0)]),
        (RING[np.arange(20) * 7 % 20], []),
    ],
    ids=["closed", "open", "repeated", "thin wall", "walls", "apart", "narrow", "scattered"],
)
def test_outlines_are_read_from_the_mean(points, expected):
    links = find_links(points, [str(n) for n in range(len(points))])
    assert [(curve[0], curve[-1]) for curve in curves(links)] == expected


def test_labels_part_curves_that_meet():
    labels = [f"{side}-{n}" for side in ("upper", "lower") for n in range(10)]
    assert [(c[0], c[-1]) for c in curves(find_links(RING, labels))] == [(0, 9), (10, 19)]


def test_an_inner_wall_makes_a_hole():
    walls = np.r_[RING, 0.5 * RING]
    inside = insideness(walls, find_links(walls, ["0"] * 40), np.array([0, 0.75j, 1.5]), 0.02)
    assert inside == pytest.approx([0, 1, 0], abs=0.01)

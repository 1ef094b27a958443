import csv

import numpy as np
from tracing.scenes import distances

from shapegas.formats.images import read
from shapegas.geometry.curves import arc_lengths, signed_area
from shapegas.options import ReadOptions


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_objects_are_counted(data):
    folder = data / "images/many-objects"
    for row in rows(folder / "counts.csv"):
        assert len(read(folder / row["image"], ReadOptions(objects="all"))) == int(row["objects"])


def test_every_label_is_a_nucleus(data):
    assert (
        len(read(data / "images/cells/labels/nuclei-labels.tif", ReadOptions(objects="all"))) == 125
    )


def test_otoliths_are_whole_and_not_ragged(data):
    for path in (data / "images/otoliths").glob("*.jpg"):
        points = read(path, ReadOptions())[0].curves[0].points
        area = signed_area(points)
        assert 0.6 < area / np.ptp(points, axis=0).prod() < 0.8, path.name
        assert arc_lengths(points)[-1] ** 2 / area < 33, path.name


def test_landmarks_of_hands_lie_on_the_outline_or_on_a_seam(data):
    truth = rows(data / "images/hand-photos/truth.csv")
    for path in (data / "images/hand-photos").glob("*.jpg"):
        true = np.array(
            [(row["x"], row["y"]) for row in truth if row["specimen"] == path.stem], float
        )
        (curve,) = read(path, ReadOptions())[0].curves
        off = np.min(
            [distances(true, line, closed=False) for line in (curve.points, *curve.seams)], axis=0
        )
        assert np.quantile(off, 0.95) < 6, path.name

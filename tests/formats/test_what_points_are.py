"""Identity comes from labels, and what a file leaves open is decided from evidence or asked."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import shapegas
from shapegas import ShapegasError
from shapegas.formats import read_inputs

AROUND = np.array([(0, 0), (30, -4), (75, 2), (90, 30), (50, 45), (38, 25), (5, 33)], float)
ACROSS = AROUND[[0, 3, 1, 6, 2, 4, 5]]
IN_SPACE = np.column_stack([AROUND, [0, 9, 3, 15, 6, 20, 1]])


def group(mean, count=6):
    return (np.random.default_rng(0).normal(mean, 0.5, (count, *mean.shape)) + 100).round(3)


def table(header, shapes, skip=()):
    rows = [
        ",".join(map(str, [f"s{n}", k, *point]))
        for n, shape in enumerate(shapes)
        for k, point in enumerate(shape)
        if (n, k) not in skip
    ]
    return "\n".join([header, *rows])


@pytest.mark.parametrize("mean", [ACROSS, IN_SPACE])
def test_points_that_cannot_be_an_outline_are_landmarks(file, mean):
    header = "specimen_id,coord_id,x,y" + ",z" * (mean is IN_SPACE)
    study = shapegas.build(file("a.csv", table(header, group(mean), skip=[(0, 2)])))
    assert "taken for landmarks" in " ".join(study.remarks)
    assert np.argwhere(study.estimated).tolist() == [[0, 2]]
    assert_allclose(study.landmarks[1:], group(mean)[1:])


def test_a_few_points_in_a_ring_are_asked_about(file, tmp_path):
    path = file("a.csv", table("Label,Area,X,Y", group(AROUND)))
    for number, shape in enumerate(group(AROUND)):
        file(f"each/{number}.txt", "\n".join(f"{x} {y}" for x, y in shape))
    for source in (path, tmp_path / "each"):
        with pytest.raises(ShapegasError, match="--points landmarks or --points outline"):
            shapegas.build(source)
        assert_allclose(shapegas.build(source, points="landmarks").landmarks, group(AROUND))
    shapegas.convert(path, tmp_path / "outlines.csv", points="outline")
    assert shapegas.build(tmp_path / "outlines.csv").landmarks.shape == (6, 144, 2)


def test_a_smooth_line_of_few_points_is_an_outline(file):
    turns = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    ellipses = group(np.column_stack([90 * np.cos(turns), 40 * np.sin(turns)]))
    assert all(e.curves for e in read_inputs(file("a.csv", table("id,n,x,y", ellipses))).entries)


def test_unknown_numbers_are_not_coordinates(read, refusal):
    def text(rows):
        return "\n".join(",".join(map(str, row)) for row in rows)

    random = np.random.default_rng(0)
    assert "--points landmarks" in refusal("a.csv", text(random.random((9, 8))))
    measured = random.normal([3, 900, 20, 1, 70, 5, 12, 40], [0.2, 90, 1, 0.1, 4, 1, 1, 3], (9, 8))
    assert "--points landmarks" in refusal("a.csv", text(measured))
    assert len(read("a.csv", text(measured), points="landmarks")) == 9
    assert_allclose(
        read("a.csv", text(group(AROUND).reshape(6, -1)))[1].landmarks, group(AROUND)[1]
    )


def test_a_curve_beside_landmarks_that_are_not_on_it_is_semilandmarks(file):
    def record(shape):
        rows = [f"{x} {y}" for x, y in shape]
        return "\n".join(["LM=4", *rows[3:], "CURVES=1", "POINTS=3", *rows[:3], ""])

    study = shapegas.build(file("a.tps", "".join(map(record, group(AROUND)))))
    assert_allclose(study.landmarks, np.roll(group(AROUND), -3, axis=1))


def markups(file, lists):
    for number, points in enumerate(lists):
        controls = [{"label": label, "position": list(at)} for label, at in points]
        document = {"markups": [{"type": "Fiducial", "controlPoints": controls}]}
        path = file(f"lists/s{number}.mrk.json", json.dumps(document))
    return path.parent


def test_a_users_labels_are_kept_and_matched(file):
    labels = ("L-1", "L-2", "L-3", "R-1", "R-2", "R-3", "M-1")
    lists = [list(zip(labels, shape)) for shape in group(IN_SPACE)]
    lists[2].reverse()
    study = shapegas.build(markups(file, lists))
    assert study.model.labels == labels and study.specimens[0].unit == "mm"
    assert_allclose(study.landmarks, group(IN_SPACE))


@pytest.mark.parametrize(
    ("numbers", "rows", "gaps"),
    [
        ([1, 2, 4, 5, 6, 7], [0, 1, 3, 4, 5, 6], [2]),
        ([1, 2, 3, 4, 5, 6], [0, 1, 2, 3, 4, 5], [6]),
        ([1, 2, 4, 5, 6, 7, 8], [0, 1, 3, 4, 5, 6, 2], []),  # placed again at the end
        ([1, 2, 4, 5, 6, 7, 8], [0, 1, 2, 3, 4, 5, 6], []),  # placed again at once
    ],
)
def test_a_point_that_was_deleted_in_slicer_shifts_no_other(file, numbers, rows, gaps):
    shapes = group(IN_SPACE)
    lists = [[(f"s{n}-{k + 1}", at) for k, at in enumerate(one)] for n, one in enumerate(shapes)]
    lists[0] = [(f"s0-{number}", shapes[0, row]) for number, row in zip(numbers, rows)]
    study = shapegas.build(markups(file, lists))
    assert np.flatnonzero(study.estimated).tolist() == gaps
    assert_allclose(study.landmarks[~study.estimated], shapes[~study.estimated])


def test_the_user_settles_the_frame_of_a_table(file, tmp_path):
    path = file("a.csv", table("specimen,landmark,x,y,z", group(IN_SPACE)))
    shapegas.convert(path, tmp_path / "out" / "{name}.particles", frame="RAS")
    assert_allclose(np.loadtxt(tmp_path / "out" / "s0.particles"), group(IN_SPACE)[0] * [-1, -1, 1])

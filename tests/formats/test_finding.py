import json

import numpy as np
import pytest

import shapegas
from shapegas import Curve, Frame, ShapegasError, Specimen
from shapegas.formats import find_pictures, in_frame, read_inputs

XY = "0 0\n9 0\n0 5\n"


def names(inputs):
    return [entry.name for entry in read_inputs(inputs).entries]


def test_named_files_keep_their_order_and_folders_count_naturally(file, tmp_path):
    paths = [file(f"my [new] 葉/leaf{n}.txt", XY) for n in (10, 2, 1)]
    assert names([*paths, paths[0]]) == ["leaf10", "leaf2", "leaf1"]
    assert names(paths[0].parent) == ["leaf1", "leaf2", "leaf10"]
    assert names(paths[0].parent / "leaf?.txt") == ["leaf1", "leaf2"]
    assert names(tmp_path / "**" / "*0.txt") == ["leaf10"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent.csv", "no such file"), ("*.png", "no file matches"), ("", "holds no")],
)
def test_a_wrong_path_is_an_error_at_once(tmp_path, name, cause):
    with pytest.raises(ShapegasError, match=cause):
        read_inputs(tmp_path / name)


def test_one_bad_file_does_not_stop_the_rest(file, tmp_path):
    for name, text in {"a.txt": XY, "b.txt": "", "c.txt": XY, "README.txt": "Some leaves"}.items():
        file(name, text)
    a, b, c = read_inputs(tmp_path).entries
    assert (a.name, b.reason, c.name) == ("a", "the file is empty", "c")


def test_what_lies_among_photos_is_passed_over(file, photo, tmp_path):
    for name in ("a.png", "b.PNG", ".hidden/c.png"):
        photo(name)
    for name in ("._a.png", "Thumbs.db", "notes.txt", "SOURCE.md", "settings.json"):
        file(name, "{}")
    file("truth.csv", "specimen,landmark,x,y\na,1,2,3")
    intake = read_inputs(tmp_path)
    assert [(e.name, e.landmarks) for e in intake.entries] == [("a", None), ("b", None)]
    assert intake.remarks == ("Tables that were not read as specimens: notes.txt, truth.csv.",)
    as_the_shell_lists = [
        tmp_path / n for n in ("a.png", "b.PNG", "notes.txt", "SOURCE.md", "truth.csv")
    ]
    assert [e.landmarks for e in read_inputs(as_the_shell_lists).entries] == [None, None]
    file("c.thing", "?")
    assert "c.thing" in " ".join(read_inputs(tmp_path).remarks)


def test_subfolders_are_groups_and_tell_namesakes_apart(file, tmp_path):
    for name in ("oak/1.txt", "oak/2.txt", "oak/2.csv", "elm/old/1.txt"):
        file(name, XY)
    (tmp_path / "oak" / "loop").symlink_to(tmp_path)
    found = [(entry.name, entry.groups["folder"]) for entry in read_inputs(tmp_path).entries]
    assert found == [("old/1", "elm/old"), *((f"oak/{n}", "oak") for n in ("1", "2.csv", "2.txt"))]


def test_earlier_results_and_conversions_are_not_input(file, tmp_path):
    for number in range(4):
        file(f"s{number}.tps", f"LM=3\n0 0\n9 {number}\n0 5\n")
    file("groups.csv", "specimen,group\ns0,a")
    for out in (tmp_path, tmp_path / "out"):
        shapegas.build(tmp_path, out, report=False)
    shapegas.convert(tmp_path, tmp_path / "all.nts")
    assert names(tmp_path) == ["s0", "s1", "s2", "s3"]
    with pytest.raises(ShapegasError, match="earlier results"):
        read_inputs(tmp_path / "out")


def test_shapeworks_writes_each_specimen_twice(file, tmp_path):
    file("a_local.particles", "1 2 3")
    file("a_world.particles", "4 5 6")
    [specimen] = read_inputs(tmp_path).entries
    assert (specimen.name, specimen.landmarks.tolist()) == ("a", [[1, 2, 3]])


def test_annotations_are_the_specimens_and_photos_their_backdrop(file, photo, tmp_path):
    pictures = [photo(f"images/{name}.png") for name in "abc"]
    file("marks/all.tps", "LM=1\n20 50\nIMAGE=C:\\Users\\me\\A.JPG")
    file("images/b.json", json.dumps({"imagePath": "b.png", "shapes": [{"points": [[1, 2]] * 3}]}))
    intake = read_inputs(tmp_path)
    labelme, tps = intake.entries
    assert [tps.picture.path, labelme.picture.path] == pictures[:2]
    assert in_frame(tps, Frame.Y_DOWN).landmarks.tolist() == [[20, 10]]
    assert "backdrop" in intake.remarks[0] and "c.png" in intake.remarks[1]
    assert find_pictures(tmp_path) == pictures


def test_arrays_are_told_apart_by_shape():
    mask = np.pad(np.ones((20, 30), bool), 10)
    items = {"outline": np.eye(3, 2), "cloud": np.eye(4, 3), "mask": mask, "odd": np.ones(5)}
    outline, cloud, traced, odd = read_inputs(items).entries
    assert outline.curves[0].closed and len(cloud.surface.vertices) == 4 and "(5,)" in odd.reason
    assert np.ptp(traced.curves[0].points, axis=0) == pytest.approx([30, 20], abs=0.5)
    assert names([np.eye(3, 2), Specimen("own", curves=(Curve(np.eye(3, 2)),))]) == ["0", "own"]
    assert read_inputs(np.ones((2, 3, 2))).entries[1].labels == ("0", "1", "2")
    with pytest.raises(ShapegasError, match="go in a list"):
        read_inputs(np.ones((9, 2)))


def test_a_trial_annotation_among_many_photos_is_passed_over(file, photo, tmp_path):
    for name in "abcd":
        photo(f"{name}.png")
    file("trial.tps", "LM=1\n20 50\nIMAGE=a.png")
    intake = read_inputs(tmp_path)
    assert [len(entry.curves) for entry in intake.entries] == [1] * 4
    assert "trial.tps" in intake.remarks[0]
    file("trial.tps", "LM=2\n20 50\nIMAGE=a.png")
    assert "LM=2" in read_inputs(tmp_path).entries[-1].reason


def test_a_table_lies_on_photos_only_when_they_are_given(file, photo, tmp_path):
    picture, table = photo("a.png"), file("points.csv", "specimen,landmark,x,y\na,1,2,3")
    assert read_inputs(table).entries[0].picture is None
    assert read_inputs([table, tmp_path]).entries[0].picture.path == picture

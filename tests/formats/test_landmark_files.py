import json

import numpy as np
import pytest

from shapegas import Frame
from shapegas.formats import read_inputs
from shapegas.specimen import Skipped

TRIANGLE = [[1.5, 2.0], [30.0, 4.0], [5.0, 60.25]]
POINTS = "1.5 2\n30 4\n5 60.25\n"


def tps(*tails, points=POINTS):
    return "".join(f"LM=3\n{points}{tail}\n" for tail in tails)


@pytest.mark.parametrize(
    "text",
    [
        tps("ID=a"),
        tps("ID=a").replace("\n", "\r\n"),
        tps("id = a ").replace("LM=", "lm = "),
        tps("ID=a", points="1,5 2,0\n30,0 4,0\n5,0 60,25\n"),
        tps("ID=a", points="1.5,2\n30, 4\n5\t60.25\n"),
        "\ufeff\n\n" + tps("COMMENT=LM=7, ID=b\nID=a\nVARIABLES=n=1"),
        f"lm=3\ta\n{POINTS}",
    ],
)
def test_tps_as_programs_and_locales_write_it(read, text):
    [specimen] = read("x.TPS", text)
    assert (specimen.name, specimen.frame, specimen.labels) == ("a", Frame.Y_UP, ("1", "2", "3"))
    assert specimen.landmarks.tolist() == TRIANGLE


def test_tps_curves_stay_apart_from_landmarks_and_keywords_in_names_do_no_harm(read):
    tail = f"CURVES=1\nPOINTS=2\n7 8\n9 9\nOUTLINES=1\nPOINTS=3\n{POINTS}ID=Palm SCALE=2 IMAGE"
    [specimen] = read("x.tps", tps(tail))
    assert (specimen.name, specimen.scale) == ("Palm SCALE=2 IMAGE", None)
    assert specimen.landmarks.tolist() == TRIANGLE
    assert [(len(c.points), c.closed) for c in specimen.curves] == [(2, False), (3, True)]


@pytest.mark.parametrize(
    ("tails", "names"),
    [
        (["IMAGE=C:\\My photos\\a 1.jpg\nID=0", "IMAGE=b.jpg\nID=1"], ["a 1", "b"]),
        (["IMAGE=a.jpg\nID=left", "IMAGE=a.jpg\nID=right"], ["left", "right"]),
        (["ID=7", "ID=7", "ID=7#2"], ["7", "7#3", "7#2"]),
        (["", ""], ["x-1", "x-2"]),
    ],
)
def test_tps_names_never_merge_specimens(read, tails, names):
    assert [specimen.name for specimen in read("x.tps", tps(*tails))] == names


def test_an_empty_scale_is_pointed_at_and_leaves_the_coordinates(read):
    scaled, empty = read("x.tps", tps("SCALE=0,5", "SCALE="))
    assert (scaled.scale, empty.scale) == (0.5, None)
    assert empty.notes == ("line 10: SCALE has no value",)
    assert scaled.landmarks.tolist() == empty.landmarks.tolist() == TRIANGLE


def test_missing_marks_are_told_from_real_negative_coordinates(read, file):
    marked = tps("SCALE=2") + tps("SCALE=2", points="1 2\n-1 -1\nNA 6\n")
    assert np.isnan(read("x.tps", marked)[1].landmarks).tolist() == [[0, 0], [1, 1], [1, 1]]
    assert read("x.tps", marked, minus_one="real")[1].landmarks[1].tolist() == [-1, -1]
    assert "coordinate: 1 " in read_inputs(file("x.tps", marked)).remarks[0]

    centred = tps("", points="-1 -1\n1 -1\n0 2\n") + tps("", points="-1.1 -0.9\n1 -1\n0 2\n")
    assert read("x.tps", centred)[0].landmarks[0].tolist() == [-1, -1]
    assert np.isnan(read("x.tps", centred, minus_one="missing")[0].landmarks[0]).all()


def test_a_few_unfinished_specimens_are_skipped_by_name(read):
    text = tps("ID=a", "ID=b", "ID=c") + tps("ID=d", points="0 0\n" * 3) + "LM=1\n1 2\nID=e"
    skipped = [(e.name, e.reason) for e in read("x.tps", text) if isinstance(e, Skipped)]
    assert skipped == [
        ("d", "it was never digitised"),
        ("e", "it has 1 landmarks, and the others have 3"),
    ]


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("1 2L 6 0 DIM=2", "a b\n1 -2 3 4 5 6 7 8\n9 10 11 12"),
        ("1 2B 6 0 dim=2", "a 1.0-2.0 3 4 5 6\nb 7 8 9 10 11 12"),
        ("1 2E 6 0 Dim=2", "1 -2 3 4 5 6 a 7 8 9 10 11 12 b"),
        ("1 2L 6L 1 999 DIM=2", "a b x1 y1 x2 y2 x3 y3 1 -2 3 4 5 6 7 8 9 10 11 12"),
    ],
)
@pytest.mark.parametrize("suffix", [".nts", ".dta", ".txt"])
def test_nts_labels_in_each_place(read, header, body, suffix):
    a, b = read(f"x{suffix}", f'" a comment\n{header}\n{body}')
    assert (a.name, b.name) == ("a", "b")
    assert a.landmarks.tolist() == [[1, -2], [3, 4], [5, 6]]
    assert b.landmarks.tolist() == [[7, 8], [9, 10], [11, 12]]


def test_nts_dimensions_and_missing_code(read):
    text = "1 1 6 1 77\n1 2 3 77 77 77"
    assert "2D was assumed" in read("x.nts", text)[0].notes[0]
    [specimen] = read("x.nts", text, dimensions=3)
    np.testing.assert_equal(specimen.landmarks, [[1, 2, 3], [np.nan] * 3])


def test_morphologika_brings_its_groups(read):
    text = (
        "[Individuals]\n2\n[landmarks]\n3\n[DIMENSIONS]\n2\n[names]\nPan one\nlandmarks\n"
        f"[labels]\nsex age\n[labelvalues]\nm 3\nf 4\n[groups]\nape 1 man 1\n[rawpoints]\n"
        f"'#1\n{POINTS}'#2\n{POINTS}[wireframe]\n1 2\n"
    )
    first, second = read("x.txt", text)
    assert (first.name, second.name) == ("Pan one", "landmarks")
    assert second.groups == {"sex": "f", "age": "4", "group": "man"}
    assert second.landmarks.tolist() == TRIANGLE


def fcsv(system, prefix="F"):
    rows = [f'n,{n},2,3,0,0,0,1,1,1,0,"{prefix}-{n}",,\r,2,0' for n in (1, 2, 3)]
    return "\n".join([f"# CoordinateSystem = {system}", *rows])


def test_slicer_files_keep_their_system_and_share_their_order(read, file, tmp_path):
    file("lists/a.fcsv", fcsv("0", "skull, a"))
    file("lists/b.fcsv", fcsv("LPS", "b"))
    a, b = read_inputs(tmp_path / "lists").entries
    assert (a.frame, b.frame) == (Frame.RAS, Frame.LPS)
    assert a.labels == b.labels == ("1", "2", "3")
    assert a.landmarks.tolist() == [[1, 2, 3], [2, 2, 3], [3, 2, 3]]


def test_a_slicer_point_that_was_not_placed_is_missing(read):
    points = [{"label": "tip", "position": [1, 2, 3]}, {"label": "base", "position": [0, 0, 0]}]
    points[1]["positionStatus"] = "undefined"
    markups = [{"type": "Fiducial", "coordinateSystem": "RAS", "controlPoints": points}]
    markups += [{"type": "Curve", "coordinateSystem": "LPS", "controlPoints": points[:1]}]
    [specimen] = read("x.mrk.json", json.dumps({"markups": markups}))
    assert (specimen.name, specimen.labels) == ("x", ("tip", "base"))
    np.testing.assert_equal(specimen.landmarks, [[1, 2, 3], [np.nan] * 3])
    assert specimen.curves[0].points.tolist() == [[-1, -2, 3]]


def test_the_two_kinds_of_pts(read):
    [ibug] = read("x.pts", f"version: 1\nn_points:  3\n{{\n{POINTS}}}")
    assert (ibug.landmarks + 1).tolist() == TRIANGLE
    [editor] = read("x.pts", "Version 1.0\n2\nS000 1 2 3\nS001 4 5 6")
    assert (editor.labels, editor.landmarks.tolist()) == (("S000", "S001"), [[1, 2, 3], [4, 5, 6]])


def test_asf_needs_its_image(read, refusal, photo):
    text = "# shape\n2\n0 4 0.25 0.5 0 0 1\n0 4 0.5 0.25 1 0 1 0 0 0\n# host\nface.bmp\n"
    assert "put face.bmp beside it" in refusal("x.asf", text)
    photo("face.bmp")
    assert read("x.asf", text)[0].landmarks.tolist() == [[20, 30], [40, 15]]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("x.tps", "LM=4\n" + POINTS, "line 1: LM=4, but 3 points follow"),
        ("x.tps", tps("", points="1 2\n3 four\n5 6\n"), "line 3: 'four'"),
        ("x.tps", tps("SCALE=big"), "line 5: 'big' is not a scale"),
        ("x.tps", tps("CURVES=2\nPOINTS=1\n1 1"), "2 curves are promised"),
        ("x.tps", tps("") + "LM=1\n1 2", "different numbers of landmarks"),
        ("x.tps", tps("", points="0 0\n" * 3), "never digitised"),
        ("x.tps", tps("").encode("utf-16"), "not UTF-8"),
        ("x.nts", "1 2 6 0\n1 2 3", "promises 12 values"),
        ("x.nts", "1 3 1 0\n1 2 3", "not of coordinates"),
        ("x.pts", "n_points: 4\n" + POINTS, "promises 4 points"),
        ("x.fcsv", fcsv("IJK"), "not RAS or LPS"),
        ("x.txt", "[individuals]\n1\n[landmarks]\n3", "[dimensions]"),
        ("x.particles", "1 2 3\n4 5", "line 2"),
        ("x.json", '{"markups": [{}]}', "lacks 'type'"),
        ("x.json", "[" * 100_000, "nested too deeply"),
        ("x.tps", "", "empty"),
        ("x.cr2", "?", "export it as TIFF"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_its_file(refusal, name, text, cause):
    assert cause in refusal(name, text)


def test_slicers_table_of_control_points(read):
    [specimen] = read("skull.csv", "label,r,a,s,defined,locked\ntip,1,2,3,1,0\neye,0,0,0,0,0")
    assert (specimen.name, specimen.labels, specimen.frame) == ("skull", ("tip", "eye"), Frame.RAS)
    assert specimen.landmarks[0].tolist() == [1, 2, 3] and np.isnan(specimen.landmarks[1]).all()


def test_a_tps_from_an_old_windows_program_is_read_and_its_misread_names_noted(read):
    text = "LM=1\n1 2\nID=Müller\nLM=1\n3 4\nID=b\nCOMMENT=5 µm\n\x1a"
    first, second = read("a.tps", text.encode("cp1252"))
    assert "UTF-8" in first.notes[0] and not second.notes and second.landmarks.tolist() == [[3, 4]]


def test_landmark_editors_names_may_hold_spaces(read):
    specimens = read("a.dta", "1 2L 6 1 9999 Dim=3\n\nPan 1\nPan 2\n\n" + "1 2 3\n4 5 6\n" * 2)
    assert [specimen.name for specimen in specimens] == ["Pan 1", "Pan 2"]


def test_a_vast_count_of_specimens_with_no_landmarks_is_refused(refusal):
    text = "[individuals]\n999999999999\n[landmarks]\n0\n[dimensions]\n2\n[rawpoints]\n;"
    assert "promises" in refusal("a.txt", text)

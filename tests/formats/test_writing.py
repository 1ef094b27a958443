import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import shapegas
from shapegas import Curve, Frame, ShapegasError, Specimen, convert
from shapegas.formats import read_inputs, write_specimens, write_table

LANDMARK_SUFFIXES = [".csv", ".tps", ".nts", ".morphologika.txt", ".txt", ".mrk.json"]
HOSTILE = ["=1+1", "+a", "-b", "@c", "'=d", 'a,"b"', "<&>", "葉 1", "LM=3", "../up"]


def specimens(dimensions, names=("b", "a")):
    shapes = np.random.default_rng(0).normal(0, 30, (len(names), 6, dimensions)).round(5)
    return [Specimen(n, landmarks=shape, labels=tuple("123456")) for n, shape in zip(names, shapes)]


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("suffix", [*LANDMARK_SUFFIXES, ".pts", ".particles"])
def test_landmarks_read_back_equal(tmp_path, suffix, dimensions):
    written = specimens(dimensions, "ab")
    written[1].landmarks[2] = np.nan
    write_specimens(tmp_path / f"x{suffix}", written)
    found = read_inputs(tmp_path).entries
    assert [specimen.name for specimen in found] == ["a", "b"]
    for one, back in zip(written, found):
        np.testing.assert_allclose(back.landmarks, one.landmarks, 0, 1e-13 * (suffix == ".pts"))


@pytest.mark.parametrize("suffix", [*LANDMARK_SUFFIXES, ".pts", ".dlc.csv", ".stereomorph.txt"])
@pytest.mark.parametrize(("size", "place"), [(500, 0), (1e-4, 0), (1, 5e6)])
def test_nine_digits_are_written_of_the_shape_wherever_it_lies(tmp_path, suffix, size, place):
    points = place + size * np.random.default_rng(0).random((7, 2))
    write_specimens(tmp_path / f"x{suffix}", [Specimen("a", landmarks=points)])
    [back] = read_inputs(tmp_path).entries
    np.testing.assert_allclose(back.landmarks, points, 0, 1e-8 * max(size, suffix == ".pts"))
    [file] = tmp_path.glob("x*")
    assert place or size < 1 or not re.search(r"\.0*[1-9][0-9]{9}", file.read_text())


@pytest.mark.parametrize("suffix", [".csv", ".tps", ".txt", ".mrk.json", ".svg"])
def test_any_name_reads_back(tmp_path, suffix):
    write_specimens(tmp_path / f"x{suffix}", specimens(2, HOSTILE))
    assert [specimen.name for specimen in read_inputs(tmp_path).entries] == HOSTILE


def test_names_cannot_lead_out_of_the_folder_or_share_a_file(tmp_path):
    write_specimens(tmp_path / "out" / "{name}.pts", specimens(2, ["../up", "a", "A", "nul"]))
    files = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.pts")}
    assert files == {"out/_._up.pts", "out/a.pts", "out/A#2.pts", "out/nul_.pts"}


@pytest.mark.parametrize("suffix", [".csv", ".tps", ".mrk.json", ".svg"])
def test_curves_stay_apart_from_landmarks(tmp_path, suffix):
    one, other = specimens(2)
    curves = (Curve(other.landmarks[:4], closed=False), Curve(other.landmarks))
    write_specimens(tmp_path / f"x{suffix}", [replace(one, curves=curves)])
    [back] = read_inputs(tmp_path, as_written=True).entries
    np.testing.assert_allclose(back.landmarks, one.landmarks, rtol=1e-12)
    for curve, own in zip(curves, back.curves, strict=True):
        assert own.closed == curve.closed and np.array_equal(own.points, curve.points)


def test_without_labels_points_go_in_one_order(tmp_path):
    named = {
        "a": {"tip": (1, 2), "eye": (3, 4), "fin": (5, 6)},
        "b": {"fin": (7, 8), "tip": (9, 9)},
    }
    assert "tip, eye, fin" in convert(named, tmp_path / "x.tps").remarks[0]
    assert "9.0 9.0\n-1 -1\n7.0 8.0" in (tmp_path / "x.tps").read_text()


def test_tables_are_exact_and_hold_no_formulas(tmp_path):
    block = {"=name": ["=1+1", "-2.5", ""], "x": np.array([-0.1, np.nan, 1 / 3])}
    block |= {"n": [1, None, 3], "flag": np.array([True, False, True])}
    write_table(tmp_path / "x.csv", [block, block])
    with (tmp_path / "x.csv").open(encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=name", "x", "n", "flag"]
    expected = [["'=1+1", "-0.1", "1", "true"], ["-2.5", "", "", "false"]]
    assert rows == [*expected, ["", repr(1 / 3), "3", "true"]] * 2


def test_a_tps_lies_on_its_photo_even_one_with_a_rotation_tag(file, photo, tmp_path):
    exif = Image.Exif()
    exif[274] = 6  # shown 60 wide and 80 high
    photo("a.jpg", exif=exif)
    convert(file("a.pts", "n_points: 1\n{\n11 21\n}"), tmp_path / "out" / "a.tps")
    assert (tmp_path / "out" / "a.tps").read_text() == "LM=1\n10.0 60.0\nIMAGE=a.jpg\nID=a\n"
    [back] = convert([tmp_path / "out" / "a.tps", tmp_path / "a.jpg"], tmp_path / "b.pts").entries
    assert "11.0 21.0" in (tmp_path / "b.pts").read_text() and back.picture.path.is_file()


@pytest.mark.parametrize("source", ["out", "out/landmarks.csv"])
def test_results_remember_their_photos_and_scale(file, photo, tmp_path, source):
    for number in range(3):
        photo(f"photos/{number}.png")
        file(f"photos/{number}.pts", f"n_points: 3\n1 11\n9 {number + 1}\n5 5")
    shapegas.build(tmp_path / "photos", tmp_path / "out", report=False, scale=0.5)
    convert(tmp_path / source, tmp_path / "x.tps")
    first = "LM=3\n0.0 50.0\n8.0 60.0\n4.0 56.0\nIMAGE=0.png\nID=0\nSCALE=0.5\n"
    assert (tmp_path / "x.tps").read_text().startswith(first)


def test_without_the_photo_the_shape_is_not_mirrored_and_the_photo_is_asked_for(file, tmp_path):
    done = convert(file("a.tps", "LM=1\n3 4\nIMAGE=a.jpg"), tmp_path / "b.pts")
    assert "images" in done.remarks[0]
    assert read_inputs(tmp_path / "b.pts").entries[0].landmarks.tolist() == [[3, -4]]


def test_ras_and_lps_meet_in_one_system(tmp_path):
    one = Specimen("a", landmarks=np.array([[1.0, 2, 3]]), frame=Frame.RAS)
    mixed = [one, replace(one, name="b", frame=Frame.LPS)]
    convert(mixed, tmp_path / "x.mrk.json")
    markups = json.loads((tmp_path / "x.mrk.json").read_text())["markups"]
    assert [markup["coordinateSystem"] for markup in markups] == ["RAS", "RAS"]
    assert [m["controlPoints"][0]["position"] for m in markups] == [[1, 2, 3], [-1, -2, 3]]


def test_the_scale_is_applied_only_when_asked(cli, file, tmp_path):
    source, out = file("a.tps", "LM=1\n3 4\nSCALE=0.5"), tmp_path / "b.csv"
    assert "--apply-scale" in cli("convert", source, "-o", out).out
    assert out.read_text().endswith("3.0,4.0\n")
    assert cli("convert", source, "-o", out, "--apply-scale").status == 0
    assert out.read_text().endswith("1.5,2.0\n")


def test_convert_reports_by_its_status_and_loses_nothing(cli, file, tmp_path):
    good, bad, theirs = file("a.txt", "0 0\n9 0\n0 5"), file("b.tps", "?"), file("c.csv", "mine")
    partly = cli("convert", good, bad, "-o", tmp_path / "x.svg")
    assert partly.status == 1 and "b.tps: line 1" in partly.out
    assert cli("convert", bad, "-o", tmp_path / "y.svg").status == 2
    assert "must end in" in cli("convert", good, "-o", tmp_path / "y.doc").err
    assert cli("convert", good, "-o", theirs).status == 2 and theirs.read_text() == "mine"
    assert cli("convert", good, "-o", theirs, "--overwrite").status == 0
    assert "also input" in cli("convert", theirs, "-o", theirs).err
    with pytest.raises(ShapegasError, match="same number of points"):
        convert([np.eye(3, 2), np.eye(4, 2)], tmp_path / "y.nts")
    assert not list(tmp_path.glob("y.*"))


@pytest.mark.parametrize("suffix", [*LANDMARK_SUFFIXES, ".pts", ".particles", ".svg"])
def test_a_model_scores_its_specimens_alike_from_every_format(tmp_path, suffix):
    shapes = np.random.default_rng(0).normal(size=(5, 6, 2)) + 9 * np.eye(6, 2)
    study = shapegas.build(shapes)
    convert(shapes, tmp_path / f"x{suffix}")
    np.testing.assert_allclose(
        shapegas.apply(study.model, tmp_path).scores, study.scores, atol=1e-9
    )


def test_groups_that_a_format_cannot_hold_are_named(file, tmp_path):
    table = file("a.csv", "id,sex,x1,y1,x2,y2\na,f,1,2,3,4\nb,m,1,2,3,5")
    assert "sex" in shapegas.convert(table, tmp_path / "a.nts").remarks[0]
    assert not shapegas.convert(table, tmp_path / "a.morphologika.txt").remarks

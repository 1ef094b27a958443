import pandas as pd
import pytest

from shapegas import ShapegasError
from shapegas.formats import (
    join_groups,
    match_names,
    read_named_points,
    read_names,
    read_pairs,
    read_sliders,
)

NAMES = ["leaf 2", "Äpfel", "007"]
GROUPS = {"site": ("north", "south", "north"), "mass": ("1.5", "", "3")}
CLEAN = "specimen,site,mass\n007,north,3\nleaf 2,north,1.5\nÄpfel,south,NA\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace(".", ","),
        "My leaves\nweighed,in May\n\n" + CLEAN.replace("specimen", "Blatt") + ",,\n",
        CLEAN.replace("specimen", "").replace("007", "7").replace("Ä", "A\u0308"),
        CLEAN.replace("specimen,", ""),
        "site\tFile\tmass\nnorth\tD:\\a\\007.JPG\t3\nnorth\tLEAF 2.tif\t1.5\nsouth\tÄpfel.nii.gz\n",
    ],
)
def test_groups_join_by_name_however_they_were_saved(file, text):
    assert join_groups(file("groups.csv", text), NAMES) == (GROUPS, ())


def test_groups_from_a_workbook_and_from_memory(tmp_path):
    frame = pd.DataFrame({"id": NAMES, "site": GROUPS["site"], "mass": [1.5, None, 3]})
    frame[::-1].to_excel(tmp_path / "g.xlsx", index=False)
    indexed = frame.set_index("id")
    for source in (tmp_path / "g.xlsx", frame[::-1], indexed[::-1], indexed.to_dict("list")):
        assert join_groups(source, NAMES) == (GROUPS, ())
    for source in (GROUPS["site"], dict(zip(NAMES, GROUPS["site"]))):
        assert join_groups(source, NAMES) == ({"group": GROUPS["site"]}, ())


def test_names_that_do_not_match_are_listed_from_both_sides(file):
    groups, (specimens, rows) = join_groups(file("g.csv", CLEAN), ["007", "new", "leaf 2"])
    assert groups["site"] == ("north", "", "north")
    assert specimens.endswith("(1): new.") and rows.endswith("(1): Äpfel.")


def test_repeats_and_objects_of_one_picture_find_their_rows(file):
    path = file("g.csv", "id,group\na,EU\na,NA\ntray.jpg,SA\n")
    groups, _ = join_groups(path, ["a", "a#2", "tray-1", "tray-2"])
    assert groups == {"group": ("EU", "NA", "SA", "SA")}


@pytest.mark.parametrize(
    ("old", "new", "remark"),
    [("007,north", "007,North", "two groups"), ("NA", "2 g", "'2 g'"), ("NA", '"2,5"', "commas")],
)
def test_likely_slips_are_pointed_out(file, old, new, remark):
    assert remark in join_groups(file("g.csv", CLEAN.replace(old, new)), NAMES)[1][0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "007,south,3", "line 5: 007 is listed again"),
        (CLEAN.replace("1.5", "1,5"), "line 3 has more cells"),
        ("specimen,site\nx,north", "none of its rows"),
        ("specimen\n007", "no column besides"),
        ('id,site\n007,"north\nleaf 2,south\n', "line 2: a quote is not closed"),
        (CLEAN.encode("cp1252"), "not UTF-8.*in Excel"),
        ("", "empty"),
    ],
)
def test_a_bad_group_table_is_named(file, text, cause):
    with pytest.raises(ShapegasError, match=rf"g\.csv: .*{cause}"):
        join_groups(file("g.csv", text), NAMES)


def test_thousands_are_not_taken_for_decimals(file):
    groups, [remark] = join_groups(file("g.csv", "id;mass\na;1,234\nb;987"), "ab")
    assert groups == {"mass": ("1,234", "987")} and "thousands" in remark


def test_a_name_matches_only_where_it_is_not_ambiguous():
    available = ["a/1", "b/1", "x.png", "x.jpg", "66.491", "Y"]
    wanted = ["photos/a/1.png", "x", "66", "y.tif"]
    assert match_names(wanted, available) == {"photos/a/1.png": "a/1", "y.tif": "Y"}


@pytest.mark.parametrize(
    "text",
    ["a b\n\n=c\n", "specimen\na b\n'=c", "Bad ones\nwhy;Specimen\nblurred;a b\n;=c", "a b, =c"],
)
def test_names_to_exclude(file, text):
    assert read_names(file("exclude.txt", text)) == ("a b", "=c")


@pytest.mark.parametrize(
    "text", ["before,slide,after\ntip,1,2", '"";After;Slide;Before\n9;2;1;tip', "tip 1.0 2e+00"]
)
def test_sliders_hold_labels(file, text):
    assert read_sliders(file("s.csv", text), ["1", "2", "tip"]).tolist() == [[2, 0, 1]]


def test_columns_may_spell_a_number_differently():
    assert read_sliders([("1", "2", "3"), ("2.0", "3", "4")], "1234")[1].tolist() == [1, 2, 3]


def test_bad_sliders_and_pairs_are_named(file):
    with pytest.raises(ShapegasError, match=r"s\.csv: line 2: no landmark is labelled '0'"):
        read_sliders(file("s.csv", "before,slide,after\n0,1,2"), ["1", "2", "3"])
    with pytest.raises(ShapegasError, match="2 slides more than once"):
        read_sliders([(1, 2, 3), (3, 2, 4)], ["1", "2", "3", "4"])
    with pytest.raises(ShapegasError, match="twice"):
        read_pairs([("eye", "eye")], ["eye"])


def test_named_points_may_differ_between_specimens(file):
    a, b = read_named_points(file("a.csv", "specimen,landmark,x,y\na,tip,1,2\nb,base,3,4"))
    assert (a.labels, b.labels, b.landmarks.tolist()) == (("tip",), ("base",), [[3, 4]])
    with pytest.raises(ShapegasError, match="holds no landmarks"):
        read_named_points(file("a.csv", "specimen,x,y,curve\na,1,2,open1"))
    assert read_named_points(file("a.csv", "specimen,x,y\na,1,2"))[0].labels == ("1",)

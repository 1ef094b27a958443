import numpy as np
import pytest

from shapegas.formats.tables import long_rows

NAMES = ["b", "007"]
SHAPES = [[[1.5, -2], [30, 4], [5, 60.25]], [[7, 8], [9, 10.5], [11, 12]]]
ROWS = [
    (name, label, *point)
    for name, shape in zip(NAMES, SHAPES)
    for label, point in zip(["tip", "2", "base"], shape)
]


def table(header, rows, separator=","):
    return "\n".join(separator.join(map(str, row)) for row in [header.split(","), *rows]) + "\n"


LONG = table("specimen,landmark,x,y", ROWS)
SAVED = {
    "clean": LONG,
    "excel": "\ufeffsep=;\r\n" + LONG.replace(",", ";").replace(".", ",").replace("\n", ";;\r\n"),
    "old mac": LONG.replace("\n", "\r"),
    "tabs": LONG.replace(",", "\t"),
    "spaces": LONG.replace(",", "  "),
    "padded": LONG.replace(",", " , "),
    "headings": table("Specimen ID,LANDMARK,X (mm),Y (mm)", ROWS),
    "title": "Wings, 2024\n\nby,me\n" + LONG,
    "empty rows": LONG.replace("\n007,tip", "\n\n,,,\n007,tip") + " \n,,,\n",
    "units and totals": table(
        "specimen,landmark,x,y", [("", "", "mm", "mm"), *ROWS, ("Total", "", 1, 2)]
    ),
    "other order": table("y,x,landmark,leaf", [row[::-1] for row in ROWS]),
    "from R": table(",id,landmark,x,y", [(f'"{n}"', *row) for n, row in enumerate(ROWS)]),
    "by landmark": table("specimen,landmark,x,y", [ROWS[n] for n in (0, 3, 1, 4, 2, 5)]),
    "R's row names": table("id,landmark,x,y", [(n + 1, *row) for n, row in enumerate(ROWS)], " "),
    "joined": LONG.replace("007,tip", "specimen,landmark,x,y\n007,tip"),
    "numbered": LONG.replace("landmark", "Landmark No."),
    "named points": LONG.replace("landmark", "point"),
    "minus sign": LONG.replace("-", "\N{MINUS SIGN}"),
}


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    """Large files take a quicker way, which must give the same."""
    if request.param == "large":
        monkeypatch.setattr(long_rows, "LARGE_FILE", 0)
        monkeypatch.setattr(long_rows, "BYTES_AT_ONCE", 20)


@pytest.mark.parametrize("saved", SAVED)
def test_a_landmark_table_however_it_was_saved(read, size, saved):
    specimens = read("x.csv", SAVED[saved])
    assert [specimen.name for specimen in specimens] == NAMES
    assert [specimen.landmarks.tolist() for specimen in specimens] == SHAPES
    assert {specimen.labels for specimen in specimens} == {("tip", "2", "base")}


def test_outlines_are_slices_of_one_array(read, size):
    outlines = read("x.csv", table("specimen,x,y", [(row[0], *row[2:]) for row in ROWS]))
    first, second = (specimen.curves[0].points for specimen in outlines)
    assert [first.tolist(), second.tolist()] == SHAPES and outlines[0].landmarks is None
    assert first.base is second.base


@pytest.mark.parametrize("rows", [ROWS + ROWS[:3], ROWS[:3] + ROWS])
def test_a_repeated_name_is_another_specimen(read, size, rows):
    specimens = read("x.csv", table("specimen,landmark,x,y", rows))
    assert sorted(specimen.name for specimen in specimens) == ["007", "b", "b#2"]
    assert all(len(specimen.landmarks) == 3 for specimen in specimens)


def test_an_empty_cell_is_missing_and_never_zero(read, size):
    assert np.isnan(read("x.csv", LONG.replace("30,4", "30,"))[0].landmarks[1]).all()
    assert "missing" in read("x.csv", "specimen,x,y\na,1,2\na,,4\na,5,6")[0].reason


@pytest.mark.parametrize(
    "text",
    [
        "1.5 -2\n30 4\n5 60.25",
        "1,5 -2\n30 4\n5 60,25",
        "1,5;-2\n30;4\n5;60,25",
        "# traced, by me\n3\n1.5,-2\n30,4\n5,60.25",
        "1\t1.5\t-2\n2\t30\t4\n3\t5\t60.25",
        ",0,1\n0,1.5,-2\n1,30,4\n2,5,60.25",
        "0,1\n1.5,-2.0\n30.0,4.0\n5.0,60.25",
        '"","V1","V2"\n"1",1.5,-2\n"2",30,4\n"3",5,60.25',
        "id,X,Y\n1,1.5,-2\n2,30,4\n3,5,60.25",
    ],
)
def test_plain_xy_is_one_outline(read, text):
    [specimen] = read("wing.txt", text)
    assert (specimen.name, specimen.curves[0].points.tolist()) == ("wing", SHAPES[0])


@pytest.mark.parametrize(
    ("header", "order"),
    [
        ("id,X1,Y1,X2,Y2,X10,Y10", [0, 1, 2, 3, 4, 5]),
        ("id,x1,x10,x2,y1,y10,y2", [0, 4, 2, 1, 5, 3]),
        ("file,tip_x,tip_y,eye_x,eye_y,fin_x,fin_y", [0, 1, 2, 3, 4, 5]),
        ("fish,tipX,tipY,eyeX,eyeY,finX,finY", [0, 1, 2, 3, 4, 5]),
        ("Id,RawCoord1,RawCoord2,RawCoord3,RawCoord4,RawCoord5,RawCoord6", [0, 1, 2, 3, 4, 5]),
    ],
)
def test_wide_tables_go_by_their_header(read, header, order):
    rows = [(name, *np.ravel(shape)[order], "f") for name, shape in zip(NAMES, SHAPES)]
    specimens = read("x.csv", table(header + ",sex", rows), dimensions=2)
    assert [(s.name, s.groups) for s in specimens] == [(name, {"sex": "f"}) for name in NAMES]
    assert [specimen.landmarks.tolist() for specimen in specimens] == SHAPES


@pytest.mark.parametrize("dimensions", [2, 3])
def test_morphoj_dimensions_show_in_centred_coordinates_or_are_asked_for(read, refusal, dimensions):
    shapes = np.random.default_rng(0).normal(size=(3, 12 // dimensions, dimensions))

    def text(shapes):
        return table("", [(f"Homo f {n}", *one.ravel()) for n, one in enumerate(shapes)], "\t")

    assert "--dimensions" in refusal("x.txt", text(shapes))
    assert np.array_equal(
        read("x.txt", text(shapes), dimensions=dimensions)[2].landmarks, shapes[2]
    )
    centred = shapes - shapes.mean(axis=1, keepdims=True)
    assert np.array_equal(read("x.txt", text(centred))[2].landmarks, centred[2])


def test_a_row_that_numbers_the_columns_is_no_specimen(read):
    rows = [(name, *np.ravel(shape)) for name, shape in zip(NAMES, SHAPES)]
    specimens = read("x.csv", table(",0,1,2,3,4,5", rows), dimensions=2)
    assert [specimen.landmarks.tolist() for specimen in specimens] == SHAPES


def test_a_wide_table_is_named_by_the_column_that_tells_its_rows_apart(read):
    specimens = read("x.csv", "sex,no,x1,y1,x2,y2\nf,11,1,2,3,4\nf,12,1,2,3,5")
    assert [(s.name, s.groups) for s in specimens] == [("11", {"sex": "f"}), ("12", {"sex": "f"})]


def test_names_and_groups_are_found_though_they_first_change_far_down(read, size):
    leaves = [("oak", "a"), ("oak", "b"), ("elm", "c")]
    rows = [(*leaf, "me", n % 17, n % 5) for leaf in leaves for n in range(210)]
    specimens = read("x.csv", table("tree,leaf,by,x,y", rows))
    assert [(s.groups, s.name) for s in specimens] == [({"tree": t}, name) for t, name in leaves]


def test_a_column_that_changes_among_landmarks_is_no_group(read, size):
    rows = [(name, n, "fixed" if n < 3 else "semi", n, n % 2) for name in "ab" for n in range(6)]
    specimens = read("x.csv", table("specimen,landmark,kind,x,y", rows))
    assert [(len(s.landmarks), s.groups) for s in specimens] == [(6, {}), (6, {})]


def test_an_empty_line_inside_an_outline_does_not_part_it(read):
    [specimen] = read("x.txt", "0 0\n4 0\n8 1\n\n8 5\n4 6\n0 5")
    assert len(specimen.curves[0].points) == 6


def test_a_note_may_run_over_several_lines(read, size):
    [specimen] = read("x.csv", 'id,x,y,note\na,1,2,"torn,\nsee photo"\na,3,4,\na,5,1,')
    assert len(specimen.curves[0].points) == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LONG.replace("30", "3o"), "line 3: '3o' is not"),
        (LONG.replace("30", "inf"), "line 3: 'inf' is not"),
        (LONG.replace("1.5", "1,5"), "line 2 has 5 cells"),
        (LONG.replace("30,4", "30"), "line 3 has 3 cells"),
        (LONG.replace("30", '"1,030"'), "decimals or thousands"),
        (LONG.replace("b,2,", "b,tip,"), "the landmark tip more than once"),
        (LONG.replace("b,2,", ",2,"), "line 3 names no specimen"),
        (LONG.replace("base", "bäse").encode("latin-1"), "not UTF-8"),
        (LONG.encode("utf-16"), "as 'CSV UTF-8' or .xlsx"),
        (LONG.encode("utf-16-le"), "not UTF-8"),
        ('id,x,y,note\na,1,2,\na,3,4,"5 cm\na,5,1,\nb,1,2,\n', "line 3: a quote is not closed"),
        ("id;x;y\na;1.234;2.100\na;987;1.500\na;1.100;900", "decimals or thousands"),
        ("id\tx\ty\na\t1,234\t987\na\t987\t1,500\na\t1,100\t900", "decimals or thousands"),
        ("id,side,x,y\n" + "a,L,1,2\n" * 3 + "a,R,1,2\n" * 3, "side changes within a"),
        ("0 0\n9 0\n9 9\n0 1\n\n0 0\n8 0\n8 8\n0 1", "another shape seems to start at line 6"),
        ("row,col\n1,2\n3,4\n5,1", "no columns x and y"),
        ("1," * 200_001, "200,000 columns"),
        ("specimen,x,y\n", "no rows"),
        ("specimen,PC1,PC2,PC3,PC4\na,1,2,3,4\nb,1,2,3,4\n", "no columns x and y"),
        ("id,x1,y1,x2,y2,x3\na,1,2,3,4,5", "x3 has no partner"),
        ("a,1,two,3,4,5,6,7,8\nb,1,2,3,4,5,6,7,8", "line 1: 'two'"),
        ("1,5,2,5\n3,5,4,5\n7,5,1,5", "add a header"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_fault_is_named_with_its_line(refusal, size, text, cause):
    assert cause in refusal("x.csv", text)

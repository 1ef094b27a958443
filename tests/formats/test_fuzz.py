"""Damaged files give a result or a clear error, and whatever is read can be written."""

import contextlib
import io
import json
import random
import re
import zipfile

import numpy as np
import pytest
from openpyxl import Workbook
from roifile import ImagejRoi

from shapegas import ShapegasError, Specimen
from shapegas.formats import join_groups, read_inputs, read_names, read_sliders, write_specimens
from shapegas.formats.common.points import all_points

ROUNDS = 150
WRITTEN = (".csv", ".tps", ".nts", ".mrk.json", ".svg", ".xml", ".dlc.csv", ".stereomorph.txt")
XY = "1.5 2\n30 -4\n5 60\n"
BOX = [[1, 2], [5, 2], [5, 9]]
ROI = ImagejRoi.frompoints(np.array(BOX) + 0.5, name="a").tobytes()
CONTROLS = [{"label": "a", "position": [1, 2, 3], "positionStatus": "defined"}]
MARKUP = {"type": "Fiducial", "coordinateSystem": "LPS", "controlPoints": CONTROLS}
MASK = {"size": [3, 3], "counts": "414"}
WORDS = [
    *(b"", b"0", b"-1", b"99999999999", b"1e999", b"nan", b"NA", b"null", b"[]", b"{}", b"[[1]]"),
    *(b"\n", b"\r", b",", b";", b'"', b"=", b" ", b"#", b"x", b"\0", b"\xff", "²".encode()),
]


def zipped():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("a.roi"), ROI, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def workbook():
    book, data = Workbook(), io.BytesIO()
    for row in [["x", "y"], *BOX]:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


SEEDS = {
    "a.tps": f"LM=3\n{XY}CURVES=1\nPOINTS=3\n{XY}IMAGE=a.jpg\nID=a\nSCALE=0.5\n" * 2,
    "a.nts": '"c\n1 2B 6 1 999 DIM=2\na ' + XY + "b " + XY,
    "m.txt": "[individuals]\n1\n[landmarks]\n3\n[dimensions]\n2\n[names]\na\n[labels]\ns\n"
    f"[labelvalues]\nm\n[groups]\ng 1\n[rawpoints]\n'a\n{XY}",
    "j.txt": "a\t1\t2\t3\t4\t5\t6\t7\t8\nb\t1\t2\t3\t4\t5\t6\t7\t9\n",
    "xy.txt": XY,
    "long.csv": "specimen,landmark,x,y,curve\na,1,1,2,\na,2,3,4,\na,3,5,6,open1\nb,1,1,2,\n",
    "wide.csv": "id;sex;x1;y1;x2;y2\na;f;1,5;2;3;4\nb;m;1;2;3;4\n",
    "a.fcsv": "# CoordinateSystem = 0\n# columns = id,x,y,z,label\nn,1,2,3,F-1\nn,4,5,6,F-2\n",
    "a.mrk.json": json.dumps({"markups": [MARKUP, MARKUP | {"type": "Curve"}]}),
    "labelme.json": json.dumps(
        {"imagePath": "a.jpg", "imageWidth": 9, "imageHeight": 9}
        | {"shapes": [{"points": BOX, "group_id": 1}, {"shape_type": "point", "points": BOX[:1]}]}
    ),
    "coco.json": json.dumps(
        {"images": [{"id": 1, "file_name": "a.jpg"}], "categories": [{"id": 1, "name": "c"}]}
        | {
            "annotations": [
                {"image_id": 1, "segmentation": [[1, 2, 5, 2, 5, 9]], "keypoints": [1, 2, 2]},
                {"image_id": 1, "category_id": 1, "segmentation": MASK},
            ]
        }
    ),
    "a.pts": f"version: 1\nn_points: 3\n{{\n{XY}}}",
    "a.asf": "2\n0 4 0.25 0.5 0 0 1\n0 4 0.5 0.25 1 0 1\na.bmp",
    "a.chc": "a 5 9 0.25 40 0 0 2 4 4 6 -1\n",
    "a.particles": "1 2 3\n4 5 6\n",
    "a.svg": '<svg viewBox="0 0 9 9"><g transform="rotate(5) scale(2)"><circle cx="1" r="2"/>'
    '<path fill="#123" d="M1 1 c1 2 3 4 5 1 a2 2 0 0 1 3 3z m1 1h2v2z"/></g></svg>',
    "dlib.xml": "<dataset><images><image file='a.jpg' width='9' height='9'><box><label>b</label>"
    "<part name='0' x='1' y='2'/><part name='1' x='3' y='4'/></box></image></images></dataset>",
    "cvat.xml": '<annotations><image name="a.jpg"><polygon label="p" points="1,2;5,2;5,9"/>'
    '<skeleton><points label="a" points="1,2" outside="0"/></skeleton>'
    '<mask rle="4, 1, 4" left="1" top="2" width="3" height="3"/></image></annotations>',
    "a.pp": '<PickedPoints><point x="1" y="2" z="3" active="1" name="a"/></PickedPoints>',
    "a.am": "define Markers 2\nMarkers { float[3] Coordinates } @1\n@1\n1 2 3\n4 5 6\n",
    "dlc.csv": "scorer,s,s,s\nbodyparts,a,a,a\ncoords,x,y,likelihood\nv/a.png,1,2,0.5\n",
    "yolo.txt": "0 0.5 0.5 0.8 0.7 0.2 0.3 2 0.6 0.7 1\n1 0.1 0.2 0.5 0.2 0.5 0.9\n",
    "sm.txt": "<shapes type=list>\n<scaling type=vector >0.5</scaling>\n"
    "<landmarks.pixel rownames=TRUE ncol=2 >\na\t1\t2\n</landmarks.pixel>\n"
    f"<curves.pixel>\n<c type=matrix >\n{XY}</c>\n</curves.pixel>\n</shapes>\n",
    "bare.csv": "specimen,point,x,y\na,1,1,2\na,2,5,2\na,3,5,9\nb,1,1,2\nb,3,4,4\n",
    "a.roi": ROI,
    "a.zip": zipped(),
    "a.xlsx": workbook(),
}


def damaged(seed):
    generator = random.Random(0)
    for _ in range(ROUNDS):
        parts = re.findall(
            rb"[\w.]{1,12}|.", seed if isinstance(seed, bytes) else seed.encode(), re.S
        )
        for _ in range(generator.randint(1, 3)):
            start = generator.randrange(len(parts) + 1)
            stop = start + generator.choice([0, 1, 1, 1, 1, 1, 4, 1000])
            parts[start:stop] = [generator.choice(WORDS + parts)]
        yield b"".join(parts)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SEEDS)
def test_damaged_shape_files(file, name, tmp_path):
    assert isinstance(read_inputs(file(name, SEEDS[name]), as_written=True).entries[0], Specimen)
    for number, content in enumerate(damaged(SEEDS[name])):
        entries = read_inputs(file(name, content), as_written=True).entries
        specimens = [entry for entry in entries if isinstance(entry, Specimen)]
        assert all(entry.reason for entry in entries if entry not in specimens)
        for specimen in specimens:
            points = all_points(specimen)
            assert specimen.name and len(points) and not np.isinf(points).any(), content
        suffix = WRITTEN[number % len(WRITTEN)]
        with contextlib.suppress(ShapegasError):
            write_specimens(tmp_path / "out" / f"x{suffix}", specimens)


@pytest.mark.parametrize(
    ("seed", "use"),
    [
        ("Title\n\nid,sex,age\na,f,1.5\nb,m,2\n", lambda path: join_groups(path, ["a", "b"])),
        ("specimen,why\na,cut\nb,\n", read_names),
        ("before,slide,after\n1,2,3\n2,3,1\n", lambda path: read_sliders(path, list("123"))),
    ],
    ids=["groups", "names", "sliders"],
)
def test_damaged_side_tables(file, seed, use):
    for content in damaged(seed):
        try:
            use(file("side.csv", content))
        except ShapegasError as error:
            assert "side.csv" in str(error)

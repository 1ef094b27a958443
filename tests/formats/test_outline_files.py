import base64
import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image
from roifile import ROI_TYPE, ImagejRoi

from shapegas.formats.common import limits
from shapegas.geometry.curves import signed_area

BOX = [[10, 20], [50, 20], [50, 40], [10, 40]]


def roi(points, kind=ROI_TYPE.POLYGON):
    selection = ImagejRoi.frompoints(np.array(points))
    selection.roitype = kind
    return selection.tobytes()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def drawing(body, attributes=""):
    return f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{body}</svg>'


def test_a_roi_set_keeps_its_order_and_the_kind_of_each_selection(read):
    members = {
        "z.roi": roi(BOX),
        "__MACOSX/._z.roi": b"junk",
        "line.roi": roi(np.add(BOX, 0.25), ROI_TYPE.POLYLINE),
        "dots.roi": roi(BOX, ROI_TYPE.POINT),
        "box.roi": roi(BOX, ROI_TYPE.RECT),
    }
    polygon, line, dots, box = read("RoiSet.zip", zipped(members))
    assert (polygon.name, polygon.curves[0].closed, line.curves[0].closed) == ("z", True, False)
    assert polygon.curves[0].points.tolist() == dots.landmarks.tolist() == BOX
    assert (line.curves[0].points - 0.25).tolist() == BOX
    assert "rectangle" in box.reason


def test_points_added_one_by_one_are_one_specimen(read):
    members = {f"{n}.roi": roi([point], ROI_TYPE.POINT) for n, point in enumerate(BOX)}
    [specimen] = read("wing.zip", zipped(members))
    assert (specimen.name, specimen.landmarks.tolist()) == ("wing", BOX)


def test_labelme_groups_and_loose_points(read):
    polygon = {"label": "leaf", "points": BOX}
    tip = {"label": "tip", "shape_type": "point", "points": BOX[:1]}
    box = {"label": "ruler", "shape_type": "rectangle", "points": BOX[:2]}
    [one] = read("a.json", json.dumps({"shapes": [tip, polygon, box]}))
    assert (one.name, one.labels, one.groups) == ("a", ("tip",), {"label": "leaf"})
    assert one.curves[0].points.tolist() == BOX and "rectangle" in one.notes[0]

    shapes = [polygon, polygon | {"group_id": 1, "shape_type": "linestrip"}, tip | {"group_id": 1}]
    first, second = read("a.json", json.dumps({"shapes": shapes}))
    assert (first.name, first.labels, second.name, second.labels) == ("a-1", (), "a-2", ("tip",))
    assert not second.curves[0].closed


def test_a_labelme_mask_lies_at_its_box(read):
    png = io.BytesIO()
    Image.fromarray(np.ones((3, 5), np.uint8)).save(png, "PNG")
    mask = base64.b64encode(png.getvalue()).decode()
    shape = {"shape_type": "mask", "points": [[10, 20], [14, 22]], "mask": mask}
    points = read("a.json", json.dumps({"shapes": [shape]}))[0].curves[0].points
    assert [*points.min(axis=0), *points.max(axis=0)] == [9.5, 19.5, 14.5, 22.5]


def coco(*annotations):
    images = [{"id": 9, "file_name": "other.jpg"}, {"id": 0, "file_name": "val/cat.jpg"}]
    categories = [{"id": 5, "name": "cat", "keypoints": ["nose", "tail"]}]
    annotations = [{"image_id": 0, "category_id": 5} | one for one in annotations]
    return json.dumps({"images": images, "categories": categories, "annotations": annotations})


def test_coco_joins_by_id(read):
    polygon, keypoints, box = read(
        "x.json",
        coco({"segmentation": [np.ravel(BOX).tolist()]}, {"keypoints": [1, 2, 2, 0, 0, 0]}, {}),
    )
    assert (polygon.name, polygon.groups) == ("cat-1", {"category": "cat"})
    assert polygon.curves[0].points.tolist() == BOX
    assert keypoints.labels == ("nose", "tail")
    np.testing.assert_equal(keypoints.landmarks, [[1, 2], [np.nan] * 2])
    assert "no outline" in box.reason


@pytest.mark.parametrize("counts", [[105, 20, 30, 20, 30, 20, 175], "Y3d0n0000a4"])
def test_coco_masks_run_down_the_columns(read, counts):
    [specimen] = read("x.json", coco({"segmentation": {"size": [50, 8], "counts": counts}}))
    points = specimen.curves[0].points
    assert [*points.min(axis=0), *points.max(axis=0)] == [1.5, 4.5, 4.5, 24.5]


def test_svg_applies_transforms_and_leaves_out_what_is_no_object(read):
    body = """
        <rect width="100%" height="100%" fill="white"/>
        <defs><path id="unit" d="m0 0h1v1h-1z"/></defs>
        <mask><circle r="9"/></mask>
        <image href="absent.png"/>
        <path d="M0 0L9 9L0 9Z" display="none"/>
        <g transform="translate(10,20)"><use href="#unit" transform="scale(40,20)"/></g>
        <path d="M2 2h2v2h-2z M0 0h9v9h-9z M20 0h2v2h-2z"/>
        <circle cx="5" cy="5" r="10"/>
        <polyline points="0,0 5,5 9,0" fill="none" stroke="red"/>"""
    found = [s.curves[0] for s in read("x.svg", drawing(body, 'width="5cm" viewBox="0 0 99 99"'))]
    assert found[0].points.tolist() == BOX
    areas = [abs(signed_area(curve.points)) for curve in found[1:4]]
    assert areas == pytest.approx([81, 4, 100 * np.pi], rel=1e-3)
    assert [curve.closed for curve in found] == [True] * 4 + [False]


def test_chain_codes_go_anticlockwise_on_screen(read):
    first, second = read("x.chc", "leaf one 5 9 2.5E-01 40 0 0 2\n4 4 6 -1\nb 1 1 0 9 0 2 5 -1")
    assert (first.name, first.scale, second.scale) == ("leaf one", 0.5, None)
    assert first.curves[0].points.tolist() == [[5, 9], [6, 9], [7, 9], [7, 8], [6, 8], [5, 8]]


DOUBLING = "".join(f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 2 + "</g>" for n in range(40))
RASTER = "".join(f"{x} {y}\n" for y in range(30) for x in (0, 30))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.txt", RASTER, "row by row"),
        ("x.chc", "a 1 1 0 9 0 2 5", "does not end with -1"),
        ("x.chc", "a 1 1 0 9 0 0 0 0 -1", "does not return"),
        ("x.roi", b"Iout", "not a readable ImageJ selection"),
        ("x.zip", zipped({"a.jpg": "?"}), "unpack it first"),
        ("x.svg", drawing('<path d="M0 0 L"/>'), "malformed"),
        ("x.svg", drawing('<g id="g0"/>' + DOUBLING), "limit"),
        ("x.svg", drawing('<g id="a"><use href="#a"/></g>'), "nesting"),
        ("x.svg", drawing("<g>" * 5000 + "</g>" * 5000), "nesting"),
        ("x.svg", '<!DOCTYPE svg [<!ENTITY a "b"><!ENTITY c "&a;&a;">]><svg/>', "entities"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_fault_or_a_limit_is_named(refusal, name, content, cause):
    assert cause in refusal(name, content)


def test_sizes_are_checked_before_unpacking(read, refusal, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10_000)
    assert "limit of 10,000 bytes" in refusal("x.zip", zipped({"a.roi": bytes(10_001)}))
    huge = coco({"segmentation": {"size": [10**6, 10**6], "counts": [10**12]}})
    assert "limit" in read("x.json", huge)[0].reason


def test_a_vast_mask_is_traced_from_a_sample_of_its_pixels(read, monkeypatch):
    monkeypatch.setattr("shapegas.formats.annotations.masks.TRACED_PIXELS", 300)
    mask = {"size": [50, 70], "counts": [510, *[30, 20] * 39, 30, 1010]}
    document = {"images": [{"id": 1, "file_name": "a.png"}]}
    document["annotations"] = [{"image_id": 1, "segmentation": mask}]
    points = read("a.json", json.dumps(document))[0].curves[0].points
    assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx(
        [9.5, 9.5, 49.5, 39.5], abs=1
    )


def test_svg_styles_hold_beside_text_that_is_no_rule(read):
    style = f"<style>.gone {{ opacity: 0 }} {'a' * 100_000}</style>"
    [specimen] = read("a.svg", f'<svg>{style}<circle class="gone" r="1"/><circle r="5"/></svg>')
    assert specimen.curves[0].points.max() == pytest.approx(5)


def test_a_zip_that_cannot_be_unpacked_within_bounds_is_refused(tmp_path, refusal):
    with zipfile.ZipFile(tmp_path / "made.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.roi", b"Iout")
    assert "Deflate" in refusal("a.zip", (tmp_path / "made.zip").read_bytes())


def test_labelme_outlines_of_one_group_are_one_object_only_with_one_label(read):
    shapes = [
        {"label": label, "group_id": 1, "points": [[0, 0], [n, 0], [0, 5]]}
        for n, label in enumerate(["leaf", "seed", "leaf"], start=1)
    ]
    found = read("a.json", json.dumps({"shapes": shapes}))
    assert [(s.groups["label"], len(s.curves)) for s in found] == [("leaf", 2), ("seed", 1)]

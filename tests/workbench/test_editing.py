"""Edits through the real server, checked in the files and in what the commands make of them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw

import shapegas
from shapegas import Edits, ShapegasError, synthetic
from shapegas.formats import write_specimens


def on_disk(folder):
    return json.loads(Path(folder, "edits.json").read_text(encoding="utf-8"))


def given(name="given"):
    random = np.random.default_rng(0)
    shapes = 100 * random.normal(size=(6, 2)) + random.normal(size=(7, 6, 2))
    specimens = [
        shapegas.Specimen(f"s{n}", landmarks=s, labels=tuple("abcdef"))
        for n, s in enumerate(shapes)
    ]
    write_specimens(Path(f"{name}.csv"), specimens)
    return shapegas.build(f"{name}.csv", "out").landmarks


def test_points_named_on_one_photo_reach_all_and_the_commands_repeat_it(tips, serve, cli):
    client = serve("photos", "out")
    client.name("hand0", tips["hand0"])
    errors = [[at for at, _ in client.points(name).values()] - own for name, own in tips.items()]
    assert np.median(np.linalg.norm(errors, axis=2)) < 4
    assert {state for _, state in client.points("hand3").values()} == {"predicted"}

    moved = (tips["hand3"][1] + 9).round().tolist()
    client.do("move", "hand3", key="tip1", place=moved)
    client.do("mark_missing", "hand4", key="tip2")
    client.do("exclude", "hand5")
    client.do("join", "hand0", key="tip0", other="tip4")
    client.do("set_scale", "hand0", ends=[[0, 0], [30, 40]], length=5, unit="mm", for_all=True)
    assert client.points("hand3")["tip1"] == (moved, "placed")
    assert on_disk("out")["points"].keys() == {"hand0", "hand3"}
    assert on_disk("out")["points"]["hand3"] == {"tip1": moved}

    client.update(route="named")
    study = shapegas.load("out")
    assert study.landmarks[3, 1].tolist() == moved and np.allclose(
        study.landmarks[0], tips["hand0"]
    )
    assert np.argwhere(study.estimated).tolist() == [[4, 2]]
    assert not study.included[5] and study.model.links.tolist() == [[0, 4]]
    assert {(one.scale, one.unit) for one in study.specimens} == {(0.1, "mm")}

    assert cli("train", "photos", "--shapes", "out/edits.json", "-o", "m.npz").status == 0
    assert cli("fit", "m.npz", "photos", "--edits", "out/edits.json", "-o", "again").status == 0
    assert np.allclose(shapegas.load("again").landmarks, study.landmarks)


def test_a_corrected_fit_keeps_its_first_examples(tips, serve):
    Path("photos/hand0.png").rename("first.png")
    shapegas.train("first.png", {"first": dict(zip("abcde", tips["hand0"]))}, "m.npz")
    shapegas.fit("m.npz", "photos", "out", groups="groups.csv")
    before, client = Path("m.npz").read_bytes(), serve("out")
    assert client.do("confirm", "hand2") == 204
    client.update()
    study = shapegas.load("out")
    assert {Path(path).name for path in study.model.examples} == {"first.png", "hand2.png"}
    assert Path("m.npz").read_bytes() == before and "group" in study.groups
    assert client.do("undo") == 204
    client.update()
    assert [Path(path).name for path in shapegas.load("out").model.examples] == ["first.png"]


def test_a_prediction_beside_a_correction_teaches_nothing(tips, tmp_path):
    def labelled(points):
        return dict(zip("abcde", points.tolist()))

    fits = []
    for slip in (0, 12):
        guesses = {"hand1": labelled(tips["hand1"] + [[0, 0], [slip, 0], [0, 0], [0, 0], [0, 0]])}
        points = {"hand0": labelled(tips["hand0"]), "hand1": {"a": tips["hand1"][0].tolist()}}
        content = {"shapegas_edits": 2, "points": points, "guesses": guesses}
        Path("edits.json").write_text(json.dumps(content), encoding="utf-8")
        trained = shapegas.train("photos", "edits.json")
        assert trained.model.accuracy.examples == 1
        fits.append(shapegas.fit(trained, "photos").landmarks[:, 1])
    assert np.median(np.linalg.norm(fits[0] - fits[1], axis=1)) < 1.5


def test_automatic_landmarks_are_corrected_and_earlier_options_last(tips, serve, cli):
    first = shapegas.build("photos", "out", landmarks=60, exclude=["hand7"])
    cli("compare", "out", "--groups", "groups.csv", "--by", "group")
    client, place = serve("out"), first.landmarks[3, 20:22].mean(axis=0).round(2).tolist()
    client.do("add", "hand1", label="=thumb", place=tips["hand1"][0].tolist())
    assert np.allclose(client.points("hand2")["=thumb"][0], tips["hand2"][0], atol=5)
    assert not client.view()["outdated"]
    client.do("move", "hand3", key="landmark 20", place=place)
    client.do("flip", "hand4")
    assert "not in these results" in cli("compare", "out", "--by", "group").err

    client.update()
    study = shapegas.load("out")
    assert study.landmarks[3, 20].tolist() == place and "=thumb" in study.model.labels
    assert study.mirrored[4] and not study.included[7] and "anova" in study.analyses
    assert cli("transfer", "out", "--from", "out/edits.json", "-o", "thumbs.csv").status == 0
    assert len(pd.read_csv("thumbs.csv")) == 8


def test_given_landmarks_are_swapped_and_gain_none_from_a_new_name(serve):
    shapes, client = given(), serve("out")
    client.do("swap", "s1", key="a", other="b")
    client.do("keep", "s1")
    client.do("mark_missing", "s2", key="c")
    client.do("add", "s3", label="new", place=[1, 2])
    client.update()
    study = shapegas.load("out")
    assert np.allclose(study.landmarks[1], shapes[1, [1, 0, 2, 3, 4, 5]]) and study.included[1]
    assert np.argwhere(study.estimated).tolist() == [[2, 2]] and len(study.model.labels) == 6
    named = client.settled() and client.send("download/named-points.csv")[1].decode()
    assert named.count("predicted") == 6 and named.count("placed") == 1


def test_a_box_picks_the_object_in_its_photo(tips):
    photo = Image.new("RGB", (700, 300), "white")
    ImageDraw.Draw(photo).polygon([(330, 20), (680, 60), (640, 280), (420, 200)], "brown")
    ImageDraw.Draw(photo).polygon(synthetic.hands(1, size=300)[0].outline.ravel().tolist(), "tan")
    photo.save("photos/two.png")
    for boxes, is_left in (({}, False), ({"two": [20, 20, 280, 290]}, True)):
        study = shapegas.build("photos", edits=Edits(boxes=boxes))
        assert (study.landmarks[-1, :, 0].max() < 300) == is_left
    assert study.included.all()


def test_a_point_lands_on_the_scan_and_reaches_the_other_bones(serve):
    bones = synthetic.bones(4)
    scans = [shapegas.Specimen(f"b{n}", surface=bone.surface) for n, bone in enumerate(bones)]
    write_specimens(Path("scans/{name}.ply"), scans)
    client = serve("scans")
    assert client.settled()["kind"] == "surfaces"
    vertices, size = bones[0].surface.vertices, np.ptp(bones[0].surface.vertices, axis=0).max()
    outside = vertices.mean(axis=0) + 1.05 * (bones[0].landmarks[0] - vertices.mean(axis=0))
    client.do("add", "b0", label="head", place=outside.tolist())
    stored = on_disk("scans-results")["points"]["b0"]["head"]
    assert np.linalg.norm(stored - bones[0].landmarks[0]) < np.linalg.norm(
        outside - bones[0].landmarks[0]
    )
    assert np.linalg.norm(client.points("b2")["head"][0] - bones[2].landmarks[0]) < 0.06 * size
    assert json.loads(client.send("geometry/1/2")[1]).keys() >= {"vertices", "faces"}


def test_undo_and_redo_pass_through_every_state_on_disk(serve):
    given()
    client, states = serve("out"), [{"shapegas_edits": 2}]
    for action, details in [
        ("add", {"label": "p", "place": [1, 2]}),
        ("join", {"key": "p", "other": "a"}),
        ("rename", {"key": "p", "label": "q"}),
        ("exclude", {}),
        ("keep", {}),
        ("remove", {"key": "q"}),
    ]:
        assert client.do(action, "s0", **details) == 204
        states.append(on_disk("out"))
    assert states[3]["wireframe"] == [["q", "a"]]
    assert states[-1] == {"shapegas_edits": 2, "kept": ["s0"]}
    for action, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
        assert [client.do(action) and on_disk("out") for _ in expected] == expected


@pytest.mark.parametrize(
    ("details", "cause"),
    [
        ({"action": "move", "key": "z", "place": [1, 2]}, "no point called z"),
        ({"action": "move", "key": "a", "place": [1, 2, 3]}, "needs 2 coordinates"),
        ({"action": "move", "key": "a", "place": [1, "nan"]}, "not a finite number"),
        ({"action": "add", "label": "a", "place": [1, 2]}, "called a already"),
        ({"action": "add", "label": 3}, "not given what it needs"),
        ({"action": "remove", "key": "a"}, "only a named point"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(serve, details, cause):
    given()
    assert cause in serve("out").do(specimen="s0", **details)
    assert not Path("out/edits.json").exists()


def test_a_file_that_was_changed_by_hand_is_taken_up_and_a_damaged_one_is_never_replaced(serve):
    given()
    client, file = serve("out"), Path("out/edits.json")
    file.write_text('{"shapegas_edits": 2, "excluded": ["s4"]}', encoding="utf-8")
    client.do("exclude", "s5")
    assert on_disk("out")["excluded"] == ["s4", "s5"]
    file.write_text(damaged := '{"shapegas_edits": 2, "excluded": ["s4",]}', encoding="utf-8")
    assert "edits.json" in client.do("exclude", "s1")
    assert file.read_text(encoding="utf-8") == damaged
    with pytest.raises(ShapegasError, match=r"edits\.json"):
        shapegas.build("given.csv", "out")


def test_edits_outlive_a_killed_server(serve):
    given()
    words = [sys.executable, "-u", "-m", "shapegas", "open", "out", "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            client = serve.at(re.search(r"http\S+", process.stdout.readline())[0])
            assert client.do("move", "s2", key="b", place=[7, 8]) == 204
            with pytest.raises(ShapegasError, match="another workbench"):
                serve("out")
        finally:
            process.kill()
    assert serve("out").points("s2")["b"] == ([7, 8], "placed")


def test_long_work_can_be_stopped_and_leaves_the_results(serve):
    given()
    before, client = Path("out/study.npz").read_bytes(), serve("out")
    client.do("exclude", "s0")
    client.send("update", {})
    assert client.view()["running"]
    client.send("stop", {})
    view = client.settled()
    assert view["outdated"] and view["remarks"][0].startswith("Stopped")
    assert Path("out/study.npz").read_bytes() == before


def test_a_broken_or_moved_photo_is_named_and_the_rest_go_on(tips, serve):
    Path("photos/bad.png").write_bytes(b"not a picture")
    client = serve("photos")
    Path("photos/hand2.png").unlink()
    client.name("hand0", tips["hand0"])
    assert all(at for at, _ in client.points("hand7").values())
    assert "bad.png" in client.view("bad")["open"]["note"]
    assert "hand2.png" in client.view("hand2")["open"]["note"]


def test_nothing_is_served_without_the_key_or_to_another_site(tips, serve):
    client = serve("photos")
    assert client.address.startswith("http://127.0.0.1:")
    assert client.send("")[0] == client.send("photo/0/0/0/0/0")[0] == 200
    assert {client.send(path)[0] for path in ("/", "/view", "/wrong/", "/web/style.css")} == {403}
    assert client.send("", Host="elsewhere.invalid")[0] == 403
    edit = {"action": "exclude", "specimen": "hand0"}
    assert client.send("edit", edit, Origin="http://elsewhere.invalid")[0] == 403
    for path in (
        "web/%2e%2e/page.py",
        "web/report.html",
        "photo/0/99/0/0/0",
        "download/groups.csv",
    ):
        assert client.send(path)[0] in (404, 409)
    assert not Path("photos-results/edits.json").exists()

"""From corrections in Chromium to a rebuilt model."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import shapegas
from shapegas import synthetic
from shapegas.formats import read_named_points, write_table
from shapegas.geometry.curves import resample
from shapegas.results.store import save_model
from shapegas.specimen import Frame, Picture, Specimen

HOSTILE = [
    "</script><img src=x onerror=alert(1)>",
    '=HYPERLINK("x","y")',
    "__proto__",
    "<!--{{ 1 }}",
    "#1; it's \u202eé",
]


def write_points(path, shapes, labels=None):
    rows = [(name, n, *point) for name, points in shapes.items() for n, point in enumerate(points)]
    names, numbers, x, y = zip(*rows)
    landmark = {"landmark": [labels[n] for n in numbers]} if labels else {}
    write_table(Path(path), {"specimen": names, **landmark, "x": x, "y": y})


def run_shown(reader, cli):
    for file in reader.page.locator("#files button").all_text_contents():
        reader.save(file)
    assert [cli(*words).status for words in reader.commands()] == [0] * len(reader.commands())


def test_the_whole_loop_twice_over(read, cli):
    drawn = {f"hand{n}": hand for n, hand in enumerate(synthetic.hands(10))}
    write_points("my hands.csv", {name: hand.outline for name, hand in drawn.items()})
    cli("build", "my hands.csv", "-o", "it's out", "--landmarks", 60, "--jobs", 1)
    first, reader = shapegas.load("it's out"), read("it's out")
    reader.open("hand3")
    on_screen = reader.locator("anchors.csv")
    tips = np.array([hand.landmarks[3] for hand in drawn.values()])
    index = int(np.linalg.norm(first.landmarks[3] - tips[3], axis=1).argmax())
    slipped = first.landmarks[3, (index + 1) % 60]
    reader.name(on_screen(tips[3]), "=tip")
    reader.drag("#specimen", on_screen(first.landmarks[3, index]), on_screen(slipped))
    reader.open("hand7")
    reader.page.check("#exclude")

    saved = reader.points("anchors.csv")
    assert [name for name, label in saved if label == f"landmark {index}"] == ["hand3"]
    run_shown(reader, cli)

    second = shapegas.load("it's out")
    held = np.linalg.norm(second.landmarks[3] - slipped, axis=1).argmin()
    assert np.allclose(second.landmarks[3, held], slipped, atol=1.5)
    assert held == index
    assert second.landmarks.shape[1] == 60 and second.edits.excluded == ("hand7",)
    carried = [one.landmarks[one.labels.index("=tip")] for one in read_named_points("points.csv")]
    assert np.linalg.norm(carried - tips, axis=1).mean() < 5

    again = read("it's out")
    assert again.points("anchors.csv").keys() == saved.keys()
    assert again.save("exclude.csv").read_text(encoding="utf-8").split() == ["specimen", "hand7"]
    again.open("hand7")
    again.page.select_option("#landmark", str(index + 1))
    again.page.press("#specimen", "ArrowUp")
    assert {label for _, label in again.points("anchors.csv")} == {"'=tip", f"landmark {index}"}


@pytest.mark.parametrize(("frame", "y"), [(Frame.Y_UP, 230), (Frame.Y_DOWN, 70)])
def test_a_click_on_a_photo_is_saved_in_the_specimens_own_frame(read, frame, y):
    pixels = np.full((300, 400, 3), 90, np.uint8)
    pixels[68:73, 148:153] = (0, 255, 0)
    Image.fromarray(pixels).save("photo.png")
    corners = np.array([[100.0, 50], [300, 60], [290, 240], [110, 250]])
    one = Specimen("", labels=tuple("abcd"), frame=frame, picture=Picture(Path("photo.png")))
    specimens = [replace(one, name=f"s{n}", landmarks=corners + n * np.eye(4, 2)) for n in range(3)]
    reader = read(shapegas.build(specimens))
    place = reader.find("#specimen", (0, 255, 0)).mean(axis=0)
    assert place[0] < 280 and place[1] < 200  # the photo is upright
    reader.name(place, "spot")
    (point,) = reader.points("named.csv").values()
    assert np.allclose(point, (150, y), atol=0.6)


def test_given_landmarks_are_corrected_by_keyboard_and_hostile_names_stay_text(read, cli):
    random = np.random.default_rng(0)
    shapes = 100 * random.normal(size=(5, 2)) + random.normal(size=(5, 5, 2))
    write_points("given.csv", dict(zip(HOSTILE, shapes)), HOSTILE)
    write_table(
        Path("groups.csv"), {"specimen": HOSTILE, "<img src=x>": [*HOSTILE[:3], *HOSTILE[:2]]}
    )
    cli("build", "given.csv", "--groups", "groups.csv", "-o", "out")
    reader = read("out")
    assert sorted(reader.page.locator("#tiles bdi").all_text_contents()) == sorted(HOSTILE)
    assert reader.page.locator("img").count() == 0
    for name in HOSTILE:
        reader.open(name)
        for key in ("]", "]", "Shift+ArrowRight", "Shift+ArrowUp", "Control+z"):
            reader.page.press("#specimen", key)
        reader.page.set_checked("#exclude", name in (HOSTILE[1], HOSTILE[4]))
    assert not any(text.startswith("=") for key in reader.points("anchors.csv") for text in key)
    run_shown(reader, cli)

    study = shapegas.load("out")
    moves = study.landmarks - shapes
    assert (moves[:, 1, 0] > 1).all() and np.count_nonzero(np.abs(moves) > 1e-5) == 5
    assert study.included.tolist() == [True, False, True, True, False]


def test_a_point_named_on_a_surface_lies_on_its_near_side(eggs, read):
    reader = read(eggs)
    reader.open(eggs.names[0])
    reader.name((300, 230), "front")
    reader.drag("#specimen", (10, 10), (293, 10))  # half a turn
    reader.name((300, 230), "back")
    front, back = (point - 100 for point in reader.points("anchors.csv").values())
    radii = np.abs(eggs.landmarks[0] - 100).max(axis=0)
    assert np.allclose(np.linalg.norm([front, back] / radii, axis=1), 1, atol=0.1)
    assert front[2] * back[2] < 0


def test_corrected_fits_train_a_new_model(read, cli):
    drawn = {f"hand{n}": hand for n, hand in enumerate(synthetic.hands(5, size=160))}
    Path("photos").mkdir()
    for name, hand in drawn.items():
        Image.fromarray(synthetic.photograph(hand)).save(f"photos/{name}.png")
    shapes = {name: resample(hand.outline, 60) for name, hand in drawn.items()}
    fits = shapegas.fit(shapegas.train("photos", shapes, jobs=1), "photos", jobs=1)
    reader = read(replace(fits, doubts=("doubtful", "", "doubtful", "", "")))
    reader.open("hand1")
    reader.page.check("#exclude")
    reader.open("hand0")
    reader.page.check("#pulling")
    reader.page.select_option("#landmark", "21")
    reader.page.press("#specimen", "Shift+ArrowLeft")

    saved = {one.name: one.landmarks for one in read_named_points(reader.save("corrected.csv"))}
    assert saved.keys() == {"hand0", "hand3", "hand4"}
    assert np.allclose(saved["hand3"], fits.landmarks[3])
    moves = (fits.landmarks[0] - saved["hand0"])[:, 0]
    assert moves[20] > moves[21] > 1e-3 > abs(moves[50])
    run_shown(reader, cli)
    assert shapegas.load_model("retrained.npz").labels == fits.model.labels


def test_a_landmark_moved_on_one_new_specimen_is_held_when_it_is_applied_again(hands, read, cli):
    save_model(hands.model, Path("model.npz"))
    write_points("new.csv", {"new": synthetic.hands(1, seed=5)[0].outline})
    cli("apply", "model.npz", "new.csv", "-o", "new")
    before, reader = shapegas.load("new").landmarks[0, 20], read("new")
    reader.page.select_option("#landmark", "21")
    reader.page.press("#specimen", "Shift+ArrowUp")
    (moved,) = reader.points("anchors.csv").values()
    run_shown(reader, cli)
    assert moved[1] > before[1] + 3
    assert np.allclose(shapegas.load("new").landmarks[0, 20], moved)

import numpy as np
import pytest
from drawing import hands, outlines_of
from PIL import Image

import shapegas
from shapegas.formats import images
from shapegas.landmarking.elastic.landmarker import ElasticLandmarker
from shapegas.runtime.progress import watched_by


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.setattr("shapegas.runtime.journal.QUICK", 0)
    (tmp_path / "photos").mkdir()
    for name, hand in hands(10, size=200).items():
        Image.fromarray(shapegas.synthetic.photograph(hand, 0)).save(
            tmp_path / f"photos/{name}.png"
        )
    return tmp_path / "photos"


def interrupt(photos, out):
    def stop(task, done, total):
        if task == "Placing landmarks" and done == 6:
            raise KeyboardInterrupt

    with watched_by(stop), pytest.raises(KeyboardInterrupt):
        shapegas.build(photos, out, jobs=1)


def count_calls(monkeypatch, module, name):
    calls, original = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given) or original(*given))
    return calls


def test_an_interrupted_run_goes_on_from_where_it_was(photos, tmp_path, monkeypatch):
    shapegas.build(photos, tmp_path / "whole")
    interrupt(photos, tmp_path / "out")
    read, placed = (
        count_calls(monkeypatch, images, "read"),
        count_calls(monkeypatch, ElasticLandmarker, "place"),
    )
    shapegas.build(photos, tmp_path / "out", jobs=2)
    assert (len(read), len(placed)) == (0, 4)
    for path in (tmp_path / "out").glob("[a-z]*"):
        assert path.read_bytes() == (tmp_path / "whole" / path.name).read_bytes(), path.name
    assert not any(path.is_dir() for path in (tmp_path / "out").iterdir())


@pytest.mark.parametrize("change", ["a photo", "a setting", "the journal"])
def test_nothing_stale_is_taken_from_an_earlier_run(change, photos, tmp_path):
    interrupt(photos, tmp_path / "out")
    options = {"landmarks": 40} if change == "a setting" else {}
    if change == "a photo":
        Image.open(photos / "h0.png").rotate(90).save(photos / "h0.png")
    for path in (tmp_path / "out").glob(".*/*") if change == "the journal" else ():
        path.write_bytes(path.read_bytes()[:100])
    resumed = shapegas.build(photos, tmp_path / "out", **options)
    np.testing.assert_array_equal(resumed.landmarks, shapegas.build(photos, **options).landmarks)


def test_processes_give_what_one_thread_gives(monkeypatch):
    monkeypatch.setattr("shapegas.runtime.workers.WORTH_PROCESSES", 0)
    outlines = outlines_of(hands(10))
    one, two = (shapegas.build(outlines, jobs=jobs) for jobs in (1, 2))
    np.testing.assert_array_equal(one.scores, two.scores)

"""`picture` on real wings, against the landmarks that people placed."""

import numpy as np
import pytest

import shapegas
from shapegas.formats import read_named_points
from shapegas.runtime.progress import watched_by


def test_a_stopped_run_goes_on_and_carries_peoples_points(networks, data, tmp_path, caplog):
    folder, out = data / "photos/fly-wings", tmp_path / "out"
    damaged = tmp_path / "0 cut short.jpg"  # the first by name, so that it would be learned from
    damaged.write_bytes(min(folder.glob("*.jpg")).read_bytes()[:9000])

    def stop_halfway(task, done, total):
        if task == "Placing landmarks" and done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), watched_by(stop_halfway):
        shapegas.build([folder, damaged], out, method="picture")
    caplog.set_level("INFO", "shapegas")
    study = shapegas.build([folder, damaged], out, method="picture", report=False)
    assert "Going on from where" in caplog.text
    assert [one.name for one in study.skipped] == ["0 cut short"]
    assert not any(study.doubts) and study.model.landmarker.shortcut

    truth = {one.name: one for one in read_named_points(folder / "truth.csv")}
    carried = shapegas.transfer(study, {study.names[0]: truth[study.names[0]].named_points}).points
    true = np.array([truth[name].landmarks for name in study.names])
    errors = np.linalg.norm(carried - true, axis=2).mean(axis=1) / np.sqrt(true.var(1).sum(1))
    assert errors.mean() < 0.02 and errors.max() < 0.04

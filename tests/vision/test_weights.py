"""Whatever is wrong with the networks, the user gets one sentence with the remedy."""

import os
import socket
import subprocess
import sys

import pytest
from PIL import Image

from shapegas import synthetic
from shapegas.runtime.progress import watched_by
from shapegas.vision.weights import DINO, folder_of


@pytest.fixture
def words(tmp_path):
    for number, hand in enumerate(synthetic.hands(3, size=100)):
        Image.fromarray(synthetic.photograph(hand, 99)).save(tmp_path / f"{number}.png")
    return ["build", str(tmp_path), "--method", "picture", "-o", str(tmp_path / "out")]


def test_no_extra(words, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    done = cli(*words)
    assert done.status == 2 and done.err.count("\n") == 1 and 'install ".[vision]"' in done.err


def test_no_connection(networks, words, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{unanswered.getsockname()[1]}", "no_proxy": "*"}
        env = os.environ | hub | {"HF_HUB_CACHE": str(tmp_path / "cache"), "SHAPEGAS_WEIGHTS": ""}
        done = subprocess.run(
            [sys.executable, "-m", "shapegas", *words], env=env, capture_output=True, text=True
        )
    assert done.returncode == 2 and done.stderr.count("\n") == 1
    assert "connect to the internet" in done.stderr and "SHAPEGAS_WEIGHTS" in done.stderr


def test_the_first_download_is_announced_and_shows_progress(
    networks, tmp_path, monkeypatch, caplog
):
    if os.environ["SHAPEGAS_WEIGHTS"]:
        pytest.skip("the weights come from a folder")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    caplog.set_level("INFO", "shapegas")
    steps = []
    with watched_by(lambda task, done, total: steps.append(done / total)):
        assert tmp_path in folder_of(DINO, None).parents
        folder_of(DINO, None)
    assert caplog.text.count("Downloading the network") == 1
    assert steps == sorted(steps) and steps[-1] == 1


def test_a_folder_of_weights_is_used_if_it_is_whole(networks, words, cli, tmp_path, monkeypatch):
    source = folder_of(DINO, os.environ["SHAPEGAS_WEIGHTS"])
    copy = tmp_path / ".weights/dinov2-with-registers-small"
    copy.mkdir(parents=True)
    for name in DINO.digests:
        (copy / name).write_bytes((source / name).read_bytes())
    assert folder_of(DINO, str(copy.parent)) == copy

    os.truncate(copy / "model.safetensors", 1_000_000)
    monkeypatch.setenv("SHAPEGAS_WEIGHTS", str(copy.parent))
    done = cli(*words)
    assert done.status == 2 and done.err.count("\n") == 1
    assert "model.safetensors is damaged: copy it again" in done.err

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from shapegas.cli import main

SHARED = Path(__file__).parents[2] / "shared"

# Tests go without the networks, as a base install does, unless they ask for them.
OWN_WEIGHTS = os.environ.setdefault("SHAPEGAS_TEST_WEIGHTS", os.environ.get("SHAPEGAS_WEIGHTS", ""))
os.environ["SHAPEGAS_WEIGHTS"] = str(Path(__file__).parent / "no-weights")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data, which is not part of the project."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the real data in ../shared is absent")
    return SHARED / "data"


@pytest.fixture
def networks(monkeypatch):
    """The real ones, which are downloaded the first time."""
    pytest.importorskip("transformers", reason="the vision extra is not installed")
    monkeypatch.setenv("SHAPEGAS_WEIGHTS", OWN_WEIGHTS)


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def cli(capsys):
    """Run the command line in this process; gives its status and what it printed."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run

"""The examples in the manual run, page by page, in a folder that holds the demo's results."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import shapegas
from docs import write_reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def named(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    return re.findall(r"^```(python|console)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual") / "demo"
    shapegas.demo(folder)
    return folder


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=named)
def test_the_examples_run(page, demo, tmp_path, monkeypatch, cli):
    shutil.copytree(demo, tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {}
    for language, text in examples(page):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        for line in re.findall(r"^\$ shapegas (.*)", text.replace("\\\n", ""), re.M):
            done = cli(*shlex.split(line, comments=True))
            assert done.status == 0, f"{line}\n{done.err}"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=named)
def test_links_lead_somewhere(page):
    for target, section in re.findall(r"]\(([^):#]+)(?:#([^)]+))?\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
        if section:
            titles = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.M)
            assert section in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


@pytest.mark.parametrize("name", write_reference.PAGES)
def test_the_reference_is_up_to_date(name):
    written = (write_reference.FOLDER / name).read_text("utf-8")
    assert written.split() == write_reference.PAGES[name]().split(), "run `make docs`"


def test_the_site_builds(tmp_path):
    words = ["-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    subprocess.run([sys.executable, *words], cwd=ROOT, check=True)
    assert "Wings in the workbench" in (tmp_path / "tutorials" / "photos.html").read_text("utf-8")

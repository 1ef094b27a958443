import ast
import inspect
import re
import subprocess
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

import click
import pytest
from numpydoc.docscrape import NumpyDocString

import shapegas
from shapegas.cli import COMMANDS
from shapegas.landmarking.methods import BUILD_METHODS
from shapegas.models import MODELS
from shapegas.options import OPTIONS

SOURCE = Path(shapegas.__file__).parent
STAGES = (
    *("errors", "wording", "arrays", "records", "options", "pictures", "specimen", "landmarks"),
    *(
        "edits",
        "runtime",
        "geometry",
        "synthetic",
        "tracing",
        "vision",
        "formats",
        "gas",
        "alignment",
    ),
    *("models", "landmarking", "statistics", "results", "report", "commands", "workbench"),
    *("transformer", "cli"),
)
TREES = {path: ast.parse(path.read_text("utf-8")) for path in SOURCE.rglob("*.py")}
FUNCTIONS = [
    value for name in shapegas.__all__ if inspect.isfunction(value := getattr(shapegas, name))
]


def imported_stages(tree):
    for node in ast.walk(tree):  # also those inside functions
        if isinstance(node, ast.ImportFrom | ast.Import):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                yield from re.findall(r"^shapegas\.(\w+)", start + alias.name)


def test_a_stage_imports_only_those_before_it():
    for path, tree in TREES.items():
        stage = path.relative_to(SOURCE).parts[0].removesuffix(".py")
        if not stage.startswith("__"):
            later = STAGES[STAGES.index(stage) + 1 :]
            assert not set(imported_stages(tree)) & set(later), path


def test_no_two_classes_share_a_name():
    nodes = (node for tree in TREES.values() for node in tree.body)
    counts = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in counts.items() if count > 1] == []


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_every_argument_is_named_typed_and_described(function):
    arguments = inspect.signature(function).parameters.values()
    assert all(one.annotation is not one.empty and one.kind != one.VAR_KEYWORD for one in arguments)
    described = NumpyDocString(inspect.getdoc(function))
    assert [one.name for one in described["Parameters"]] == [one.name for one in arguments]
    assert described["Summary"] and described["Returns"]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_the_options_of_its_function(name):
    arguments = inspect.signature(
        getattr(shapegas, name.replace("open", "open_workbench"))
    ).parameters.values()
    command = import_module(f"shapegas.cli.{name}").command
    typed = {one.name for one in command.params if isinstance(one, click.Option)}
    keywords = {one.name for one in arguments if one.kind == one.KEYWORD_ONLY}
    assert typed - {"out", "shapes", "named"} == keywords


def test_the_help_names_every_method_and_model():
    assert all(name in OPTIONS["method"].meaning for name in BUILD_METHODS)
    assert OPTIONS["model"].metavar.split("|") == list(MODELS)


def test_every_public_name_loads():
    assert all(getattr(shapegas, name) is not None for name in shapegas.__all__)


def test_help_loads_nothing_heavy():
    words = [sys.executable, "-X", "importtime", "-m", "shapegas", "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert all(command in done.stdout for command in ("build", "transfer", "convert"))
    assert not re.search(r"\| +(numpy|numba|rich|scipy)$", done.stderr, re.M)


def test_every_benchmark_loads():
    files = (Path(__file__).parents[1] / "benchmarks").glob("[a-z]*.py")
    loaded = [import_module(f"benchmarks.{file.stem}") for file in files]
    assert sum(hasattr(module, "run") for module in loaded) > 20

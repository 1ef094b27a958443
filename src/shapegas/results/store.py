"""Models and studies on disk."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.formats import write_table
from shapegas.models import MODELS
from shapegas.records import Tree, from_tree, to_tree
from shapegas.results.archive import reading_archive, write_archive
from shapegas.results.model import Model
from shapegas.results.study import Study
from shapegas.results.tables import TABLES, blocks_of
from shapegas.specimen import Entry, Skipped, Specimen, Surface

MODEL_FILE = "model.npz"
STUDY_FILE = "study.npz"
MEAN_FILE = "mean.ply"
POSES_FILE = "poses.csv"
OPTIONAL_FILES = (MEAN_FILE, POSES_FILE)
FILES = (*(f"{table}.csv" for table in TABLES), MODEL_FILE, STUDY_FILE)


def save_model(model: Model, path: Path) -> None:
    write_archive(path, to_tree(model) | {"shape_name": model.shape.name})


def load_model(source: str | os.PathLike[str] | Model | Study) -> Model:
    """Open a stored model.

    Parameters
    ----------
    source : path, Model or Study
        A `model.npz`, or the folder of results that holds one.

    Returns
    -------
    Model
    """
    if isinstance(source, Model | Study):
        return source.model if isinstance(source, Study) else source
    path = Path(source) / MODEL_FILE if Path(source).is_dir() else Path(source)
    with reading_archive(path, "model") as tree:
        kind, _ = MODELS[tree.pop("shape_name")]
        return from_tree(Model, tree | {"shape": from_tree(kind, tree["shape"])})


def study_writers(
    study: Study, folder: Path, home: Path, tables: Collection[str] = tuple(TABLES)
) -> list[Callable[[], None]]:
    """A job for each file. They write into `folder`, from where the files will move to `home`."""
    jobs: list[Callable[[], None]] = [
        partial(write_table, folder / f"{table}.csv", blocks_of(study, table)) for table in tables
    ]
    jobs.append(partial(_save_study, study, folder / STUDY_FILE, home))
    jobs.append(partial(save_model, study.model, folder / MODEL_FILE))
    if len(study.model.faces) and "landmarks" in tables:
        jobs.append(partial(_save_mean, study, folder / MEAN_FILE))
    if study.model.layout.bodies.any() and "landmarks" in tables:
        jobs.append(partial(write_table, folder / POSES_FILE, blocks_of(study, "poses")))
    return jobs


def load(source: str | os.PathLike[str] | Study) -> Study:
    """Open stored results.

    Parameters
    ----------
    source : path or Study
        A folder that `build`, `apply` or `fit` wrote.

    Returns
    -------
    Study
    """
    if isinstance(source, Study):
        return source
    folder = Path(source)
    if not (folder / STUDY_FILE).is_file():
        raise ShapegasError(f"{folder} is not a folder of shapegas results: it has no {STUDY_FILE}")
    model = load_model(folder / MODEL_FILE)
    with reading_archive(folder / STUDY_FILE, "study") as tree:
        located = partial(_located, folder)
        inputs = tuple(_entry(one, located) for one in tree.pop("inputs"))
        files = {source: located(*paths) for source, paths in tree.pop("files", {}).items()}
        study = from_tree(Study, tree | {"model": model, "inputs": ()})
        return replace(study, inputs=inputs, files=files)


def _save_study(study: Study, path: Path, home: Path) -> None:
    apart = ("model", "inputs", "files")
    tree = {f.name: to_tree(getattr(study, f.name)) for f in fields(study) if f.name not in apart}
    tree["inputs"] = [_entry_tree(entry, home) for entry in study.inputs]
    tree["files"] = {source: _both_ways(file, home) for source, file in study.files.items()}
    write_archive(path, tree)


def _save_mean(study: Study, path: Path) -> None:
    """As a mesh of the specimens' usual size."""
    from shapegas.formats.scans import meshes

    model = study.model
    shape = model.surface_of(model.alignment.restore(model.linear.mean))
    scale = model.usual_scale if model.size else np.median(study.sizes)
    mean = Surface(scale * shape.vertices, shape.faces)
    meshes.write(path, Specimen("mean", surface=mean, frame=model.frame))


def _entry_tree(entry: Entry, home: Path) -> Tree:
    if isinstance(entry, Skipped):
        return to_tree(entry)
    kept = ("name", "source", "frame", "scale", "unit", "notes")
    tree: dict[str, Any] = {name: getattr(entry, name) for name in kept}
    if entry.parts:
        tree["parts"] = {n: {"name": p.name, "source": p.source} for n, p in entry.parts.items()}
    if entry.ruler:
        tree["ruler"] = to_tree(entry.ruler)
    if picture := entry.picture:
        tree["picture"] = to_tree(replace(picture, array=None, preview=None))
        if picture.path:
            tree["picture"]["path"], tree["picture"]["nearby"] = _both_ways(picture.path, home)
    return tree


def _entry(tree: Tree, located: Callable[[str, str], Path]) -> Entry:
    if "reason" in tree:
        return from_tree(Skipped, tree)
    if (picture := tree.get("picture")) and picture["path"]:
        picture["path"] = located(picture["path"], picture.pop("nearby", ""))
    return from_tree(Specimen, tree)


def _both_ways(path: Path, home: Path) -> tuple[str, str]:
    """Its absolute path, and the way to it from the results, which another drive has not."""
    with suppress(ValueError):
        return str(path.absolute()), Path(os.path.relpath(path, home)).as_posix()
    return str(path.absolute()), ""


def _located(folder: Path, absolute: str, relative: str) -> Path:
    """A file that has moved together with the results is preferred to one that was left behind."""
    nearby = Path(os.path.normpath(folder.absolute() / relative))
    return nearby if relative and str(nearby) != absolute and nearby.is_file() else Path(absolute)

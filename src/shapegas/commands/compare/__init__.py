"""`compare`: the statistics of a study's shapes."""

import shutil
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Shapes
from shapegas.commands.compare import groups as of_groups
from shapegas.commands.compare import shapes as of_shapes
from shapegas.commands.compare.comparison import Comparison
from shapegas.commands.compare.questions import Asked, answer
from shapegas.commands.compare.settings import Permuting
from shapegas.commands.filed_edits import load_current
from shapegas.commands.reading import Place, require_files, with_groups
from shapegas.commands.writing import REPORT_FILE, files_of_questions, outdated_remarks, write_files
from shapegas.errors import ShapegasError, require_choice, require_range
from shapegas.formats import write_table
from shapegas.options import documented
from shapegas.results import store
from shapegas.results.study import Study
from shapegas.runtime.publish import check_free, locked, once_ours, publishing
from shapegas.runtime.threads import one_thread
from shapegas.specimen import Specimen
from shapegas.statistics.anova import PERMUTATIONS, SS_TYPES
from shapegas.statistics.columns import interpret
from shapegas.statistics.files import (
    MAP_MESH,
    OF_FORMULA,
    OF_GROUPS,
    OF_QUESTIONS,
    QUESTIONS_FOLDER,
    folder_name,
)
from shapegas.statistics.formula import Variable

MOST_PERMUTATIONS = 1_000_000


@documented
def compare(
    study: Place | Study | Shapes,
    *,
    groups: Any = None,
    by: str | None = None,
    ss: str = "I",
    subject: str | None = None,
    permutations: int = PERMUTATIONS,
    map: bool = False,
    correct_size: bool = False,
    trajectories: str | None = None,
    pls: Any = None,
    modules: Any = None,
    tree: Place | None = None,
    species: str | None = None,
    measurements: bool = False,
    fourier: int | None = None,
    outliers: bool = False,
    distances: str | None = None,
    covariance: bool = False,
    quality: bool = False,
    repeatability: bool = False,
    observer: str | None = None,
    pairs: Any = None,
    warp: tuple[str, str] | None = None,
    seed: int = 0,
    report: bool = True,
    overwrite: bool = False,
) -> Comparison:
    """Test a formula on the columns of the group table, and measure whatever else is asked for.

    If nothing is asked, the only group column is tested, or failing that, outliers and the model's
    quality are measured.

    Parameters
    ----------
    study : path, Study or (specimens, landmarks, dimensions) array
        A folder of results, to which the tables are added. For the others nothing is written.
    {options}

    Returns
    -------
    Comparison
        ``comparison["anova"]`` is that table as a data frame. Read its `cautions` too.
    """
    require_range("permutations", permutations, 1, MOST_PERMUTATIONS)
    require_range("seed", seed, 0, 2**32 - 1)
    require_choice("ss", ss := ss.upper(), SS_TYPES)
    require_files(tree, None if isinstance(modules, str) and modules == "parts" else modules)
    how, files = (
        Permuting(subject, permutations, seed, ss, correct_size),
        [groups, pairs, modules, tree],
    )
    folder = None if isinstance(study, Study | np.ndarray) else Path(study)
    is_stored = folder and (folder / store.STUDY_FILE).is_file()
    # BLAS threads gain little here, and on a busy machine their waiting triples the time.
    with locked(folder) if folder and is_stored else nullcontext(), one_thread():
        loaded = _study(study)
        joined = with_groups(replace(loaded, remarks=()), groups)
        found = Comparison(replace(joined, remarks=loaded.remarks), [*joined.remarks])
        if folder:
            rewritten = [store.MODEL_FILE, store.STUDY_FILE, "scores.csv"]
            check_free(folder, rewritten, overwrite, files)
        repeatability |= observer is not None
        others = [outliers, distances, covariance, quality, repeatability, warp, measurements, tree]
        others += [correct_size, *(one is not None for one in (pairs, pls, modules, fourier))]
        if by is None and (map or trajectories or not any(others)):
            by = _only_column(found, (subject, trajectories), is_needed=bool(map or trajectories))
            outliers, quality = outliers or by is None, quality or by is None
        outdated: tuple[str, ...] = OF_FORMULA if by is not None else ()
        if any(joined.groups[name] != values for name, values in loaded.groups.items()):
            outdated = OF_GROUPS
            found.study = replace(
                found.study, model=replace(loaded.model, classifier=None), questions=()
            )
            found.set_aside(outdated)
        classifier = found.study.model.classifier
        expected = answer(found, Asked(by, map, trajectories, pls, modules, tree, species), how)
        if by is not None and classifier and found.study.model.classifier is classifier:
            found.remarks.append("apply still uses the classifier of the earlier formula.")
        if measurements or fourier is not None:
            from shapegas.commands.compare import descriptors

            if measurements:
                descriptors.measure_plainly(found)
            if fourier is not None:
                descriptors.measure_harmonics(found, fourier)
        if repeatability:
            of_groups.measure_repeatability(found, subject, observer)
        if quality:
            of_groups.measure_quality(found, subject, seed)
        if outliers:
            of_shapes.measure_outliers(found)
        if distances:
            of_shapes.measure_distances(found, distances)
        if covariance:
            of_shapes.measure_covariance(found)
        if pairs is not None:
            from shapegas.commands.compare.symmetry import measure_symmetry

            measure_symmetry(found, pairs, how)
        if warp:
            of_shapes.measure_warp(found, *warp, expected)
        if folder:
            _write(found, folder, outdated, report, overwrite, files)
    return found


def _only_column(found: Comparison, taken: tuple[str | None, ...], is_needed: bool) -> str | None:
    """The one to test, if there is no choice, and no doubt about how to read it."""
    groups = found.study.groups
    columns = [name for name in groups if name not in taken]
    with suppress(ShapegasError):
        if len(columns) == 1 and interpret(Variable(columns[0]), groups[columns[0]]):
            return columns[0]
    if is_needed:
        raise ShapegasError("--map and --trajectories need --by, to say which groups to compare")
    choices = ", ".join([*columns, "log_size"])
    found.remarks.append(f"No formula was given. To test one, use --by with: {choices}.")
    return None


def _study(source: Place | Study | Shapes) -> Study:
    if isinstance(source, np.ndarray):
        from shapegas.commands.build import build

        source = build(source)
    study = load_current(source)
    study.require_trusted()
    if study.included.sum() < 3 or not len(study.model.linear.modes):
        raise ShapegasError(
            "comparing needs at least 3 specimens in the model, of differing shapes"
        )
    return study


def _write(
    found: Comparison,
    folder: Path,
    outdated: tuple[str, ...],
    report: bool,
    overwrite: bool,
    inputs: list[object],
) -> None:
    stale = [f"{name}.csv" for name in outdated if name not in found.tables]
    stale += [MAP_MESH] * ("map" in outdated and found.mesh is None)
    cause = "were of an earlier formula or group table"
    found.remarks += outdated_remarks(folder, stale, cause)
    if replaced := once_ours(folder, [f"{name}.csv" for name in found.tables]):
        found.remarks.append(
            f"These replace earlier tables: {', '.join(p.name for p in replaced)}."
        )
    own = Path(QUESTIONS_FOLDER, folder_name(found.question))
    stale += [
        name
        for name in files_of_questions(folder)
        if outdated == OF_GROUPS or Path(name).parent == own
    ]
    if len(found.study.questions) > 1:
        found.remarks.append(f"Each question's own tables are in {folder / QUESTIONS_FOLDER}.")
    if not report and once_ours(folder, [REPORT_FILE]):
        found.remarks.append(f"{REPORT_FILE} would not show these statistics, and was removed.")
    with publishing(folder, overwrite, [*stale, REPORT_FILE], inputs) as scratch:
        for name in found.tables:
            write_table(scratch / f"{name}.csv", found.blocks(name))
            if found.question and name in OF_QUESTIONS:
                (scratch / own).mkdir(parents=True, exist_ok=True)
                shutil.copy(scratch / f"{name}.csv", scratch / own)
        if found.mesh:
            from shapegas.formats.scans import meshes

            mean = Specimen("map", surface=found.mesh, frame=found.study.model.frame)
            meshes.write(scratch / MAP_MESH, mean)
        write_files(found.study, scratch, folder, report, tables=["scores"])

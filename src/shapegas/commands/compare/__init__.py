"""`compare`: the statistics of a study's shapes."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from shapegas.arrays import Shapes
from shapegas.commands.compare import groups as of_groups
from shapegas.commands.compare import shapes as of_shapes
from shapegas.commands.compare.comparison import Comparison
from shapegas.commands.filed_edits import load_current
from shapegas.commands.reading import Place, with_groups
from shapegas.commands.writing import REPORT_FILE, command_words, outdated_remarks, write_files
from shapegas.errors import ShapegasError, require_range
from shapegas.formats import write_table
from shapegas.options import documented
from shapegas.results import store
from shapegas.results.study import Study
from shapegas.runtime.publish import check_free, locked, once_ours, publishing
from shapegas.specimen import Specimen
from shapegas.statistics.anova import PERMUTATIONS
from shapegas.statistics.files import MAP_MESH, OF_FORMULA, OF_GROUPS

MOST_PERMUTATIONS = 1_000_000


@documented
def compare(
    study: Place | Study | Shapes,
    *,
    groups: Any = None,
    by: str | None = None,
    subject: str | None = None,
    permutations: int = PERMUTATIONS,
    map: bool = False,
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
    folder = None if isinstance(study, Study | np.ndarray) else Path(study)
    is_stored = folder and (folder / store.STUDY_FILE).is_file()
    # BLAS threads gain little here, and on a busy machine their waiting triples the time.
    with locked(folder) if folder and is_stored else nullcontext(), threadpool_limits(1):
        loaded = _study(study)
        joined = with_groups(replace(loaded, remarks=()), groups)
        found = Comparison(replace(joined, remarks=loaded.remarks), [*joined.remarks])
        if folder:
            rewritten = [store.MODEL_FILE, store.STUDY_FILE, "scores.csv"]
            check_free(folder, rewritten, overwrite, [groups, pairs])
        repeatability |= observer is not None
        asked = (outliers, distances, covariance, quality, repeatability, pairs is not None, warp)
        if by is None and (map or not any(asked)):
            columns = [name for name in found.study.groups if name != subject]
            if len(columns) == 1:
                by = columns[0]
            elif map:
                raise ShapegasError("--map needs --by, to say which groups or covariates to map")
            else:
                outliers = quality = True
                choices = ", ".join([*columns, "log_size"])
                found.remarks.append(
                    f"No formula was given. To test one, use --by with: {choices}."
                )

        outdated: tuple[str, ...] = OF_FORMULA if by is not None else ()
        if any(joined.groups[name] != values for name, values in loaded.groups.items()):
            outdated = OF_GROUPS
            found.study = replace(found.study, model=replace(loaded.model, classifier=None))
        found.forget(outdated)
        expected = {}
        if by is not None:
            expected = of_groups.test_formula(found, by, subject, permutations, seed, map)
            typed = {
                "by": by,
                "subject": subject,
                "permutations": permutations,
                "map": map,
                "seed": seed,
            }
            words = command_words([], [], typed)
            found.study = replace(found.study, tests=(replace(found.study.tests[0], words=words),))
            if found.study.model.classifier and "confusion" not in found.tables:
                found.remarks.append("apply still uses the classifier of the earlier formula.")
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
            of_shapes.measure_symmetry(found, pairs, subject, permutations, seed)
        if warp:
            of_shapes.measure_warp(found, *warp, expected)
        if folder:
            _write(found, folder, outdated, report, overwrite, [groups, pairs])
    return found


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
    found.remarks += outdated_remarks(folder, stale, "were of an earlier formula or group table")
    if replaced := once_ours(folder, [f"{name}.csv" for name in found.tables]):
        found.remarks.append(
            f"These replace earlier tables: {', '.join(p.name for p in replaced)}."
        )
    if not report and once_ours(folder, [REPORT_FILE]):
        found.remarks.append(f"{REPORT_FILE} would not show these statistics, and was removed.")
    with publishing(folder, overwrite, [*stale, REPORT_FILE], inputs) as scratch:
        for name in found.tables:
            write_table(scratch / f"{name}.csv", found.blocks(name))
        if found.mesh:
            from shapegas.formats.scans import meshes

            mean = Specimen("map", surface=found.mesh, frame=found.study.model.frame)
            meshes.write(scratch / MAP_MESH, mean)
        write_files(found.study, scratch, folder, report, tables=["scores"])

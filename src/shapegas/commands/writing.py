"""A study into its folder, safely."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from shapegas import statistics
from shapegas.commands.reading import Place
from shapegas.errors import ShapegasError
from shapegas.formats import PartInputs
from shapegas.options import words_of
from shapegas.results import store
from shapegas.results.study import Study
from shapegas.results.tables import TABLES
from shapegas.runtime.publish import (
    check_free,
    is_ours,
    locked,
    once_ours,
    publishing,
    require_not_input,
)
from shapegas.runtime.workers import SERIAL, Workers
from shapegas.statistics.files import QUESTIONS_FOLDER

REPORT_FILE = "report.html"
OUTDATED = (
    REPORT_FILE,
    *store.OPTIONAL_FILES,
    *statistics.FILES,
)  # by a new study, unless replaced
REPEATED = ("part", "label", "template")


@contextmanager
def claiming(
    out: Place | None, report: bool, overwrite: bool, inputs: Iterable[object]
) -> Iterator[None]:
    """Hold the folder for one run, and refuse at once what would block its results."""
    if out is None:
        yield
        return
    inputs = [
        one for given in inputs for one in (given if isinstance(given, list | tuple) else [given])
    ]
    check_free(Path(out), (*store.FILES, REPORT_FILE) if report else store.FILES, overwrite, inputs)
    require_not_input(once_ours(Path(out), OUTDATED), inputs)
    with locked(Path(out)):
        yield


def page_name(out: Place) -> str:
    """Of the page that goes beside a single file."""
    return f"{Path(out).stem}-{REPORT_FILE}"


def check_apart(source: object, out: Place | None) -> None:
    """Results that a command reads are not older results of that command, to be replaced."""
    if isinstance(source, str | PathLike) and out is not None:
        given, target = Path(source).resolve(), Path(out).resolve()
        home = given if given.is_dir() else given.parent
        ours = {home, *(home / name for name in store.FILES)}
        if target in ours and (home / store.STUDY_FILE).exists():
            raise ShapegasError(f"{out} would replace the results in {home}: choose another place")


def write_study(
    study: Study, out: Place | None, report: bool, overwrite: bool, workers: Workers = SERIAL
) -> Study:
    """The study, with a remark on any statistics that it makes outdated."""
    if out is None:
        return study
    said = outdated_remarks(Path(out), statistics.FILES, "were of the earlier results")
    study = replace(study, remarks=(*study.remarks, *said))
    outdated = (*OUTDATED, *files_of_questions(Path(out)))
    with publishing(Path(out), overwrite, outdated, study.files.values()) as folder:
        write_files(study, folder, Path(out), report, workers)
    return study


def files_of_questions(folder: Path) -> list[str]:
    found = folder.glob(f"{QUESTIONS_FOLDER}/*/*.csv")
    return [str(path.relative_to(folder)) for path in found if path.name in statistics.FILES]


def outdated_remarks(folder: Path, names: Iterable[str], cause: str) -> list[str]:
    present = once_ours(folder, names)
    removed = [path.name for path in present if is_ours(path)]
    edited = [path.name for path in present if path.name not in removed]
    remarks = []
    if removed:
        remarks.append(
            f"These statistics {cause}, and were removed: {', '.join(removed)}. "
            "Run compare again to renew them."
        )
    if edited:
        remarks.append(
            f"These {cause}, but you had edited them, so they now have 'outdated' in their names: "
            f"{', '.join(edited)}."
        )
    return remarks


def write_files(
    study: Study,
    folder: Path,
    home: Path,
    report: bool,
    workers: Workers = SERIAL,
    tables: Collection[str] = tuple(TABLES),
) -> None:
    jobs = store.study_writers(study, folder, home, tables)
    if report:
        from shapegas.report.page import write_report

        jobs.insert(1, partial(write_report, study, folder / REPORT_FILE, workers))
    workers.side_by_side(jobs, "Writing results")


def command_words(
    start: Sequence[object], inputs: object, typed: Mapping[str, Any]
) -> tuple[str, ...]:
    """The command line that does the same, with placeholders for what was passed in memory."""
    items = inputs if isinstance(inputs, list | tuple) else [inputs]
    words = [str(word) if isinstance(word, str | PathLike) else "MODEL" for word in start]
    if isinstance(inputs, PartInputs):
        typed = {"part": inputs.words, **typed}
    else:
        words += map(str, items) if all(isinstance(i, str | PathLike) for i in items) else ["INPUT"]
    for key, value in typed.items():
        if key in REPEATED:
            words += [word for one in words_of(value) for word in (f"--{key}", one)]
        elif value is not None and value is not False:
            words.append(f"--{key.replace('_', '-')}")
            if value is not True:
                is_plain = isinstance(value, str | PathLike | int | float)
                words.append(str(value) if is_plain else key.upper())
    return tuple(words)

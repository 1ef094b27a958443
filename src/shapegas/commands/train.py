"""`train`: from photos and their landmarks to a model that can find the object."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from shapegas.commands.examples import annotated
from shapegas.commands.filed_edits import wireframe_of
from shapegas.commands.reading import Names, Place, read_edits, require_files
from shapegas.commands.teaching import taught
from shapegas.commands.writing import page_name
from shapegas.errors import ShapegasError
from shapegas.formats import read_pictures, write_table
from shapegas.formats.edits_file import is_edits_file, read_edits_file
from shapegas.options import LandmarkOptions, ReadOptions, documented
from shapegas.report.accuracy_text import training_remarks
from shapegas.results import store
from shapegas.results.study import Study
from shapegas.results.tables import blocks_of
from shapegas.runtime.publish import check_free, publishing
from shapegas.runtime.workers import start_workers


@documented
def train(
    inputs: Any,
    shapes: Any,
    out: Place | None = None,
    *,
    y: str | None = None,
    wireframe: Any = None,
    exclude: Names | None = None,
    keep: Names | None = None,
    grey: bool = False,
    refine: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    report: bool = True,
    overwrite: bool = False,
) -> Study:
    """Learn an object's shape and appearance. One photo is enough.

    Parameters
    ----------
    inputs : path, list or dict
        Photos: files, folders or patterns, or (rows, columns) or (rows, columns, channels) arrays.
    shapes : path, dict, Study, list or array
        Their landmarks, matched by name: any landmark file, ``{specimen: points}``, or the results
        of `build` or `fit`; or a list of these, in which the later correct the earlier. A (photos,
        landmarks, 2) array is matched by order.
    out : path, optional
        The file for the model. A page of the examples is written beside it, and so are any
        refined landmarks.
    {options}

    Returns
    -------
    Study
        Of the examples. `fit` takes it in place of the file. `model.accuracy` has the
        cross-validated errors.
    """
    options = LandmarkOptions(grey=grey, seed=seed)
    require_files(exclude, keep, wireframe)
    sources = [
        *(shapes if isinstance(shapes, list | tuple) else [shapes]),
        exclude,
        keep,
        wireframe,
    ]
    if out is not None:
        names = [Path(out).name, *[refined_name(out)] * refine, *[page_name(out)] * report]
        check_free(Path(out).parent, names, overwrite, sources)
        if Path(out).name == store.MODEL_FILE and (Path(out).parent / store.STUDY_FILE).exists():
            raise ShapegasError(f"{out} is the model of the results beside it: choose another name")
    with start_workers(jobs, scheduler) as workers:
        entries, remarks = annotated(read_pictures(inputs, ReadOptions(), workers), shapes, y)
        edits, unmatched = read_edits(entries, exclude=exclude, keep=keep)
        for source in filter(is_edits_file, sources):
            filed = read_edits_file(Path(str(source)))
            wireframe = wireframe_of(filed, filed.labels) or wireframe
        study = taught(entries, edits, options, workers, wireframe, refine)
        said = (*remarks, *unmatched, *training_remarks(study), *study.remarks)
        study = replace(study, remarks=said)
        if out is None:
            return study
        inputs = [*sources, *study.files.values()]
        with publishing(Path(out).parent, overwrite, inputs=inputs) as to:
            store.save_model(study.model, to / Path(out).name)
            if refine:
                write_table(to / refined_name(out), blocks_of(study, "landmarks"))
            if report:
                from shapegas.report.sheets import write_examples_sheet

                write_examples_sheet(study, to / page_name(out), workers)
    return study


def refined_name(out: Place) -> str:
    return f"{Path(out).stem}-landmarks.csv"

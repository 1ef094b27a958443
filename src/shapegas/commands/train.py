"""`train`: from photos and their landmarks to a model that can find the object."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from shapegas.commands.examples import annotated, checked
from shapegas.commands.reading import Names, Place, read_edits, require_files
from shapegas.errors import ShapegasError
from shapegas.formats import read_pictures, write_table
from shapegas.geometry.plane import as_points
from shapegas.landmarking.appearance import texture_refinement
from shapegas.landmarking.appearance.landmarker import examples_of
from shapegas.landmarking.checks.review import review
from shapegas.landmarking.given.landmarker import GivenLandmarker
from shapegas.landmarking.group import learn_landmarker, place_all
from shapegas.options import LandmarkOptions, ModelOptions, ReadOptions, documented
from shapegas.results import store
from shapegas.results.learning import learn_model
from shapegas.results.scoring import score_study
from shapegas.results.study import Study
from shapegas.results.tables import blocks_of
from shapegas.runtime.publish import check_free, publishing
from shapegas.runtime.workers import start_workers
from shapegas.specimen import require_enough, specimens_among


@documented
def train(
    inputs: Any,
    shapes: Any,
    out: Place | None = None,
    *,
    exclude: Names | None = None,
    keep: Names | None = None,
    grey: bool = False,
    refine: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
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
        The file for the model. Refined landmarks are written beside it.
    {options}

    Returns
    -------
    Study
        Of the examples. `fit` takes it in place of the file.
    """
    options = LandmarkOptions(grey=grey, seed=seed)
    require_files(exclude, keep)
    sources = [*(shapes if isinstance(shapes, list | tuple) else [shapes]), exclude, keep]
    if out is not None:
        names = [Path(out).name, refined_name(out)] if refine else [Path(out).name]
        check_free(Path(out).parent, names, overwrite, sources)
        if Path(out).name == store.MODEL_FILE and (Path(out).parent / store.STUDY_FILE).exists():
            raise ShapegasError(f"{out} is the model of the results beside it: choose another name")
    with start_workers(jobs, scheduler) as workers:
        entries, remarks = annotated(read_pictures(inputs, ReadOptions(), workers), shapes)
        edits, unmatched = read_edits(entries, exclude=exclude, keep=keep)
        entries = edits.applied_to(workers.map(checked, entries, "Reading"))
        given = GivenLandmarker.learn(require_enough(entries, 1), options, workers)
        entries, placements = place_all(given, entries, workers)
        specimens = specimens_among(entries)
        reviewed = review(specimens, placements, fewest=1)
        if not reviewed.included.any():
            raise ShapegasError("every photo was excluded")
        rows = reviewed.included.nonzero()[0]
        examples = [
            replace(specimens[row], landmarks=placements[row].landmarks, labels=given.layout.labels)
            for row in rows
        ]
        if refine:
            moved = texture_refinement.refine(*examples_of(given, examples), workers)
            for number, (row, points) in enumerate(zip(rows, map(as_points, moved))):
                examples[number] = replace(examples[number], landmarks=points)
                reviewed.placements[row] = replace(reviewed.placements[row], landmarks=points)
        landmarker = learn_landmarker("examples", examples, options, workers)
    model, _ = learn_model(
        "examples", landmarker, specimens, reviewed, ReadOptions(), ModelOptions()
    )
    study = score_study(model, entries, reviewed)
    study = replace(study, remarks=(*remarks, *unmatched), edits=edits)
    if out is not None:
        with publishing(
            Path(out).parent, overwrite, inputs=[*sources, *study.files.values()]
        ) as to:
            store.save_model(model, to / Path(out).name)
            if refine:
                write_table(to / refined_name(out), blocks_of(study, "landmarks"))
    return study


def refined_name(out: Place) -> str:
    return f"{Path(out).stem}-landmarks.csv"

"""`convert`: specimens from any files, in the format that a suffix names."""

from dataclasses import replace
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any

from shapegas.commands.exchange import MODEL_SUFFIXES, are_paired_particles, files_of, write_model
from shapegas.commands.export import export
from shapegas.commands.filed_edits import load_current
from shapegas.commands.reading import (
    LANDMARKS_FILE,
    Names,
    Place,
    is_results,
    read_edits,
    with_their_origins,
)
from shapegas.commands.routes import Reading, first_that_holds, readings
from shapegas.errors import ShapegasError
from shapegas.formats import Inputs, inputs_or_parts
from shapegas.formats.common.points import moved
from shapegas.formats.edits_file import EDITS_FILE
from shapegas.formats.output import PART, writer_of
from shapegas.formats.registry import Kind
from shapegas.landmarking.checks.photos import is_suspect
from shapegas.landmarking.checks.review import review
from shapegas.landmarking.group import learn_landmarker, place_all
from shapegas.landmarking.prepare import prepare_all
from shapegas.landmarking.sampling import evenly_spaced
from shapegas.options import LandmarkOptions, ReadOptions, documented
from shapegas.results.model import BY_NETWORKS
from shapegas.results.study import Study
from shapegas.runtime.workers import Workers, start_workers
from shapegas.specimen import FEWEST_SPECIMENS, Entry, Specimen, require_enough, specimens_among

FEW_SUSPECT = 0.1  # of the photos
MOST_JUDGED = 60


@documented
def convert(
    inputs: Any = None,
    out: Place | None = None,
    *,
    apply_scale: bool = False,
    side: str = "auto",
    keep: Names | None = None,
    objects: str = ReadOptions.objects,
    trace: str = "auto",
    object: Any = None,
    label: Any = None,
    part: Any = None,
    holes: str = ReadOptions.holes,
    threshold: float | None = None,
    channel: str | None = None,
    min_size: float | None = None,
    scale: float | None = None,
    unit: str = ReadOptions.unit,
    open: bool = False,
    dimensions: int | None = None,
    minus_one: str = ReadOptions.minus_one,
    points: str = ReadOptions.points,
    y: str | None = None,
    frame: str | None = None,
    jobs: int | None = None,
    overwrite: bool = False,
) -> Inputs:
    """Read the inputs as `build` does, and write their points. Pictures give outlines.

    Parameters
    ----------
    inputs : path, list, dict or array
        As for `build`. A Study, or a folder of results, gives its landmarks; or its dense meshes,
        if `out` is a mesh.
    out : path, optional
        The file to write, whose suffix chooses the format. ``{name}`` in it gives a file for each
        specimen, and ``{part}`` one for each part. ``.h5`` gives the model, for Scalismo.
    {options}

    Returns
    -------
    Inputs
        Its `entries` are the specimens, and its `remarks` say what the format could not hold.
    """
    read_options, inputs = ReadOptions.among(locals()), inputs_or_parts(inputs, part)
    results = inputs[0] if isinstance(inputs, list | tuple) and len(inputs) == 1 else inputs
    if out is not None and _needs_the_study(results, Path(out), overwrite):
        return _from_study(load_current(results), Path(out), apply_scale, side, keep, overwrite)
    if isinstance(inputs, Study):
        inputs = [replace(one, parts={}) for one in inputs.with_points(inputs.landmark_set)]
    if isinstance(inputs, str | PathLike | list | tuple):
        inputs = list(map(_landmarks_of, inputs if isinstance(inputs, list | tuple) else [inputs]))
    with start_workers(jobs) as workers:
        ways = readings(inputs, read_options, trace, object, workers)
        reading = first_that_holds(
            ways, lambda one: (one, one.is_only or _is_borne_out(one, workers))
        )
    entries, remarks = reading.entries, (*reading.remarks, *[BY_NETWORKS] * bool(reading.finder))
    entries = with_their_origins(entries)
    specimens = specimens_among(entries)
    if not specimens:
        require_enough(entries, 1, remarks)
    if 0 < (scaled_count := sum(one.scale is not None for one in specimens)) < len(specimens):
        scaled = f"{scaled_count:,} of {len(specimens):,}"
        remarks += (f"Only {scaled} specimens have a scale, so sizes are not comparable.",)
    if apply_scale:
        entries = [_scaled(e) if isinstance(e, Specimen) else e for e in entries]
    if open:
        entries = [_opened(e) if isinstance(e, Specimen) else e for e in entries]
    if out is not None:
        edits, unmatched = read_edits(entries, keep=keep)
        sources = {entry.source for entry in entries}
        kept = edits.kept_among(entries)
        remarks += (
            *unmatched,
            *export(Path(out), specimens_among(entries), side, kept, overwrite, sources),
        )
    return Inputs(entries, remarks)


def _needs_the_study(inputs: Any, out: Path, overwrite: bool) -> bool:
    """For more than its table of landmarks holds."""
    is_study = isinstance(inputs, Study) or (
        isinstance(inputs, str | PathLike) and is_results(Path(inputs))
    )
    if out.suffix.lower() in MODEL_SUFFIXES or PART in out.name:
        if not is_study:
            raise ShapegasError(f"{out} can be written only from a folder of results")
        return True
    return (writer_of(out, overwrite).kind is Kind.SCAN or are_paired_particles(out)) and is_study


def _from_study(
    study: Study, out: Path, apply_scale: bool, side: str, keep: Names | None, overwrite: bool
) -> Inputs:
    if out.suffix.lower() in MODEL_SUFFIXES:
        study.require_trusted()
        write_model(study.model, out, overwrite)
        return Inputs([*compress(study.specimens, study.included)])
    edits, remarks = read_edits(study.inputs, keep=keep)
    kept, entries = edits.kept_among(study.inputs), list[Entry]()
    for path, specimens in list(files_of(study, out, writer_of(out, overwrite).kind is Kind.SCAN)):
        if apply_scale and not path.stem.endswith("_world"):
            specimens = [_scaled(one) for one in specimens]
        remarks += export(path, specimens, side, kept, overwrite, study.files.values())
        entries = entries or [replace(one, notes=(), doubts=()) for one in specimens]
    return Inputs(entries, tuple(dict.fromkeys(remarks)))


def _is_borne_out(reading: Reading, workers: Workers) -> bool:
    """As `build` would judge a sample of traced photos, if they give cause."""
    photos = [one for one in specimens_among(reading.entries) if one.evidence]
    if len(photos) < FEWEST_SPECIMENS or sum(map(is_suspect, photos)) <= FEW_SUSPECT * len(photos):
        return True
    kind, sample = prepare_all(evenly_spaced(photos, MOST_JUDGED))
    landmarker = learn_landmarker(kind, sample, LandmarkOptions(), workers)
    sample, placements = place_all(landmarker, sample, workers)
    return review(specimens_among(sample), placements, several_kinds=landmarker.several_kinds).holds


def _landmarks_of(item: Any) -> Any:
    results = isinstance(item, str | PathLike) and is_results(Path(item))
    if results and (Path(item) / EDITS_FILE).is_file():
        load_current(item)
    return Path(item) / LANDMARKS_FILE if results else item


def _scaled(specimen: Specimen) -> Specimen:
    """In real units, the points no longer lie on the photo."""
    if specimen.scale is None:
        raise ShapegasError(f"{specimen.name} has no scale to apply: give one with --scale")
    return replace(moved(specimen, lambda points: points * specimen.scale), scale=1.0, picture=None)


def _opened(specimen: Specimen) -> Specimen:
    return replace(specimen, curves=tuple(replace(c, closed=False) for c in specimen.curves))

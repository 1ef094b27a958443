"""The ways from photos to specimens, cheapest first. A command takes the first that holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from shapegas.commands.pointer import traced_in_boxes, with_pointer
from shapegas.edits import Edits
from shapegas.errors import NoNetworks, ShapegasError, require_choice
from shapegas.formats import PartInputs, read_inputs, read_pictures
from shapegas.formats.registry import Kind, kind_of
from shapegas.landmarking.checks.photos import is_held
from shapegas.landmarking.checks.review import TOO_MANY_FAILED
from shapegas.options import LandmarkOptions, ReadOptions
from shapegas.runtime.workers import Workers
from shapegas.specimen import FEWEST_SPECIMENS, Entry, specimens_among

if TYPE_CHECKING:
    from shapegas.vision.finder import ObjectFinder

Result = TypeVar("Result")

NOT_PLAIN = "Tracing against a plain background did not suit these photos (--trace plain shows it)."
NO_OUTLINE = "The object has no outline that can be used (--trace networks shows it)."


@dataclass(frozen=True, eq=False)
class Reading:
    """The `kind` is "pictures" if they have no outlines. One that `is_poor` took in a holder, or
    traced too few. One that `is_only` has no other to follow it.
    """

    entries: list[Entry]
    remarks: tuple[str, ...] = ()
    kind: str | None = None
    finder: "ObjectFinder | None" = None
    is_poor: bool = False
    is_only: bool = False


def readings(
    inputs: Any,
    options: ReadOptions,
    trace: str,
    pointer: Any,
    workers: Workers,
    wanted: LandmarkOptions | None = None,
    filed: Edits | None = None,
) -> Iterator[Reading]:
    """With no landmarks `wanted`, outlines are the aim, and points stay as they were written."""
    method, boxed = wanted and wanted.method, Edits(boxes=filed.boxes if filed else {})
    require_choice("trace", trace, ("auto", "plain", "networks"))
    steering = [name for name in options.changed() if name not in ("scale", "unit")]
    steering += ["part"] * isinstance(inputs, PartInputs)
    remarks: tuple[str, ...] = ()
    if method == "picture" or trace == "networks" or pointer is not None:
        if trace == "plain" or steering:
            given = steering[0].replace("_", "-") if steering else "trace plain"
            raise ShapegasError(
                f"--{given} does not go with --trace networks, --object or --method picture"
            )
        photos = with_pointer(read_pictures(inputs, options, workers), pointer)
    else:
        entries, remarks = read_inputs(inputs, options, workers, as_written=not wanted)
        entries, in_boxes = traced_in_boxes(entries, boxed.boxes, options)
        if trace == "plain" or steering or not _are_photos(entries):
            yield Reading(entries, remarks, is_only=True)
            return
        is_poor = not in_boxes or _is_poor(entries, inputs, options, workers)
        yield Reading(entries, remarks, is_poor=is_poor)
        photos, remarks = read_pictures(inputs, options, workers), (*remarks, NOT_PLAIN)
        if len(specimens_among(photos)) < FEWEST_SPECIMENS:
            return
    photos = boxed.applied_to(photos)
    if method != "picture":
        from shapegas.vision.finder import ObjectFinder

        finder = ObjectFinder.learn(specimens_among(photos), workers)
        needs_outline = not wanted or wanted.trim or method != LandmarkOptions.method
        may_go_on = trace == "auto" and not needs_outline
        if finder.has_usable_outline or not may_go_on:
            entries = finder.trace_all(photos, workers)
            yield Reading(entries, remarks, finder=finder, is_poor=_too_few(entries, photos))
        if not may_go_on:
            return
        remarks += (NO_OUTLINE,)
    yield Reading(photos, remarks, "pictures")


def _is_poor(entries: Sequence[Entry], inputs: Any, options: ReadOptions, workers: Workers) -> bool:
    """Files that cannot be opened say nothing against the tracing."""
    traced = specimens_among(entries)
    if sum(map(is_held, traced)) > TOO_MANY_FAILED * len(traced):
        return True
    some_failed = len(traced) < len(entries)
    return some_failed and _too_few(entries, read_pictures(inputs, options, workers))


def _too_few(traced: Sequence[Entry], photos: Sequence[Entry]) -> bool:
    return len(specimens_among(traced)) < (1 - TOO_MANY_FAILED) * len(specimens_among(photos))


def _are_photos(entries: Sequence[Entry]) -> bool:
    """All that were read are pictures, and most are not masks."""
    specimens = specimens_among(entries)
    sources = {one.source for one in (specimens or entries)} - {""}
    return (
        all(one.picture for one in specimens)
        and 2 * sum(one.evidence is None for one in specimens) < len(entries)
        and all(kind_of(Path(source)) is Kind.PICTURE for source in sources)
    )


def first_that_holds(
    ways: Iterator[Reading], attempt: Callable[[Reading], tuple[Result, bool]]
) -> Result:
    """The result of the first attempt that holds, or else of the last reading."""
    reading = last = None
    try:
        for reading in ways:
            last = None if reading.is_poor else attempt(reading)
            if last and last[1]:
                break
    except NoNetworks as error:
        if reading is None or reading.kind or reading.finder:
            raise
        remark = f"Networks can find the object in such photos, but {error}."
        reading, last = replace(reading, remarks=(*reading.remarks, remark)), None
    assert reading is not None
    return (last or attempt(reading))[0]

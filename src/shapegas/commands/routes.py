"""The ways from photos to specimens, cheapest first. A command takes the first that holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from shapegas.commands.reading import matching
from shapegas.errors import NoNetworks, ShapegasError, require_choice
from shapegas.formats import read_inputs, read_pictures
from shapegas.formats.registry import Kind, kind_of
from shapegas.landmarking.checks.photos import is_held
from shapegas.landmarking.checks.review import TOO_MANY_FAILED
from shapegas.landmarking.prepare import FEWEST_SPECIMENS
from shapegas.options import LandmarkOptions, ReadOptions
from shapegas.runtime.workers import Workers
from shapegas.specimen import Entry, Specimen, specimens_among

if TYPE_CHECKING:
    from shapegas.vision.finder import ObjectFinder

Result = TypeVar("Result")

NOT_PLAIN = "Tracing against a plain background did not suit these photos (--trace plain shows it)."
NO_OUTLINE = "The object has no outline that can be used (--trace networks shows it)."


@dataclass(frozen=True, eq=False)
class Reading:
    """The `kind` is "pictures" if they have no outlines. One that `is_poor` took in a holder, or
    traced too few.
    """

    entries: list[Entry]
    remarks: tuple[str, ...] = ()
    kind: str | None = None
    finder: "ObjectFinder | None" = None
    is_poor: bool = False


def readings(
    inputs: Any,
    options: ReadOptions,
    trace: str,
    pointer: Any,
    workers: Workers,
    method: str | None = None,
) -> Iterator[Reading]:
    """With no `method`, outlines are wanted for their own sake, and points as they were written."""
    require_choice("trace", trace, ("auto", "plain", "networks"))
    steering = [name for name in options.changed() if name not in ("scale", "unit")]
    remarks: tuple[str, ...] = ()
    if method == "picture" or trace == "networks" or pointer is not None:
        if trace == "plain" or steering:
            given = steering[0].replace("_", "-") if steering else "trace plain"
            raise ShapegasError(
                f"--{given} does not go with --trace networks, --object or --method picture"
            )
        photos = _pointed(read_pictures(inputs, options, workers), pointer)
    else:
        entries, remarks = read_inputs(inputs, options, workers, as_written=method is None)
        if trace == "plain" or steering or not _are_photos(entries):
            yield Reading(entries, remarks)
            return
        yield Reading(entries, remarks, is_poor=_is_poor(entries, inputs, options, workers))
        photos, remarks = read_pictures(inputs, options, workers), (*remarks, NOT_PLAIN)
        if len(specimens_among(photos)) < FEWEST_SPECIMENS:
            return
    if method != "picture":
        from shapegas.vision.finder import ObjectFinder

        finder = ObjectFinder.learn(specimens_among(photos), workers)
        may_go_on = method == LandmarkOptions.method and trace == "auto"
        if finder.has_usable_outline or not may_go_on:
            yield Reading(finder.trace_all(photos, workers), remarks, finder=finder)
        if not may_go_on:
            return
        remarks += (NO_OUTLINE,)
    yield Reading(photos, remarks, "pictures")


def _is_poor(entries: Sequence[Entry], inputs: Any, options: ReadOptions, workers: Workers) -> bool:
    """Files that cannot be opened say nothing against the tracing."""
    traced = specimens_among(entries)
    if sum(map(is_held, traced)) > TOO_MANY_FAILED * len(traced):
        return True
    most = len(traced) / (1 - TOO_MANY_FAILED)
    return most < len(entries) and most < len(
        specimens_among(read_pictures(inputs, options, workers))
    )


def _are_photos(entries: Sequence[Entry]) -> bool:
    """All that were read are pictures, and most are not masks."""
    specimens = specimens_among(entries)
    sources = {one.source for one in (specimens or entries)} - {""}
    return (
        all(one.picture for one in specimens)
        and 2 * sum(one.evidence is None for one in specimens) < len(entries)
        and all(kind_of(Path(source)) is Kind.PICTURE for source in sources)
    )


def _pointed(photos: list[Entry], pointer: Any) -> list[Entry]:
    """`pointer` is a photo's name and then two or four numbers, as text or as a sequence."""
    if pointer is None:
        return photos
    name, points = _name_and_points(pointer)
    (name,) = matching([name], specimens_among(photos), "--object")[0].values()
    row, photo = next((row, one) for row, one in enumerate(photos) if one.name == name)
    assert isinstance(photo, Specimen)
    width, height = photo.photo.known_size() or (0, 0)
    if not ((points >= -1) & (points <= (width, height))).all():
        raise ShapegasError(f"--object lies outside {name}, which is {width} by {height} pixels")
    if len(points) == 2 and not (points[1] - points[0] >= 1).all():
        raise ShapegasError("the box of --object is left,top,right,bottom in pixels")
    return [*photos[:row], replace(photo, pointer=points), *photos[row + 1 :]]


def _name_and_points(pointer: Any) -> tuple[str, np.ndarray]:
    words = (
        list(map(str, pointer)) if isinstance(pointer, list | tuple) else str(pointer).split(",")
    )
    for count in (4, 2):  # a name may hold commas too
        try:
            if len(words) > count:
                return ",".join(words[:-count]).strip(), np.array(words[-count:], float).reshape(
                    -1, 2
                )
        except ValueError:
            continue
    raise ShapegasError(
        f"--object is PHOTO,X,Y or PHOTO,LEFT,TOP,RIGHT,BOTTOM in pixels, not {','.join(words)}"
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

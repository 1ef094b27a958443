"""The divisions of a ruler or a chequered scale, wherever it lies in a photo.

Lines of pixels across any stripes are searched for a long run of evenly spaced marks.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage, signal

from shapegas.arrays import Array
from shapegas.geometry.plane import as_points
from shapegas.pictures.grid import size_of
from shapegas.pictures.picture import Picture
from shapegas.specimen import Ruler
from shapegas.tracing.stripes import NARROWEST, stripes

LONGEST = 2400  # pixels that are looked at
REACH = 14  # pixels of a tile, on either side of its middle, in which lines are tried
FAINTEST = 5  # levels of grey
FEWEST_TICKS, FEWEST_SQUARES = 10, 3  # dark ones, or light ones
GAP_CHANGE = 0.2  # from one gap to the next
UNEVEN = 0.06  # divisions, by which marks may stray from their places
FEWEST_LINES = 3
SAME = 0.03  # two readings that differ by less are one
PERSPECTIVE = 0.04  # the most that divisions may grow from one half to the other


class Run(NamedTuple):
    """Evenly spaced marks, as complex points. They cover this `share` of the line.

    `growth` is that of the divisions, from one half to the other, and `unevenness` is in divisions.
    """

    first: complex
    step: complex
    marks: int
    share: float
    growth: float
    unevenness: float

    @property
    def length(self) -> float:
        return abs(self.step) * (self.marks - 1)


def read_ruler(picture: Picture) -> tuple[Ruler | None, str]:
    """Its finest divisions, and any reason to doubt them."""
    grey = picture.rgb(LONGEST).mean(axis=2, dtype=np.float32)
    zoom, levels = size_of(picture) / grey.shape[::-1], [grey]
    while min(levels[-1].shape) >= 24:
        levels.append(ndimage.uniform_filter(levels[-1], 2, origin=-1)[::2, ::2])
    found = [
        reading
        for level, image in enumerate(levels)
        for middle, across in stripes(image, level > 0)
        for reading in _readings(levels, level, middle, across)
    ]
    if not found:
        return None, "no ruler or chequered scale was found in it"
    best = max(found, key=lambda run: run.marks)
    best = next((run for run in found if _times(run, best) > 1.5 and _divides(run, best)), best)
    ends = as_points(best.first + best.step * np.array([0, best.marks - 1]))
    ruler = Ruler((ends + 0.5) * zoom - 0.5, best.marks - 1)
    if any(2 * run.length > best.length and not _divides(best, run) for run in found):
        return ruler, "it shows two scales whose divisions differ"
    if abs(best.growth) > PERSPECTIVE:
        return ruler, "its ruler's divisions grow from end to end, as if seen at a slant"
    if best.unevenness > UNEVEN * best.marks / (2 * FEWEST_TICKS):
        return ruler, "the marks that were read are few and uneven, and may be no ruler"
    return ruler, ""


def _times(fine: Run, coarse: Run) -> float:
    return abs(coarse.step / fine.step)


def _divides(fine: Run, coarse: Run) -> bool:
    """Whether a whole number of its divisions make one of the other's."""
    times = _times(fine, coarse)
    return abs(times / max(round(times), 1) - 1) < SAME


def _readings(levels: list[Array], level: int, middle: complex, across: complex) -> Iterator[Run]:
    """Those that several lines agree on. Thin ticks need a finer picture than their rhythm does."""
    finer = max(level - 2, 0)
    middle, reach = middle * 2 ** (level - finer), REACH * 2 ** (level - finer)
    for breadth in (1, 4):  # the second time, far enough to take in a ruler's other edge
        runs = _runs(levels[finer], middle, across, reach, breadth)
        if not runs:
            return
        best = max(runs, key=lambda run: run.marks)
        alike = [run for run in runs if abs(_times(run, best) - 1) < SAME]
        if breadth == 1:
            middle, across = _squared_up(levels[finer], best, alike)
    while runs:
        best = max(runs, key=lambda run: run.marks)
        alike = [run for run in runs if abs(_times(run, best) - 1) < SAME]
        runs = [run for run in runs if run not in alike]
        if len(alike) < FEWEST_LINES:
            continue
        longest = [run for run in alike if run.marks == best.marks]
        best = longest[len(longest) // 2]
        if _are_squares(best, alike):
            best = best._replace(
                first=best.first - best.step / 4, step=best.step / 2, marks=2 * best.marks
            )
        elif best.marks < FEWEST_TICKS:
            continue
        yield best._replace(first=(best.first + 0.5) * 2**finer - 0.5, step=best.step * 2**finer)


def _are_squares(best: Run, alike: list[Run]) -> bool:
    """Thick ticks are half dark too, but they are long, and they do not alternate."""
    offsets = np.array([(run.first - best.first) / best.step for run in alike])
    alternating = np.mean(np.abs(offsets.real % 1 - 0.5) < 0.15) > 0.25
    return abs(best.share - 0.5) < 0.08 and bool(alternating or np.ptp(offsets.imag) < 0.8)


def _squared_up(image: Array, best: Run, alike: list[Run]) -> tuple[complex, complex]:
    """The middle of the marks, and the way at right angles to them."""
    way = best.step / abs(best.step)
    sideways = [((run.first - best.first) / way).imag for run in alike]
    aside = np.arange(min(sideways), max(sideways) + 3) - 1
    band = _sampled(image, best.first + way * (np.arange(best.length) + 1j * aside[:, None]))
    rhythm = np.exp(2j * np.pi * np.arange(best.length) / abs(best.step))
    phases = (band - band.mean(axis=1, keepdims=True)) @ rhythm
    lean = np.angle(np.sum((phases[1:] * phases[:-1].conj()) ** 2)) / 4 / np.pi * abs(best.step)
    middle = best.first + way * (best.length / 2 + 1j * np.median(sideways))
    return middle, way * np.exp(-1j * np.arctan(lean))


def _runs(image: Array, middle: complex, across: complex, reach: int, breadth: int) -> list[Run]:
    """On each line through the stripes, of dark marks and of light ones."""
    half = int(np.hypot(*image.shape))
    along = np.arange(-half, half)
    points = middle + across * along
    inside = (np.abs(as_points(points) * 2 - image.shape[::-1]) < image.shape[::-1]).all(axis=1)
    if inside.sum() < 8:
        return []
    places = (
        points[inside] + 1j * across * np.arange(-breadth * reach, breadth * reach + 1)[:, None]
    )
    lines, here = ndimage.uniform_filter1d(_sampled(image, places), 3, axis=0), -along[inside][0]
    here = np.clip(here, 0, inside.sum() - 1)
    runs = []
    for line, own in zip(lines[:: reach // 10], places[:: reach // 10]):
        least = max(0.25 * np.ptp(line[max(here - reach, 0) : here + reach], axis=0), FAINTEST)
        for sign in (-1, 1):
            _, marks = signal.find_peaks(sign * line, prominence=least, width=0)
            middles = (marks["left_ips"] + marks["right_ips"]) / 2
            if len(middles) > 2 and (run := _even_run(middles, marks["widths"], here, reach)):
                runs.append(run._replace(first=own[0] + across * run.first, step=across * run.step))
                break
    return runs


def _even_run(marks: Array, widths: Array, here: int, reach: int) -> Run | None:
    """The longest that passes near `here`, in distances along the line."""
    gaps = marks[1:] - marks[:-1]
    changes = np.abs(gaps[1:] - gaps[:-1]) > GAP_CHANGE * gaps[1:]
    ends = np.concatenate([[0], changes.nonzero()[0] + 1, [len(gaps)]])
    near = (marks[ends[:-1]] < here + 2 * reach) & (marks[ends[1:]] > here - 2 * reach)
    counts = (ends[1:] - ends[:-1] + 1) * near
    first, count = ends[counts.argmax()], int(counts.max())
    marks, widths = marks[first : first + count], widths[first : first + count]
    is_long = count >= FEWEST_TICKS
    if count < FEWEST_SQUARES or marks[-1] - marks[0] < NARROWEST * (count - 1) * (3 - 2 * is_long):
        return None
    numbers = np.arange(count) - (count - 1) / 2
    bow = (numbers**2 - numbers @ numbers / count) * is_long
    middle, step = marks.sum() / count, marks @ numbers / (numbers @ numbers)
    bend = marks @ bow / (bow @ bow or 1)
    allowed = UNEVEN * step * (1 if is_long else 0.25)
    strays = marks - middle - step * numbers - bend * bow
    if strays @ strays > count * allowed**2 or widths.std() > 2 * allowed:
        return None
    shares = np.array([widths.mean(), bend * count, strays.std()]) / step
    return Run(middle + step * numbers[0], step, count, *shares)


def _sampled(image: Array, places: Array) -> Array:
    return ndimage.map_coordinates(image, [places.imag, places.real], order=1, mode="nearest")

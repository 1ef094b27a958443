"""A colour for each specimen, from a group column or a measurement."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array
from shapegas.report import palette
from shapegas.report.drawing import Key, Swatch
from shapegas.results.sizes import size_problem
from shapegas.results.study import Study
from shapegas.statistics.columns import as_labels
from shapegas.wording import natural_order

MOST_GROUPS = len(palette.GROUPS) * len(palette.SYMBOLS)
FEWEST_VALUES = 9  # fewer distinct numbers are taken to be the codes of groups
TIMES = " \N{MULTIPLICATION SIGN} "
SHADES = 24
UNKNOWN = Swatch("", palette.FAINT)


@dataclass(frozen=True, eq=False)
class Colouring:
    """`codes` index `classes`, whose last is for specimens that have no value.

    A measurement also has its `numbers`.
    """

    name: str
    codes: Array
    classes: Sequence[Swatch]
    key: Key | None = None
    numbers: Array | None = None


def colourings(study: Study) -> Iterator[Colouring]:
    """The likeliest first: what was tested, the other group columns, none, columns of too many
    groups to tell apart, and size and match where they vary."""
    crowded = []
    groups = {name: as_labels(cells).tolist() for name, cells in study.groups.items()}
    factors = next((one.factors for one in study.questions if one.factors), ())
    tested = [name for name in factors if name in groups]
    if len(tested) > 1:
        cells = zip(*(groups[name] for name in tested))
        yield by_group(TIMES.join(tested), [", ".join(cell) * all(cell) for cell in cells])
    yield from (by_group(name, groups.pop(name)) for name in tested)
    for name, values in groups.items():
        if (numbers := _as_numbers(values)) is not None:
            yield _by_number(name, numbers)
        elif len(set(values)) <= MOST_GROUPS // 2:
            yield by_group(name, values)
        else:
            crowded.append(name)
    yield Colouring("None", np.zeros(len(study.sizes), int), [Swatch("", palette.BLUE)])
    yield from (by_group(name, groups[name]) for name in crowded)
    if (
        not size_problem(study.specimens, study.sizes, study.included)
        and np.ptp(study.sizes) > 1e-6 * study.sizes.max()
    ):
        yield _by_number("Centroid size", study.sizes)
    if np.ptp(study.quality):
        yield _by_number("Match", study.quality)


def first_groups(columns: Iterable[Colouring]) -> Colouring:
    """The likeliest colouring that is not a measurement."""
    return next(column for column in columns if column.numbers is None)


def _as_numbers(values: Sequence[str]) -> Array | None:
    try:
        numbers = np.array([float(value or "nan") for value in values])
    except ValueError:
        return None
    numbers[np.isinf(numbers)] = np.nan
    known = np.unique(numbers[~np.isnan(numbers)])
    return numbers if len(known) >= (2 if (known % 1).any() else FEWEST_VALUES) else None


def by_group(name: str, values: Sequence[str]) -> Colouring:
    counts = Counter(filter(None, values))
    commonest = dict(counts.most_common(MOST_GROUPS))
    codes = {label: code for code, label in enumerate(sorted(commonest, key=natural_order))}
    colours, symbols = palette.GROUPS, palette.SYMBOLS
    # Five symbols against eight colours: each pair comes once, and neighbours differ in both.
    classes = [Swatch(label, colours[n % 8], symbols[n % 5]) for label, n in codes.items()]
    coded = np.array([codes.get(value, len(codes)) for value in values])
    rest = Swatch("others" if len(counts) > len(codes) else "no value", UNKNOWN.fill)
    entries = [*classes, rest] if len(codes) in coded else classes
    return Colouring(name, coded, [*classes, UNKNOWN], Key(name, entries))


def _by_number(name: str, numbers: Array) -> Colouring:
    low, high = float(np.nanmin(numbers)), float(np.nanmax(numbers))
    codes = np.nan_to_num((numbers - low) / (high - low) * (SHADES - 1), nan=SHADES)
    shades = [
        Swatch("", shade, colour=palette.GREY) for shade in palette.ramp(palette.AMOUNT, SHADES)
    ]
    key = Key(name, stops=palette.AMOUNT, low=low, high=high)
    return Colouring(name, codes.round().astype(int), [*shades, UNKNOWN], key, numbers)

"""Charts that several analyses share."""

from collections.abc import Sequence

import numpy as np

from shapegas.arrays import Array
from shapegas.landmarking.sampling import evenly_spaced
from shapegas.results.analyses import Chart
from shapegas.wording import natural_order

MOST_POINTS = 2000
MOST_ROWS = 20
MOST_SHUFFLED = 10_000


def scatter(x: str, y: str, across: Array, up: Array, groups: Sequence[str] | Array = ()) -> Chart:
    rows = evenly_spaced(list(range(len(across))), MOST_POINTS)
    labels = tuple(str(groups[row]) for row in rows) if len(groups) else ()
    return Chart(x, y, np.column_stack([across, up])[rows], labels)


def strips(x: str, values: Array, groups: Array) -> Chart | None:
    """A row of dots for each group, spread a little up and down."""
    names = sorted(set(groups.tolist()), key=natural_order, reverse=True)
    if len(names) > MOST_ROWS:
        return None
    rows = np.array([names.index(group) for group in groups])
    dots = scatter(x, "", values, rows + 0.5 * (np.arange(len(rows)) * 0.618 % 1 - 0.5), groups)
    return Chart(x, "", dots.points, dots.groups, rows=tuple(names))


def histogram(x: str, values: Array) -> Chart:
    return Chart(x, "Permutations", shuffled=values[:MOST_SHUFFLED])

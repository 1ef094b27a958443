"""Small operations on masks."""

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.runtime.compiled import kernel


def connected_components(mask: Mask) -> tuple[Array, Array]:
    """Labels for the connected pieces, and each label's area. The rest has label 0 and area 0."""
    return _label(np.ascontiguousarray(mask), 1)


def fill_holes(mask: Mask) -> Mask:
    gaps = np.ones(np.add(mask.shape, 2), bool)
    gaps[1:-1, 1:-1] = ~mask
    return _label(gaps, 0)[0][1:-1, 1:-1] != 1


def dilate(mask: Mask, steps: int) -> Mask:
    """A dilation, many times quicker than SciPy's."""
    mask = mask.copy()
    for lines in (mask, mask.T) * steps:
        lines[1:] |= lines[:-1]
        lines[:-1] |= lines[1:]
    return mask


def subsample(values: Array, region: Mask) -> Array:
    """Enough of the region's values to take a quantile of."""
    stride = 1 + int(np.sqrt(np.count_nonzero(region)) / 60)
    return values[::stride][region[::stride]] if region[::stride].any() else values[region]


@kernel
def _label(mask: Mask, reach: int) -> tuple[Array, Array]:
    """As SciPy's, but by runs, which is several times quicker. A `reach` of 1 joins corners."""
    rows, columns = mask.shape
    runs = np.empty((rows * (columns // 2 + 1), 4), np.int32)  # row, start, stop, an earlier run
    count = above = 0
    for y in range(rows):
        first, x = count, 0
        while x < columns:
            while x < columns and not mask[y, x]:
                x += 1
            start = x
            while x < columns and mask[y, x]:
                x += 1
            if start == x:
                break
            runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3] = y, start, x, count
            while above < first and runs[above, 2] + reach <= start:
                above += 1
            other, root = above, count
            while other < first and runs[other, 1] < x + reach:
                joined = other
                while runs[joined, 3] != joined:
                    runs[joined, 3] = runs[runs[joined, 3], 3]
                    joined = runs[joined, 3]
                runs[max(root, joined), 3] = min(root, joined)
                other, root = other + 1, min(root, joined)
            count += 1
        above = first
    labels, areas, last = np.zeros(mask.shape, np.int32), np.zeros(count + 1, np.int64), 0
    for run in range(count):
        earlier = runs[run, 3]
        last += earlier == run
        label = runs[run, 3] = last if earlier == run else runs[earlier, 3]
        areas[label] += runs[run, 2] - runs[run, 1]
        labels[runs[run, 0], runs[run, 1] : runs[run, 2]] = label
    return labels, areas[: last + 1]

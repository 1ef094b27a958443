"""Telling the numbers that mark a missing landmark from real coordinates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shapegas.arrays import Mask, Shapes
from shapegas.specimen import Entry, Skipped, Specimen

# A point with one of these for every coordinate was not placed. tpsDig writes -1.
MARKERS = (-999.0, 9999.0, -9999.0)
AT_ONCE = 4096  # specimens


def without_markers(entries: Sequence[Entry], minus_one: str) -> tuple[list[Entry], int]:
    """The entries with all NaN for each missing landmark, and how many had been marked so."""
    cleaned, count = list(entries), 0
    alike: dict[tuple[object, ...], dict[int, Specimen]] = {}
    for number, entry in enumerate(entries):
        if isinstance(entry, Specimen) and entry.landmarks is not None:
            alike.setdefault((entry.landmarks.shape, number // AT_ONCE), {})[number] = entry
    for specimens in alike.values():
        shapes = np.array([specimen.landmarks for specimen in specimens.values()])
        marked = _marked(shapes, minus_one)
        count += int(marked.sum())
        gaps = marked | np.isnan(shapes).any(axis=2)
        for (number, one), shape, own in zip(specimens.items(), shapes, gaps):
            if own.all() and not one.curves:
                cleaned[number] = Skipped(one.name, one.source, "all its landmarks are missing")
            elif own.any():
                cleaned[number] = replace(one, landmarks=np.where(own[:, None], np.nan, shape))
    return cleaned, count


def _marked(shapes: Shapes, minus_one: str) -> Mask:
    level = np.where((shapes == shapes[..., :1]).all(axis=2), shapes[..., 0], 0)
    doubtful = (level == -1) & (minus_one != "real")
    if minus_one == "auto" and doubtful.any() and (shapes[~doubtful] < 0).any():
        # Among other negative values, -1 is real where that landmark usually lies about there.
        reach = np.nanstd(shapes[~doubtful], axis=0).max() / 2
        near = np.linalg.norm(shapes + 1, axis=2) < reach
        others = (~doubtful).sum(axis=0)
        common = (shapes[~doubtful] < 0).mean() > 0.05
        doubtful &= ~(common & (2 * (near & ~doubtful).sum(axis=0) >= others))
    return np.asarray(doubtful | np.isin(level, MARKERS))

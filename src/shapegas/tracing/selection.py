"""Which of the things in a picture are specimens."""

from collections.abc import Sequence

import numpy as np

from shapegas.tracing.region import Region

DUST = 0.04  # of a typical object's area


def without_equipment(outlines: Sequence[Region], size: tuple[int, int]) -> list[Region]:
    """Where there is nothing else but specks, the rectangles are the specimens."""
    inner = [outline for outline in outlines if not outline.lines_frame(size)] or list(outlines)
    others = [outline for outline in inner if not (outline.is_rectangle or outline.is_angle)]
    least = 0.01 * max((outline.area for outline in inner), default=0)
    return others if any(outline.area > least for outline in others) else inner


def may_be_clump(by_size: Sequence[Region]) -> bool:
    """Whether the first of many objects is both larger and less convex than one would be."""
    if len(by_size) < 5:
        return False
    return by_size[0].area > 1.6 * by_size[len(by_size) // 2].area and by_size[0].solidity < 0.9


def split_clumps(outlines: Sequence[Region]) -> list[Region]:
    """A clump is parted if its parts are convex, and more like the lone objects than it is."""
    dust = DUST * typical_area([part for whole in outlines for part in whole.parts or [whole]])
    lone = [outline for outline in outlines if not outline.parts and outline.area > dust]

    def is_clump(whole: Region) -> bool:
        solidity = np.median([part.solidity for part in whole.parts])
        if not lone:
            return bool(solidity > 0.93)
        as_one, as_many = np.abs(
            np.log(np.array([whole.area, typical_area(whole.parts)]) / typical_area(lone))
        )
        return bool(solidity > 0.88 and as_many < as_one)

    groups = [whole.parts if whole.parts and is_clump(whole) else [whole] for whole in outlines]
    return [outline for group in groups for outline in group]


def typical_area(outlines: Sequence[Region]) -> float:
    """The median, weighted so that neither many specks nor one giant can sway it."""
    areas = np.sort([outline.area for outline in outlines])
    weights = np.cumsum(areas**0.75)
    return float(areas[np.searchsorted(weights, weights[-1] / 2)]) if len(areas) else 0.0

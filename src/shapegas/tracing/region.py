"""A traced object, and what its outline says about it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapegas.arrays import Array, Mask, Points
from shapegas.geometry.curves import arc_lengths, at_fractions, resample, signed_area
from shapegas.pictures.crops import Crop

_TURNS = np.linspace(0, 2 * np.pi, 360, endpoint=False)
_DIRECTIONS = np.stack([np.cos(_TURNS), np.sin(_TURNS)])


@dataclass(frozen=True, eq=False)
class Region:
    """In the picture's pixels. `parts` are what it would be if it were a clump of objects."""

    points: Points
    seams: tuple[Points, ...] = ()
    parts: "tuple[Region, ...]" = ()
    label: int | None = None
    crop: Crop | None = None  # in which it was traced

    @cached_property
    def area(self) -> float:
        return signed_area(self.points)

    @cached_property
    def _heights(self) -> Array:
        """How far each of a few points lies in each direction."""
        return (resample(self.points, 200) - self.points[0]) @ _DIRECTIONS

    @property
    def solidity(self) -> float:
        """The share of its convex hull that it fills."""
        hull = resample(self.points, 200)[self._heights.argmax(axis=0)]
        return self.area / max(signed_area(hull), 1e-9)

    @property
    def rectangularity(self) -> float:
        """The share of the smallest rectangle round it that it fills."""
        widths = np.ptp(self._heights, axis=0)
        return float(self.area / max((widths[:90] * widths[90:180]).min(), 1e-9))

    @property
    def is_rectangle(self) -> bool:
        return self.rectangularity > 0.93

    @property
    def is_disc_or_tag(self) -> bool:
        """As a coin is, also seen a little aslant; or a label with round corners."""
        rim = resample(self.points, 200)
        rim -= rim.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(rim.T))
        radii = np.linalg.norm(rim @ axes / np.sqrt(variances + 1e-9), axis=1)
        is_disc = variances[0] > 0.7 * variances[1] and radii.std() < 0.01 * radii.mean()
        return bool(is_disc or self.rectangularity > 0.88)

    def gap_to(self, other: "Region") -> float:
        own, theirs = (resample(one.points, 100) @ [1, 1j] for one in (self, other))
        return float(np.abs(own[:, None] - theirs).min())

    @property
    def is_angle(self) -> bool:
        """As an L-shaped scale is: its sides run two ways, at right angles."""
        steps = np.diff(resample(self.points, 60) @ [1, 1j])
        turns = np.exp(2j * np.angle(steps))
        return bool(
            abs(np.mean(turns**2)) > 0.8 and abs(turns.mean()) < 0.5 and self.solidity < 0.65
        )

    def is_circle(self, size: tuple[int, int]) -> bool:
        """A true one that nearly spans the picture, as a dish or a microscope's field does."""
        free = self.points[self.depth_in(size) > 0.005 * max(size)]
        if len(free) < 10:
            return False
        design = np.column_stack([2 * free, np.ones(len(free))])
        centre = np.linalg.lstsq(design, np.square(free).sum(axis=1))[0][:2]
        radii = np.linalg.norm(free - centre, axis=1)
        return bool(radii.std() < 0.01 * radii.mean() and radii.mean() > 0.4 * min(size))

    def depth_in(self, size: tuple[int, int], points: Points | None = None) -> Array:
        """How far each point is from the centres of the outer pixels; negative on the frame."""
        points = self.points if points is None else points
        return np.minimum(points, np.array(size) - 1 - points).min(axis=1)

    def lines_frame(self, size: tuple[int, int]) -> bool:
        """As the edge of a table or a scanner's lid does."""
        return bool(np.mean(self.depth_in(size) < 0.005 * max(size)) > 0.4)

    def cut(self, size: tuple[int, int]) -> Mask | None:
        """Where the outline runs steeply into the frame, unless the picture is a tight crop."""
        on_frame = self.depth_in(size) < 0
        margins = np.append(self.points.min(axis=0), size - self.points.max(axis=0))
        if not on_frame.any() or (margins < 2 + 0.06 * max(size)).all():
            return None
        arc = arc_lengths(self.points)
        reach = max(4, 0.02 * np.sqrt(self.area))
        start = int(on_frame.argmin())
        ends = np.flatnonzero(np.diff(np.roll(on_frame, -start), append=False)) + start + 1
        cut = np.zeros_like(on_frame)
        for first, past in ends.reshape(-1, 2):
            run = np.arange(first, past) % len(cut)
            long = (arc[run[-1]] - arc[run[0]]) % arc[-1] > reach
            beside = at_fractions(self.points, (arc[run[[0, -1]]] + [-reach, reach]) / arc[-1])
            cut[run] = long and self.depth_in(size, beside).mean() > 0.5 * reach
        return cut if cut.any() else None

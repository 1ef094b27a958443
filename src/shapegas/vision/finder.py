"""What was learned of the object from a sample of photos, and its outline in any one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.geometry.curves import resample
from shapegas.pictures.grid import Grid
from shapegas.runtime.workers import Workers
from shapegas.specimen import Curve, Doubt, Entry, RimFeatures, Severity, Specimen, or_skipped
from shapegas.tracing.morphology import dilate
from shapegas.vision import masks
from shapegas.vision.discovery import cover_of, discover, pointed_at
from shapegas.vision.edges import cut_of, edge_clearness, refined_outline
from shapegas.vision.masks import FINE_SIDE, ROUGH_SIDE, Window, blob_of, box_around
from shapegas.vision.networks import unit
from shapegas.vision.patches import layers_of, patches_of

RIDGE = 1e-3
LEAST_ALIKE = 0.3  # of the sample's masks: these are not learned from, as they may be wrong
SMALL = 30  # patches: a smaller object is looked at again, from closer
CLEAR_EDGE = 0.7
RIM_POINTS, RIM_FEATURES = 100, 24
ABSENT, POOR = 0.5, 0.75  # of the usual overlap between the mask and the likeness
THICK = 0.06  # of the object's size

UNSURE_PART = Doubt("a part within its outline may be something else, such as a mount")
NOT_THERE = Doubt("the object that the other photos show was not found in it", Severity.FAILED)
POOR_MASK = Doubt("its outline may miss a part, or take in something else", Severity.FAILED)


@dataclass(frozen=True, eq=False)
class ObjectFinder:
    """`probe` takes a patch's features to its likeness, and `parts` to a few that tell the object's
    parts apart. The others are medians: of `edge_clearness`, and of each mask's `overlap`.
    """

    probe: Array
    parts: Array
    clearness: float = 0.0
    overlap: float = 1.0

    @classmethod
    def learn(cls, group: Sequence[Specimen], workers: Workers) -> "ObjectFinder":
        """Rough masks teach a probe, which chooses better masks, which teach it again."""
        found = discover(group, workers)
        pictures, likeness = [one.photo for one in found.sample], found.likeness
        boxes = list(map(box_around, pictures, likeness))
        opened = partial(Window.of, side=ROUGH_SIDE)
        windows = workers.here(opened, pictures, boxes, task="Finding the common object")
        for choose in (masks.first_mask, masks.best_mask):
            chosen = workers.here(choose, windows, likeness)
            finder = cls._taught(found.patches, likeness, chosen)
            likeness = list(map(finder.likeness, found.patches))
        clearness = workers.here(edge_clearness, pictures, chosen)
        overlaps = list(map(_overlap, windows, likeness, chosen))
        return cls(finder.probe, finder.parts, *np.median([clearness, overlaps], 1).tolist())

    @classmethod
    def _taught(
        cls, patches: Sequence[Grid], likeness: Sequence[Grid], chosen: Sequence[Grid]
    ) -> "ObjectFinder":
        """By ridge regression. An object and its edge count as much as twice all the rest."""
        features = list(map(_features, patches))
        covers = [
            cover_of(grid, mask) * (2 * before.values).clip(0, 1) ** 2
            for grid, before, mask in zip(patches, likeness, chosen)
        ]
        objects = unit(np.array([np.tensordot(c, f[..., :-1]) for c, f in zip(covers, features)]))
        alike = np.median(objects @ objects.T, axis=1)
        rows = np.flatnonzero(alike >= np.quantile(alike, LEAST_ALIKE, method="lower"))
        weights = []
        for row in rows:
            near = dilate(covers[row] > 0.3, 2).ravel()
            weights.append(np.where(near, 1 / max(near.sum(), 20), 0.5 / max((~near).sum(), 20)))
        design = np.concatenate([features[row].reshape(covers[row].size, -1) for row in rows])
        wanted = np.concatenate([covers[row].ravel() for row in rows])
        weighted = design.T * np.concatenate(weights, dtype=np.float32)
        ridge = RIDGE * weighted[-1].sum() * np.eye(len(weighted))
        probe = np.linalg.solve(weighted @ design + ridge, weighted @ wanted)
        inside = design[wanted >= wanted.max() / 2]
        inside = inside - inside.mean(axis=0)
        parts = np.linalg.eigh(inside.T @ inside)[1][:, -RIM_FEATURES:]
        return cls(probe.astype(np.float32), parts)

    @property
    def has_usable_outline(self) -> bool:
        return self.clearness > CLEAR_EDGE

    def likeness(self, patches: Grid) -> Grid:
        return patches.holding(_features(patches) @ self.probe)

    def traced(self, specimen: Specimen) -> Specimen:
        picture = specimen.photo
        patches = patches_of(picture)
        likeness = self.likeness(patches)
        if blob_of(likeness.values).sum() < SMALL:
            patches = patches_of(picture, box_around(picture, likeness))
            likeness = self.likeness(patches)
        if specimen.pointer is not None and len(specimen.pointer) == 2:
            likeness = patches.holding(cover_of(patches, pointed_at(picture, specimen.pointer)))
        window = Window.of(picture, box_around(picture, likeness), FINE_SIDE)
        mask = masks.best_mask(window, likeness)
        if mask.values.max() <= 0:
            raise ShapegasError(NOT_THERE.reason)
        outline = refined_outline(picture, mask)
        share = _overlap(window, likeness, mask) / self.overlap
        signs = {
            NOT_THERE: share < ABSENT,
            POOR_MASK: share < POOR,
            UNSURE_PART: masks.unsure_depth(mask) > THICK,
        }
        doubts = [doubt for doubt, shown in signs.items() if shown][:1]
        rim, planes = resample(outline, RIM_POINTS), _features(patches) @ self.parts
        seen = [patches.holding(plane).at(rim) for plane in planes.transpose(2, 0, 1)]
        return replace(
            specimen,
            curves=(Curve(outline, cut=cut_of(outline, mask)),),
            doubts=(*specimen.doubts, *doubts),
            rim=RimFeatures(rim.astype(np.float32), np.transpose(seen).astype(np.float16)),
        )

    def trace_all(self, entries: Sequence[Entry], workers: Workers) -> list[Entry]:
        return workers.sharing_memory().map(partial(or_skipped, self.traced), entries, "Tracing")


def _features(patches: Grid) -> Array:
    """With a last one that is always 1."""
    return np.pad(
        np.sqrt(np.float32(2)) * layers_of(patches, 9, 12),
        ((0, 0), (0, 0), (0, 1)),
        constant_values=1,
    )


def _overlap(window: Window, likeness: Grid, mask: Grid) -> float:
    seen = window.seen(likeness)
    return masks.overlap(seen, masks.solid(mask.values), blob_of(seen))

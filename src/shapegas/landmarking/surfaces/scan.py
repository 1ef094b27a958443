"""One specimen, ready to be matched: at its centroid, at unit RMS radius, and in LPS."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.landmarking.completion.cuts import Cut, largest_cut
from shapegas.landmarking.surfaces.patches import Patches, cut_into_patches
from shapegas.landmarking.surfaces.sampling import Samples, sample_surface
from shapegas.specimen import Frame, Specimen, axis_signs

OPEN = 0.005  # the area of a cut, over that of the surface
UNEVEN = 0.12  # the spread in the logarithm of length over breadth
SLENDEREST = 8.0  # a longer specimen is shortened to this, or its ends would be too small to see


@dataclass(frozen=True, eq=False)
class Scan:
    """The specimen's own coordinates are `centre + points @ axes`."""

    samples: Samples
    patches: Patches
    anchors: dict[str, Array]
    centre: Array
    axes: Array
    cut: Cut  # in its own coordinates

    @classmethod
    def of(cls, specimen: Specimen) -> "Scan":
        assert specimen.surface is not None
        own = sample_surface(specimen.surface)
        centre = own.points.mean(axis=0)
        variances, principal = np.linalg.eigh(np.cov(own.points.T))
        length = max(1, np.sqrt(variances[2] / variances[1]) / SLENDEREST)
        stretches = np.array([1, 1, length])
        radius = np.sqrt((variances / stretches**2).sum())
        signs = axis_signs(specimen.frame, Frame.LPS, 3)
        axes = signs[:, None] * (principal * stretches * radius) @ principal.T
        inward = np.linalg.inv(axes)
        samples = Samples(own.points - centre, own.normals, own.area).mapped(inward)
        anchors = {
            label: (point - centre) @ inward for label, point in specimen.named_points.items()
        }
        return cls(
            samples,
            cut_into_patches(samples),
            anchors,
            centre,
            axes,
            largest_cut(own.points, own.normals, own.opening),
        )

    def restored(self, points: Points) -> Points:
        return self.centre + points @ self.axes

    @property
    def radius(self) -> float:
        return float(np.cbrt(np.linalg.det(self.axes)))


def are_cut_unevenly(scans: Sequence[Scan]) -> bool:
    """Many have a cut at an end along which their proportions vary greatly."""
    proportions, open_axes = [], []
    for scan in scans:
        own = scan.samples.mapped(scan.axes)
        variances, axes = np.linalg.eigh(np.cov(own.points.T))
        proportions.append(np.log(variances / (variances.sum() - variances)) / 2)
        if scan.cut.share > OPEN:
            open_axes.append(np.abs(scan.cut.normal @ axes).argmax())
    if 4 * len(open_axes) < len(scans):
        return False
    return bool(np.std(proportions, axis=0)[np.bincount(open_axes).argmax()] > UNEVEN)

"""The appearance model, taught by the sample, as a start that needs no network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.plane import as_complex, as_points
from shapegas.landmarking.appearance.fitting import DOUBTFUL, calibrated, locate
from shapegas.landmarking.appearance.model import AppearanceModel, Example, learn_appearance
from shapegas.landmarking.appearance.prior import ShapePrior
from shapegas.landmarking.picture.mean_picture import MeanPicture
from shapegas.landmarking.picture.registration import GroupMatch
from shapegas.landmarking.picture.sight import Sight
from shapegas.pictures.picture import Picture

SITES = 24


@dataclass(frozen=True, eq=False)
class Shortcut:
    """The `model` finds the sites of these `rows`."""

    model: AppearanceModel
    rows: Array

    @classmethod
    def learn(cls, pictures: Sequence[Picture], group: GroupMatch, seed: int) -> "Shortcut":
        rows = _spread_out(group.mean)
        shapes = group.shapes[:, rows]
        examples = [
            Example(picture, sight.pyramid.facing(shape), sight.pyramid.mirrored)
            for picture, sight, shape in zip(pictures, group.sights, shapes)
        ]
        prior = ShapePrior.of(as_points(shapes), np.empty((0, 2), int))
        model = learn_appearance(prior, examples, seed=seed, workers=group.workers)
        return cls(calibrated(model, examples), np.array(rows))

    def start(
        self, picture: Picture, mean: MeanPicture, side: bool | None
    ) -> tuple[Sight, Array] | None:
        """The photo, and all the sites of the mean on it; unless the model is in doubt."""
        points, mirrored, confidence = locate(self.model, picture, mirrored=side)
        if confidence < DOUBTFUL:
            return None
        found = as_complex(points)
        sight = Sight.of(picture, found.std() / mean.mean[self.rows].std(), mirrored)
        return sight, mean.roughly_through(self.rows, sight.pyramid.facing(found))


def _spread_out(mean: Array) -> list[int]:
    rows = [int(np.abs(mean).argmax())]
    while len(rows) < min(SITES, len(mean)):
        rows.append(int(np.abs(mean[:, None] - mean[rows]).min(axis=1).argmax()))
    return rows

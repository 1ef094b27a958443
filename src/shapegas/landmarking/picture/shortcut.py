"""The appearance model, taught by the sample, as a start that needs no network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.plane import as_points
from shapegas.landmarking.appearance.fitting import rough_fit
from shapegas.landmarking.appearance.model import AppearanceModel, Example, learn_appearance
from shapegas.landmarking.appearance.prior import ShapePrior
from shapegas.landmarking.picture.mean_picture import MeanPicture
from shapegas.landmarking.picture.registration import GroupMatch
from shapegas.landmarking.picture.sight import Sight
from shapegas.pictures.grid import size_of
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
        return cls(model, np.array(rows))

    def start(self, picture: Picture, mean: MeanPicture, side: bool | None) -> tuple[Sight, Array]:
        """The photo, and all the sites of the mean picture on it."""
        search = self.model.search
        if side is not None:
            search = replace(search, sides=np.eye(2)[int(side)])
        size = size_of(picture)
        radius = search.radius_in((size[0], size[1])) / mean.mean[self.rows].std()
        sight = Sight.of(picture, radius, mirrored=False)
        fit = rough_fit(replace(self.model, search=search), sight.pyramid)
        return Sight(fit.view(sight.pyramid)), mean.roughly_through(self.rows, fit.shape)


def _spread_out(mean: Array) -> list[int]:
    rows = [int(np.abs(mean).argmax())]
    while len(rows) < min(SITES, len(mean)):
        rows.append(int(np.abs(mean[:, None] - mean[rows]).min(axis=1).argmax()))
    return rows

"""One photo through all that was learned: a rough shape, and then the cascade."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array
from shapegas.landmarking.appearance import fitting
from shapegas.landmarking.appearance.model import AppearanceModel, finest
from shapegas.landmarking.appearance.search import Start
from shapegas.landmarking.examples import heat_search
from shapegas.landmarking.examples.cascade import Cascade
from shapegas.landmarking.examples.heat_maps import HeatMaps
from shapegas.landmarking.examples.located import Located, Rough, everywhere, sites_of
from shapegas.landmarking.examples.uncertainty import UNSURE, general_radii
from shapegas.pictures.picture import Picture

GOOD = 0.12  # a mean 90% radius that needs no rival
CLEARLY = 2  # times by which a rival must beat it


@dataclass(frozen=True, eq=False)
class Locator:
    """Any `heat_maps` find the rough shape in place of the appearance `model`."""

    model: AppearanceModel
    cascade: Cascade | None = None
    heat_maps: HeatMaps | None = None

    def roughs(
        self,
        picture: Picture,
        box: Array | None = None,
        method: str = "both",
        mirrored: bool | None = None,
        starts: Sequence[Start] = (),
    ) -> list[Rough]:
        """The likeliest first."""
        if self.heat_maps is None:
            roughly = self.cascade is not None
            pyramid, fits = fitting.locate(
                self.model, picture, box, method, mirrored, starts, roughly
            )
            return [Rough(*fit, pyramid=pyramid) for fit in fits]
        wide, close = heat_search.find(self.heat_maps, picture, self.sides(mirrored), box)
        apart = np.abs(wide.shape - close.shape) / close.shape.std()
        rough = Rough(
            everywhere(self.model.prior.mean, (wide.shape + close.shape) / 2),
            close.look.window.mirrored,
            (wide.heat + close.heat) / 2,
            np.sqrt((wide.deviations**2 + close.deviations**2 + apart**2) / 2),
        )
        return [rough]

    def refined(self, picture: Picture, roughs: Sequence[Rough]) -> tuple[Located, Array]:
        """With its general 90% radii. The cascade may show that a rival was the right one."""
        first = self._refined(picture, roughs[0])
        if first[1].mean() < GOOD or len(roughs) == 1:
            return first
        rival = min((self._refined(picture, one) for one in roughs[1:]), key=lambda p: p[1].mean())
        return rival if rival[1].mean() < min(first[1].mean() / CLEARLY, UNSURE) else first

    def _refined(self, picture: Picture, rough: Rough) -> tuple[Located, Array]:
        assert self.cascade is not None
        pyramid = finest(
            picture, rough.shape.std(), self.model.colour, rough.mirrored, rough.pyramid
        )
        found = Located(rough, self.cascade.refine(pyramid, rough.shape[sites_of(rough.shape)]))
        return found, general_radii(found, self.cascade)

    def sides(self, mirrored: bool | None = None) -> Array:
        """How much better a fit must be to be taken as it is, and as a mirror image."""
        if mirrored is not None:
            return np.where(np.arange(2) == mirrored, 1, np.inf)
        return np.where(self.model.search.sides > 0, 1, heat_search.CLEARLY)

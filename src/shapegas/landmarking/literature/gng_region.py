"""Growing Neural Gas on the filled shape, keeping the neurons on the contour.

Angelopoulou, García and Psarrou tried it beside their own method. They do not say which neurons are
on the contour, or how to get a given number of them: `common.region` decides both.
"""

from functools import partial

from shapegas.arrays import Points
from shapegas.gas.fixed import SIGNALS
from shapegas.gas.growing import growing_neural_gas
from shapegas.landmarking.literature.common.region import landmarks_by
from shapegas.landmarking.literature.common.separately import Separately


class RegionGas(Separately):
    @staticmethod
    def landmarks_of(outline: Points, count: int, seed: int) -> Points:
        train = partial(growing_neural_gas, seed=seed, insert_every=SIGNALS)
        return landmarks_by(train, outline, count)

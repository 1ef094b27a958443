"""Neural Gas (Martinetz and Schulten) on the filled shape, keeping the neurons on the contour.

That is how Angelopoulou, García and Psarrou compare it. The original ranks and moves every neuron
for each signal; here those that would move by under 1% of the winner's share stay still.
"""

from functools import partial

from shapegas.arrays import Points
from shapegas.gas.fixed import neural_gas
from shapegas.landmarking.literature.common.region import landmarks_by
from shapegas.landmarking.literature.common.separately import Separately


class NeuralGas(Separately):
    @staticmethod
    def landmarks_of(outline: Points, count: int, seed: int) -> Points:
        return landmarks_by(partial(neural_gas, seed=seed), outline, count)

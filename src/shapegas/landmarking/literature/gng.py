"""Growing Neural Gas on each contour (Angelopoulou, García and Psarrou): the paper's own method.

Signals are drawn from the contour, one network is grown for each specimen, wrong edges and cycles
are removed, and the ring is followed from the bottom-left neuron. Alignment then normalises it.

The paper draws pixels by the gradient of the thresholded picture, which is the same all along the
contour and zero elsewhere. Here that contour is the traced one, which is finer than a pixel.
"""

from shapegas.arrays import Points
from shapegas.gas.growing import growing_neural_gas
from shapegas.gas.ring import ring_order
from shapegas.geometry.curves import resample
from shapegas.landmarking.literature.common.separately import Separately, from_bottom_left

POINTS = 32  # of the contour, for each neuron


class ContourGas(Separately):
    @staticmethod
    def landmarks_of(outline: Points, count: int, seed: int) -> Points:
        network = growing_neural_gas(resample(outline, POINTS * count), count, seed=seed)
        return from_bottom_left(network.positions[ring_order(network, outline)])

"""The statistical model of texture: principal components of photos warped to the mean shape.

It sees further around the object than the models that move the shape do, so it can tell apart
fits whose outlines are equally good: a ring and the same ring turned, or a tooth and the next.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from shapegas.arrays import Array
from shapegas.landmarking.appearance.aam import Warp
from shapegas.landmarking.appearance.cells import CHANNELS
from shapegas.landmarking.appearance.prior import ShapePrior
from shapegas.landmarking.appearance.pyramid import Pyramid

SURROUNDINGS = 1.2  # radii around the shape
MOST_MODES = 8
FEWEST_TO_DOUBT = 5  # examples
DOUBTFUL_SHARE, DOUBTFUL_DEVIATIONS = 0.28, 2.5  # a correlation falls short by both


@dataclass(frozen=True, eq=False)
class TextureModel(Warp):
    """Each of `modes` is shortened by the share of its variance that is noise.

    `typical` is each example's correlation with the mean of the others.
    """

    usual: Array = field(default_factory=lambda: np.empty(0))
    modes: Array = field(default_factory=lambda: np.empty(0))
    typical: Array = field(default_factory=lambda: np.empty(0))

    @classmethod
    def untrained(cls, prior: ShapePrior) -> "TextureModel":
        return cls(**vars(Warp.of(prior, 1.0, margin=SURROUNDINGS)))

    def trained(self, observed: Sequence[Array]) -> "TextureModel":
        textures = np.concatenate(observed)
        usual, count = textures.mean(axis=0), min(MOST_MODES, len(textures) // 2)
        _, sizes, modes = np.linalg.svd(textures - usual, full_matrices=False)
        noise = np.square(sizes[count:]).sum() / len(usual) + 1e-9
        signal = 1 - noise / np.maximum(sizes[:count, None] ** 2, noise)
        typical = _correlation(textures, textures.sum(axis=0) - textures)
        return replace(self, usual=usual, modes=np.sqrt(signal) * modes[:count], typical=typical)

    def misfit(self, prior: ShapePrior, pyramid: Pyramid, shapes: Array) -> Array:
        """The logarithm of the squared texture that the model leaves unexplained."""
        away = self.under(prior, pyramid, shapes) - self.usual
        left = np.square(away).sum(axis=1) - np.square(away @ self.modes.T).sum(axis=1)
        return np.log(np.maximum(left, 1e-6))

    def confidence(self, prior: ShapePrior, pyramid: Pyramid, shape: Array) -> float:
        """1 for a texture as like the mean as the examples' are, and 0.5 for a doubtful one."""
        if len(self.typical) < FEWEST_TO_DOUBT:
            return 1.0
        typical = np.median(self.typical)
        shortfall = typical - _correlation(self.under(prior, pyramid, shape[None]), self.usual)[0]
        doubtful = max(DOUBTFUL_SHARE * typical, DOUBTFUL_DEVIATIONS * self.typical.std(), 1e-6)
        return float(1 / (1 + max(shortfall / doubtful, 0) ** 4))


def _correlation(textures: Array, others: Array) -> Array:
    a, b = (rows.reshape(-1, CHANNELS, rows.shape[-1] // CHANNELS) for rows in (textures, others))
    a, b = (rows - rows.mean(axis=2, keepdims=True) for rows in (a, b))
    product, first, second = (np.sum(pair, axis=(1, 2)) for pair in (a * b, a * a, b * b))
    return product / np.sqrt(first * second + 1e-12)

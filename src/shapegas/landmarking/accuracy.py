"""How well a trained model places landmarks, going by the examples that were held out in turn."""

from dataclasses import dataclass, field

import numpy as np

from shapegas.arrays import Array, Mask

LOST = 0.25  # radii: a mean error at which the object was missed, turned or mirrored


@dataclass(frozen=True, eq=False)
class Accuracy:
    """Lengths are shares of a specimen's RMS radius.

    Attributes
    ----------
    examples : int
    misses : (examples, landmarks, 2) array
        From each given point to where it was placed without that example; NaN if it was not tried.
        The examples are in the order of their names.
    variation : (landmarks,) array
        The mean distance of the aligned examples from their mean.
    factors : (landmarks,) array
        By which the general estimate of uncertainty is corrected.
    fewer : int
        How many examples a smaller model was given, to see what more of them are worth.
    fewer_ratio : float
        That model's error over this one's.
    network : str
        The pretrained network that finds the object, if one does.
    """

    examples: int
    misses: Array = field(default_factory=lambda: np.empty((0, 0, 2)))
    variation: Array = field(default_factory=lambda: np.empty(0))
    factors: Array = field(default_factory=lambda: np.ones(1))
    fewer: int = 0
    fewer_ratio: float = 1.0
    network: str = ""

    @property
    def tested(self) -> Mask:
        return np.isfinite(self.misses.sum(axis=(1, 2)))

    @property
    def errors(self) -> Array:
        """(tested examples, landmarks)"""
        return np.linalg.norm(self.misses[self.tested], axis=2)

    @property
    def lost(self) -> int:
        return int((self.errors.mean(axis=1) > LOST).sum()) if len(self.errors) else 0

"""How usual each shape is."""

import numpy as np

from shapegas.arrays import Array, Shapes, Table
from shapegas.models import LinearModel

FALSE_ALARMS = 0.01  # the chance that an ordinary group has a shape called improbable
FAR_OUT = 3  # interquartile ranges beyond the third quartile


def shape_probability(linear: LinearModel, aligned: Shapes) -> Table:
    """`probability` is the share of the model's shapes that lie further from its mean.

    `residual` is the distance to the nearest shape that its modes can make.
    """
    from scipy.special import chdtrc

    scores = linear.project(aligned)
    squares = np.square(scores / linear.deviations).sum(axis=-1)
    return {
        "mahalanobis": np.sqrt(squares),
        "probability": chdtrc(len(linear.modes), squares),
        "residual": np.linalg.norm(aligned - linear.reconstruct(scores), axis=(-2, -1)),
    }


def find_outliers(probabilities: Array, *distances: Array) -> Array:
    """Improbable shapes, and far ones: in a small group, an outlier stretches the model to fit."""
    outliers = probabilities < FALSE_ALARMS / len(probabilities)
    for values in distances:
        low, middle, high = np.percentile(values, [25, 50, 75])
        outliers |= values > max(high + FAR_OUT * (high - low), 2 * middle, 1e-9)
    return outliers

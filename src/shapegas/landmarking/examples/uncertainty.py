"""Each landmark's 90% radius, from the signs that a fit leaves of how sure it was.

The weights are a quantile regression of the logarithm of the error, over many kinds of object and
counts of examples. A model's own held-out examples then correct the result.
"""

import numpy as np

from shapegas.arrays import Array
from shapegas.landmarking.examples.cascade import Cascade
from shapegas.landmarking.examples.located import Located, everywhere, sites_of
from shapegas.specimen import Doubt, Severity

COVERAGE = 0.9
UNSURE, UNKNOWN = 0.3, 0.6  # mean 90% radii, in the specimen's radii: about twice the error
LIKE_NOISE = 0.5  # a confidence of the appearance model
AS_GENERAL = 2, 6  # examples that the general estimate is worth: for all landmarks, and for one

NOT_FOUND = Doubt("the object may be absent, or was not found", Severity.FAILED)
IMPRECISE = Doubt("its landmarks are uncertain, and may be far from their places")


def general_radii(found: Located, cascade: Cascade) -> Array:
    """In the specimen's radii."""
    rough, (shapes, likeness) = found.rough, found.refined
    unlike_as_a_whole = np.log(1.02 - likeness[0].mean())
    if rough.deviations is not None:
        logarithms = 1.48 + 0.72 * unlike_as_a_whole + 0.95 * np.log(rough.deviations + 1e-3)
    else:
        path = np.vstack([rough.shape[sites_of(rough.shape)], shapes[:-1]]) - shapes[-1]
        wandering = np.log(np.sqrt(np.mean(np.abs(path) ** 2, axis=0)) / rough.shape.std() + 0.003)
        vagueness = np.log(np.trace(cascade.steps[2].noise, axis1=1, axis2=2) + 1e-9) / 2
        logarithms = (
            7.5
            + 0.76 * unlike_as_a_whole
            + 0.29 * np.log(1.02 - likeness[1:4].mean(axis=0))
            + 0.26 * wandering
            + 0.57 * wandering.mean()
            + 0.89 * vagueness
            + 0.38 / cascade.examples
            - 1.03 * rough.confidence
        )
    return np.exp(everywhere(rough.shape, logarithms).clip(-7, 1))


def corrections(errors: Array, radii: Array) -> Array:
    """A factor for each landmark, from (held-out examples, landmarks) of both."""
    ratios, count = np.log(errors / radii + 0.02), len(errors)
    own = np.median(ratios - np.median(ratios, axis=1, keepdims=True), axis=0)
    own *= count / (count + AS_GENERAL[1])
    overall = np.quantile(ratios - own, COVERAGE) * count / (count + AS_GENERAL[0])
    return np.exp(own + np.clip(overall, -1, 1))


def judged(found: Located, general: Array, radii: Array) -> tuple[float, tuple[Doubt, ...]]:
    """A quality, which is 0.5 where a look is needed, and any doubt.

    A fit may be sure in strange surroundings, so the appearance model's word alone fails none.
    """
    unknown = general.mean() > UNSURE and found.rough.confidence < LIKE_NOISE
    unknown = (unknown and found.rough.deviations is None) or radii.mean() > UNKNOWN
    quality = float(0.5 ** (max(radii.mean(), UNKNOWN * unknown) / UNSURE))
    return quality, (NOT_FOUND,) if unknown else (IMPRECISE,) if quality < 0.5 else ()

"""What the program decided about each specimen, as numbers that can be held against the groups."""

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.superimpose import best_rotation
from shapegas.results.study import Study
from shapegas.specimen import signs_of

MOST_LANDMARKS = 32  # are enough to show how a specimen lay


def rotations_of(study: Study) -> Array:
    """(specimens, d, d): how each was turned, after any reflection, to face like the mean."""
    step = 1 + study.landmarks.shape[1] // MOST_LANDMARKS
    signs = signs_of(study.specimens, study.mirrored, study.model.frame, study.landmarks.shape[2])
    own = study.landmarks[:, ::step] * signs
    return best_rotation(own - own.mean(axis=1, keepdims=True), study.aligned[:, ::step])


def turning_angles(rotations: Array) -> Array:
    """In degrees: from x towards y in the plane, and about whichever axis in space."""
    if rotations.shape[-1] == 2:
        return np.degrees(np.arctan2(rotations[:, 0, 1], rotations[:, 0, 0]))
    return np.degrees(np.arccos(np.clip((np.trace(rotations, axis1=1, axis2=2) - 1) / 2, -1, 1)))

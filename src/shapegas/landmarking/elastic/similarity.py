"""How alike whole specimens are: which is central, and whether they are of several kinds."""

from collections.abc import Sequence

import numpy as np

from shapegas.arrays import Array
from shapegas.landmarking.checks.grading import MANY_OUTLIERS
from shapegas.landmarking.elastic.contour import Contour
from shapegas.landmarking.elastic.limits import OutlineLimits
from shapegas.landmarking.elastic.matching import UPRIGHT, candidates
from shapegas.landmarking.elastic.template import STEP, Template

Contours = Sequence[Sequence[Contour]]  # for each specimen, every way in which it may be read

CLOSE_FIT = 0.9  # a group whose usual cost is lower is of one kind
PROBES = 30
SHIFTS = 64


def rigid_distances(group: Contours) -> Array:
    """Between all pairs, at their best start, turn and side: 0 for the same shape, at most 1."""
    own = np.array([[_unit_spectra(c) for c in contours if not c.opened] for contours in group])
    distances = np.zeros((len(own), len(own)))
    for row, first in enumerate(own[:, 0]):
        distances[row, row:] = distances[row:, row] = _distances(own[row:], first)
    return distances


def asymmetry(contours: Sequence[Contour]) -> float:
    """The rigid distance of a specimen from its own mirror image."""
    mirrored = np.array([_unit_spectra(c) for c in contours if c.mirrored and not c.opened])
    return float(_distances(mirrored, _unit_spectra(contours[0])))


def holds_several_kinds(
    group: Contours, distances: Array, costs: Sequence[float], limits: OutlineLimits
) -> bool:
    """Many fit the mean badly; or each matches its neighbours well, and the distant very badly."""
    if len(costs) > 8 and np.mean(np.array(costs) > limits.outlier_cost) > MANY_OUTLIERS:
        return True
    if np.median(costs) <= CLOSE_FIT:
        return False
    ranks = np.argsort(distances, axis=1, kind="stable")[:, [2, 3 * len(group) // 4]]
    pairs = [
        [_pair_cost(group[probe][0], group[other]) for other in ranks[probe]]
        for probe in range(0, len(group), 1 + len(group) // PROBES)
    ]
    near, far = np.median(pairs, axis=0)
    return bool(far > max(2 * near, near + 3.5))


def _pair_cost(one: Contour, other: Sequence[Contour]) -> float:
    return min(found.cost for found in candidates(Template.of(one), other, UPRIGHT, mirror=True))


def _distances(sampled_contours: Array, first: Array) -> Array:
    products = np.fft.ifft((sampled_contours * first.conj()).sum(axis=-2), norm="forward")
    return np.sqrt(np.clip(1 - np.abs(products).max(axis=(-2, -1)), 0, 1))


def _unit_spectra(contour: Contour) -> Array:
    """Of position and tangent. Only slow changes along the ring, which leaves out the noise."""
    shown = contour.seen[::STEP]
    signals = np.ascontiguousarray(contour.features[:4, ::STEP].T, float).view(complex).T * shown
    signals[0] -= shown * (signals[0].sum() / max(shown.sum(), 1))
    full = np.fft.fft(signals)
    slow = np.zeros((2, SHIFTS), complex)
    slow[:, :12], slow[:, -11:] = full[:, :12], full[:, -11:]
    return slow / np.linalg.norm(slow)

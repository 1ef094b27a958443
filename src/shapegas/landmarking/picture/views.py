"""The object's pose in a photo, from patches that match those of one typical photo.

DINOv2's features change as a thing turns, so the typical photo is seen at eight angles, from both
sides. Points of the plane are complex numbers here, and a pose is a centre and a turn.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.geometry.plane import Pose, as_complex, lattice
from shapegas.pictures.grid import Grid
from shapegas.pictures.picture import Picture
from shapegas.runtime.workers import Workers
from shapegas.tracing.morphology import fill_holes
from shapegas.vision.discovery import Discovery
from shapegas.vision.masks import blob_of, solid
from shapegas.vision.networks import unit
from shapegas.vision.patches import layers_of, posed_features

ANGLES = 8
LAYERS = (9, 12)
FEATURES = 192
ONE_WAY = 0.3  # how much a match counts that is not mutual
TOLERANCE = 0.15  # radii
TRIALS = 300
SPACING = 0.06  # radii, of the region's points


@dataclass(frozen=True, eq=False)
class Views:
    """For each view, the `features` of the object's patches and their `places` on it.

    Features are taken about their `middle` and along `axes`. `region` are points of the object.
    """

    region: Array
    middle: Array
    axes: Array
    features: tuple[Array, ...]
    places: tuple[Array, ...]
    mirrored: Mask

    @classmethod
    def learn(cls, found: Discovery, workers: Workers) -> "Views":
        picture, likeness = found.sample[found.typical].photo, found.likeness[found.typical]
        blob = as_complex(likeness.centres[fill_holes(blob_of(likeness.values))])
        inside = np.append(blob, as_complex(found.mask.centres[solid(found.mask.values)]))
        patch = float(likeness.cell.mean())
        centre, radius = blob.mean(), max(blob.std(), patch)
        region = np.unique(((inside - centre) / radius / SPACING).round()) * SPACING
        step = min(patch / radius, 1 / 4)  # a small object is seen from closer

        sides, angles = zip(*product((False, True), np.arange(ANGLES) / ANGLES * 2 * np.pi))
        seen = partial(_view, picture, Pose(centre, radius, False), region, step)
        features, places = zip(*workers.here(seen, sides, angles, task="Learning the poses"))
        some = (layers_of(one, *LAYERS)[::2, ::2] for one in found.patches)
        everywhere = np.concatenate([row for rows in some for row in rows])
        middle = everywhere.mean(axis=0)
        spread = np.concatenate([everywhere, *features]) - middle
        axes = np.linalg.eigh(spread.T @ spread)[1][:, -FEATURES:]
        features = tuple((unit(one - middle) @ axes).astype(np.float16) for one in features)
        return cls(region, middle, axes, features, places, np.array(sides))

    def other_side(self) -> "Views":
        """With the typical photo as the mirror image."""
        places = tuple(one.conj() for one in self.places)
        return replace(self, region=self.region.conj(), places=places, mirrored=~self.mirrored)

    def poses(self, patches: Grid) -> list[Pose]:
        """One for each view. Its score is the share of patches that agree, times how well."""
        centres = as_complex(patches.centres).ravel()
        own = unit(layers_of(patches, *LAYERS).reshape(len(centres), -1) - self.middle) @ self.axes
        poses = []
        for features, places, mirrored in zip(self._widened, self.places, self.mirrored):
            cosines = features @ own.T
            nearest = cosines.argmax(axis=1)
            best = cosines[np.arange(len(nearest)), nearest]
            mutual = best == cosines.max(axis=0)[nearest]
            weights = best.clip(1e-3) * np.where(mutual, 1, ONE_WAY) / len(places)
            poses.append(_consensus(places, centres[nearest], weights, bool(mirrored)))
        return poses

    @cached_property
    def _widened(self) -> list[Array]:
        """The features are stored in half precision, which is slow to compute with."""
        return [one.astype(np.float32) for one in self.features]


def fitted_pose(places: Array, points: Array, weights: Array, mirrored: bool) -> Pose:
    """By weighted least squares."""
    places, weights = places.conj() if mirrored else places, weights / weights.sum()
    about, centre = places - weights @ places, weights @ points
    turn = np.vdot(weights * about, points - centre) / (weights @ np.abs(about) ** 2 + 1e-9)
    turn = turn if abs(turn) > 1 else 1
    return Pose(complex(centre - turn * (weights @ places)), complex(turn), mirrored)


def _view(
    picture: Picture, pose: Pose, region: Array, step: float, mirrored: bool, angle: float
) -> tuple[Array, Array]:
    on_object = Pose(0, step * np.exp(1j * angle), mirrored)
    extent = region / on_object.turn
    rows, columns = (int(2 * np.abs(axis).max() + 5) for axis in (extent.imag, extent.real))
    patches = posed_features(
        picture, Pose(pose.centre, pose.turn * on_object.turn, mirrored), (rows, columns)
    )
    places = on_object.of(lattice(rows, columns))
    kept = np.abs(places[..., None] - region).min(axis=-1) < 0.75 * step
    return layers_of(patches, *LAYERS)[kept], places[kept]


def _consensus(places: Array, points: Array, weights: Array, mirrored: bool) -> Pose:
    """RANSAC: the pose through two matches that most others agree with, then fitted to those."""
    own, seen = np.array([points, places.conj() if mirrored else places], np.complex64)
    first, second = np.random.default_rng(0).integers(len(places), size=(2, TRIALS))
    with np.errstate(all="ignore"):
        back = (seen[first] - seen[second]) / (own[first] - own[second])
        misses = own * back[:, None] - seen + (seen[first] - own[first] * back)[:, None]
        agreement = np.exp(-np.fmin((misses.real**2 + misses.imag**2) / (2 * TOLERANCE**2), 50))
    agreeing = agreement[(agreement @ weights).argmax()] * weights
    for _ in range(4):
        pose = fitted_pose(places, points, agreeing + 1e-12, mirrored)
        misses = (points - pose.of(places)) / pose.turn
        agreeing = np.exp(-(np.abs(misses / TOLERANCE) ** 2) / 2) * weights
    return pose._replace(score=float(agreeing.sum()) + 1e-6)

"""The outline's help, where photos trace plainly: it knows its way where the picture is smooth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.geometry.curves import outward_normals
from shapegas.geometry.plane import as_complex, as_points
from shapegas.landmarking.checks.photos import is_plain
from shapegas.landmarking.elastic.landmarker import ElasticLandmarker
from shapegas.landmarking.picture.mean_picture import carrying
from shapegas.landmarking.picture.registration import GroupMatch
from shapegas.landmarking.picture.sight import Held, Sight
from shapegas.landmarking.prepare import with_one_curve
from shapegas.options import LandmarkOptions
from shapegas.pictures.grid import Grid, whole_box
from shapegas.pictures.picture import Picture
from shapegas.specimen import FEWEST_SPECIMENS, Curve, Specimen
from shapegas.tracing import trace

SITES = 40
LONGEST = 1024  # pixels of the photo that are traced
ACROSS, ALONG = 0.02, 0.06  # the error of an outline's landmark, in radii
AGREES = 0.12  # radii: an outline that is usually further from the picture's is not used
ALL_ROUND = 0.08  # radii: nor is any, if a tenth of its landmarks are usually further
ENOUGH = 0.7  # of the sample


@dataclass(frozen=True, eq=False)
class OutlineGuide:
    """Its landmarks are sites of the mean picture, from the row `first`."""

    landmarker: ElasticLandmarker
    precisions: Array
    first: int = 0

    @property
    def rows(self) -> Array:
        return self.first + np.arange(len(self.precisions))

    def landmarks(self, picture: Picture, sight: Sight) -> Array:
        return _placed(self.landmarker, _traced(picture), sight)

    def helping(self, sight: Sight, shape: Array, landmarks: Array) -> Sight:
        """The sight, held to the outline's landmarks if they agree with the shape so far."""
        apart, known = np.abs(landmarks - shape[self.rows]) / shape.std(), np.isfinite(landmarks)
        if not np.mean(apart < AGREES) > 0.5:
            return sight
        return sight.holding(Held(self.rows[known], landmarks[known], self.precisions[known]))


def learn_guide(
    pictures: Sequence[Picture], group: GroupMatch, options: LandmarkOptions
) -> tuple[OutlineGuide, Array, list[Array]] | None:
    """The guide, its sites in the group's mean, and its landmarks in each photo."""
    traced = group.workers.here(_traced, pictures)
    plain = [replace(one, name=str(row)) for row, one in enumerate(traced) if one]
    if len(plain) < max(FEWEST_SPECIMENS, ENOUGH * len(pictures)):
        return None
    landmarker = ElasticLandmarker.learn(
        plain, LandmarkOptions(landmarks=SITES, seed=options.seed), group.workers
    )
    found = [_placed(landmarker, *pair) for pair in zip(traced, group.sights)]
    in_mean = np.array(
        [group.mean @ carrying(shape, own) for shape, own in zip(group.shapes, found)]
    )
    sites = as_complex(np.ma.median(np.ma.masked_invalid(as_points(in_mean)), axis=0).filled(9))
    apart = np.median(np.nan_to_num(np.abs(in_mean - sites), nan=np.inf), axis=0)
    if np.quantile(apart, 0.9, method="lower") > ALL_ROUND:
        return None
    normals = outward_normals(as_points(sites))
    across = normals[:, :, None] * normals[:, None]
    precisions = across / ACROSS**2 + (np.eye(2) - across) / ALONG**2
    return OutlineGuide(landmarker, precisions), sites, found


def _traced(picture: Picture) -> Specimen | None:
    rgb = picture.rgb(LONGEST)
    try:
        (found,) = trace(rgb)
        if found.evidence and not is_plain(found.evidence):
            return None
        curve = Curve(
            Grid(rgb, whole_box(picture)).to_photo(found.curve.points), cut=found.curve.cut
        )
        return with_one_curve(replace(found, curves=(curve,)), open_curves=False)
    except ShapegasError:
        return None


def _placed(landmarker: ElasticLandmarker, traced: Specimen | None, sight: Sight) -> Array:
    """In the sight's pixels; NaN if there is no sound outline."""
    placement = traced and landmarker.place(traced)
    if not placement or not placement.is_sound:
        return np.full(len(landmarker.mean), np.nan, complex)
    return sight.pyramid.facing(as_complex(placement.landmarks))

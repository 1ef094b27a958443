"""Whether what was traced in each photo is a specimen, by what the photos themselves show.

On a plain background an outline is believed. Anywhere else it must prove itself, by looking like
the others both inside and out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.curves import is_inside, outward_normals
from shapegas.geometry.plane import as_complex, as_points
from shapegas.geometry.spline import warp_weights
from shapegas.landmarking.sampling import evenly_spaced
from shapegas.landmarks import Placement
from shapegas.specimen import Doubt, PhotoEvidence, Severity, Specimen

MOST_LEARNED_FROM = 200
MOST_LANDMARKS, MOST_KNOTS, GRID = 144, 36, 28
PLAIN_CLUTTER, PLAIN_NOISE = 0.04, 0.5  # the most that a plain background has
FEATURELESS = 0.05  # an inside with less texture cannot be compared
ALIKE_INSIDE = 0.55  # correlation with the group's mean
PATTERNED, UNLIKE_INSIDE = 0.8, 0.3  # where the group's usual one is high, this one is far too low
ALIKE_SHAPE = 0.3  # Procrustes distance from the mean
ON_FRAME = 0.35  # of the outline
SOFT, SOFT_SHARE = 0.45, 0.5  # an edge is soft if less of it lies within 2% of the object's size
SPECK_PIXELS, SPECK_SHARE = 150, 0.001
FOREIGN_LIGHT, FOREIGN_COLOUR = 0.8, 0.25  # in logarithms of the grey level, and of colour ratios
CRUMB = 0.005  # of the object's area: another object is larger
HOLDER = 0.1  # of the outline
BULGE = 0.07  # radii
RUN = 5  # landmarks, over which a stretch of the outline is judged

FRAME = Doubt("its outline runs along the picture's frame", Severity.FAILED)
SPECK = Doubt("what was traced is only a speck", Severity.FAILED)
NO_EDGE = Doubt("its outline follows no sharp edge", Severity.FAILED)
CLUTTERED = Doubt(
    "its background is not plain, and what was traced does not look like the others",
    Severity.FAILED,
)
ATTACHED = Doubt(
    "its outline seems to take in something else, such as a mount or a shadow", Severity.FAILED
)
DISC_OR_TAG = Doubt(
    "what was traced seems to be a coin or a tag that lies beside the specimen", Severity.FAILED
)
OTHER_INSIDE = Doubt("its inside is unlike the others': it may be turned, or be another object")


@dataclass(frozen=True, eq=False)
class PhotoNorms:
    """What the group's photos have in common, once they are warped to their mean shape.

    `inside` are points within the mean, and `pattern` the usual grey there. `rim` is the usual
    colour at each landmark, relative to the specimen's own.
    """

    mean: Points
    inside: Points
    pattern: Array
    correlation: float  # of a typical specimen with the pattern
    rim: Array
    count: int

    @classmethod
    def of(cls, photos: Sequence[tuple[PhotoEvidence, Placement]]) -> "PhotoNorms":
        photos = evenly_spaced(sorted(photos, key=lambda pair: pair[0].area), MOST_LEARNED_FROM)
        shapes = [_thinned(one.landmarks) for _, one in photos]
        mean = _median_shape(shapes, [one.mirrored for _, one in photos])
        grid = np.mgrid[0 : 1 : GRID * 1j, 0 : 1 : GRID * 1j].reshape(2, -1).T
        grid = mean.min(axis=0) + grid * np.ptp(mean, axis=0)
        inside = np.concatenate([grid[is_inside(mean, grid)], np.zeros((1, 2))])
        weights = _weights(mean, inside)
        patterns, rims = [], []
        for (evidence, one), shape in zip(photos, shapes):
            shape = _fitted(mean, shape, one.mirrored)[0]
            patterns.append(_pattern(evidence, weights @ _knots(shape)))
            rims.append(_rim(evidence, shape)[0])
        total = np.sum(patterns, axis=0)
        correlation = np.median([_correlation(one, total - one) for one in patterns])
        return cls(mean, inside, total, float(correlation), np.median(rims, axis=0), len(photos))


def photo_doubts(
    norms: PhotoNorms, specimens: Sequence[Specimen], placements: Sequence[Placement], own: bool
) -> list[tuple[Doubt, ...]]:
    """For each specimen. The norms may be the group's `own`, or those of an earlier one."""
    weights = _weights(norms.mean, norms.inside)
    evidence = [one.evidence for one in specimens if one.evidence]
    beside_another = _another_recurs(evidence)
    return [
        _doubts(norms, weights, specimen, placement, own, beside_another)
        for specimen, placement in zip(specimens, placements)
    ]


def is_suspect(specimen: Specimen) -> bool:
    """Whether its photo alone gives cause to look at how it compares with the others."""
    evidence = specimen.evidence
    beside_another = bool(evidence and evidence.other_area > CRUMB)
    return bool(evidence and (not is_plain(evidence) or _evident(specimen, beside_another)))


def is_held(specimen: Specimen) -> bool:
    """Whether its outline leaves the picture by way of something of another colour, as a stick."""
    if specimen.evidence is None or specimen.curve.cut is None:
        return False
    colours = np.log(specimen.evidence.colours + 20.0)
    hues = colours - colours.mean(axis=1, keepdims=True)
    apart = np.linalg.norm(hues - np.median(hues, axis=0), axis=1)
    return bool(np.mean(apart > FOREIGN_COLOUR) > HOLDER)


def is_plain(evidence: PhotoEvidence) -> bool:
    return evidence.clutter <= PLAIN_CLUTTER and evidence.noise <= PLAIN_NOISE


def _evident(specimen: Specimen, beside_another: bool) -> tuple[Doubt, ...]:
    """What needs no comparison of shapes."""
    evidence, size = specimen.evidence, specimen.picture and specimen.picture.size
    if evidence is None or not size:
        return ()
    on_frame = np.minimum(evidence.rim, np.array(size) - 1 - evidence.rim).min(axis=1) < 2
    if on_frame.mean() > ON_FRAME:
        return (FRAME,)
    dwarfed = evidence.area < SPECK_SHARE and evidence.clutter > 10 * evidence.area
    if not evidence.one_of_many and (dwarfed or evidence.area * np.prod(size) < SPECK_PIXELS):
        return (SPECK,)
    if beside_another and evidence.is_disc_or_tag:
        return (DISC_OR_TAG,)
    if np.mean(evidence.sharpness[~on_frame] < SOFT) > SOFT_SHARE:
        return (NO_EDGE,)
    return ()


def _doubts(
    norms: PhotoNorms,
    weights: Array,
    specimen: Specimen,
    placement: Placement,
    own: bool,
    beside_another: bool,
) -> tuple[Doubt, ...]:
    evidence, evident = specimen.evidence, _evident(specimen, beside_another)
    if evident or evidence is None or specimen.picture is None:
        return evident
    shape, residuals = _fitted(norms.mean, _thinned(placement.landmarks), placement.mirrored)
    pattern = _pattern(evidence, weights @ _knots(shape))
    others = norms.pattern - pattern if own and norms.count < MOST_LEARNED_FROM else norms.pattern
    correlation = _correlation(pattern, others)
    has_pattern = evidence.texture > FEATURELESS
    if not is_plain(evidence):
        unlike_inside = has_pattern and correlation < ALIKE_INSIDE
        if unlike_inside or np.sqrt(np.square(residuals).sum(axis=1).mean()) > ALIKE_SHAPE:
            return (CLUTTERED,)
    if _takes_in_more(norms, evidence, shape, residuals):
        return (ATTACHED,)
    if has_pattern and norms.correlation > PATTERNED and correlation < UNLIKE_INSIDE:
        return (OTHER_INSIDE,)
    return ()


def _another_recurs(evidence: Sequence[PhotoEvidence]) -> bool:
    """Whether most photos show a second object, of about one size, as dirt would not be."""
    areas = np.log([one.other_area for one in evidence if one.other_area > CRUMB])
    if len(areas) < 0.6 * len(evidence) or not len(areas):
        return False
    return bool(np.median(np.abs(areas - np.median(areas))) < np.log(2.5))


def _takes_in_more(
    norms: PhotoNorms, evidence: PhotoEvidence, shape: Points, residuals: Points
) -> bool:
    """A stretch that bulges out, and there has a colour of its own or no sharp edge."""
    colours, sharpness = _rim(evidence, shape)
    differences = colours - norms.rim
    light = differences.mean(axis=1)
    colour = np.linalg.norm(differences - light[:, None], axis=1)
    foreign = np.hypot(light / FOREIGN_LIGHT, colour / FOREIGN_COLOUR) > 1
    blurred = sharpness < SOFT * np.median(sharpness)
    bulging = (residuals * outward_normals(norms.mean)).sum(axis=1) > BULGE
    odd = (foreign | blurred) & bulging
    return bool(np.convolve(np.append(odd, odd[:RUN]), np.ones(RUN), "valid").max() >= RUN - 1)


def _median_shape(shapes: Sequence[Points], mirrored: Sequence[bool]) -> Points:
    """Centred, at unit radius."""
    mean = min(shapes, key=lambda shape: np.isnan(shape).sum())
    for _ in range(3):
        mean = np.nan_to_num(mean - np.nanmean(mean, axis=0))
        mean /= as_complex(mean).std()
        residuals = [_fitted(mean, *pair)[1] for pair in zip(shapes, mirrored)]
        mean = mean + np.median(residuals, axis=0)
    return (mean - mean.mean(axis=0)) / as_complex(mean).std()


def _fitted(mean: Points, shape: Points, mirrored: bool) -> tuple[Points, Points]:
    """The shape with its gaps filled by the mean, and its residuals from it, in radii."""
    own, usual = as_complex(shape), as_complex(mean * [-1 if mirrored else 1, 1])
    known = np.isfinite(own)
    usual = usual - usual[known].mean()
    centre = own[known].mean()
    turn = np.exp(1j * np.angle(np.vdot(usual[known], own[known] - centre)))
    turn *= own[known].std() / usual[known].std()
    own = np.where(known, own, centre + turn * usual)
    return as_points(own), as_points((own - centre) / turn - usual) * [-1 if mirrored else 1, 1]


def _thinned(landmarks: Points) -> Points:
    return landmarks[:: 1 + (len(landmarks) - 1) // MOST_LANDMARKS]


def _knots(shape: Points) -> Points:
    return shape[:: 1 + (len(shape) - 1) // MOST_KNOTS]


def _weights(mean: Points, inside: Points) -> Array:
    return warp_weights(_knots(mean), inside)


def _pattern(evidence: PhotoEvidence, points: Points) -> Array:
    """The grey at these points, with a mean of 0 and a length of 1."""
    side = len(evidence.grey)
    cells = (points - evidence.box[0]) / np.ptp(evidence.box, axis=0) * side
    columns, rows = cells.clip(0, side - 1).astype(int).T
    grey = evidence.grey[rows, columns] - evidence.grey[rows, columns].mean()
    return grey / (np.linalg.norm(grey) + 1e-9)


def _correlation(pattern: Array, others: Array) -> float:
    return float(pattern @ others / (np.linalg.norm(others) + 1e-9))


def _rim(evidence: PhotoEvidence, shape: Points) -> tuple[Array, Array]:
    """At each landmark, the colour relative to the specimen's own, and the edge's sharpness."""
    nearest = np.abs(as_complex(shape)[:, None] - as_complex(evidence.rim)).argmin(axis=1)
    colours = np.log(evidence.colours[nearest] + 20.0)  # the 20 quietens the noise of dark pixels
    return colours - np.median(colours, axis=0), evidence.sharpness[nearest]

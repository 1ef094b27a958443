"""Learning the mean picture from a sample of photos, and placing its landmarks on one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import require_range
from shapegas.geometry.plane import Pose, as_complex, as_points
from shapegas.landmarking.anchor_labels import (
    held_landmarks,
    landmark_labels,
    new_labels,
    unknown_anchors,
)
from shapegas.landmarking.checks.grading import DOUBTFUL_POSE
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.picture.learning import Learned, learn_mean_picture
from shapegas.landmarking.picture.limits import POOR, PictureLimits
from shapegas.landmarking.picture.mean_picture import BY_EDGES, BY_NETWORK, MeanPicture, carrying
from shapegas.landmarking.picture.outline import OutlineGuide
from shapegas.landmarking.picture.portrait import Portrait
from shapegas.landmarking.picture.poses import learn_poses, ranked
from shapegas.landmarking.picture.shortcut import Shortcut
from shapegas.landmarking.picture.sight import Framing, Held, Sight
from shapegas.landmarking.picture.views import Views
from shapegas.landmarking.pose import DOUBTFUL, PosePrior
from shapegas.landmarking.sampling import evenly_spaced, showing_every_anchor
from shapegas.landmarks import Placement
from shapegas.options import LandmarkOptions
from shapegas.pictures.picture import Picture
from shapegas.runtime.workers import Workers
from shapegas.specimen import Doubt, Specimen
from shapegas.vision.discovery import MOST_LEARNED_FROM, discover
from shapegas.vision.patches import patches_of

MOST_LANDMARKS = 500
MOST_POSES = 3
WRONG_TRIALS = 4
CLEARLY = 0.25  # of a wrong match's misfit: by so much, a less likely pose must match better
FIRM = 1e7  # the precision of an anchor
FEWEST_FOR_SHORTCUT = 12
AS_ACCURATE = 0.015  # radii, between the landmarks by the shortcut and by the networks
SLIGHT_CUT, MOSTLY_CUT = 0.02, 0.5  # of the landmarks
CUT = Doubt("it is cut by the edge of the picture")


class PictureMatch(NamedTuple):
    """`shape` has every site, in the sight's pixels. `fits` are the landmarks', by level."""

    sight: Sight
    shape: Array
    fits: Array
    doubts: tuple[Doubt, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class PictureLandmarker(Landmarker):
    """`rows` are the sites of `picture` that are landmarks. Those of anchors come last."""

    uses_networks: ClassVar[bool] = True
    sees_pictures: ClassVar[bool] = True

    views: Views
    prior: PosePrior
    framing: Framing
    picture: MeanPicture
    portrait: Portrait
    rows: Array
    limits: PictureLimits
    guide: OutlineGuide | None = None
    shortcut: Shortcut | None = None

    @classmethod
    def learn(cls, group: Sequence[Specimen], options: LandmarkOptions, workers: Workers) -> Self:
        """The mean picture owes nothing to anchors, so they renumber nothing."""
        require_range("landmarks, with picture,", options.landmarks or 4, 4, MOST_LANDMARKS)
        found = discover(group, workers)
        views = Views.learn(found, workers)
        views, prior, poses = learn_poses(views, found.patches, options.mirror == "auto", workers)
        sides = [False if options.mirror == "never" else one.mirrored for one in found.sample]
        orders = [ranked(prior, _on_side(own, side)) for own, side in zip(poses, sides)]
        pictures, best = [one.photo for one in found.sample], [own[0][0] for own in orders]
        learned = learn_mean_picture(pictures, best, found.typical, views.region, options, workers)

        rows = np.arange(len(learned.layout.labels))
        mean, fits = learned.picture.mean[rows], learned.fits[..., rows]
        landmarker = cls(
            options=options,
            layout=learned.layout,
            views=views,
            prior=prior,
            framing=learned.framing,
            picture=learned.picture,
            portrait=Portrait.of(learned.group),
            rows=rows,
            limits=PictureLimits.of(mean, fits, fits),
            guide=learned.guide,
        )
        tried = evenly_spaced(learned.rows.tolist(), WRONG_TRIALS)
        rivals = [_wrong_pose([pose for pose, _ in orders[row]]) for row in tried]
        wrong = workers.here(landmarker._in_pose, [pictures[row] for row in tried], rivals)
        limits = PictureLimits.of(mean, fits, np.array([one.fits for one in wrong]))
        landmarker = replace(landmarker, limits=limits)
        landmarker = landmarker._with_shortcut([found.sample[r] for r in learned.rows], learned)
        return landmarker._with_anchors(sorted(group, key=lambda one: one.name), workers)

    def place(self, specimen: Specimen) -> Placement:
        named = specimen.named_points
        held = held_landmarks(self, named)
        rows = self.rows[list(held.values())]
        points = as_complex(np.reshape([named[label] for label in held], (-1, 2)))
        anchors = Held(rows, points, FIRM * np.tile(np.eye(2), (len(held), 1, 1)))
        found = (not held and self._by_shortcut(specimen)) or self._by_networks(specimen, anchors)

        shape, pyramid = found.shape[self.rows], found.sight.pyramid
        landmarks, unseen = as_points(pyramid.facing(shape)), ~found.sight.shows(shape, -2)
        if unseen.mean() < MOSTLY_CUT:
            landmarks[unseen] = np.nan
        for label, number in held.items():
            landmarks[number] = named[label]
        doubts = (
            *found.doubts,
            *unknown_anchors(named, held),
            *[CUT][: int(unseen.mean() > SLIGHT_CUT)],
        )
        return self.limits.graded(Placement(landmarks, pyramid.mirrored, doubts=doubts), found.fits)

    def _side(self, specimen: Specimen) -> bool | None:
        never = self.options.mirror == "never"
        return bool(specimen.mirrored) if never else specimen.mirrored

    def _by_shortcut(self, specimen: Specimen) -> PictureMatch | None:
        side = self._side(specimen) if self.prior.is_handed else bool(specimen.mirrored)
        if self.shortcut is None:
            return None
        start = self.shortcut.start(specimen.photo, self.picture, side)
        found = self._by_edges(specimen.photo, *start)
        return found if self.limits.is_ordinary(found.fits) else None

    def _by_networks(self, specimen: Specimen, anchors: Held) -> PictureMatch:
        """Other poses are tried only if they are about as likely, or the match is poor."""
        poses = _on_side(self.views.poses(patches_of(specimen.photo)), self._side(specimen))
        order = ranked(self.prior, poses, self.picture.start[anchors.rows], anchors.points)
        order = [pair for pair in order if _on_side([pair[0]], self._side(specimen))]
        best = self._in_pose(specimen.photo, order[0][0], anchors)
        for pose, odds in order[1 : MOST_POSES if self.limits.is_clear else 1]:
            as_likely = odds > order[0][1] - DOUBTFUL
            if not as_likely and self.limits.misfit(best.fits) < POOR:
                break
            other = self._in_pose(specimen.photo, pose, anchors)
            gain = self.limits.misfit(best.fits) - self.limits.misfit(other.fits)
            if gain > CLEARLY:
                best = other
            elif as_likely and gain > -CLEARLY and self._apart(best, other) > 0.3:
                best = best._replace(doubts=(DOUBTFUL_POSE,))
        return best

    def _in_pose(self, picture: Picture, pose: Pose, anchors: Held | None = None) -> PictureMatch:
        sight = self.framing.sight(picture, pose)
        if anchors:
            sight = sight.holding(replace(anchors, points=sight.pyramid.facing(anchors.points)))
        shape = sight.pyramid.facing(pose.of(self.picture.start))
        return self._by_edges(picture, sight, self.picture.matched(sight, shape, BY_NETWORK))

    def _by_edges(self, picture: Picture, sight: Sight, shape: Array) -> PictureMatch:
        if self.guide:
            sight = self.guide.helping(sight, shape, self.guide.landmarks(picture, sight))
        shape = self.picture.matched(sight, shape, BY_EDGES)
        judged = self.picture.fits(sight, shape)[:, : self.limits.usual.shape[1]]
        return PictureMatch(sight, shape, judged)

    def _apart(self, one: PictureMatch, other: PictureMatch) -> float:
        """The mean distance between their landmarks, in radii."""
        first, second = (own.sight.pyramid.facing(own.shape[self.rows]) for own in (one, other))
        return float(np.abs(first - second).mean() / first.std())

    def _with_shortcut(self, sample: Sequence[Specimen], learned: Learned) -> Self:
        """Only if, on photos that it was not taught by, it ends where the networks do."""
        if len(sample) < FEWEST_FOR_SHORTCUT or not self.limits.is_clear:
            return self
        rows, workers = np.arange(len(sample)), learned.group.workers
        taught, tested = rows[rows % 3 > 0], sample[::3]
        pictures, group = [sample[row].photo for row in taught], learned.group.only(taught)
        quick = replace(self, shortcut=Shortcut.learn(pictures, group, self.options.seed))

        def difference(specimen: Specimen) -> float:
            found = quick._by_shortcut(specimen)
            return self._apart(found, self._by_networks(specimen, Held())) if found else np.nan

        apart = np.array(workers.here(difference, tested, task="Trying the appearance model"))
        apart = apart[np.isfinite(apart)]
        proven = 2 * len(apart) > len(tested) and apart.mean() < AS_ACCURATE
        return quick if proven and apart.max() < 2.5 * AS_ACCURATE else self

    def _with_anchors(self, group: Sequence[Specimen], workers: Workers) -> Self:
        """A further landmark for each new label, at its usual place in the mean."""
        anchored = [
            one for one in showing_every_anchor(group, MOST_LEARNED_FROM) if new_labels(one)
        ]
        if not anchored:
            return self
        plain = [replace(one, landmarks=None, labels=()) for one in anchored]
        places: dict[str, list[Array]] = {}
        matches = workers.here(lambda one: self._by_networks(one, Held()), plain)
        for specimen, (sight, shape, *_) in zip(anchored, matches):
            named = new_labels(specimen)
            points = sight.pyramid.facing(as_complex(np.array(list(named.values()))))
            for label, place in zip(named, self.picture.mean @ carrying(shape, points)):
                places.setdefault(label, []).append(as_points(place))
        further = as_complex(np.array([np.median(own, axis=0) for own in places.values()]))
        held = {label: len(self.rows) + number for number, label in enumerate(places)}
        rows = np.append(self.rows, len(self.picture.mean) + np.arange(len(held)))
        labels, remarks = landmark_labels(len(rows), held)
        layout, picture = replace(self.layout, labels=labels), self.picture.with_sites(further)
        return replace(
            self, layout=layout, held=held, remarks=tuple(remarks), picture=picture, rows=rows
        )


def _on_side(poses: Sequence[Pose], side: bool | None) -> list[Pose]:
    return [pose for pose in poses if side in (None, pose.mirrored)]


def _wrong_pose(order: Sequence[Pose]) -> Pose:
    """The likeliest of the same side, as the mirror image of a symmetric object is not wrong."""
    turned = order[0]._replace(turn=1j * order[0].turn)
    others = _on_side(order[1:], order[0].mirrored)
    return next((one for one in others if abs(np.angle(one.turn / order[0].turn)) > 1), turned)

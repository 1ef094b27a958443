"""From the sample's photos in their poses to the mean picture, its layout and its guide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shapegas.arrays import Array
from shapegas.geometry.plane import Pose, as_complex
from shapegas.landmarking.picture.layout import first_sites, grown_layout
from shapegas.landmarking.picture.levels import Canvas
from shapegas.landmarking.picture.mean_picture import CELLS, JUDGE, MeanPicture
from shapegas.landmarking.picture.outline import OutlineGuide, learn_guide
from shapegas.landmarking.picture.registration import GroupMatch
from shapegas.landmarking.picture.sight import Framing
from shapegas.landmarks import Layout
from shapegas.options import OUTLINE_LANDMARKS, LandmarkOptions
from shapegas.pictures.picture import Picture
from shapegas.runtime.progress import stages
from shapegas.runtime.workers import Workers
from shapegas.specimen import FEWEST_SPECIMENS

NETWORK_CELL = 0.75  # patches
NETWORK_ROUNDS = 4
DENSE = 260
FAINT_TOO, CLEAR_FIRST = 0.75, 1.5  # see `grown_layout`
FEWEST = 4  # landmarks
SPARE = 0.1  # so many more neurons are grown, and the least reliable are dropped
UNRELIABLE = 0.5  # of the better landmarks' correlation


@dataclass(frozen=True, eq=False)
class Learned:
    """The first sites of `picture` are the landmarks of `layout`.

    `group` holds those `rows` of the sample that matched. `fits` are (photos, levels, sites).
    """

    framing: Framing
    picture: MeanPicture
    layout: Layout
    guide: OutlineGuide | None
    group: GroupMatch
    rows: Array
    fits: Array


def learn_mean_picture(
    pictures: Sequence[Picture],
    poses: Sequence[Pose],
    typical: int,
    region: Array,
    options: LandmarkOptions,
    workers: Workers,
) -> Learned:
    framing = Framing.about(region)
    sights = workers.here(framing.sight, pictures, poses, task="Looking closer")
    done, framing = stages("Learning the mean picture", 4), framing.reduced(sights)
    sights, sites = list(map(framing.reducing, sights)), first_sites(region, options.seed)
    shapes = np.array([one.pyramid.facing(pose.of(sites)) for one, pose in zip(sights, poses)])
    group = GroupMatch.of(sights, shapes, sites, workers)
    patch = NETWORK_CELL * framing.step / sites.std()
    for number in range(NETWORK_ROUNDS):
        group = group.improved(patch, by_network=True, like=None if number else typical)
    done()

    guide, outlines = None, list[Array]()
    if found := learn_guide(pictures, group, options):
        guide, on_outline, outlines = found
        guide = replace(guide, first=len(sites))
        group = group.at(np.append(group.mean, on_outline))
    group = _by_edges(_guided(group, guide, outlines), CELLS[:-1])
    rows = _matching(_fits(group, patch).mean(axis=2).sum(axis=1))
    group, outlines = group.only(rows), [outlines[row] for row in rows if outlines]
    done()

    def laid_out(landmarks: Array) -> GroupMatch:
        nonlocal guide
        further = group.mean[guide.rows] if guide else landmarks[:0]
        guide = guide and replace(guide, first=len(landmarks))
        return _guided(group.at(np.append(landmarks, further)), guide, outlines)

    # An edge that no site follows stays blurred, and draws no neuron. So there are many at first.
    network = grown_layout(group, DENSE, FAINT_TOO, options.seed)
    group = _by_edges(laid_out(as_complex(network.positions)), CELLS[1:3])
    count = options.landmarks or OUTLINE_LANDMARKS
    network = grown_layout(group, round(count * (1 + SPARE)), CLEAR_FIRST, options.seed)
    grown = len(network.positions)
    group = _by_edges(laid_out(as_complex(network.positions)), CELLS[1:])
    done()

    fits = np.median(group.fits(CELLS[JUDGE - 1])[:, :grown], axis=0)
    best = np.sort(fits)[::-1][:count]
    kept = fits >= np.clip(UNRELIABLE * np.quantile(fits, 0.75), best[-1], best[:FEWEST][-1])
    layout = Layout(("",) * grown, links=network.edges).only(kept)
    layout = replace(layout, labels=tuple(map(str, range(kept.sum()))))
    group = laid_out(group.mean[:grown][kept])
    picture = _mean_picture(group, [poses[row] for row in rows], framing)
    done()
    return Learned(
        framing, picture, layout, guide, group, rows, _fits(group, picture.canvases[0].cell)
    )


def _fits(group: GroupMatch, patch: float) -> Array:
    return np.stack([group.fits(CELLS[JUDGE - 1]), group.fits(patch, by_network=True)], axis=1)


def _matching(scores: Array) -> Array:
    """The rows of those that are not far below the rest, which would blur the mean."""
    usual = np.median(scores)
    fence = usual - max(4 * np.median(np.abs(scores - usual)), 0.12 * usual)
    return np.flatnonzero(scores >= min(fence, np.sort(scores)[-FEWEST_SPECIMENS]))


def _by_edges(group: GroupMatch, cells: Sequence[float]) -> GroupMatch:
    for cell in cells:
        group = group.improved(cell).improved(cell)
    return group


def _guided(group: GroupMatch, guide: OutlineGuide | None, outlines: Sequence[Array]) -> GroupMatch:
    if guide is None:
        return group
    sights = (replace(sight, held=()) for sight in group.sights)
    return group.with_sights(list(map(guide.helping, sights, group.shapes, outlines)))


def _mean_picture(group: GroupMatch, poses: Sequence[Pose], framing: Framing) -> MeanPicture:
    in_poses = []
    for sight, shape, pose in zip(group.sights, group.shapes, poses):
        places = (sight.pyramid.facing(shape) - pose.centre) / pose.turn
        in_poses.append(places.conj() if pose.mirrored else places)
    start = np.mean(in_poses, axis=0)
    canvases = (
        Canvas.about(group.mean, NETWORK_CELL * framing.step / start.std(), by_network=True),
        *(Canvas.about(group.mean, cell) for cell in CELLS),
    )
    templates = tuple(group.seen(canvas).mean(axis=0).astype(np.float16) for canvas in canvases)
    return MeanPicture(group.mean, group.variation, start, canvases, templates)

"""One photo through the model: many starts, of which the best few are perturbed and refitted."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import fft

from shapegas.arrays import Array
from shapegas.geometry.plane import lattice
from shapegas.landmarking.appearance.asm import Level
from shapegas.landmarking.appearance.model import AppearanceModel, Example, finest
from shapegas.landmarking.appearance.pyramid import Pyramid
from shapegas.landmarking.appearance.search import Start
from shapegas.pictures.picture import Picture

METHODS = ("both", "aam", "asm")
STARTS = 3
TRIES = (18, 12, 12)  # shapes in the first round, and in each later one
TRIES_IN_A_BOX = (8, 6, 6)
PARENTS = 3
PERTURBATION = 0.6  # standard deviations
SEARCH_WEIGHT = 0.2  # of a start's score, beside that of the profiles
NEAR, TOLERANCE = 0.2, 0.5  # in radii, and in score: of fits that are averaged
AGREED = 0.03  # radii
RUNNER_UP = 0.7  # of the best start's score, below which the next is no rival
JUDGE = 1  # the level whose profiles rank shapes
CONVINCING, SURE = 0.7, 0.85  # confidences
CLEARLY = 0.5  # among more poses, a somewhat better fit is only to be expected
MISFIT_WEIGHT = 1.5
TURNS = np.linspace(-0.6, 0.6, 25)  # radians, tried on a round object
OUTLINE_ERROR = 0.012  # radii
ALONG_A_RING = 0.15  # how much profiles say of where on a round outline they lie
TEXTURE_TRUST = 12  # log odds for each unit of misfit
SCRAMBLED, SIDE = 4, 192  # how many pictures of noise, of how many pixels


class Fit(NamedTuple):
    score: float
    shape: Array
    start: Start
    confidence: float = 0.0

    def view(self, pyramid: Pyramid) -> Pyramid:
        return replace(pyramid, mirrored=self.start.mirrored)


def locate(
    model: AppearanceModel,
    picture: Picture,
    box: Array | None = None,
    method: str = "both",
    mirrored: bool | None = None,
    starts: Sequence[Start] = (),
    roughly: bool = False,
) -> tuple[Pyramid, list[tuple[Array, bool, float]]]:
    """The photo; and the best fit and any rivals: a shape, whether it is mirrored, a confidence.

    A mirrored shape lies in the photo as it would be if flipped.

    `box` is two opposite corners. Without it or any `starts`, the whole photo is searched.
    A fit that will be refined further need only be found `roughly`.
    """
    size = picture.known_size()
    assert size is not None
    if mirrored is not None:
        model = replace(model, search=replace(model.search, sides=np.eye(2)[int(mirrored)]))
    search = model.search
    radius = search.radius_in(size) if box is None else abs(box[1] - box[0]) / 4
    pyramid = finest(picture, abs(starts[0].turn) if starts else radius, model.colour)
    if box is None and not starts:
        fits = _searched(model, pyramid, method, mirrored is None, roughly)
    else:
        starts = starts if box is None else search.starts_in(model.prior, pyramid, box)
        fits = [_best(model, pyramid, list(starts), TRIES_IN_A_BOX, method)]
    return pyramid, [
        (
            _unturned(model, fit.view(pyramid), fit.shape, method),
            fit.start.mirrored,
            fit.confidence,
        )
        for fit in fits
    ]


def rough_fit(model: AppearanceModel, pyramid: Pyramid) -> Fit:
    """In the examples' usual poses, and in a fraction of the time that `locate` takes."""
    return _best(model, pyramid, model.search.starts(pyramid, STARTS), (STARTS,), "aam")


def calibrated(model: AppearanceModel, examples: Sequence[Example]) -> AppearanceModel:
    """A flexible shape finds some edges anywhere. Fits to scrambled examples show how many."""
    random, scores = np.random.default_rng(0), []
    for index in np.linspace(0, len(examples) - 1, SCRAMBLED).astype(int):
        shape = examples[index].shape
        example, radius = examples[index]._replace(mirrored=False), min(shape.std(), SIDE / 5)
        view = example.opened().values(shape.mean() + shape.std() / radius * lattice(SIDE, SIDE))[0]
        # Noise with the same spectrum has the picture's grain and blur, but no object.
        taper = np.hanning(SIDE)
        spectrum = np.abs(fft.rfft2((view - view.mean()) * taper * taper[:, None]))
        noise = fft.irfft2(spectrum * fft.rfft2(random.standard_normal(view.shape)))
        grey = np.clip(128 + view.std() * noise / (noise.std() or 1), 0, 255).astype(np.uint8)
        pyramid = Pyramid.of(np.dstack([grey] * 3), (SIDE, SIDE))
        start = Start(0, SIDE / 2 * (1 + 1j), radius, False)
        scores.append(_best(model, pyramid, [start], TRIES, "both").score)
    return replace(model, chance=float(np.mean(scores)))


def _searched(
    model: AppearanceModel, pyramid: Pyramid, method: str, either_side: bool, roughly: bool
) -> list[Fit]:
    """Poses like the examples' first; unusual ones only while the fit leaves room for doubt."""
    search = model.search
    usual = search.starts(pyramid, STARTS)
    flipped = replace(search, sides=search.sides[::-1])
    may_hurry = roughly and method == "both" and _leads(usual)
    if may_hurry and (quick := _at_once(model, pyramid, usual[0])):
        one_side = search.sides.all() or not either_side
        if quick.confidence >= SURE or one_side or _leads([usual[0], *flipped.starts(pyramid, 1)]):
            return [quick]
    best = _best(model, pyramid, usual, TRIES, method)
    tried = [best]
    further = [(CONVINCING, partial(search.starts, pyramid, 4 * STARTS, wide=True))]
    if either_side and not search.sides.all():
        further.insert(0, (SURE, partial(flipped.starts, pyramid, STARTS)))
    elif either_side:
        further.insert(0, (SURE, partial(search.turned_over, pyramid, best.start)))
    for enough, starts in further:
        if best.confidence < enough:
            other = _best(model, pyramid, starts(), TRIES, method)
            if not either_side and other.start.mirrored != best.start.mirrored:
                continue
            tried.append(other)
            convincing = other.confidence >= CONVINCING
            if convincing and _better_by(model, pyramid, other, best) > CLEARLY:
                # A symmetric object of an unusual size or place also fits mirrored, or turned.
                start = search.facing_as_usual(pyramid, other.start)
                plain = _best(model, pyramid, [start], TRIES, method)
                best = other if _better_by(model, pyramid, other, plain) > CLEARLY / 2 else plain
    return [best, *(fit for fit in tried if fit is not best)]


def _better_by(model: AppearanceModel, pyramid: Pyramid, one: Fit, other: Fit) -> float:
    """By profiles and texture together, in units of the score that noise reaches."""
    first, second = (
        fit.score / max(model.chance, 1e-6)
        - MISFIT_WEIGHT * model.texture.misfit(model.prior, fit.view(pyramid), fit.shape[None])[0]
        for fit in (one, other)
    )
    return float(first - second)


def _unturned(model: AppearanceModel, pyramid: Pyramid, shape: Array, method: str) -> Array:
    """A round outline leaves its rotation open, so the texture and the examples' angles decide."""
    prior = model.prior
    # How far a turn of one radian moves the landmarks off their outlines.
    crossing = np.sqrt(np.mean((prior.mean / prior.normals(prior.mean)).imag ** 2))
    if not len(prior.links) or crossing * (TURNS[1] - TURNS[0]) > OUTLINE_ERROR:
        return shape
    (centre, turn), turns = prior.pose(shape), np.exp(1j * TURNS)
    misfit = model.texture.misfit(prior, pyramid, centre + (shape - centre) * turns[:, None])
    odds = model.search.angle_odds(turn * turns) - TEXTURE_TRUST * misfit
    odds -= (TURNS * crossing / OUTLINE_ERROR) ** 2 / 2
    shape = prior.slid(shape, np.average(TURNS, weights=np.exp(odds - odds.max())))
    return shape if method == "aam" else model.levels[-1].step(prior, pyramid, shape, ALONG_A_RING)


def _confidence(model: AppearanceModel, pyramid: Pyramid, fit: Fit) -> float:
    """0 for a match that noise would give, and 1 for that of a typical example, held out."""
    typical = float(np.median(model.levels[JUDGE].typical))
    # Examples were scored where they lay; a fit also gains part of what it gains on noise.
    margin = max(typical - model.chance / 2, model.chance / 2, 1e-6)
    profiles = float(np.sqrt(np.clip((fit.score - model.chance) / margin, 0, 1)))
    return min(profiles, model.texture.confidence(model.prior, fit.view(pyramid), fit.shape))


def _best(
    model: AppearanceModel, pyramid: Pyramid, starts: list[Start], tries: Sequence[int], method: str
) -> Fit:
    prior, random = model.prior, np.random.default_rng(0)
    parents = [Fit(0, start.centre + start.turn * prior.mean, start) for start in starts]
    fits: list[Fit] = []
    for number, count in enumerate(tries):
        chosen = [parents[n % len(parents)] for n in range(max(count, len(parents)))]
        strength = PERTURBATION if number else (np.arange(len(chosen)) >= len(parents))[:, None]
        shapes = prior.perturbed(np.array([fit.shape for fit in chosen]), strength, random)
        perturbed = [fit._replace(shape=shape) for fit, shape in zip(chosen, shapes)]
        fits += _improved(model, pyramid, perturbed, method, first_stage=min(number, 1))
        fits.sort(key=lambda fit: -fit.score - SEARCH_WEIGHT * fit.start.score)
        parents = fits[:PARENTS]
    return _polished(model, pyramid, _consensus(fits), fits[0].start, method, model.levels)


def _leads(starts: Sequence[Start]) -> bool:
    return all(other.score < RUNNER_UP * starts[0].score for other in starts[1:])


def _at_once(model: AppearanceModel, pyramid: Pyramid, start: Start) -> Fit | None:
    """Most photos need only their best start: it and a displaced copy end alike, and fit well."""
    prior, random = model.prior, np.random.default_rng(0)
    shapes = np.tile(start.centre + start.turn * prior.mean, (2, 1))
    shapes = prior.perturbed(shapes, np.array([[0], [PERTURBATION]]), random)
    for stage in model.stages:
        shapes = stage.step(prior, replace(pyramid, mirrored=start.mirrored), shapes)
    if np.abs(shapes[0] - shapes[1]).mean() > AGREED * abs(start.turn):
        return None
    fit = _polished(model, pyramid, shapes.mean(axis=0), start, "both", model.levels[2:3])
    return fit if fit.confidence >= CONVINCING else None


def _polished(
    model: AppearanceModel,
    pyramid: Pyramid,
    shape: Array,
    start: Start,
    method: str,
    levels: Sequence[Level],
) -> Fit:
    prior, polished, pyramid = model.prior, shape, replace(pyramid, mirrored=start.mirrored)
    for level in levels:
        polished = level.step(prior, pyramid, polished)
    # Confidence is judged alike for every method, so the AAM alone is scored after polishing too.
    score = model.levels[JUDGE].score(prior, pyramid, polished[None])[0]
    fit = Fit(score, shape if method == "aam" else polished, start)
    return fit._replace(confidence=_confidence(model, pyramid, fit))


def _consensus(fits: list[Fit]) -> Array:
    """The mean of the fits that lie near the first and score nearly as well."""
    best = fits[0]
    near = [
        fit
        for fit in fits
        if np.abs(fit.shape - best.shape).mean() < NEAR * best.shape.std()
        and fit.start.mirrored == best.start.mirrored
    ]
    weights = np.exp(np.minimum([fit.score - best.score for fit in near], 0) / TOLERANCE)
    return np.average([fit.shape for fit in near], axis=0, weights=weights)


def _improved(
    model: AppearanceModel, pyramid: Pyramid, fits: list[Fit], method: str, first_stage: int
) -> list[Fit]:
    prior, coarse, improved = model.prior, model.levels[0], list[Fit]()
    for side in sorted({fit.start.mirrored for fit in fits}):
        seen = replace(pyramid, mirrored=side)
        alike = [fit for fit in fits if fit.start.mirrored == side]
        shapes = np.array([fit.shape for fit in alike])
        if method == "asm":
            shapes = np.array(
                [coarse.step(prior, seen, coarse.step(prior, seen, s)) for s in shapes]
            )
        else:
            for stage in model.stages[first_stage:]:
                shapes = stage.step(prior, seen, shapes)
        scores = model.levels[JUDGE].score(prior, seen, shapes)
        improved += map(Fit, scores, shapes, [fit.start for fit in alike])
    return improved

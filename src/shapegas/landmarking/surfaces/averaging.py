"""The group's template: its most ordinary specimen at first, then the mean of the matches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from shapegas.arrays import Array
from shapegas.geometry.meshes import directions, dot, lengths
from shapegas.landmarking.pose import PosePrior, is_handed, is_mirrored, learn_prior
from shapegas.landmarking.surfaces.deformation import NO_CONSTRAINTS
from shapegas.landmarking.surfaces.limits import SurfaceLimits, typical
from shapegas.landmarking.surfaces.matches import counterparts
from shapegas.landmarking.surfaces.patches import Patches, cut_into_patches, turned
from shapegas.landmarking.surfaces.refinement import SIDES, Target, refine_deformation
from shapegas.landmarking.surfaces.registration import (
    MIRROR,
    UNTURNED,
    Registrar,
    Registration,
    odds_of,
)
from shapegas.landmarking.surfaces.sampling import SAMPLES, disc_areas, scatter
from shapegas.landmarking.surfaces.scan import Scan
from shapegas.runtime.workers import Workers

FIRST_ROUND = 10  # specimens that are matched to a single one
CLEARLY_HANDED = 1.4  # less than for outlines, as a plain shaft dilutes the ends that tell
SEARCHES = 3  # at most: poses are sought again while many of them change


@dataclass(frozen=True, eq=False)
class Group:
    template: Patches
    prior: PosePrior
    limits: SurfaceLimits
    doubtful: float  # the share of specimens whose pose is in doubt
    outliers: float  # and that of those which are unlike the template
    ordinary: Array  # the numbers of the specimens that are like it, the likest first


def learn_group(scans: Sequence[Scan], mirror: bool, posed: bool, workers: Workers) -> Group:
    order = _ordinary_first(scans)
    scans = [scans[index] for index in order]
    registrar, few = Registrar(scans[0].patches), scans[:FIRST_ROUND]
    found = workers.map(partial(_search, registrar, mirror), few, "Choosing a template")
    fits = [each[0] for each in found]
    template = _recut(_mean(registrar, few, fits, workers)[0])

    for remaining in reversed(range(SEARCHES)):
        registrar, before = Registrar(template), fits
        found = workers.map(partial(_search, registrar, mirror), scans, "Finding poses")
        reflection, prior, fits, doubtful = _choose_poses(found, mirror, posed)
        # Averaging left with right would blur what tells them apart, so each first has its way.
        unsure = remaining > 0 and _is_nearly_handed(found, prior)
        fits = [each[0] for each in found] if unsure else fits
        template, limits = _mean(registrar, scans, fits, workers)
        misfits = np.array([fit.misfit for fit in fits])
        changed = np.mean([_is_overruled(*pair) for pair in zip(before, found)])
        template = replace(template, values=turned(template.values, reflection))
        fits = [Registration(fit.turn @ reflection) for fit in fits]
        if changed < 0.15 and not unsure:
            break
    outliers = misfits > limits.outlier_misfit
    ordinary = order[misfits.argsort()[: (~outliers).sum()]]
    return Group(template, prior, limits, doubtful, float(outliers.mean()), ordinary)


def _search(registrar: Registrar, mirror: bool, scan: Scan) -> list[Registration]:
    return registrar.search(scan.patches, UNTURNED[: 1 + mirror], NO_CONSTRAINTS)


def _is_overruled(earlier: Registration, fits: list[Registration]) -> bool:
    return not any(earlier.is_near(fit.turn) and fit.cost < 1.15 * fits[0].cost for fit in fits)


def _is_nearly_handed(found: list[list[Registration]], prior: PosePrior) -> bool:
    """A sharper template may yet tell left from right; with few specimens, it always would."""
    if len(found) < FIRST_ROUND or prior.is_handed:
        return False
    costs, turns = _stacked(found)
    return is_handed(costs**2, turns, CLEARLY_HANDED)


def _stacked(found: list[list[Registration]]) -> tuple[Array, Array]:
    """Costs and turns by specimen and candidate, padded with impossible ones."""
    most = max(map(len, found))
    padded = [fits + [replace(fits[0], cost=np.inf)] * (most - len(fits)) for fits in found]
    costs, turns = zip(*map(odds_of, padded))
    return np.array(costs), np.array(turns)


def _choose_poses(
    found: list[list[Registration]], mirror: bool, posed: bool
) -> tuple[Array, PosePrior, list[Registration], float]:
    """A reflection into the commoner side; the prior there; each choice; the share in doubt."""
    costs, turns = _stacked(found)
    usual = typical(np.array([fits[0].misfit for fits in found]))
    reflection = MIRROR if is_mirrored(turns[usual, 0]).mean() > 0.5 else np.eye(3)
    turns = turns @ reflection
    handed = mirror and is_handed(costs[usual], turns[usual], CLEARLY_HANDED)
    prior = learn_prior(costs[usual], turns[usual], handed, posed=posed)
    best, doubtful = prior.choose(costs, turns)
    chosen = [fits[index] for fits, index in zip(found, best)]
    return reflection, prior, chosen, float(np.mean(doubtful))


def _mean(
    registrar: Registrar, scans: list[Scan], fits: list[Registration], workers: Workers
) -> tuple[Patches, SurfaceLimits]:
    """The mean of what each patch matched, without outliers."""
    pairs = list(zip(scans, fits))
    matched = workers.map(partial(_matched, registrar), pairs, "Averaging the template")
    values, worst_parts = (np.array(part) for part in zip(*matched))
    misfits = np.array([fit.misfit for fit in fits])
    mean = values[typical(misfits)].mean(axis=0)
    mean[:, :3] -= np.average(mean[:, :3], 0, registrar.template.areas)
    return Patches(mean, registrar.template.areas), SurfaceLimits.of(misfits, worst_parts)


def _matched(registrar: Registrar, pair: tuple[Scan, Registration]) -> tuple[Array, float]:
    """For each patch of the template, where it lies on the specimen and what is there.

    Also the misfit of the worst part.
    """
    scan, fit = pair
    target = Target(scan, fit.turn)
    own = registrar.moved(
        refine_deformation(registrar, target, fit.deformation, NO_CONSTRAINTS, steps=2)
    )
    values = target.patches.values[counterparts(own, target.patches.values)]
    normals = Patches.normals_in(values)
    values[:, :3] = own[:, :3] + normals * dot(values[:, :3] - own[:, :3], normals)[:, None]
    return values, registrar.worst_part(scan.patches, fit)


def _recut(mean: Patches) -> Patches:
    """Even patches again, where averaging has bunched those of the first specimen."""
    normals = directions(mean.normals)
    places = np.hstack([mean.points, SIDES / 2 * normals])
    areas = disc_areas(KDTree(places).query(places, 8)[0])
    return cut_into_patches(scatter(mean.points, normals, areas, areas, SAMPLES))


def _ordinary_first(scans: Sequence[Scan]) -> Array:
    """By distance from the others, in measures of shape that no pose can change."""
    profiles = []
    for scan in scans:
        measures = np.c_[lengths(scan.patches.points), Patches.bulges_in(scan.patches.values)]
        spreads = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(scan.samples.points.T))))
        levels = np.quantile(measures, np.linspace(0.05, 0.95, 10), axis=0)
        profiles.append(np.r_[levels.ravel(), 3 * spreads])
    return lengths(np.array(profiles)[:, None] - profiles).sum(axis=1).argsort(kind="stable")

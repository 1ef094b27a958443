"""The accuracy of `elastic` on real and drawn outlines, and of `transfer`."""

import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np

import shapegas
from benchmarks.harness import data, score, table
from benchmarks.inputs import SCORED, scored_outlines, true_landmarks
from shapegas import formats, synthetic
from shapegas.geometry.curves import centre_and_radius, resample
from shapegas.geometry.spline import thin_plate_warp
from shapegas.landmarking.elastic import template
from shapegas.specimen import Curve
from shapegas.statistics.correspondence import transfer_error

# Factors on the weights of position, tangent, fine turning and coarse turning.
VARIATIONS = [(1, 1, 1, 1), (0.5,) * 4, (2,) * 4]
VARIATIONS += [tuple(f if n == k else 1 for n in range(4)) for k in range(4) for f in (0.5, 2)]


def run():
    _unseen_shapes()
    _scored_sets()
    _left_out_in_turn()
    _transfer()


def _scored_sets():
    rows = []
    for name in (*SCORED, "hand-photos"):
        source = data(f"outlines/{name}/outlines.csv" if name in SCORED else f"images/{name}")
        with tempfile.TemporaryDirectory() as out:
            shapegas.build(source, out, report=False)
            truth = data(f"outlines/{name if name in SCORED else 'hands'}")
            rows.append(
                (name, *score("score_outlines", Path(out, "landmarks.csv"), truth).values())
            )
    rows.insert(-1, ("geometric mean", _geometric([row[1] for row in rows[:-1]]), "", ""))
    table(("set", "transfer error", "outline gap", "lost"), rows)


def _left_out_in_turn():
    """Choose the weights on six sets, and score them on the seventh."""
    sets = [(list(scored_outlines(n).values()), list(true_landmarks(n).values())) for n in SCORED]
    errors = []
    for factors in VARIATIONS:
        with patch.object(template, "WEIGHTS", template.WEIGHTS * np.repeat(factors, 2)):
            errors.append([_error(*pair) for pair in sets])
    logs = np.log(errors)
    chosen = (logs.sum(axis=1, keepdims=True) - logs).argmin(axis=0)
    means = [_geometric(row) for row in errors]
    held_out = _geometric(np.array(errors)[chosen, np.arange(len(sets))])
    header = ("weights as they are", "chosen without each set", "best variation", "worst")
    table(header, [(means[0], held_out, min(means), max(means))])


def _unseen_shapes():
    drawn = synthetic.hands(40, seed=11)
    groups = {"drawn hands": ([h.outline for h in drawn], [h.landmarks for h in drawn])}
    rng = np.random.default_rng(0)
    for path in sorted(data("images/mpeg7").glob("*-1.gif")):
        outline = resample(formats.read_inputs(path).entries[0].curves[0].points, 1000)
        warped = [_warped(outline, rng) for _ in range(20)]
        starts = rng.integers(1000, size=20)
        outlines = [np.roll(points, start, axis=0) for points, start in zip(warped, starts)]
        groups[path.stem] = outlines, [points[::50] for points in warped]
    rows = [(name, _error(*pair), _error(*pair, method="equal")) for name, pair in groups.items()]
    rows.append(("geometric mean", *(_geometric([row[n] for row in rows]) for n in (1, 2))))
    table(("known warps of", "elastic", "equal spacing"), rows)


def _transfer():
    outlines, truth = scored_outlines("hands"), true_landmarks("hands")
    study, rng = shapegas.build(outlines), np.random.default_rng(0)
    radii = np.array([centre_and_radius(outline)[1] for outline in outlines.values()])
    rows = []
    for count in (1, 3, 10):
        errors = []
        for _ in range(40):
            named = rng.choice(study.names, count, replace=False).tolist()
            carried = shapegas.transfer(study, {name: truth[name] for name in named}).points
            misses = np.linalg.norm(carried - [truth[name] for name in study.names], axis=2)
            errors.append((100 * misses.mean(axis=1) / radii)[~np.isin(study.names, named)].mean())
        rows.append((count, float(np.mean(errors)), float(np.max(errors))))
    table(("hands named", "mean error of transfer", "worst choice of hands"), rows)


def _warped(outline, rng):
    """A smooth warp that moves a 4 by 4 grid by 8% of the radius, then any rotation."""
    centre, radius = centre_and_radius(outline)
    grid = centre + radius * np.mgrid[-1.5:1.5:4j, -1.5:1.5:4j].reshape(2, -1).T
    bent = thin_plate_warp(grid, grid + rng.normal(0, 0.08 * radius, grid.shape), outline)
    cos, sin = np.cos(angle := rng.uniform(0, 2 * np.pi)), np.sin(angle)
    return bent @ [[cos, sin], [-sin, cos]]


def _error(outlines, truth, **options):
    landmarks = shapegas.build(outlines, **options).landmarks
    return transfer_error(landmarks, [Curve(outline) for outline in outlines], np.array(truth))


def _geometric(values):
    return float(np.exp(np.mean(np.log(values))))

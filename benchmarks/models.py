"""The non-linear models beside the linear one, on shapes that they have not seen."""

from functools import partial

import numpy as np

import shapegas
from benchmarks.harness import table
from shapegas.alignment import learn_alignment
from shapegas.models import fit_linear, fit_model
from shapegas.options import ModelOptions
from shapegas.synthetic.bending import chains, clusters, hinges, tadpoles

BENDING = ("polar", "polynomial", "neural")
UNSEEN = 200
SEEDS = range(10, 15)
# What is drawn and how, the number of specimens to learn from, and of parameters.
CASES = {
    "tadpoles, 120°": (tadpoles, 100, 2),
    "the same in 3D": (partial(tadpoles, dimensions=3), 100, 2),
    "tadpoles, 170°, 80 landmarks": (partial(tadpoles, bend=3, points=40), 60, 2),
    "tadpoles, 120°, 4 times the noise": (partial(tadpoles, noise=0.004), 300, 2),
    "tadpoles, 60°": (partial(tadpoles, bend=1.05), 100, 2),
    "a hinge on a landmark, 80°": (hinges, 100, 1),
    "a hinge between landmarks, 80°": (partial(chains, bend=1.4, joints=(2 / 3,)), 60, 1),
    "a hinge halfway, 60°": (partial(chains, bend=1.05, joints=(0.5,)), 100, 1),
    "two hinges, 57°": (chains, 60, 2),
    "two hinges, 80°, 3D": (partial(chains, dimensions=3, bend=1.4, points=30), 300, 2),
}
OUTLINES = {
    "tadpoles, 120°": partial(tadpoles, noise=0.0003, points=100),
    "two hinges, 57°": partial(chains, noise=0.0003, points=40),
}


def run():
    rows = []
    for name, (draw, count, modes) in CASES.items():
        linear, *others = np.mean([landmarked(draw, count, modes, seed) for seed in SEEDS], axis=0)
        rows.append([name, count, modes, linear, *np.divide(others, linear)])
    for name, draw in OUTLINES.items():
        linear, *others = outlined(draw(100 + UNSEEN, 10), 100, 2)
        rows.append([f"outlines of {name}", 100, 2, linear, *np.divide(others, linear), ""])
    table(["shapes", "specimens", "parameters", "linear error", *BENDING, "noise"], rows)
    rows = [[f"{d}D", *np.mean([sampled(d, seed) for seed in SEEDS], axis=0)] for d in (2, 3)]
    table(["clusters", "linear", "mixture"], rows)


def landmarked(draw, count, modes, seed):
    """Each model's error, then that of the same shapes without their noise."""
    noisy, clean = draw(count + UNSEEN, seed), draw(count + UNSEEN, seed, noise=0)
    alignment = learn_alignment(noisy[:count])
    seen, unseen = np.split(alignment.apply(noisy), [count])
    return [*errors(seen, unseen, modes), apart(unseen, alignment.apply(clean[count:]))]


def outlined(shapes, count, modes):
    """Landmarks are automatic, with default settings."""
    seen = shapegas.build(list(shapes[:count]))
    unseen = shapegas.apply(seen, list(shapes[count:]))
    return errors(seen.aligned[seen.included], unseen.aligned, modes)


def errors(seen, unseen, modes):
    models = (fitted(seen, name, modes) for name in ("linear", *BENDING))
    return [apart(model.reconstruct(model.project(unseen)), unseen) for model in models]


def sampled(dimensions, seed):
    shapes = clusters(400, seed, dimensions)
    seen, unseen = np.split(learn_alignment(shapes[:100]).apply(shapes), [100])
    samples = (fitted(seen, name).sample(300)[:, None] for name in ("linear", "mixture"))
    return [np.linalg.norm(drawn - unseen, axis=(2, 3)).min(axis=1).mean() for drawn in samples]


def fitted(seen, name, modes=None):
    return fit_model(seen, fit_linear(seen), ModelOptions(model=name, modes=modes))


def apart(shapes, others):
    return np.linalg.norm(shapes - others, axis=(1, 2)).mean()

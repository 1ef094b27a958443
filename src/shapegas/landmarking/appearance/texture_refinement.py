"""Better correspondence from texture, by iterated matching of Gaussian derivatives (Walker).

Each photo is warped to the mean shape, and its features inside the outline are matched to the
group's average. Landmarks slide along their own outline, as far as the evidence supports.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import ndimage

from shapegas.arrays import Array
from shapegas.geometry.curves import at_indices
from shapegas.geometry.plane import as_complex, as_points
from shapegas.landmarking.appearance.aam import Warp
from shapegas.landmarking.appearance.model import Example
from shapegas.landmarking.appearance.outlines import curves
from shapegas.landmarking.appearance.prior import ShapePrior, bumps
from shapegas.landmarking.appearance.pyramid import Pyramid
from shapegas.runtime.workers import SERIAL, Workers

SCALES = (3.0, 2.0, 1.5, 1.5)  # of the Gaussian in each round, in samples
ORDERS = ((0, 1), (1, 0), (0, 2), (1, 1), (2, 0))
CELLS = 500
STIFFNESS = 0.2  # radii
HARMONICS = 8
USUAL_SLIDE = 0.03  # radii
CAUTION = 10  # individuals' textures also differ in ways that look like a slide
STEPS = 3


@dataclass(frozen=True, eq=False)
class Freedom:
    """Rows are ways to change: `slides` along outlines, in landmarks, and `shifts` off them."""

    slides: Array
    shifts: Array

    @classmethod
    def of(cls, prior: ShapePrior) -> "Freedom":
        slides, free = [], np.ones(len(prior.mean), bool)
        for curve in curves(prior.links):
            phase = np.linspace(0, 2 * np.pi if curve[0] == curve[-1] else np.pi, len(curve))
            spacing, free[curve] = np.abs(np.diff(prior.mean[curve])).mean(), False
            for order in range(-HARMONICS, HARMONICS + 1):
                wave = np.cos(order * phase) if order >= 0 else np.sin(order * phase)
                slides.append(np.zeros(len(free)))
                slides[-1][curve] = wave / max(abs(order), 1) / spacing
        bells = bumps(prior.mean, prior.mean, 2 * STIFFNESS, 24 if free.any() else 0) * free
        shifts = np.vstack([np.zeros((len(slides), len(free))), bells, 1j * bells])
        return cls(USUAL_SLIDE * np.vstack([*slides, 0 * bells, 0 * bells]), USUAL_SLIDE * shifts)

    def moved(self, prior: ShapePrior, shape: Array, amounts: Array) -> Array:
        moved, slides = (
            shape + prior.pose(shape)[1] * (amounts @ self.shifts),
            amounts @ self.slides,
        )
        for curve in curves(prior.links):
            closed = curve[0] == curve[-1]
            members = curve[:-1] if closed else curve
            indices = np.arange(len(members)) + slides[members]
            moved[members] = as_complex(at_indices(as_points(shape[members]), indices, closed))
        return moved


@dataclass(frozen=True, eq=False)
class Round:
    prior: ShapePrior
    warp: Warp
    freedom: Freedom
    scale: float

    def features(self, pyramid: Pyramid, shape: Array) -> Array:
        """First and second derivatives, normalised for scale and for the contrast around them."""
        brightness = pyramid.values(self.warp.places(self.prior, shape[None])[0])[0]
        blurred = partial(ndimage.gaussian_filter, brightness, self.scale)
        jet = np.array([self.scale ** sum(order) * blurred(order) for order in ORDERS])
        energy = np.square(jet).sum(axis=0)
        return jet / np.sqrt(energy + np.average(energy, weights=self.warp.inside + 1e-6) + 1e-6)

    def seen(self, state: tuple[Example, Array]) -> Array:
        example, amounts = state
        pyramid = example.opened()
        given = pyramid.facing(example.shape)
        return self.features(pyramid, self.freedom.moved(self.prior, given, amounts))

    def matched(self, average: Array, flows: Array, state: tuple[Example, Array]) -> Array:
        """Gauss-Newton steps towards the average, held back by the cost of sliding."""
        example, amounts = state
        pyramid, inside = example.opened(), self.warp.inside > 0.2
        given = pyramid.facing(example.shape)
        for _ in range(STEPS):
            own = self.features(pyramid, self.freedom.moved(self.prior, given, amounts))
            dx, dy = (d[:, inside] for d in np.gradient((own + average) / 2, axis=(2, 1)))
            changes = dx * flows.real[:, None, inside] + dy * flows.imag[:, None, inside]
            changes, unlike = changes.reshape(len(flows), -1), (average - own)[:, inside].ravel()
            # Samples within a Gaussian's reach of each other are one piece of evidence.
            noise = CAUTION * 4 * np.pi * self.scale**2 * unlike.var() + 1e-6
            hessian = changes @ changes.T + noise * np.eye(len(amounts))
            amounts = amounts + np.linalg.solve(hessian, changes @ unlike - noise * amounts)
        return amounts


def refine(
    prior: ShapePrior, examples: Sequence[Example], workers: Workers = SERIAL
) -> list[Array]:
    """Each example's new shape."""
    warp, freedom = Warp.of(prior, STIFFNESS, CELLS), Freedom.of(prior)
    nudged = np.array(
        [freedom.moved(prior, prior.mean, one) for one in np.eye(len(freedom.slides))]
    )
    flows = (warp.places(prior, nudged) - warp.grid) / abs(warp.grid[0, 1] - warp.grid[0, 0])
    amounts = np.zeros((len(examples), len(flows)))
    for number, scale in enumerate(SCALES, start=1):
        this, states = Round(prior, warp, freedom, scale), list(zip(examples, amounts))
        average = np.mean(workers.map(this.seen, states[:: 1 + len(states) // 200]), axis=0)
        task = f"Matching texture ({number} of {len(SCALES)})"
        amounts = np.array(workers.map(partial(this.matched, average, flows), states, task))
        amounts -= amounts.mean(axis=0)  # on average, each landmark keeps its meaning
    return [_finished(prior, freedom, *state) for state in zip(examples, amounts)]


def _finished(prior: ShapePrior, freedom: Freedom, example: Example, amounts: Array) -> Array:
    if example.mirrored:
        return freedom.moved(prior, example.shape.conj(), amounts).conj()
    return freedom.moved(prior, example.shape, amounts)

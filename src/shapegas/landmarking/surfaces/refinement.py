"""From a template that lies near a specimen, to points that lie on it."""

import numpy as np
from scipy.sparse import coo_array, diags_array
from scipy.sparse.linalg import LinearOperator, cg

from shapegas.arrays import Array, Points
from shapegas.geometry.meshes import dot, lengths
from shapegas.geometry.nearest import NearestRows
from shapegas.geometry.rows import gaussian_kernel
from shapegas.geometry.topology import summed_by
from shapegas.landmarking.surfaces.deformation import ANCHOR_WEIGHT, RANK, Constraints
from shapegas.landmarking.surfaces.matches import counterparts
from shapegas.landmarking.surfaces.patches import Patches, turned
from shapegas.landmarking.surfaces.registration import Registrar
from shapegas.landmarking.surfaces.scan import Scan
from shapegas.runtime.compiled import kernel

SIDES = 0.12  # the weight on normals that keeps a match on its own side of a thin wall
STEPS = 3
ITERATIONS = 20  # of conjugate gradients
STIFFNESS = 0.03
JITTER = 0.06  # RMS radii
OUTLYING = 6  # times the median gap, at which a match counts for half
REACH = 1.2  # patches, from which a landmark is pulled
GRAIN = 0.25  # patches, by which it is pulled just because their middles differ


class Target:
    """A specimen, turned into the template's pose."""

    def __init__(self, scan: Scan, turn: Array) -> None:
        self.turn = turn
        self.samples = scan.samples.mapped(turn)
        self.patches = Patches(turned(scan.patches.values, turn), scan.patches.areas)
        self._tree = NearestRows(self.samples.joined(SIDES))

    def nearest(self, points: Points, normals: Array) -> tuple[Points, Array]:
        """The nearest samples that face the same way, and their normals."""
        found = self._tree.to(np.hstack([points, SIDES * normals]))
        return self.samples.points[found], self.samples.normals[found]

    def projected(self, points: Points, normals: Array) -> Points:
        """Onto a small disc round the nearest sample."""
        centres, facing = self.nearest(points, normals)
        slides = points - centres - dot(points - centres, facing)[:, None] * facing
        reach = self.samples.spacing
        return centres + slides * (reach / np.maximum(lengths(slides), reach))[:, None]


def refine_deformation(
    registrar: Registrar,
    target: Target,
    deformation: Array,
    constraints: Constraints,
    steps: int = STEPS,
) -> Array:
    """The bend that closes the last gaps along the normals, both ways, and is free to slide."""
    deformations, facing, theirs = (
        registrar.deformations,
        registrar.template.normals,
        target.patches,
    )
    sought = np.hstack([theirs.points, SIDES * theirs.normals])
    basis = np.vstack([deformations.basis, deformations.basis_at(constraints.template)])
    held = np.tile(np.eye(3) * ANCHOR_WEIGHT, (len(constraints.template), 1, 1))
    deformation = np.pad(deformation, ((0, RANK - len(deformation)), (0, 0)))
    # Soft matches slide a little by chance, and that is most of a bend that is itself small.
    size = np.square(deformations.basis @ deformation).sum(axis=1).mean()
    deformation, change = deformation * _shrinkage(size, JITTER), np.zeros_like(deformation)
    for _ in range(steps):
        deformed = deformations.deformed(deformation + change)
        places = NearestRows(np.hstack([deformed, SIDES * facing]))
        rows = np.r_[np.arange(len(deformed)), places.to(sought)]
        goals, normals = np.hstack(
            [target.nearest(deformed, facing), [theirs.points, theirs.normals]]
        )
        gaps = dot(goals - deformed[rows], normals)
        typical = max(float(np.median(np.abs(gaps))), 1e-3)
        pushes = normals / (len(gaps) * (1 + (gaps / (OUTLYING * typical)) ** 2))[:, None]
        sums = coo_array((np.ones(len(rows)), (rows, np.arange(len(rows)))))
        springs = (sums @ (pushes[:, :, None] * normals[:, None]).reshape(-1, 9)).reshape(-1, 3, 3)
        slips = constraints.specimen @ target.turn - deformations.deformed(
            deformation + change, constraints.template
        )
        forces = np.vstack([sums @ (pushes * gaps[:, None]), ANCHOR_WEIGHT * slips])
        # The closer the fit already is, the more its remaining gaps are believed.
        stiffness = STIFFNESS * typical**2
        pull = basis.T @ np.float32(forces) - stiffness * change
        change += _balanced(basis, np.vstack([springs, held], dtype=np.float32), stiffness, pull)
    return deformation + change


def _balanced(basis: Array, springs: Array, stiffness: float, pull: Array) -> Array:
    """The bend at which the 3 x 3 springs on the points and its own stiffness meet the pull."""

    def resistance(flat: Array) -> Array:
        bend = np.array(flat, np.float32).reshape(3, -1)
        return _forces(basis, springs, bend).ravel() + stiffness * flat

    diagonal = springs.diagonal(axis1=1, axis2=2).T @ np.square(basis) + stiffness
    system = LinearOperator((pull.size, pull.size), resistance, dtype=np.float32)
    scaling = diags_array(1 / diagonal.ravel())
    return cg(system, pull.T.ravel(), M=scaling, maxiter=ITERATIONS)[0].reshape(3, -1).T


@kernel
def _forces(basis: Array, springs: Array, bend: Array) -> Array:
    """With which the springs resist a bend. The basis is large, so it is read only once."""
    forces = np.zeros_like(bend)
    for point in range(len(basis)):
        x = y = z = np.float32(0)
        for k in range(basis.shape[1]):
            field = basis[point, k]
            x, y, z = x + field * bend[0, k], y + field * bend[1, k], z + field * bend[2, k]
        for axis in range(3):
            force = (
                springs[point, axis, 0] * x
                + springs[point, axis, 1] * y
                + springs[point, axis, 2] * z
            )
            for k in range(basis.shape[1]):
                forces[axis, k] += force * basis[point, k]
    return forces


def feature_shifts(
    registrar: Registrar, target: Target, deformation: Array, points: Points
) -> Array:
    """How far these points must still move, as a bend is too smooth to put every tip on its tip.

    Each patch of either surface pulls towards its likest on the other, the harder if it is curved,
    and a point follows the patches round it.
    """
    template, theirs, own = registrar.template, target.patches, registrar.moved(deformation)
    there, back = counterparts(own, theirs.values), counterparts(theirs.values, own)
    rows = np.r_[np.arange(len(own)), back]
    gaps = np.r_[theirs.points[there], theirs.points] - own[rows, :3]
    spacing = np.sqrt(template.areas.mean())
    weighted = np.c_[gaps, np.ones(len(gaps))] * np.r_[template.salience, theirs.salience][:, None]
    weights = gaussian_kernel(points.astype(np.float32), template.points, REACH * spacing)
    sums = weights @ summed_by(rows, weighted, len(own)).astype(np.float32)
    shifts = sums[:, :3] / sums[:, 3:]
    return shifts * _shrinkage(dot(shifts, shifts), GRAIN * spacing)[:, None]


def _shrinkage(square: Array, noise: float) -> Array:
    """The share of a movement, of this squared size, that is not just noise."""
    return square / (square + noise**2)

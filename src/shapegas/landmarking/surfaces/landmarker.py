"""Learning the template from a sample of surfaces, and placing its landmarks on one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from shapegas.arrays import Points
from shapegas.geometry.meshes import closest_points, lengths
from shapegas.landmarking.anchor_labels import held_landmarks, landmark_labels, unknown_anchors
from shapegas.landmarking.checks.grading import MANY_OUTLIERS, graded
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.pose import NO_CLEAR_POSE, PosePrior, is_mirrored
from shapegas.landmarking.sampling import by_slenderness, evenly_spaced, showing_every_anchor
from shapegas.landmarking.surfaces.anchors import anchor_doubts, anchored_layout, constraints_of
from shapegas.landmarking.surfaces.averaging import learn_group
from shapegas.landmarking.surfaces.layout import lay_out, triangulate
from shapegas.landmarking.surfaces.limits import SurfaceLimits
from shapegas.landmarking.surfaces.patches import PATCHES, Patches, gaussian_kernel
from shapegas.landmarking.surfaces.refinement import (
    Target,
    feature_shifts,
    refine_deformation,
    unfolded,
)
from shapegas.landmarking.surfaces.registration import Registrar
from shapegas.landmarking.surfaces.sampling import Samples
from shapegas.landmarking.surfaces.scan import Scan, are_cut_unevenly
from shapegas.landmarks import Layout, Placement
from shapegas.options import SURFACE_LANDMARKS, LandmarkOptions
from shapegas.runtime.workers import Workers
from shapegas.specimen import Specimen

MOST_LEARNED_FROM = 32
UNDECIDED = 0.25  # with more poses than this in doubt, the shape itself has no clear way up
CUT_UNEVENLY = (
    "Many scans are open at one end, and reach differently far towards it. If they were cut there "
    "by chance, the cut counts as shape: trim them to the same extent first."
)
ANCHOR_REACH = 0.3  # RMS radii, within which an anchor overrules the features


@dataclass(frozen=True, eq=False, kw_only=True)
class SurfaceLandmarker(Landmarker):
    """`neurons` are the landmarks on the template. `mean` goes on with any that lie off it."""

    template: Patches
    prior: PosePrior
    limits: SurfaceLimits
    neurons: Samples
    mean: Points
    clear_pose: bool

    @classmethod
    def learn(cls, group: Sequence[Specimen], options: LandmarkOptions, workers: Workers) -> Self:
        group = by_slenderness(group)
        scans = workers.map(Scan.of, evenly_spaced(group, MOST_LEARNED_FROM), "Sampling surfaces")
        mean = learn_group(scans, options.mirror == "auto", workers)
        neurons = lay_out(mean.template, options.landmarks or SURFACE_LANDMARKS, options.seed)
        anchored = workers.map(Scan.of, showing_every_anchor(group, MOST_LEARNED_FROM))
        neurons, held, off = anchored_layout(neurons, mean, anchored, options.mirror)
        labels, remarks = landmark_labels(len(neurons.points) + len(off), held)
        if off:
            remarks.append(
                f"These anchors lie off the surface, and are further landmarks: {', '.join(off)}. "
                "If they were meant to lie on it, check whether they are in RAS or LPS."
            )
        if mean.doubtful > UNDECIDED:
            remarks.append(NO_CLEAR_POSE)
        if are_cut_unevenly(scans):
            remarks.append(CUT_UNEVENLY)
        return cls(
            options=options,
            layout=Layout(labels, faces=triangulate(neurons, mean.template)),
            held=held,
            several_kinds=len(scans) > 8 and mean.outliers > MANY_OUTLIERS,
            remarks=tuple(remarks),
            template=mean.template,
            prior=mean.prior,
            limits=mean.limits,
            neurons=neurons,
            mean=np.array([*neurons.points, *off.values()]),
            clear_pose=mean.doubtful <= UNDECIDED,
        )

    def place(self, specimen: Specimen) -> Placement:
        surface, scan, named = specimen.surface, Scan.of(specimen), specimen.named_points
        assert surface is not None
        registrar = _registrar(self.template.values.tobytes(), self.template.areas.tobytes())
        neurons, count, held = self.neurons, len(self.neurons.points), held_landmarks(self, named)
        constraints = constraints_of(scan, {k: self.mean[n] for k, n in held.items() if n < count})
        fit, doubtful = registrar.fit(scan.patches, self.prior, constraints, self.options.mirror)
        target = Target(scan, fit.turn)
        deformation = refine_deformation(registrar, target, fit.deformation, constraints)
        deformed = registrar.deformations.deformed(deformation, self.mean)

        points, free = deformed.copy(), np.ones(len(deformed), bool)
        pinned = gaussian_kernel(neurons.points, constraints.template, ANCHOR_REACH)
        shifts = feature_shifts(registrar, target, deformation, neurons.points)
        points[:count] += (1 - pinned.max(axis=1, initial=0, keepdims=True)) * shifts
        points[:count] = target.projected(points[:count], neurons.normals)
        for label, number in held.items():
            points[number], free[number] = scan.anchors[label] @ fit.turn, False
        points[:count] = unfolded(points[:count], neurons, self.layout.faces, target, free)

        landmarks = scan.restored(points @ fit.turn.T)
        if len(surface.faces):  # a cloud's landmarks stay between its points
            whole = surface.reload() if surface.reload else surface
            reach = scan.radius * scan.samples.spacing
            landmarks[:count] = closest_points(whole, landmarks[:count], reach)
        for label, number in held.items():
            landmarks[number] = named[label]

        doubts = unknown_anchors(named, held)
        doubts += anchor_doubts(scan, held, count, lengths(points - deformed))
        return graded(
            Placement(landmarks, bool(is_mirrored(fit.turn)), doubts=tuple(doubts)),
            *self.limits.misfits(fit.misfit, registrar.worst_part(scan.patches, fit)),
            doubtful_pose=doubtful and self.clear_pose,
            departure=lambda: registrar.departure(scan.patches, fit),
        )


@lru_cache(maxsize=8)
def _registrar(values: bytes, areas: bytes) -> Registrar:
    """Made once for a template, and not for each specimen."""
    rows = np.frombuffer(values, np.float32).reshape(PATCHES, -1)
    return Registrar(Patches(rows, np.frombuffer(areas, np.float32)))

"""Learning the template from a sample of surfaces, and placing its landmarks on one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import compress
from typing import Self

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.folds import unfolded
from shapegas.geometry.meshes import closest_points, lengths
from shapegas.geometry.rows import gaussian_kernel
from shapegas.landmarking.anchor_labels import held_landmarks, landmark_labels, unknown_anchors
from shapegas.landmarking.checks.grading import MANY_OUTLIERS, graded
from shapegas.landmarking.completion.cuts import cut_limit
from shapegas.landmarking.completion.wholes import Wholes
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.pose import NO_CLEAR_POSE, PosePrior, is_mirrored
from shapegas.landmarking.sampling import by_slenderness, evenly_spaced, showing_every_anchor
from shapegas.landmarking.surfaces.anchors import anchor_doubts, anchored_layout, constraints_of
from shapegas.landmarking.surfaces.averaging import learn_group
from shapegas.landmarking.surfaces.layout import lay_out, triangulate
from shapegas.landmarking.surfaces.limits import SurfaceLimits
from shapegas.landmarking.surfaces.mesh_fitting import TemplateMesh
from shapegas.landmarking.surfaces.patches import PATCHES, Patches
from shapegas.landmarking.surfaces.refinement import (
    Target,
    feature_shifts,
    refine_deformation,
)
from shapegas.landmarking.surfaces.registration import Registrar
from shapegas.landmarking.surfaces.sampling import Samples
from shapegas.landmarking.surfaces.scan import Scan, are_cut_unevenly
from shapegas.landmarking.surfaces.template_mesh import template_mesh
from shapegas.landmarking.surfaces.trimming import Trimming, area_of
from shapegas.landmarks import Layout, Placement
from shapegas.options import SURFACE_LANDMARKS, LandmarkOptions
from shapegas.runtime.workers import Workers
from shapegas.specimen import FEWEST_SPECIMENS, Specimen

MOST_LEARNED_FROM = 32
UNDECIDED = 0.25  # with more poses than this in doubt, the shape itself has no clear way up
CUT_UNEVENLY = (
    "Many scans are open at one end, and reach differently far towards it. If they were cut there "
    "by chance, the cut counts as shape: build again with --trim."
)
TRIMMED = "The scans were cut to the extent of the shortest, so the height of the cut is not shape."
NOTHING_TO_TRIM = "Nothing was trimmed: no scan has an open or a flat end."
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
    mesh: TemplateMesh | None = None  # a model of format version 1 has none
    cut_limit: float = np.inf
    trimming: Trimming | None = None

    @classmethod
    def learn(cls, group: Sequence[Specimen], options: LandmarkOptions, workers: Workers) -> Self:
        group = by_slenderness(group)
        sample = evenly_spaced(group, MOST_LEARNED_FROM)
        scans = workers.map(Scan.of, sample, "Sampling surfaces")
        trimming = Trimming.of(sample, scans) if options.trim else None
        if trimming:
            sample = workers.map(trimming.applied_to, sample, "Trimming")
            scans = workers.map(Scan.of, sample)
        limit = cut_limit([scan.cut for scan in scans])
        if sum(whole := [scan.cut.share <= limit for scan in scans]) >= FEWEST_SPECIMENS:
            sample, scans = list(compress(sample, whole)), list(compress(scans, whole))
        mean = learn_group(scans, options.mirror == "auto", options.posed, workers)
        neurons = lay_out(mean.template, options.landmarks or SURFACE_LANDMARKS, options.seed)
        anchored = showing_every_anchor(group, MOST_LEARNED_FROM)
        anchored = workers.map(trimming.applied_to, anchored) if trimming else anchored
        marked = workers.map(Scan.of, anchored)
        neurons, held, off = anchored_layout(neurons, mean, marked, options.mirror)
        labels, remarks = landmark_labels(len(neurons.points) + len(off), held)
        if off:
            remarks.append(
                f"These anchors lie off the surface, and are further landmarks: {', '.join(off)}. "
                "If they were meant to lie on it, check whether they are in RAS or LPS."
            )
        if mean.doubtful > UNDECIDED:
            remarks.append(NO_CLEAR_POSE)
        if options.trim:
            remarks.append(TRIMMED if trimming else NOTHING_TO_TRIM)
        elif are_cut_unevenly(scans):
            remarks.append(CUT_UNEVENLY)
        mesh = template_mesh(mean, sample, scans, options)
        return cls(
            options=options,
            layout=Layout(labels, faces=triangulate(neurons, mean.template), mesh_faces=mesh.faces),
            held=held,
            several_kinds=len(scans) > 8 and mean.outliers > MANY_OUTLIERS,
            remarks=tuple(remarks),
            template=mean.template,
            prior=mean.prior,
            limits=mean.limits,
            neurons=neurons,
            mean=np.array([*neurons.points, *off.values()]),
            clear_pose=mean.doubtful <= UNDECIDED,
            mesh=TemplateMesh.of(mesh.vertices, mesh.faces, neurons),
            cut_limit=limit,
            trimming=trimming,
        )

    @property
    def is_handed(self) -> bool:
        return self.prior.is_handed

    def informed(self, placements: Sequence[Placement]) -> Self:
        return replace(self, wholes=Wholes.of(placements, self.layout))

    def place(self, specimen: Specimen) -> Placement:
        if self.trimming is None:
            return self._placed(specimen)
        shorter = self.trimming.applied_to(specimen)
        return replace(self._placed(shorter), trimmed=1 - area_of(shorter) / area_of(specimen))

    @property
    def _registrar(self) -> Registrar:
        return _registrar(self.template.values.tobytes(), self.template.areas.tobytes())

    @cached_property
    def _bases(self) -> list[Array]:
        """The deformations' fields at the landmarks, and at the mesh's vertices."""
        points = [self.mean, *([self.mesh.vertices] if self.mesh else [])]
        return list(map(self._registrar.deformations.basis_at, points))

    def _placed(self, specimen: Specimen) -> Placement:
        surface, scan, named = specimen.surface, Scan.of(specimen), specimen.named_points
        assert surface is not None
        registrar = self._registrar
        neurons, count, held = self.neurons, len(self.neurons.points), held_landmarks(self, named)
        constraints = constraints_of(scan, {k: self.mean[n] for k, n in held.items() if n < count})
        fit, doubtful = registrar.fit(scan.patches, self.prior, constraints, self.options.mirror)
        target = Target(scan, fit.turn)
        deformation = refine_deformation(registrar, target, fit.deformation, constraints)
        deformed = self.mean + self._bases[0] @ deformation

        points, free = deformed.copy(), np.ones(len(deformed), bool)
        pinned = gaussian_kernel(neurons.points, constraints.template, ANCHOR_REACH)
        shifts = feature_shifts(registrar, target, deformation, neurons.points)
        points[:count] += (1 - pinned.max(axis=1, initial=0, keepdims=True)) * shifts
        points[:count] = target.projected(points[:count], neurons.normals)
        for label, number in held.items():
            points[number], free[number] = scan.anchors[label] @ fit.turn, False
        points[:count] = unfolded(
            points[:count],
            neurons.points,
            self.layout.faces,
            free=free[:count],
            project=lambda moved, rows: target.projected(moved, neurons.normals[rows]),
        )
        vertices = None
        if self.mesh:
            start = self.mesh.vertices + self._bases[1] @ deformation
            start += self.mesh.spread(points - deformed)
            vertices = scan.restored(self.mesh.settled(start, target) @ fit.turn.T)

        landmarks = scan.restored(points @ fit.turn.T)
        if len(surface.faces):  # a cloud's landmarks stay between its points
            reach = scan.radius * scan.samples.spacing
            landmarks[:count] = closest_points(surface.whole, landmarks[:count], reach)
        for label, number in held.items():
            landmarks[number] = named[label]

        doubts = unknown_anchors(named, held)
        doubts += anchor_doubts(scan, held, count, lengths(points - deformed))
        return graded(
            Placement(
                landmarks,
                bool(is_mirrored(fit.turn)),
                doubts=tuple(doubts),
                vertices=vertices,
                looks_cut=scan.cut.share > self.cut_limit,
            ),
            *self.limits.misfits(fit.misfit, registrar.worst_part(scan.patches, fit)),
            doubtful_pose=doubtful and self.clear_pose,
            departure=lambda: registrar.departure(scan.patches, fit),
        )


@lru_cache(maxsize=8)
def _registrar(values: bytes, areas: bytes) -> Registrar:
    """Made once for a template, and not for each specimen."""
    rows = np.frombuffer(values, np.float32).reshape(PATCHES, -1)
    return Registrar(Patches(rows, np.frombuffer(areas, np.float32)))

"""Users' points in the layout: on the surface, or off it, as further landmarks after its own."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.geometry.meshes import directions, dot, lengths
from shapegas.landmarking.anchor_labels import number_in
from shapegas.landmarking.surfaces.averaging import Group
from shapegas.landmarking.surfaces.deformation import NO_CONSTRAINTS, Constraints
from shapegas.landmarking.surfaces.refinement import Target, refine_deformation
from shapegas.landmarking.surfaces.registration import Registrar
from shapegas.landmarking.surfaces.sampling import Samples
from shapegas.landmarking.surfaces.scan import Scan
from shapegas.specimen import Doubt

ON_SURFACE = 0.08  # RMS radii
TORN = 0.1  # RMS radii by which the bent template may miss an anchor


def anchored_layout(
    layout: Samples, group: Group, scans: Sequence[Scan], mirror: str
) -> tuple[Samples, dict[str, int], dict[str, Array]]:
    """The layout with a landmark moved to each label; what each holds; and those off it."""
    found, off = _on_template(group, scans, mirror)
    on = [label for label in found if label not in off]
    points, normals, template = layout.points.copy(), layout.normals.copy(), group.template
    if len(on) > len(points):
        raise ShapegasError(f"there are {len(on)} anchors, but only {len(points)} landmarks")
    places = np.array([found[label] for label in on]).reshape(-1, 3)
    numbers = linear_sum_assignment(lengths(places[:, None] - points) ** 2)[1]
    under = lengths(places[:, None] - template.points).argmin(axis=1)
    normals[numbers] = facing = directions(template.normals[under])
    points[numbers] = places - facing * dot(places - template.points[under], facing)[:, None]
    held = dict(zip([*on, *off], [*numbers.tolist(), *range(len(points), len(points) + len(off))]))
    return Samples(points, normals, layout.area), held, {label: found[label] for label in off}


def constraints_of(scan: Scan, places: dict[str, Array]) -> Constraints:
    """An anchor that is far off the surface would only tear the template away from it."""
    near = [label for label in scan.anchors if label in places and _is_on(scan, label)]
    if not near:
        return NO_CONSTRAINTS
    return Constraints(
        *(np.array([side[label] for label in near]) for side in (places, scan.anchors))
    )


def anchor_doubts(scan: Scan, held: dict[str, int], count: int, misses: Array) -> list[Doubt]:
    for label, number in held.items():
        if number < count and not _is_on(scan, label):
            return [Doubt(f"its anchor {label!r} lies off its surface")]
        if number < count and misses[number] > TORN:
            return [Doubt(f"its anchor {label!r} is not where the others' are")]
    return []


def _is_on(scan: Scan, label: str) -> bool:
    return bool(lengths(scan.samples.points - scan.anchors[label]).min() < ON_SURFACE)


def _on_template(
    group: Group, scans: Sequence[Scan], mirror: str
) -> tuple[dict[str, Array], list[str]]:
    """Each label's median place on the template, and the labels that usually lie off the surface.

    The labels seen so far settle each specimen's pose, but do not bend the template.
    """
    places: dict[str, list[Array]] = {}
    on: dict[str, list[bool]] = {}
    medians: dict[str, Array] = {}
    registrar = Registrar(group.template)
    for scan in sorted(scans, key=lambda scan: -len(scan.anchors)):
        posed = registrar.fit(scan.patches, group.prior, constraints_of(scan, medians), mirror)[0]
        fit = registrar.fit_from(scan.patches, posed.turn)
        deformation = refine_deformation(
            registrar, Target(scan, fit.turn), fit.deformation, NO_CONSTRAINTS
        )
        deformed = registrar.deformations.deformed(deformation)
        for label, anchor in scan.anchors.items():
            if number_in(label) is None:
                offsets = anchor @ fit.turn - deformed
                nearest = lengths(offsets).argmin()
                places.setdefault(label, []).append(
                    group.template.points[nearest] + offsets[nearest]
                )
                on.setdefault(label, []).append(_is_on(scan, label))
                medians[label] = np.median(places[label], axis=0)
    return medians, [label for label in on if np.mean(on[label]) < 0.5]

"""Dense meshes, several parts, fragments and trimming, on real bones and outlines."""

import time
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

import shapegas
from benchmarks.harness import data, table
from benchmarks.surfaces import scored
from shapegas.formats import read_inputs, read_named_points
from shapegas.geometry.curves import at_indices, nearest_indices, resample
from shapegas.geometry.meshes import area_vectors, closest_points, dot, lengths
from shapegas.geometry.superimpose import superimpose
from shapegas.geometry.topology import closed_up, volume_of
from shapegas.landmarking.group import place_one
from shapegas.landmarking.surfaces.sampling import sample_surface
from shapegas.landmarking.surfaces.trimming import below

SETS = (
    "femora/meshes",
    "hip-bones/meshes",
    "hippocampi/masks",
    "molars/meshes",
    "mouse-skulls/meshes",
)
CHEST = {"right_lung": 1, "left_lung": 2, "heart": 3, "right_clavicle": 4, "left_clavicle": 5}


def run():
    meshes()
    joints()
    chests()
    fragments()
    damage()
    broken_outlines()


def meshes(sets=SETS):
    rows = []
    for name in sets:
        scans = _scans(name)
        study = shapegas.build(scans)
        model, gaps, volumes = study.model, [], []
        for scan, mesh in zip(scans, study.meshes()):
            whole, points = scan.surface, sample_surface(scan.surface).points[::4]
            radius, pairs = _radius(points), [(whole, mesh.vertices), (mesh, points)]
            both = [lengths(closest_points(s, p, radius / 50) - p).mean() for s, p in pairs]
            gaps.append(100 * max(both) / radius)
            ratio = volume_of(mesh.vertices, mesh.faces) / volume_of(whole.vertices, whole.faces)
            volumes.append(100 * abs(abs(ratio) - 1))
        shapes = [
            model.surface_of(s).vertices
            for s in shapegas.sample(model, modes=len(model.linear.modes))
        ]
        shapes += list(study.vertices * np.where(study.mirrored[:, None, None], [-1, 1, 1], 1))
        faces, mean = model.layout.mesh_faces, model.surface_of(model.alignment.reference).vertices
        upright = area_vectors(mean, faces)
        turned = sum(
            (dot(area_vectors(superimpose(s, mean), faces), upright) < 0).sum() for s in shapes
        )
        times = [
            _seconds(one, scans[:6])
            for one in (model.landmarker, replace(model.landmarker, mesh=None))
        ]
        closed = "" if name.startswith(("molars", "mouse")) else max(volumes)
        rows.append(
            [
                name,
                len(mean),
                max(gaps),
                closed,
                int(turned),
                times[0] / times[1] - 1,
                int(study.estimated.any(axis=1).sum()),
            ]
        )
    table(
        [
            "set",
            "vertices",
            "worst gap, %",
            "worst volume, %",
            "turned over",
            "time added",
            "taken for broken",
        ],
        rows,
    )


def joints():
    """The femur is turned about the middle of its head, and the result turned back to be scored."""
    folder, rows = data("surfaces/hip-joints"), []
    hips, femora = _scans("hip-joints/hip"), _scans("hip-joints/femur")
    truth = {one.name: one.named_points for one in read_named_points(folder / "truth.csv")}
    for most in (0, 60):
        angles = np.random.default_rng(0).uniform(0, most, len(hips))
        turns = Rotation.from_euler("x", angles[:, None], degrees=True).as_matrix()
        heads = [
            np.mean([truth[one.name][k] for k in ("SFH", "AFH", "PFH")], axis=0) for one in femora
        ]
        flexed = [
            replace(
                one,
                surface=replace(one.surface, vertices=(one.surface.vertices - head) @ turn + head),
            )
            for one, head, turn in zip(femora, heads, turns)
        ]
        for poses in ("together", "apart"):
            study = shapegas.build(part={"hip": hips, "femur": flexed}, poses=poses)
            landmarks, own = study.landmarks.copy(), study.model.layout.part_numbers == 1
            for shape, head, turn in zip(landmarks, heads, turns):
                shape[own] = (shape[own] - head) @ turn.T + head
            spread = float(np.sqrt(study.model.linear.variances.sum()))
            rows.append(
                [
                    most,
                    poses,
                    scored(study.names, landmarks, folder)["transfer_error"],
                    spread,
                    int(study.mirrored.sum()),
                ]
            )
    table(["flexion, up to", "poses", "transfer error", "spread of shape", "mirrored"], rows)


def chests():
    folder = data("images/chests")
    study, truth = (
        shapegas.build(folder / "labels", label=CHEST),
        read_named_points(folder / "truth.csv"),
    )
    rows = []
    for piece in study.model.layout.pieces[:3]:
        gaps = []
        for shape, one in zip(study.landmarks[:, piece.landmarks], truth):
            points = np.array([p for k, p in one.named_points.items() if k.startswith(piece.name)])
            gaps.append(lengths(at_indices(shape, nearest_indices(shape, points)) - points))
        rows.append([piece.name, float(np.mean(gaps)), float(np.max(gaps))])
    table(["part", "from people's points, pixels", "worst"], rows)


def fragments():
    """Errors are from the landmarks that the same model places on the whole bone."""
    bones, found = _scans("femora/meshes"), {}
    truth = {one.name: one for one in read_named_points(data("surfaces/femora/truth.csv"))}
    few = ("SFH", "SGT", "LT", "MEC", "LEC")
    for first in range(0, 16, 4):
        tested, others = bones[first : first + 4], bones[:first] + bones[first + 4 :]
        named = {one.name: {k: truth[one.name].named_points[k] for k in few} for one in bones}
        model = shapegas.build(others).model
        cases = {
            f"{end}, {face}": (
                model,
                [shortened(one, way, 0.2, face == "capped") for one in tested],
            )
            for end, way in (("upper fifth", 1), ("lower fifth", -1))
            for face in ("open", "capped")
        }
        anchored = shapegas.build(others, anchors={s.name: named[s.name] for s in others}).model
        cases["five named points"] = anchored, {one.name: named[one.name] for one in tested}
        for name, (own, inputs) in cases.items():
            study, whole = shapegas.apply(own, inputs), shapegas.apply(own, tested)
            found.setdefault(name, []).extend(_misses(study, whole))
    rows = [[name, *np.nanmean(own, axis=0).tolist(), len(own)] for name, own in found.items()]
    table(
        ["femora", "completed", "missing part, mm", "the rest, mm", "within the radius", "of"], rows
    )


def damage():
    """How far the first mode goes with what was cut off."""
    bones, rows = _scans("femora/meshes"), []
    lost = np.random.default_rng(0).uniform(0.3, 0.65, len(bones))
    some = np.where(np.arange(len(bones)) % 4 == 0, 0.15, 0)
    for name, shares, options in (
        ("five broken, as shape", some, {"damage": "shape"}),
        ("five broken", some, {}),
        ("all cut", lost, {"damage": "shape"}),
        ("all cut, --trim", lost, {"trim": True}),
    ):
        cut = [
            shortened(s, -1, share, n % 2) if share else s
            for n, (s, share) in enumerate(zip(bones, shares))
        ]
        study = shapegas.build(cut, keep="all", **options)
        anova = shapegas.compare(study, groups={"cut": list(shares)}, by="number(cut)")["anova"]
        rows.append(
            [
                name,
                abs(np.corrcoef(study.scores[:, 0], shares)[0, 1]),
                anova["r2"][0],
                anova["p"][0],
                sum(map(bool, study.doubts)),
            ]
        )
    table(["femora", "PC1 with the cut, r", "R² of the cut", "p", "check"], rows)


def broken_outlines():
    rows = []
    for name in (
        "hands",
        "vertebrae",
        "right-lungs",
        "heart-shadows",
        "drawn-hearts",
        "grape-halves",
        "coca-leaves",
    ):
        outlines = read_inputs(data(f"outlines/{name}/outlines.csv")).entries
        study, cut = shapegas.build(outlines[:-16]), []
        for number, one in enumerate(outlines[-16:]):
            points = resample(one.curve.points, 600)
            heights = points @ np.linalg.eigh(np.cov(points.T))[1][:, 1] * (-1) ** number
            cut.append(points[heights < heights.max() - 0.2 * np.ptp(heights)])
        whole = shapegas.apply(study, outlines[-16:])
        mended, stretched = (
            shapegas.apply(study, cut, damage=way) for way in ("estimate", "shape")
        )
        radii = np.array(list(map(_radius, whole.landmarks)))
        errors = [
            np.median(100 * lengths(s.landmarks - whole.landmarks).mean(axis=1) / radii)
            for s in (mended, stretched)
        ]
        found = np.nanmean(_misses(mended, whole), axis=0)
        rows.append([name, int(study.estimated.any(axis=1).sum()), found[0], *errors, found[3]])
    table(
        [
            "set",
            "whole, taken for broken",
            "completed",
            "median error, %",
            "as shape",
            "within the radius",
        ],
        rows,
    )


def shortened(bone, way, share, capped):
    vertices = bone.surface.vertices
    axis = np.linalg.eigh(np.cov(vertices.T))[1][:, 2]
    heights = vertices @ (axis := axis * np.sign(axis[2]) * way)
    rest = below(bone.surface, axis, heights.max() - share * np.ptp(heights))
    return replace(bone, surface=closed_up(rest) if capped else rest)


def _misses(study, whole):
    rows = []
    for row, (gaps, lacks) in enumerate(
        zip(lengths(study.landmarks - whole.landmarks), study.estimated)
    ):
        if lacks.any():
            within = (gaps < study.radii[row])[lacks].mean()
            rows.append([1, gaps[lacks].mean(), gaps[~lacks].mean(), within])
        else:
            rows.append([0, np.nan, gaps.mean(), np.nan])
    return rows


def _scans(name):
    return read_inputs(data(f"surfaces/{name}")).entries


def _radius(points):
    return np.sqrt(points.var(axis=0).sum())


def _seconds(landmarker, scans):
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        start = time.process_time()
        for scan in scans:
            place_one(replace(landmarker, wholes=None), scan)
    return time.process_time() - start

"""Landmarks on surfaces: accuracy against people's, and time beside ICP with pycpd."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

import shapegas
from benchmarks.harness import data, peer, score, seconds, table
from shapegas.formats import read_inputs, write_specimens
from shapegas.geometry.meshes import closest_points
from shapegas.geometry.superimpose import superimpose
from shapegas.landmarking.surfaces.sampling import sample_surface

PEER = ["pycpd==2.0.0", "scipy", "trimesh"]
PEER_SPECIMENS = 4


def run():
    accuracy, speed = [], []
    shapegas.build([bone.surface for bone in shapegas.synthetic.bones(3)], jobs=1)  # compiles
    for name in ("molars", "mouse-skulls", "femora", "hip-bones"):
        folder = data(f"surfaces/{name}")
        files = sorted((folder / "meshes").iterdir())
        study, each = _timed_build(files)
        turned, turns = _turned(files)
        restored = shapegas.build(turned).landmarks @ turns.swapaxes(1, 2)
        for pose, landmarks in (("as scanned", study.landmarks), ("turned at random", restored)):
            accuracy.append([name, pose, *scored(study.names, landmarks, folder).values()])
        applying = seconds(lambda s=study, f=files: shapegas.apply(s.model, f[:8], jobs=1), 1) / 8
        theirs = peer("icp_cpd", PEER, 512, *files[: PEER_SPECIMENS + 1])["seconds"]
        speed.append([name, theirs, each, theirs / each, applying, theirs / applying])
    table(["set", "pose", "transfer error", "surface gap", "lost"], accuracy)
    table(["set", "ICP and pycpd, s", "build, s", "ratio", "apply, s", "ratio"], speed)
    table(["unseen hippocampi", "modes", "mean gap, voxels", "worst mask"], [_reconstruction()])
    sizes = [(count, shapegas.synthetic.bones(count)) for count in (40, 160)]
    rows = [[n, _timed_build([bone.surface for bone in bones])[1] * n] for n, bones in sizes]
    table(["synthetic bones", "build, s"], rows)


def _timed_build(inputs):
    """The study, and the seconds for each specimen, with reading and learning."""
    start = time.process_time()
    study = shapegas.build(inputs, jobs=1)
    return study, (time.process_time() - start) / len(inputs)


def _turned(files):
    turns = Rotation.random(len(files), np.random.default_rng(1)).as_matrix()
    specimens = read_inputs(files).entries
    surfaces = [
        shapegas.Surface(s.surface.whole.vertices @ t, s.surface.whole.faces)
        for s, t in zip(specimens, turns)
    ]
    return [replace(s, surface=surface) for s, surface in zip(specimens, surfaces)], turns


def scored(names, landmarks, folder):
    labels = tuple(map(str, range(landmarks.shape[1])))
    rows = [shapegas.Specimen(n, landmarks=one, labels=labels) for n, one in zip(names, landmarks)]
    with tempfile.TemporaryDirectory() as scratch:
        write_specimens(Path(scratch) / "landmarks.csv", rows)
        return score("score_surfaces", Path(scratch) / "landmarks.csv", folder)


def _reconstruction():
    """From each unseen mask's surface to the mesh that the model's kept modes make of it."""
    files = sorted(data("surfaces/hippocampi/masks").iterdir())
    unseen = files[::4]
    model = shapegas.build([file for file in files if file not in unseen]).model
    study = shapegas.apply(model, unseen)
    kept = model.linear.truncate(variance=model.model_options.share)
    shapes = kept.reconstruct(kept.project(study.aligned))
    gaps = []
    for row, specimen in enumerate(read_inputs(unseen).entries):
        points, mesh = sample_surface(specimen.surface).points, model.surface_of(shapes[row])
        signs = [-1 if study.mirrored[row] else 1, 1, 1]
        vertices = superimpose(shapes[row] * signs, study.landmarks[row], mesh.vertices * signs)
        mesh = shapegas.Surface(vertices, mesh.faces)
        gaps.append(np.linalg.norm(closest_points(mesh, points, 1) - points, axis=1).mean())
    return [len(unseen), len(kept.modes), float(np.mean(gaps)), float(max(gaps))]

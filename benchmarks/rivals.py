"""Running the strongest peers, each with the help that its own users would give it."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import data, peer
from shapegas.formats import read_inputs, read_named_points
from shapegas.geometry.curves import resample
from shapegas.geometry.meshes import closest_points
from shapegas.geometry.superimpose import superimpose
from shapegas.landmarking.surfaces.sampling import sample_surface

MENPOFIT = ["menpofit==0.7.1", "numpy==1.23.5", "scipy<1.12", "matplotlib<3.8", "pillow<10"]
MENPOFIT += ["opencv-python-headless<4.9"]  # it warps faster with this


def _given(script, requirements, *words, arrays=(), **named):
    with tempfile.TemporaryDirectory() as folder:
        np.savez(job := Path(folder, "job.npz"), *arrays, **named)
        return peer(script, requirements, job, *words)


def fdasrsf(outlines, sides):
    """Matches to the most central outline: for each outline, one for each side."""
    spectra = np.array([abs(np.fft.fft(resample(one, 100) @ [1, 1j]))[1:] for one in outlines])
    spectra = np.sort(spectra / np.linalg.norm(spectra, axis=1, keepdims=True))
    central = outlines[np.linalg.norm(spectra - np.median(spectra, axis=0), axis=1).argmin()]
    return _given("fdasrsf_match", ["fdasrsf==2.7.5"], sides, arrays=[central, *outlines])


def fdasrsf_seconds(outlines):
    """For one side of one outline, without resampling it."""
    return float(np.median([match["seconds"] for (match,) in fdasrsf(outlines[:7], 1)]))


def dlib(name, photos, shapes):
    """It learns from the first half of the photos."""
    tested = np.arange(len(photos)) >= len(photos) // 2
    job = {"name": name, "paths": list(map(str, photos)), "shapes": shapes, "tested": tested}
    return _given("dlib_predictor", ["dlib-bin==20.0.1.post1", "numpy"], **job)


def menpofit(photos, shapes, tested, feature):
    paths = list(map(str, photos))
    return _given("menpofit_aam", MENPOFIT, feature, paths=paths, shapes=shapes, tested=tested)


def gias3(name, count=None):
    """It is told each bone's pose and side. Gives names, 512 landmarks, and seconds for a bone."""
    scans = read_inputs(data(f"surfaces/{name}/meshes")).entries[:count]
    truth = {s.name: s.landmarks for s in read_named_points(data(f"surfaces/{name}/truth.csv"))}
    first, random, targets, ways_back = truth[scans[0].name], np.random.default_rng(0), [], []
    for scan in scans:
        own = truth[scan.name]
        signs = min(
            ([1, 1, 1], [-1, 1, 1]), key=lambda s: np.var(superimpose(own * s, first) - first)
        )
        points = _scattered(scan.surface.whole, 10_000, random)
        targets.append(superimpose(own * signs, first, points * signs))
        ways_back.append((targets[-1], points * signs, signs))
    template = sample_surface(scans[0].surface).points
    found = _given("gias3_rbf", ["gias3.registration==3.0.2"], template=template, targets=targets)
    chosen = _far_apart(template, 512)
    landmarks = [
        closest_points(scan.surface.whole, superimpose(a, b, np.array(bent)[chosen]) * signs, 3)
        for scan, bent, (a, b, signs) in zip(scans, found["shapes"], ways_back)
    ]
    return [scan.name for scan in scans], np.array(landmarks), found["seconds"]


def _scattered(surface, count, random):
    import trimesh

    mesh = trimesh.Trimesh(surface.vertices, surface.faces, process=False)
    return np.array(trimesh.sample.sample_surface(mesh, count, seed=random.integers(2**31))[0])


def _far_apart(points, count):
    chosen, distances = [0], np.inf
    while len(chosen) < count:
        distances = np.minimum(distances, np.linalg.norm(points - points[chosen[-1]], axis=1))
        chosen.append(distances.argmax())
    return chosen

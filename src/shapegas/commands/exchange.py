"""A whole study for other programs: its dense meshes, ShapeWorks' particles, Scalismo's model."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from shapegas.arrays import Shapes
from shapegas.errors import ShapegasError
from shapegas.formats.output import EACH, PART, file_names
from shapegas.landmarks import LandmarkSet
from shapegas.results.model import Model
from shapegas.results.study import Study
from shapegas.runtime.publish import publishing
from shapegas.specimen import Frame, Specimen, Surface, axis_signs

MODEL_SUFFIXES = (".h5", ".hdf5")
_PARTICLES = re.compile(r"_(local|world)(?=\.particles$)", re.IGNORECASE)


def are_paired_particles(path: Path) -> bool:
    return bool(_PARTICLES.search(path.name))


def files_of(study: Study, path: Path, as_meshes: bool) -> Iterator[tuple[Path, list[Specimen]]]:
    """Each name, still with any `{name}` in it, and the specimens that go there."""
    layout, specimens = study.model.layout, study.with_points(study.landmark_set)
    specimens = [replace(one, parts={}) for one in specimens]
    if as_meshes:
        specimens = [
            replace(one, landmarks=None, labels=(), surface=mesh)
            for one, mesh in zip(specimens, study.meshes())
        ]
    named = {path.name: specimens}
    if are_paired_particles(path):
        if EACH not in path.name:
            raise ShapegasError(f"{path}: each specimen needs its own file, so put {EACH} in it")
        world = study.with_points(LandmarkSet(study.names, _aligned(study), layout))
        world = [replace(one, parts={}, mirrored=False, frame=study.model.frame) for one in world]
        pattern = _PARTICLES.sub(f"_{PART}_local", path.name)
        name = pattern if layout.parts and PART not in path.name else path.name
        named = {_PARTICLES.sub("_local", name): specimens, _PARTICLES.sub("_world", name): world}
    for name, some in named.items():
        if PART not in name:
            yield path.with_name(name), some
            continue
        if not layout.parts:
            raise ShapegasError(f"{path}: these specimens have no parts to put in place of {PART}")
        for number, part in enumerate(file_names([piece.name for piece in layout.pieces])):
            yield path.with_name(name.replace(PART, part)), [_part(s, study, number) for s in some]


def write_model(model: Model, path: Path, overwrite: bool) -> None:
    """In LPS, at the specimens' usual size."""
    from shapegas.formats.scans import statismo

    if model.mesh is None or not len(model.mesh.modes):
        raise ShapegasError(f"{path} needs a model of surfaces that vary, with its dense mesh")
    factors = model.usual_scale * axis_signs(model.frame, Frame.LPS, 3)
    modes = model.mesh.modes * model.linear.deviations[: len(model.mesh.modes), None, None]
    with publishing(path.parent, overwrite) as folder:
        statismo.write(
            folder / path.name, model.mesh.mean * factors, model.layout.mesh_faces, modes * factors
        )


def _aligned(study: Study) -> Shapes:
    return study.model.usual_scale * study.model.alignment.restore(study.aligned)


def _part(specimen: Specimen, study: Study, number: int) -> Specimen:
    piece = study.model.layout.pieces[number]
    if (mesh := specimen.surface) is None:
        labels = tuple(np.array(specimen.labels)[piece.landmarks].tolist())
        return replace(
            specimen, landmarks=np.asarray(specimen.landmarks)[piece.landmarks], labels=labels
        )
    values = {name: column[piece.vertices] for name, column in mesh.values.items()}
    faces = piece.faces[:, :: -1 if specimen.mirrored else 1]
    return replace(specimen, surface=Surface(mesh.vertices[piece.vertices], faces, values=values))

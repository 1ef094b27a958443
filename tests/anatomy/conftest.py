from types import SimpleNamespace

import pytest

import shapegas
from shapegas.synthetic import bones


@pytest.fixture(scope="session")
def femora(tmp_path_factory):
    """Ten drawn bones, built with their knobs as anchors on two; and two more that are new."""
    made, folder = bones(12, left=0.4), tmp_path_factory.mktemp("bones") / "out"
    named = {f"bone{n}": bone for n, bone in enumerate(made[:10])}
    knobs = {name: dict(zip(bone.labels, bone.landmarks)) for name, bone in named.items()}
    groups = {"build": {name: bone.group for name, bone in named.items()}}
    anchors = {name: knobs[name] for name in ("bone0", "bone1")}
    surfaces = {name: bone.surface for name, bone in named.items()}
    study = shapegas.build(
        surfaces, folder, anchors=anchors, groups=groups, landmarks=256, unit="mm"
    )
    return SimpleNamespace(bones=made[:10], new=made[10:], study=study, folder=folder, knobs=knobs)

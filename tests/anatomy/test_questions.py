import shutil

import numpy as np
import pytest
import trimesh

import shapegas
from shapegas import ShapegasError
from shapegas.alignment import centroid_size
from shapegas.formats import read_inputs
from shapegas.geometry.superimpose import superimpose
from shapegas.statistics import make_design
from shapegas.statistics.maps import effect_maps

ANGLES = np.linspace(0, 2 * np.pi, 200, endpoint=False)
BOX = np.array([[0, 0], [4, 0], [4, 3], [0, 3.0]])


def pebble(rng, bump=0.0):
    radii = 50 * (
        1 + 0.25 * np.cos(2 * ANGLES) + 0.12 * np.cos(3 * ANGLES) + 0.08 * np.sin(ANGLES * 4)
    )
    radii += sum(rng.normal(0, 0.4) * np.cos(k * ANGLES + rng.uniform(0, 7)) for k in range(2, 9))
    radii += bump * np.exp(-(((ANGLES - 1.5) / 0.15) ** 2))
    return radii[:, None] * np.c_[np.cos(ANGLES), np.sin(ANGLES)]


def test_with_keep_size_growth_is_the_first_mode_in_real_units():
    rng, sizes = np.random.default_rng(0), np.linspace(10, 20, 12)
    shapes = BOX * sizes[:, None, None] + rng.normal(0, 0.01, (12, 4, 2))
    groups = {"age": {str(n): "old" if n > 5 else "young" for n in range(12)}}
    study = shapegas.build(shapes, keep_size=True, scale=0.5, unit="mm", groups=groups)
    modes = study.to_frame("modes")
    # Each corner is 2.5 from the middle, and a unit of the coordinates is half a millimetre.
    assert modes["rms_move"][0] == pytest.approx(1.25 * sizes.std(ddof=1), rel=1e-3)
    assert modes["unit"][0] == "mm" and modes["share"][0] > 0.999
    found = shapegas.compare(study, by="age", quality=True)
    assert found["pairwise"]["distance"][0] == pytest.approx(1.25 * 60 / 11, rel=1e-3)
    assert found["quality"]["generalisation"][0] < 0.02
    assert centroid_size(shapegas.sample(study))[0] == pytest.approx(5 * 7.5, rel=1e-3)
    again = shapegas.apply(study, shapes, scale=0.5, unit="mm")
    np.testing.assert_allclose(again.scores, study.scores, atol=1e-9)
    with pytest.raises(ShapegasError, match="keeps sizes in mm"):
        shapegas.apply(study, shapes)


def test_sample_at_gives_the_shape_that_a_regression_predicts():
    ages, sexes = np.linspace(20.5, 80, 20), np.array(["F", "M"] * 10)

    def shape(sex, age):
        return BOX + np.array([[0, 0], [0, 0], [0.004 * age, 0.2 * (sex == "F")], [0, 0]])

    groups = {"specimen": list(map(str, range(20))), "sex": sexes, "age": ages}
    study = shapegas.build(np.array(list(map(shape, sexes, ages))), groups=groups)
    found = shapegas.sample(study, at=["sex=f,age=60", {"sex": "M", "age": 25}])
    for one, wanted in zip(found, (shape("F", 60), shape("M", 25))):
        np.testing.assert_allclose(superimpose(one, wanted), wanted, atol=2e-3)
    for at, cause in (
        ("sex=X", "no group 'X'"),
        ("age=200", "cannot predict"),
        ("age", "each column once"),
    ):
        with pytest.raises(ShapegasError, match=cause):
            shapegas.sample(study, at=at)


def test_a_predicted_bone_is_a_mesh_like_those_of_its_group(femora, cli, tmp_path):
    words = ("--at", "build=stout", "--at", "build=slender", "-o", tmp_path / "{name}.ply")
    assert cli("sample", femora.folder / "model.npz", *words).status == 0
    for group in ("stout", "slender"):
        own = [
            trimesh.Trimesh(b.surface.vertices, b.surface.faces).volume
            for b in femora.bones
            if b.group == group
        ]
        volume = trimesh.load(tmp_path / f"build={group}.ply").volume
        assert volume == pytest.approx(np.exp(np.log(own).mean()), rel=0.04)


def test_a_map_finds_a_planted_bump_and_its_direction():
    rng = np.random.default_rng(0)
    groups = {"kind": {str(n): "ab"[n % 2] for n in range(40)}}
    study = shapegas.build([pebble(rng, 3 * (n % 2)) for n in range(40)], groups=groups)
    found = shapegas.compare(study, by="kind", map=True)
    table, (x, y) = found["map"], study.landmarks[0].T
    on_it = np.abs(np.arctan2(y, x) - 1.5)
    assert set(table["contrast"]) == {"kind: b against a"}
    assert (table["p"][on_it < 0.05] <= 0.01).all() and (
        table["p"][on_it > 0.5] > 0.05
    ).mean() > 0.95
    assert table["outward"].max() == pytest.approx(3, abs=0.8)
    assert found.study.maps and not shapegas.compare(found.study, by="kind").study.maps


@pytest.mark.parametrize("subject", [None, "animal"])
@pytest.mark.parametrize("term", ["group", "age", "side"])
def test_maps_of_null_data_err_anywhere_one_time_in_twenty(term, subject):
    """Neighbours, and an animal's two sides, vary together. Another column has an effect."""
    rng, least = np.random.default_rng(0), []
    animals = np.arange(36) // 2
    for seed in range(200):
        table = {"group": np.array(list("abc"))[animals % 3], "side": np.array(list("LR") * 18)}
        table |= {"age": rng.normal(size=18)[animals], "animal": animals.astype(str)}
        table["mass"] = table["age"] + rng.normal(size=18)[animals]
        noise = rng.normal(size=(36, 30)) + bool(subject) * 2 * rng.normal(size=(18, 30))[animals]
        values = noise.cumsum(axis=1) + 5 * table["mass"][:, None]
        design = make_design(f"mass+{term}", table, subject)
        least.append(
            min(one.p.min() for one in effect_maps(values[..., None], design, term, 99, seed))
        )
    assert 0.015 <= np.mean(np.array(least) <= 0.05) <= 0.09


def test_a_map_of_bones_is_a_mesh_with_values_in_millimetres(femora, cli, tmp_path):
    folder = shutil.copytree(femora.folder, tmp_path / "out")
    assert cli("compare", folder, "--by", "build", "--map").status == 0
    table = np.genfromtxt(
        folder / "map.csv", delimiter=",", names=True, dtype=None, encoding="utf-8"
    )
    assert len(read_inputs(folder / "map.vtp").entries[0].surface.vertices) == len(table)
    # A stout shaft's radius is 14 mm, and a slender one's 11.
    assert 1.5 < np.median(table["outward"]) < 4.5 and (table["p"] <= 0.05).any()
    assert "Where the shape differs" in (folder / "report.html").read_text("utf-8")
    assert cli("compare", folder, "--by", "log_size").status == 0
    assert not list(folder.glob("map*"))


def test_lengths_and_angles_have_known_values(cli, tmp_path):
    rows = [f"box,{label},{x},{y},0.5,mm" for label, (x, y) in zip("abcd", BOX)]
    rows += [f"gap,{label},{x},{y},2,mm" for label, (x, y) in zip("abc", BOX)]
    (tmp_path / "points.csv").write_text("\n".join(["specimen,landmark,x,y,scale,unit", *rows]))
    table = shapegas.measure(
        tmp_path / "points.csv", length=["a,c", "side=c,d"], angle=["b,a,c", "a,b,c,d"]
    )
    assert table.loc[0, ["a-c", "side", "b-a-c", "a-b-c-d"]].tolist() == pytest.approx(
        [2.5, 2, 36.8699, 180]
    )
    assert table["a-c"][1] == 10 and np.isnan(table["side"][1]) and table["unit"][0] == "mm"
    assert cli("measure", tmp_path / "points.csv", "-o", tmp_path / "all.csv").status == 0
    assert (tmp_path / "all.csv").read_text("utf-8-sig").startswith("specimen,a-b,a-c,a-d,b-c")
    failed = cli("measure", tmp_path / "points.csv", "--length", "a,z", "-o", tmp_path / "x.csv")
    assert failed.status == 2 and "no point is named 'z'" in failed.err


def test_points_named_on_one_bone_measure_them_all(femora):
    named = {"bone2": {"top": femora.knobs["bone2"]["head"], "end": femora.knobs["bone2"]["crest"]}}
    true = [np.linalg.norm(knobs["head"] - knobs["crest"]) for knobs in femora.knobs.values()]
    assert np.abs(shapegas.measure(femora.study, named)["top-end"] - true).mean() < 4
    assert (
        np.abs(shapegas.measure(femora.study, length="head,crest")["head-crest"] - true).mean() < 5
    )

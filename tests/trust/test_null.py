"""The whole pipeline finds no difference where there is none, and finds those that there are."""

import numpy as np
import pytest
from drawing import ANGLES, points, turned
from PIL import Image, ImageDraw

import shapegas

COUNT = 30
GROUPS = ["a", "b"] * (COUNT // 2)


def blade(random, taper=0.35, skew=0.12, neck=0.0, lobe=0.0, teeth=0.0):
    """A leaf with its base to the right. A neck is a stalk there."""
    waves = random.normal(0, 0.012, (2, 4)) @ np.exp(1j * np.outer([2, 3, 4, 5], ANGLES))
    radii = 1 + waves[0].real + waves[1].imag + teeth * np.sin(22 * ANGLES)
    radii += lobe * np.exp(-(((ANGLES - 2) / 0.25) ** 2))
    width = random.normal(1, 0.04) * (1 + taper * np.cos(ANGLES)) * (1 + skew * np.sin(2 * ANGLES))
    outline = radii * (2 * np.cos(ANGLES) + 1j * width * np.sin(ANGLES))
    if neck:
        outline = outline[(outline.real < 0) | (abs(outline.imag) > 0.12)]
        side = np.linspace(outline[-1].real, 2 + neck, 20)[1:]
        outline = np.concatenate([outline, side - 0.12j, side[::-1] + 0.12j])
    return points(outline)


def photo(outline, random, pixels=260, reach=2.6):
    """`reach` is half the picture's side, in the leaf's units."""
    image = Image.new("L", (3 * pixels, 3 * pixels))
    ImageDraw.Draw(image).polygon((3 * pixels * (outline / reach + 1) / 2).ravel().tolist(), 255)
    cover = np.asarray(image.reduce(3))[..., None] / 255
    colours = cover * [40, 110, 50] + (1 - cover) * [235, 230, 220]
    return (colours + random.normal(0, 2, colours.shape)).clip(0, 255).astype(np.uint8)


ACCIDENTS = {
    "orientation": lambda r, b: photo(turned(blade(r, taper=0.16, skew=0), np.pi * b), r),
    "angle": lambda r, b: photo(turned(blade(r), 1.2 * b), r),
    "resolution": lambda r, b: photo(blade(r), r, pixels=420 if b else 260),
    "size": lambda r, b: photo(blade(r), r, reach=4 if b else 2.6),
    "side": lambda r, b: photo(blade(r, skew=0.3) * [1, -1 if b else 1], r),
    "cut": lambda r, b: photo(blade(r, neck=5) - [0.2 if b else 1.6, 0], r, 380, reach=4),
}
SAID = {"orientation": "which way", "angle": "which way", "side": "side", "cut": "trimmed"}


def compared(inputs, groups=GROUPS, **options):
    study = shapegas.build(inputs, groups=groups, **options)
    return study, shapegas.compare(study, by="group", permutations=199)


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_groups_that_differ_only_by_an_accident_do_not_differ(accident):
    random = np.random.default_rng(1)
    study, found = compared([ACCIDENTS[accident](random, group == "b") for group in GROUPS])
    assert found["anova"].p[0] > 0.05 and found["anova"].r2[0] < 0.08
    assert study.included.mean() > 0.9
    assert SAID.get(accident, "") in " ".join(found.cautions)


@pytest.mark.parametrize(
    ("usual", "other"), [({"neck": 0.8}, {"neck": 1.5}), ({}, {"lobe": 0.2})], ids=["neck", "lobe"]
)
def test_a_neck_or_a_lobe_is_a_difference(usual, other):
    random = np.random.default_rng(1)
    study, found = compared([blade(random, **other if g == "b" else usual) for g in GROUPS])
    assert found["anova"].p[0] == 0.005 and found["anova"].r2[0] > 0.15
    assert study.included.all() and not study.trimmed.any()


def test_a_rare_kind_stays_in_and_is_a_group():
    random, groups = np.random.default_rng(1), [*GROUPS, "toothed", "toothed"]
    study, found = compared([blade(random, teeth=0.06 * (g == "toothed")) for g in groups], groups)
    assert study.included.all() and "rare kind" in study.doubts[-1]
    assert found["anova"].df[0] == 2


def test_with_trim_the_length_of_a_stalk_leaves_no_trace():
    blades = [np.random.default_rng(n // 2) for n in range(COUNT)]  # each twice
    outlines = [blade(random, neck=2.5 if g == "b" else 0.6) for random, g in zip(blades, GROUPS)]
    study, found = compared(outlines, trim=True)
    assert found["anova"].r2[0] < 0.005
    assert np.abs(study.landmarks[::2] - study.landmarks[1::2]).mean() < 0.003
    assert "--trim" in " ".join(shapegas.build(outlines).remarks)


@pytest.mark.parametrize(
    ("faint", "flip", "remedy"),
    [
        ({"taper": 0.018, "skew": 0}, [-1, -1], {"keep": "all"}),
        ({"skew": 0.04}, [1, -1], {"mirror": "never"}),
    ],
    ids=["turned", "mirrored"],
)
def test_where_single_specimens_cannot_show_their_pose_there_is_no_p_value(faint, flip, remedy):
    random, groups = np.random.default_rng(2), GROUPS * 4
    outlines = [blade(random, **faint) * (flip if group == "b" else 1) for group in groups]
    found = compared(outlines, groups)[1]
    assert np.isnan(found["anova"].p[0]) and "No p value" in found.cautions[0]
    assert "pairwise" not in found.tables
    assert compared(outlines, groups, **remedy)[1]["anova"].p[0] < 0.05


def test_a_lone_stranger_stays_out_unless_it_is_kept_or_is_a_group():
    random = np.random.default_rng(1)
    outlines = [*(blade(random) for _ in GROUPS), blade(random, teeth=0.1)]
    study, found = compared(outlines, [*GROUPS, "a"])
    assert not study.included[-1] and "1 of the 16 of a (30)" in found.cautions[0]
    assert shapegas.build(outlines, keep=["30"]).included.all()
    assert compared(outlines, [*GROUPS, "c"])[1]["anova"].df[0] == 2
    assert compared(outlines, [*GROUPS, "c"], exclude=["30"])[1]["anova"].df[0] == 1


def test_a_shape_like_none_of_the_groups_is_not_classified():
    random = np.random.default_rng(1)
    study = compared([blade(random, lobe=0.3 * (g == "b")) for g in GROUPS])[1].study
    new = shapegas.apply(study, [blade(random), blade(random, lobe=0.3), blade(random, taper=0.8)])
    assert new.groups["predicted"] == ("a", "b", "") and "none of the" in new.remarks[-1]


def test_bones_cut_at_different_heights_are_not_passed_in_silence():
    def cut(bone, share):
        vertices, faces = bone.surface.vertices, bone.surface.faces
        along = (vertices - bone.landmarks[0]) @ (vertices.mean(axis=0) - bone.landmarks[0])
        return shapegas.Surface(vertices, faces[(along < share * along.max())[faces].all(axis=1)])

    bones = shapegas.synthetic.bones(5, left=0)
    for shares, said in [(np.linspace(0.4, 0.7, 5), True), ([0.5] * 5, False)]:
        study = shapegas.build(list(map(cut, bones, shares)), landmarks=64)
        assert ("open at one end" in " ".join(study.remarks)) == said

import numpy as np
import pytest
from drawing import hands, leaf, named_on, outlines_of, radius, star, transfer_error
from PIL import Image, ImageDraw

import shapegas
from shapegas.geometry.curves import nearest_indices

HANDS = hands(16)


def without_finger(hand):
    webs = np.array(list(named_on(hand, ("index-web", "middle-web")).values()))
    first, last = np.sort(nearest_indices(hand.outline, webs).round().astype(int))
    return np.delete(hand.outline, np.arange(first + 1, last), axis=0)


def mask_of(outline, size):
    picture = Image.new("L", size)
    ImageDraw.Draw(picture).polygon([tuple(point) for point in outline], fill=255)
    return np.array(picture)


def with_forearm(hand, length):
    """The outline, with all that lies beyond the wrist pulled out."""
    ends = np.array(list(named_on(hand, ("wrist-thumb", "wrist-little")).values()))
    away = ends.mean(axis=0) - named_on(hand)["middle-tip"]
    away /= np.linalg.norm(away)
    last = int(nearest_indices(hand.outline, ends[1:])[0].round())
    return np.vstack([hand.outline[: last + 1], ends[::-1] + length * radius(hand.outline) * away])


def test_strays_are_flagged_and_change_nothing():
    clean = shapegas.build(outlines_of(HANDS))
    study = shapegas.build(outlines_of(HANDS) | {"star": star(7), "leaf": leaf()})
    table = study.to_frame("specimens").set_index("specimen")
    assert table.status.tolist() == ["ok"] * 16 + ["check"] * 2
    assert "another object" in table.note["star"]
    assert study.included.tolist() == [True] * 16 + [False] * 2
    assert study.quality[16:].max() < 0.5 < study.quality[:16].min()
    moved = np.linalg.norm(study.landmarks[:16] - clean.landmarks, axis=2)
    assert moved.max() < 0.01 * radius(HANDS["h0"].outline)
    np.testing.assert_allclose(
        study.model.linear.variances[:3], clean.model.linear.variances[:3], rtol=0.02
    )


def test_a_missing_finger_is_flagged_in_build_and_in_apply():
    damaged = {"damaged": without_finger(HANDS["h3"])}
    study = shapegas.build(outlines_of(HANDS) | damaged)
    assert [bool(doubt) for doubt in study.doubts] == [False] * 16 + [True]
    assert shapegas.apply(study, damaged).doubts[0] == study.doubts[-1]


def test_a_specimen_that_fits_both_ways_round_has_a_doubtful_pose():
    rng = np.random.default_rng(0)
    spins = np.exp(2j * np.pi * rng.random(13))
    ellipse = leaf()[:, 0] + 1j * np.sin(np.linspace(0, 2 * np.pi, 240, endpoint=False))
    shapes = [*(leaf(width) @ [1, 1j] for width in np.linspace(0.9, 1.1, 12)), ellipse]
    study = shapegas.build([np.c_[z.real, z.imag] for z in np.array(shapes) * spins[:, None]])
    assert "pose is in doubt" in study.doubts[-1]
    assert study.included.tolist() == [True] * 12 + [False]


def test_several_kinds_are_reported():
    stars = [star(6, depth) for depth in np.linspace(0.3, 0.5, 8)]
    mixed = [*outlines_of(hands(8)).values(), *stars, *map(leaf, np.linspace(0.8, 1.2, 8))]
    assert "several kinds" in " ".join(shapegas.build(mixed).remarks)
    assert "several kinds" not in " ".join(shapegas.build(outlines_of(HANDS)).remarks)


def test_the_length_of_a_stalk_is_not_shape():
    widths, stalks = np.random.default_rng(0).uniform([0.9, 0.4], [1.1, 2], (20, 2)).T
    study = shapegas.build([leaf(*pair) for pair in zip(widths, stalks)], trim=True)
    assert abs(np.corrcoef(study.scores[:, 0], widths)[0, 1]) > 0.95
    assert "stalk" in " ".join(study.remarks)


def test_an_anchor_keeps_the_stalk():
    stalks = np.linspace(0.4, 2, 12)
    anchors = {str(n): {"end": [2 + stalk, 0]} for n, stalk in enumerate(stalks)}
    study = shapegas.build([leaf(1, stalk) for stalk in stalks], anchors=anchors, trim=True)
    assert study.model.linear.shares[0] > 0.9
    assert abs(np.corrcoef(study.scores[:, 0], stalks)[0, 1]) > 0.98
    assert len(study.model.links) == 144


@pytest.mark.parametrize("leaves_the_frame", [False, True])
def test_the_length_of_a_forearm_is_not_shape(leaves_the_frame):
    lengths = np.random.default_rng(2).uniform(0.2, 1.6, len(HANDS))
    inputs = [with_forearm(hand, length) for hand, length in zip(HANDS.values(), lengths)]
    if leaves_the_frame:
        arms = [with_forearm(hand, 4) for hand in HANDS.values()]
        inputs = [mask_of(arm, (400, int(o[-2:, 1].min()))) for arm, o in zip(arms, inputs)]
    study, plain = (
        shapegas.build(inputs, trim=not leaves_the_frame),
        shapegas.build(outlines_of(HANDS)),
    )
    assert abs(np.corrcoef(study.scores[:, 0], plain.scores[:, 0])[0, 1]) > 0.9
    assert transfer_error(study.landmarks, [hand.landmarks[1:-1] for hand in HANDS.values()]) < 3
    assert study.included.all()
    assert not any("cut" in doubt for doubt in study.doubts)


def test_one_cut_specimen_is_checked_but_stays_in_and_keeps_its_shape():
    masks = [mask_of(hand.outline, hand.size) for hand in HANDS.values()]
    top = int(HANDS["h0"].outline[:, 1].min()) + 22
    study = shapegas.build([*masks, masks[0][top:]])
    assert "cut by the edge" in study.doubts[-1]
    assert study.included.all()
    assert 0 < study.estimated[-1].sum() < 50
    distances = np.linalg.norm(study.scores[:-1] - study.scores[-1], axis=1)
    assert distances.argmin() == 0


@pytest.mark.parametrize(("count", "trimmed"), [(3, False), (5, True)])
def test_a_part_is_trimmed_on_all_once_a_quarter_are_cut_there(count, trimmed):
    masks = [mask_of(hand.outline, hand.size) for hand in HANDS.values()]
    for row, hand in enumerate(list(HANDS.values())[:count]):
        masks[row] = masks[row][: int(hand.outline[[0, -1], 1].min()) - 8]
    assert shapegas.build(masks).trimmed.all() == trimmed


def test_seams_open_only_where_the_group_has_a_gap():
    hand = hands(1, seed=5, spread=0.1)["h0"]
    named = named_on(hand)
    web = int(nearest_indices(hand.outline, named["index-web"][None])[0].round())
    sides = hand.outline[web - 30 : web + 1], hand.outline[web : web + 31][::-1]
    seam = (sides[0] + sides[1]) / 2
    joined = np.vstack([hand.outline[: web - 30], seam[:1], hand.outline[web + 31 :]])
    crease = np.linspace(named["wrist-little"], hand.outline.mean(axis=0), 9)
    touching = shapegas.Specimen("touching", curves=(shapegas.Curve(joined, seams=(crease, seam)),))
    landmarks = shapegas.build([*outlines_of(HANDS).values(), touching]).landmarks[-1]
    gaps = np.linalg.norm(landmarks[:, None] - [named["index-web"], crease[-2]], axis=2).min(axis=0)
    assert gaps[0] < 0.05 * radius(hand.outline) < gaps[1]

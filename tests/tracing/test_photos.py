import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from scipy import ndimage
from tracing.scenes import SIZE, WHITE, X, Y, blob, cover, distances, gap, photo

from shapegas import ShapegasError
from shapegas.geometry.curves import signed_area
from shapegas.options import ReadOptions
from shapegas.synthetic import hands, photograph
from shapegas.tracing import trace

TRUE = blob()
INSIDE = cover(TRUE)
MARGIN = ndimage.distance_transform_edt(INSIDE > 0.5) < 10
GREEN, ORANGE, BLACK, BLUE = (50, 100, 40), (230, 130, 20), (25, 22, 20), (70, 120, 200)


def curve_of(pixels, **options):
    (found,) = trace(pixels, ReadOptions(**options))
    return found.curve


SCENES = {
    "dark on light, soft shadow": {"colour": GREEN, "shadow": 0.4},
    "coloured, black shadow": {"colour": ORANGE, "shadow": 0.85, "softness": 1},
    "light on grey, hard shadow": {
        "colour": WHITE,
        "background": (120,) * 3,
        "shadow": 0.6,
        "softness": 1,
    },
    "grey on white, shadow": {"colour": (90,) * 3, "shadow": 0.35, "softness": 2},
    "grey on white, deep shadow": {"colour": (100,) * 3, "shadow": 0.45, "softness": 3},
    "as light as its ground": {"colour": (170, 110, 110), "background": (130,) * 3, "shadow": 0.3},
    "dim on black": {"colour": (40, 70, 30), "background": (15,) * 3},
    "pale on white": {"colour": (205,) * 3},
    "grainy": {"colour": (120,) * 3, "background": (60,) * 3, "noise": 14},
    "black margin": {"colour": ORANGE, "shadow": 0.2, "patch": (MARGIN, BLACK)},
    "pale margin": {"colour": GREEN, "patch": (MARGIN, (215, 210, 140))},
    "black tip": {"colour": ORANGE, "shadow": 0.2, "patch": (X > 200, BLACK)},
    "black stripes": {"colour": ORANGE, "background": BLUE, "patch": (X % 40 < 14, BLACK)},
    "dark back, light belly": {"colour": WHITE, "background": BLUE, "patch": (Y < 115, BLACK)},
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_outline_follows_the_object(scene):
    points = curve_of(photo(INSIDE, **SCENES[scene])).points
    assert gap(points, TRUE) < 4
    assert distances(points, TRUE).mean() < 0.8


@pytest.mark.parametrize(
    "beyond",
    [(abs(X - 160 + Y / 30) > 145) | (abs(Y - 120) > 105), np.hypot(X - 160, Y - 120) > 140],
)
def test_a_sheet_or_a_microscope_field_is_the_ground(beyond):
    pixels = photo(INSIDE, GREEN)
    pixels[beyond] = 60, 40, 25
    assert gap(curve_of(pixels).points, TRUE) < 1


@pytest.mark.parametrize(
    ("background", "ink"), [(WHITE, (70,) * 3), (WHITE, BLUE), ((30, 90, 60), WHITE)]
)
def test_the_lines_of_graph_paper_or_a_cutting_mat_are_no_part_of_the_object(background, ink):
    ruled = np.where(((X % 20 < 2) | (Y % 20 < 2))[..., None], ink, background)
    assert gap(curve_of(photo(INSIDE, (170, 110, 60), ruled)).points, TRUE) < 3


def test_nor_are_those_of_lined_paper():
    lined = np.where((Y % 30 < 2)[..., None], BLUE, WHITE)
    assert gap(curve_of(photo(INSIDE, (110,) * 3, lined)).points, TRUE) < 3


def test_an_l_shaped_scale_is_passed_over():
    small = blob((190, 100), (50, 35))
    scale = (X > 20) & (Y < 220) & ((X < 50) & (Y > 20) | (X < 300) & (Y > 190))
    assert gap(curve_of(photo(np.maximum(cover(small), scale), WHITE, BLACK)).points, small) < 1


def test_a_dim_stalk_is_kept():
    stalk = np.clip(1.3 - abs(Y - 100 - (X - 160) ** 2 / 500), 0, 0.6) * (abs(X - 110) < 90)
    pixels = photo(np.maximum(cover(blob((230, 120), (60, 50))), stalk), (120, 170, 80), BLACK)
    assert curve_of(pixels).points[:, 0].min() < 24


def test_a_patch_of_light_is_no_object_however_large():
    small = blob(radii=(14, 10))
    glare = 45 * np.exp(-((X - 140) ** 2 + (Y - 110) ** 2) / 50**2) * np.cos(X / 25)
    pixels = photo(cover(small), BLACK, (170,) * 3) + (glare * (1 - cover(small)))[..., None]
    assert gap(curve_of(pixels.astype(np.uint8)).points, small) < 1


def test_the_outline_is_good_to_a_fraction_of_a_pixel():
    points = curve_of(photo(INSIDE, BLACK)).points
    assert distances(points, TRUE).mean() < 0.15
    assert signed_area(points) == pytest.approx(signed_area(TRUE), rel=0.005)


@pytest.mark.parametrize("spread", [1, 0.1])
def test_drawn_hands_are_traced_down_to_their_webs(spread):
    for seed, hand in enumerate(hands(4, spread=spread)):
        curve = curve_of(photograph(hand, seed))
        lines = curve.points, *curve.seams
        assert np.min([distances(hand.landmarks, line) for line in lines], axis=0).max() < 5
        assert curve.cut is None


@pytest.mark.parametrize(("seed", "spread", "number"), [(0, 1, 19), (4, 0.3, 10), (5, 0.1, 58)])
def test_slivers_of_shadow_on_opposite_sides_are_no_dark_margin(seed, spread, number):
    hand, file = hands(number + 1, seed, spread=spread)[-1], io.BytesIO()
    Image.fromarray(photograph(hand, 100 * seed + number)).save(file, "JPEG", quality=92)
    assert gap(curve_of(np.array(Image.open(file))).points, hand.outline) < 3.5


def test_an_object_that_leaves_the_frame_is_cut_there():
    curve = curve_of(photo(cover(blob(centre=(260, 120))), GREEN))
    assert np.array_equal(curve.cut, curve.points[:, 0] > SIZE[0] - 1)
    assert curve.cut.sum() > 50


def test_touching_the_frame_is_no_cut():
    mask = INSIDE > 0.5
    rows, columns = ndimage.find_objects(mask.astype(int))[0]
    assert curve_of(mask[rows, columns]).cut is None
    assert curve_of(mask[rows.start :]).cut is None


def test_a_crease_from_a_notch_is_a_seam_of_its_length():
    lobes = cover(*(blob((160, y), (110, 45), lobes=0) for y in (85, 155)))
    crease = (abs(Y - 120) <= 1) & (X < 180)
    (seam,) = curve_of(photo(lobes, ORANGE, patch=(crease, (170, 90, 15)))).seams
    assert np.abs(seam[:, 1] - 120).max() < 2
    assert seam[[0, -1], 0] == pytest.approx([91, 180], abs=4)
    assert curve_of(photo(lobes, ORANGE)).seams == ()


def test_a_stalk_too_thin_for_the_survey_is_kept():
    mask = np.zeros((2000, 3000), bool)
    mask[700:1300, 300:1200] = mask[1000:1002, 1200:2500] = True
    points = curve_of(mask).points
    assert points[:, 0].max() == pytest.approx(2499.5, abs=3)
    assert len(points) <= 2000


def test_a_threshold_and_a_channel_decide():
    pixels = np.dstack([cover(blob(radii=(40, 30))), INSIDE, 0 * INSIDE]) * 200
    assert gap(curve_of(pixels, channel="green").points, TRUE) < 0.5
    assert gap(curve_of(pixels, channel="red").points, blob(radii=(40, 30))) < 0.5
    cone = 5000 - 20 * np.hypot(X - 160, Y - 120)
    for sign in (1, -1):
        ring = curve_of(sign * cone, threshold=sign * 4000).points
        assert np.linalg.norm(ring - (160, 120), axis=1) == pytest.approx(50, abs=0.3)


@pytest.mark.parametrize(
    ("pixels", "options", "message"),
    [
        (np.zeros((40, 40)), {}, "no object"),
        (photo(0 * INSIDE, GREEN), {}, "no object"),
        (INSIDE, {"min_size": 50_000}, "no object of 50000 pixels"),
        (INSIDE, {"channel": "purple"}, "channel must be one of"),
        (INSIDE, {"channel": "alpha"}, "no alpha"),
        (INSIDE, {"label": 7}, "label 7"),
    ],
)
def test_what_cannot_be_traced_says_why(pixels, options, message):
    with pytest.raises(ShapegasError, match=message):
        curve_of(pixels, **options)


@given(
    arrays(
        st.sampled_from(["u1", "i2", "f4", "?"]), array_shapes(min_dims=2, max_dims=2, max_side=30)
    ),
    st.sampled_from(["largest", "all"]),
)
def test_any_array_gives_outlines_or_a_clear_error(pixels, objects):
    try:
        found = trace(pixels, ReadOptions(objects=objects))
    except ShapegasError:
        return
    assert all(signed_area(one.curve.points) > 0 for one in found)


def test_a_very_grainy_photo_is_smoothed_before_it_is_traced():
    hand = hands(1)[0]
    noise = np.random.default_rng(0).normal(0, 25, (*hand.size[::-1], 3))
    pixels = (photograph(hand) + noise).clip(0, 255).astype(np.uint8)
    assert distances(curve_of(pixels).points, hand.outline).max() < 5

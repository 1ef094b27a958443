"""The Matplotlib figures, against the numbers that they should show."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

import shapegas
from shapegas import Frame, ShapegasError, figures


@pytest.fixture
def ax():
    return Figure().add_subplot()


def lines(ax, length):
    paths = [path.vertices for collection in ax.collections for path in collection.get_paths()]
    return [vertices for vertices in paths if len(vertices) == length]


def centred(points):
    return points - points.mean(axis=0)


def test_the_morphospace_plots_the_chosen_scores_by_group(hands, ax):
    assert figures.morphospace(hands, 3, 1, by="group", shapes=False, ax=ax) is ax
    groups = np.array(hands.groups["group"])
    for dots, group in zip(ax.collections[1:], sorted(set(groups)), strict=True):
        assert np.allclose(dots.get_offsets(), hands.scores[groups == group][:, [2, 0]])
    assert (ax.get_xlabel()[:3], ax.get_ylabel()[:3]) == ("PC3", "PC1")


@pytest.mark.parametrize(("frame", "up"), [(Frame.Y_UP, 1), (Frame.Y_DOWN, -1)])
def test_modes_lie_three_deviations_out_and_face_as_the_input_did(hands, ax, frame, up):
    figures.modes(replace(hands, model=replace(hands.model, frame=frame)), 2, ax=ax)
    linear = hands.model.linear
    for line, score in zip(lines(ax, 145)[1::2], (-3, 0, 3), strict=True):
        shape = linear.reconstruct([0, score * linear.deviations[1]])
        assert np.allclose(centred(line[:-1]), shape * [1, up])


def test_ellipses_have_each_landmarks_covariance(hands, ax):
    rims = lines(figures.scatter(hands, ax=ax), 25)
    for rim, points in zip(rims, hands.aligned.swapaxes(0, 1), strict=True):
        assert np.allclose(2 * np.cov(rim[:-1].T, bias=True), np.cov(points.T), atol=1e-12)


def test_a_stretch_keeps_the_grid_straight_and_arrows_follow_the_mode(ax):
    corners = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1], [0, 1], [0, -1]])
    study = shapegas.build(np.array([corners * [wide, 1] for wide in (1.8, 1.9, 2.0, 2.2)]))
    grid = lines(figures.grids(study, ax=ax), 42)
    assert len(grid) > 40
    assert max(np.ptp(line, axis=0).min() for line in grid) < 1e-9
    ax.clear()
    arrows = np.array(lines(figures.arrows(study, ax=ax), 5))
    linear = study.model.linear
    assert np.allclose(arrows[:, 1] - arrows[:, 0], 3 * linear.deviations[0] * linear.modes[0])


def test_scree_bars_are_the_shares(hands, ax):
    heights = [bar[:, 1].max() for bar in lines(figures.scree(hands, ax=ax), 4)]
    assert np.allclose(heights, 100 * hands.model.linear.shares[: len(heights)])


def test_correlation_is_red_where_positive_and_blue_where_negative(hands, ax):
    red, _, blue = figures.correlation(hands, ax=ax).images[0].get_array().astype(int).T
    known = np.corrcoef(np.concatenate(hands.aligned.T))
    clear = np.abs(known) > 0.1
    assert ((red > blue) == (known > 0))[clear].all()


def test_group_means_leave_out_what_the_model_does(hands, ax):
    study = replace(hands, included=np.arange(12) > 1)
    groups = np.array(study.groups["group"])
    for line, group in zip(lines(figures.group_means(study, ax=ax), 145), sorted(set(groups))):
        mean = study.aligned[study.included & (groups == group)].mean(axis=0)
        assert np.allclose(centred(line[:-1]), mean)


def test_a_trend_along_the_first_score_ends_at_its_extremes(hands, ax):
    scores, mean = 5 * hands.scores[:, 0], hands.model.linear.mean  # too plain to be enlarged
    aligned = mean + 5 * (hands.aligned - mean)
    study = replace(hands, aligned=aligned, groups={"first": tuple(map(str, scores))})
    figures.trend(study, "first", ax=ax)
    for line, score in zip(lines(ax, 145)[1::2], (scores.min(), scores.max()), strict=True):
        assert np.allclose(centred(line[:-1]), hands.model.linear.reconstruct([score]))


def test_regression_on_the_first_score_gives_it_back_and_leaves_out_blanks(hands, ax):
    scores = hands.scores[:, 0]
    figures.regression(replace(hands, groups={"first": tuple(map(str, scores))}), "first", ax=ax)
    assert np.allclose(ax.collections[1].get_offsets(), scores[:, None])
    ax.clear()
    study = replace(hands, groups={"first": ("NA", *map(str, scores[1:]))})
    dots = figures.regression(study, "first", ax=ax).collections[1].get_offsets()
    assert np.allclose(dots[:, 0], scores[1:])


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda study: figures.modes(study, 12), "between 1 and 11"),
        (lambda study: figures.morphospace(study, by="sex"), "one of group, age"),
        (lambda study: figures.group_means(study, "age"), "age does not hold two or more groups"),
        (lambda study: figures.specimen(study, "foot"), "no specimen is named foot"),
        (lambda study: figures.save_all(study, "unused", "gif"), "one of pdf, svg, png"),
    ],
)
def test_what_cannot_be_drawn_is_named(hands, draw, words):
    with pytest.raises(ShapegasError, match=words):
        draw(hands)


def test_every_figure_is_saved_with_names_as_text(hands, tmp_path):
    study = replace(hands, groups={"$\\x$": ("_a $\\y$", "<b>") * 6, "$\\z$": ("0.5", "1") * 6})
    paths = figures.save_all(study, tmp_path, "svg")
    assert [path.stem for path in paths] == [
        *("morphospace", "scatter", "modes", "grids", "arrows"),
        *("scree", "correlation", "group-means", "regression", "regression-2", "trend", "trend-2"),
    ]
    assert "_a $\\y$" in paths[0].read_text(encoding="utf-8")


def test_a_surface_hides_the_arrows_behind_it(eggs, ax):
    surface, arrows = figures.arrows(eggs, 1, ax=ax).collections
    assert len(surface.get_paths()) == len(eggs.model.faces)
    assert 60 <= len(arrows.get_paths()) < 110  # of 120


def test_quality_curves_are_those_of_compare(hands, ax):
    study = shapegas.compare(hands, quality=True).study
    table = study.analyses["quality"].table
    drawn = [line[:, 1] for line in lines(figures.quality(study, ax=ax), len(table["modes"]))]
    assert np.allclose(drawn, [table["generalisation"], table["specificity"]])


def test_a_study_shows_itself_in_a_notebook(hands):
    html = replace(hands, doubts=("<script>", *[""] * 11))._repr_html_()
    assert "12 specimens" in html and "data:image/png" in html
    assert "&lt;script&gt;" in html and "<script" not in html

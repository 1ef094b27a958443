"""The parts of `compare` that read the table of groups."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shapegas import statistics
from shapegas.alignment.poses import poses_alone
from shapegas.arrays import Array, Mask, Points, Shapes
from shapegas.commands.compare.allometry import ONE_SIZE, compare_slopes, test_size
from shapegas.commands.compare.cautions import decisions_with_terms, in_the_test, unsettled_poses
from shapegas.commands.compare.comparison import Comparison
from shapegas.commands.compare.maps import map_effects
from shapegas.commands.compare.ordination import separate_groups
from shapegas.commands.compare.settings import Permuting
from shapegas.errors import ShapegasError
from shapegas.landmarks import LandmarkSet
from shapegas.results.sizes import size_cautions, size_problem
from shapegas.results.study import Study
from shapegas.statistics.anova import SS_TYPES
from shapegas.statistics.classification import FOLDS, confusion, with_reach
from shapegas.statistics.columns import find_column
from shapegas.statistics.contrasts import MOST_GROUPS_IN_PAIRS, Contrasts
from shapegas.statistics.design import Design
from shapegas.wording import listed


class Designed(NamedTuple):
    """Of those that are tested; of all who have the columns; and who was left out."""

    design: Design
    everyone: Design
    cautions: list[str]


def design_for(study: Study, formula: str, subject: str | None) -> Designed:
    everyone = _design(study, formula, subject, np.ones(len(study.included), bool))
    tested, cautions = in_the_test(study, without_subjects(study, everyone, subject))
    design = _design(study, formula, subject, tested)
    return Designed(design, everyone, cautions + require_sizes(study, design))


def without_subjects(study: Study, design: Design, subject: str | None) -> Design:
    """They are no groups to tell apart."""
    column = subject and find_column(subject, study.groups)
    return replace(design, values={n: v for n, v in design.values.items() if n != column})


def test_formula(
    found: Comparison, designed: Designed, how: Permuting, mapped: bool, corrected: Shapes | None
) -> dict[str, Points]:
    """Everything that follows from a formula. Gives the shapes that it expects, by name."""
    study, (design, everyone, cautions) = found.study, designed
    found.remarks += design.remarks
    anova = statistics.procrustes_anova(study.aligned, design, how.permutations, how.seed, how.ss)
    for term, df, p in zip(anova["term"][:-2], anova["df"], anova["p"]):
        if np.isnan(p):
            cause = "has too few subjects" if df else "is confounded with the terms before it"
            cautions.append(f"{term} {cause}, so it was not tested.")
    cautions += decisions_with_terms(study, design, everyone)
    withheld = unsettled_poses(study, design, anova["p"])
    anova["p"][list(withheld)] = anova["z"][list(withheld)] = np.nan
    method = (
        f"The effects of {' + '.join(anova['term'][:-2])} on the shapes of {design.used.sum():,} "
        f"specimens were tested by Procrustes ANOVA (Goodall, 1991), with {SS_TYPES[how.ss]} and "
        f"{how.permutations:,} permutations of the residuals{how.together} (seed {how.seed}). The "
        "effect size Z is the standard score of F among the permutations, after a Box-Cox "
        "transformation."
    )
    found.add("anova", anova, method, cautions=[*withheld.values(), *cautions])
    test_size(found, design, how)
    if study.model.alignment.posture is not None:
        _test_poses(found, design, how)
    if mapped and not withheld:
        block = how.subject and find_column(how.subject, study.groups)
        map_effects(found, design, block, how.permutations, how.seed)
    design = without_subjects(study, design, how.subject)
    contrasts = Contrasts(_per_landmark(study).reshape(len(study.aligned), -1), design)
    if design.covariates:
        names = np.array(study.names)[design.used]
        found.tables["regression"] = {"specimen": names, **contrasts.regression_scores()}
    if design.factors and not withheld:
        compare_slopes(found, design, how)
        _describe_groups(found, contrasts, how.permutations, how.seed)
        _classify(found, design, how, corrected)
    expected = contrasts.expected()
    shapes = np.reshape(list(expected.values()), (-1, *study.aligned.shape[1:]))
    shapes = study.model.alignment.restore(shapes * _spread(study))
    found.tables["expected_shapes"] = LandmarkSet(
        list(expected), shapes, study.model.layout
    ).table()
    return dict(zip(expected, shapes))


def measure_repeatability(found: Comparison, subject: str | None, observer: str | None) -> None:
    if subject is None:
        raise ShapegasError("repeatability needs --subject, the column that says what was measured")
    design = _subject_design(found, observer or subject, subject)
    assert design.subjects is not None
    observers = design.values[design.factors[0]] if observer else None
    table = statistics.repeatability(found.study.aligned[design.used], design.subjects, observers)
    method = (
        f"Repeatability is the intraclass correlation of the shapes of each {subject}, from "
        "variance components by Henderson's method."
    )
    found.add("repeatability", table, method)


def measure_quality(found: Comparison, subject: str | None, seed: int) -> None:
    used, subjects = subjects_of(found, subject)
    curves = statistics.quality_curves(_per_landmark(found.study)[used], subjects, seed)
    method = (
        "The linear model's compactness, generalisation and specificity were measured for up to "
        f"{len(curves['modes'])} modes.{_in_unit(found.study)}"
    )
    found.add("quality", curves, method)


def subjects_of(found: Comparison, subject: str | None) -> tuple[Mask, Array | None]:
    """The specimens to use, and the subject of each of those."""
    if subject is None:
        return found.study.included, None
    design = _subject_design(found, subject, subject)
    return design.used, design.subjects


def columns_of_study(study: Study) -> dict[str, Sequence[object] | Array]:
    sizes = {"log_size": np.log(study.sizes), "centroid_size": study.sizes}
    table: dict[str, Sequence[object] | Array] = {**study.groups}
    return table | {name: column for name, column in sizes.items() if name not in table}


def require_sizes(study: Study, design: Design) -> list[str]:
    """Cautions, if the design has a term of size; or an error, if sizes cannot be compared."""
    return _size_cautions(study, design.used) if _tests_size(study, design) else []


def _design(study: Study, formula: str, subject: str | None, included: Mask) -> Design:
    return statistics.make_design(formula, columns_of_study(study), subject, included)


def _per_landmark(study: Study) -> Array:
    """The aligned shapes; with real sizes, scaled so that a distance is that of one landmark."""
    return study.aligned / _spread(study) if study.model.alignment.keeps_size else study.aligned


def _spread(study: Study) -> float:
    return float(np.sqrt(study.aligned.shape[1])) if study.model.alignment.keeps_size else 1.0


def _in_unit(study: Study) -> str:
    unit = study.model.unit or "the input's unit"
    said = f" Distances are the root mean square over the landmarks, in {unit}."
    return said if study.model.alignment.keeps_size else ""


def _test_poses(found: Comparison, design: Design, how: Permuting) -> None:
    study, alignment = found.study, found.study.model.alignment
    assert alignment.posture is not None and alignment.bodies is not None
    poses = poses_alone(study.real_shapes, alignment.posture, alignment.bodies)
    method = (
        "The same terms were tested on the parts' poses alone: the mean parts, turned and moved "
        "as each specimen's lie against its first part."
    )
    table = statistics.procrustes_anova(poses, design, how.permutations, how.seed, how.ss)
    found.add("anova_poses", table, method)


def _subject_design(found: Comparison, column: str, subject: str) -> Design:
    design = _design(found.study, f"factor(`{column}`)", subject, found.study.included)
    found.remarks = list(dict.fromkeys([*found.remarks, *design.remarks]))
    return design


def _tests_size(study: Study, design: Design) -> bool:
    tested = {name.removeprefix("log(").rstrip(")") for name in design.values}
    return bool(tested & ({"log_size", "centroid_size"} - study.groups.keys()))


def _size_cautions(study: Study, used: Mask) -> list[str]:
    if problem := size_problem(study.specimens, study.sizes, used):
        raise ShapegasError(
            f"sizes cannot be compared, as {problem}: give them one unit and a scale, or put their "
            "sizes in the group table"
        )
    if np.ptp(study.sizes[used]) < ONE_SIZE * study.sizes[used].max():
        raise ShapegasError(
            "the specimens all have one size, as if they had been aligned already: put their real "
            "sizes in the group table"
        )
    return size_cautions(study.specimens, study.sizes, used)


def _describe_groups(found: Comparison, contrasts: Contrasts, permutations: int, seed: int) -> None:
    covariates = " and ".join(contrasts.design.covariates)
    adjusted = covariates and f", after adjusting for {covariates}"
    found.add(
        "disparity",
        contrasts.disparity(),
        f"Disparity is the Procrustes variance{adjusted}.{_in_unit(found.study)}",
    )
    if len(contrasts.names) > MOST_GROUPS_IN_PAIRS:
        found.remarks.append(f"Pairs are tested for at most {MOST_GROUPS_IN_PAIRS} groups.")
        return
    method = (
        f"Each pair of groups was permuted on its own{adjusted}; the adjusted p values control the "
        "false discovery rate (Benjamini and Hochberg, 1995)." + _in_unit(found.study)
    )
    found.add("pairwise", contrasts.pairwise(permutations, seed), method)


def _classify(found: Comparison, design: Design, how: Permuting, corrected: Shapes | None) -> None:
    """A group of one specimen, or one subject, can never be both learned and tested."""
    names, codes = design.groups()
    units = np.arange(len(codes)) if design.subjects is None else design.subjects
    counts = np.bincount([code for code, _ in set(zip(codes.tolist(), units.tolist()))])
    if (counts < 2).any():
        lone = [name for name, count in zip(names, counts) if count < 2]
        unit = "specimen" if design.subjects is None else "subject"
        found.remarks.append(f"Not classified, having only one {unit}: {listed(lone, 5)}.")
    if (counts >= 2).sum() < 2:
        return
    labels, design = np.array(names)[codes[counts[codes] >= 2]], design.only(counts[codes] >= 2)
    study = found.study
    scores = (study.scores if corrected is None else study.model.linear.project(corrected))[
        design.used
    ]
    answers = statistics.cross_validate(scores, labels, design.subjects, how.seed)
    table = confusion(labels, answers["predicted"])
    specimens = np.array(study.names)[design.used]
    found.tables["classified"] = {"specimen": specimens, "group": labels, **answers}
    outcome = (
        f"{np.mean(answers['predicted'] == labels):.0%} of the specimens, "
        f"and {table['correct'].mean():.0%} of a group on average, "
        f"where chance is {1 / len(table['group']):.0%}."
    )
    found.remarks.append(f"Classified correctly: {outcome}")
    folds = min(FOLDS, len(labels if design.subjects is None else set(design.subjects)))
    method = (
        f"Linear discriminant analysis of the {how.shapes}, with a shrunken covariance and equal "
        f"priors and cross-validated in {folds} folds{how.together}, gave the right "
        f"{':'.join(design.factors)} for {outcome}"
    )
    found.add("confusion", table, method)
    separate_groups(found, scores, labels, design, how)
    if corrected is not None:  # `apply` would give it shapes that still have their size
        return
    classifier = with_reach(
        statistics.fit_classifier(scores, labels), study.aligned[design.used], labels
    )
    model = replace(study.model, classifier=classifier)
    found.study = replace(found.study, model=model)

"""What a trained model's accuracy means for its user, in words and as a table."""

from itertools import compress

import numpy as np

from shapegas.arrays import Array, Mask, Table
from shapegas.landmarking.accuracy import Accuracy
from shapegas.results.study import Study
from shapegas.wording import counted, listed

WORTH_MORE = 1.07  # times the error, with fewer examples
STRAY, LEAST_STRAY = 4, 0.04  # times a landmark's usual error, and in radii
MOST_NAMED = 5


def error_table(study: Study) -> Table:
    """For each landmark, in percent of the radius. Empty if no example could be held out."""
    accuracy = study.model.accuracy
    if accuracy is None or not len(accuracy.errors):
        return {}
    return {
        "landmark": np.array(study.model.labels),
        "error, %": 100 * accuracy.errors.mean(axis=0, dtype=float),
        "variation between specimens, %": 100 * accuracy.variation,
    }


def misses_of(study: Study) -> Array:
    """(specimens, landmarks, 2) for the study of the examples, in radii; NaN where not tried."""
    misses, accuracy = np.full(study.landmarks.shape, np.nan), study.model.accuracy
    if accuracy is not None and len(accuracy.errors):
        misses[sorted(np.flatnonzero(study.included), key=study.names.__getitem__)] = (
            accuracy.misses
        )
    return misses


def strays_of(study: Study) -> list[list[str]]:
    """For each example, its landmarks that lie far from where the others would put them."""
    errors = np.linalg.norm(misses_of(study), axis=2)
    tested = np.isfinite(errors).all(axis=1)
    usual = np.median(errors[tested], axis=0) if tested.any() else 0
    far = (errors > np.maximum(STRAY * usual, LEAST_STRAY)) & _is_fixed(study)
    return [list(compress(study.model.labels, own)) for own in far]


def training_remarks(study: Study) -> list[str]:
    accuracy = study.model.accuracy
    assert accuracy is not None
    if not len(accuracy.errors):
        return [
            "One example cannot be tested. Five will give a measured error, and a smaller one: fit "
            "your photos, correct a few, and train again."
        ]
    errors = accuracy.errors.mean(axis=0)
    remarks = [
        f"On examples that were held out, landmarks were off by {errors.mean():.1%} of the "
        f"radius{_lost(accuracy)}; the examples differ by {accuracy.variation.mean():.1%}.",
        _advice(accuracy),
    ]
    if vague := list(
        compress(study.model.labels, (errors > accuracy.variation) & _is_fixed(study))
    ):
        remarks.append(f"The error is larger than the variation at landmark {listed(vague)}.")
    if stray := list(compress(study.names, strays_of(study))):
        remarks.append(f"Points lie far from where the others would put them on {listed(stray)}.")
    if accuracy.network:
        remarks.append("A pretrained network did better on the examples, so fit will use it.")
    return remarks


def fitting_remarks(study: Study) -> list[str]:
    if study.radii is None:
        return ["This model is from an earlier release. Train it again for more exact landmarks."]
    sizes = np.sqrt(study.landmarks.var(axis=1).sum(axis=1))
    shares = study.radii.mean(axis=1) / sizes
    remarks = [
        f"Nine landmarks in ten should lie within {np.median(study.radii):.1f} pixels of their "
        f"true places ({np.median(shares):.1%} of the radius); radius_90 gives it for each."
    ]
    if len(shares) > 1:
        worst = [
            study.names[row] for row in np.argsort(-shares)[: min(MOST_NAMED, len(shares) // 2)]
        ]
        remarks.append(f"Most worth correcting, to train again with: {listed(worst)}.")
    return remarks


def placing_sentences(study: Study) -> str:
    """For the methods section of a study that `fit` made."""
    accuracy, count = study.model.accuracy, study.landmarks.shape[1]
    start = f"On each specimen, the program placed {count} landmarks automatically"
    if accuracy is None:
        return f"{start}, with an appearance model trained on annotated photographs."
    finder = "an active appearance model (Cootes et al., 2001)"
    if accuracy.network:
        finder = f"regression on the features of DINOv2 (Oquab et al., 2024; {accuracy.network})"
    how = (
        f"{start}, having learned them from {counted(accuracy.examples, 'annotated photograph')}: "
        f"first with {finder}, and then by cascaded regression on the pixels around each landmark."
    )
    if not len(accuracy.errors):
        return f"{how} Its error could not be cross-validated with one example."
    return (
        f"{how} In cross-validation on {len(accuracy.errors)} of them, the mean error was "
        f"{accuracy.errors.mean():.1%} of the root-mean-square radius{_lost(accuracy)}."
    )


def _is_fixed(study: Study) -> Mask:
    """Where a semilandmark lies along its curve is of no account."""
    return ~np.isin(np.arange(len(study.model.labels)), study.model.alignment.sliders[:, 1])


def _lost(accuracy: Accuracy) -> str:
    return f", with {accuracy.lost} of {len(accuracy.errors)} lost" if accuracy.lost else ""


def _advice(accuracy: Accuracy) -> str:
    if not accuracy.fewer:
        return "With so few examples, more will almost surely help."
    change = f"with only {accuracy.fewer}, the error was {accuracy.fewer_ratio:.2f} times as large"
    if accuracy.fewer_ratio > WORTH_MORE:
        return f"More examples should help: {change}."
    return f"More examples like these will help little: {change}."

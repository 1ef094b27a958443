"""Linear discriminant analysis, with a shrunken covariance so that many modes do no harm."""

from dataclasses import dataclass, replace

import numpy as np

from shapegas.arrays import Array, Mask, Shapes, Table
from shapegas.statistics.design import group_means
from shapegas.wording import natural_order

FOLDS = 10
REACH = 1.5  # times as far as the furthest known specimens lie from their groups


@dataclass(frozen=True, eq=False)
class Classifier:
    """The evidence for each of the `classes` is `scores @ weights + offsets`.

    A shape that is further than `reach` from all their `means`, in Procrustes distance, is of none.
    """

    classes: Array
    weights: Array
    offsets: Array
    means: Array | None = None
    reach: float = 0.0


def fit_classifier(scores: Array, labels: Array) -> Classifier:
    """Every group is taken to be equally likely, however many of it were collected."""
    classes, codes = np.unique(labels, return_inverse=True)
    means = group_means(scores, codes)
    weights = np.linalg.solve(within_groups(scores, codes), means.T)
    return Classifier(classes, weights, -(means * weights.T).sum(axis=1) / 2)


def within_groups(scores: Array, codes: Array) -> Array:
    """The pooled covariance, shrunken so that it can be inverted."""
    means = group_means(scores, codes)
    covariance = _shrunken_covariance(scores - means[codes], len(scores) - len(means))
    return covariance + (1e-10 * scores.var(axis=0).mean() + 1e-30) * np.eye(len(covariance))


def with_reach(classifier: Classifier, aligned: Shapes, labels: Array) -> Classifier:
    """By how far each shape lies from the mean of the rest of its group."""
    codes = np.unique(labels, return_inverse=True)[1]
    rows, counts = aligned.reshape(len(aligned), -1), np.bincount(codes)[codes]
    means = group_means(rows, codes)
    distances = np.linalg.norm(rows - means[codes], axis=1) * counts / (counts - 1)
    return replace(classifier, means=means, reach=float(REACH * np.quantile(distances, 0.99)))


def is_of_no_group(classifier: Classifier, aligned: Shapes) -> Mask:
    if classifier.means is None:
        return np.zeros(len(aligned), bool)
    rows = aligned.reshape(len(aligned), -1)
    nearest = np.min([np.linalg.norm(rows - mean, axis=1) for mean in classifier.means], axis=0)
    return nearest > classifier.reach


def classify(classifier: Classifier, scores: Array) -> Table:
    """The likeliest group of each row of scores, and its probability among the known groups."""
    evidence = scores @ classifier.weights + classifier.offsets
    odds = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    predicted = classifier.classes[evidence.argmax(axis=1)]
    return {"predicted": predicted, "predicted_probability": 1 / odds.sum(axis=1)}


def cross_validate(
    scores: Array, labels: Array, subjects: Array | None = None, seed: int = 0
) -> Table:
    """As `classify`, each specimen by a classifier that saw neither it nor its subject."""
    folds = folds_of(labels, np.arange(len(labels)) if subjects is None else subjects, seed)
    answers = {"predicted": np.empty_like(labels), "predicted_probability": np.empty(len(labels))}
    for held in (folds == fold for fold in np.unique(folds)):
        classifier = fit_classifier(scores[~held], labels[~held])
        for name, column in classify(classifier, scores[held]).items():
            answers[name][held] = column
    return answers


def confusion(labels: Array, predicted: Array) -> Table:
    """A row for each true group, and a column for each predicted one."""
    classes, codes = np.unique(labels, return_inverse=True)
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (codes, np.searchsorted(classes, predicted)), 1)
    order = sorted(range(len(classes)), key=lambda n: natural_order(str(classes[n])))
    classes, counts = classes[order], counts[np.ix_(order, order)]
    columns = {f"as {name}": column for name, column in zip(classes, counts.T)}
    return {"group": classes, "correct": counts.diagonal() / counts.sum(axis=1), **columns}


def folds_of(labels: Array, subjects: Array, seed: int) -> Array:
    """Subjects are dealt out group by group, so that every fold is like the whole."""
    _, firsts, members = np.unique(subjects, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(firsts)), labels[firsts]))
    return (np.argsort(order) % FOLDS)[members]


def _shrunken_covariance(residuals: Array, freedom: int) -> Array:
    """Oracle approximating shrinkage, which needs no tuning and so no look at held-out shapes."""
    freedom, size = max(freedom, 1), residuals.shape[1]
    covariance = residuals.T @ residuals / freedom
    trace, squares = np.trace(covariance), np.square(covariance).sum()
    excess = (freedom + 1) * (squares - trace**2 / size)
    shrinkage = min(1, (squares + trace**2) / excess) if excess > 0 else 1
    return (1 - shrinkage) * covariance + shrinkage * trace / size * np.eye(size)

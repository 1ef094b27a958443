"""shapegas as a step in a scikit-learn pipeline."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import InputTags, Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from shapegas.arrays import Array
from shapegas.commands.apply import apply
from shapegas.commands.build import build
from shapegas.errors import ShapegasError
from shapegas.results.study import Study


class ShapeScores(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """From shapes to their scores on the kept modes, learned from the training shapes alone.

    X has an item for each specimen, of any kind that `build` takes: a list of outlines, pictures,
    surfaces or paths, or a (specimens, landmarks, dimensions) array.

    Parameters
    ----------
    landmarks, method, model, variance, modes
        As for `build`. Give a `variance` or `modes`, not both.
    seed : int, RandomState or None, default 0
        With None, each fit draws its own.
    jobs : int or None, default None
        How many cores to use: None is one, and -1 is all.
    options : dict, optional
        Any other options of `build`.

    Attributes
    ----------
    model_ : Model
    """

    def __init__(
        self,
        landmarks: int | None = None,
        method: str = "elastic",
        model: str = "linear",
        variance: float | None = None,
        modes: int | None = None,
        seed: Any = 0,
        jobs: int | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.landmarks, self.method, self.model = landmarks, method, model
        self.variance, self.modes, self.seed = variance, modes, seed
        self.jobs, self.options = jobs, options

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the template and the model. `y` is ignored."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Learn them, and give the (specimens, modes) scores."""
        settings = self.get_params(deep=False)
        others = settings.pop("options") or {}
        if both := settings.keys() & others.keys():
            raise ShapegasError(f"give {min(both)} to ShapeScores itself, and not in its options")
        if not isinstance(self.seed, Integral):
            settings["seed"] = int(check_random_state(self.seed).randint(2**31))
        study = build(_inputs(X), **settings | others | {"jobs": self._cores})
        study.require_trusted()
        self.model_, self._n_features_out = study.model, len(study.model.shape.deviations)
        return _scores(study, len(X))

    def transform(self, X: Any) -> Array:
        """The (specimens, modes) scores of new shapes."""
        check_is_fitted(self)
        return _scores(apply(self.model_, _inputs(X), jobs=self._cores), len(X))

    def inverse_transform(self, X: Array) -> Array:
        """The (specimens, landmarks, dimensions) aligned shapes at these scores."""
        check_is_fitted(self)
        return self.model_.shape.reconstruct(np.asarray(X))

    @property
    def _cores(self) -> int:
        return effective_n_jobs(self.jobs)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags(
            one_d_array=True, two_d_array=False, three_d_array=True, string=True, allow_nan=True
        )
        tags.non_deterministic = self.seed is None
        return tags


def _inputs(X: Any) -> Any:
    """Items by their number, so that a path which is given twice still gives two rows."""
    if isinstance(X, np.ndarray) and X.ndim == 3 and X.shape[2] <= 3:
        return X
    if hasattr(X, "columns") and X.shape[1] != 1:
        raise ShapegasError("a data frame must have one column, with a shape or a path in each row")
    items = X.iloc[:, 0] if hasattr(X, "columns") else X.values() if isinstance(X, dict) else X
    return {str(number): item for number, item in enumerate(items)}


def _scores(study: Study, count: int) -> Array:
    """A pipeline needs a row for every item, so here a skipped one is an error."""
    if study.skipped:
        raise ShapegasError(study.skipped[0].describe())
    if len(study.aligned) != count:
        raise ShapegasError(f"{count} items held {len(study.aligned)} specimens, not one each")
    return study.model.shape.project(study.aligned)

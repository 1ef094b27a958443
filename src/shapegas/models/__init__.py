"""Models of how aligned shapes vary. A new one is a module and a row of the table."""

from collections.abc import Callable

from shapegas.arrays import Shapes
from shapegas.errors import require_choice
from shapegas.models.base import ShapeModel
from shapegas.models.linear import LinearModel, Sums, fit_linear, principal_components
from shapegas.models.mixture import MixtureModel, fit_mixture
from shapegas.models.neural import NeuralModel, fit_neural
from shapegas.models.patterns import advice
from shapegas.models.polar import PolarModel, fit_polar
from shapegas.models.polynomial import PolynomialModel, fit_polynomial
from shapegas.options import ModelOptions

__all__ = [
    "MODELS",
    "LinearModel",
    "ShapeModel",
    "Sums",
    "advice",
    "fit_linear",
    "fit_model",
    "principal_components",
]

_Fit = Callable[[Shapes, LinearModel, ModelOptions, int], ShapeModel]
MODELS: dict[str, tuple[type[ShapeModel], _Fit]] = {
    "linear": (LinearModel, lambda aligned, linear, options, seed: linear.kept(options)),
    "mixture": (MixtureModel, fit_mixture),
    "polar": (PolarModel, fit_polar),
    "polynomial": (PolynomialModel, fit_polynomial),
    "neural": (NeuralModel, fit_neural),
}


def fit_model(
    aligned: Shapes, linear: LinearModel, options: ModelOptions, seed: int = 0
) -> ShapeModel:
    """The model that `modelling` names. `linear` is that of the same shapes, with all its modes."""
    require_choice("model", options.model, MODELS)
    if not len(linear.modes):
        return linear
    _, fit = MODELS[options.model]
    return fit(aligned, linear, options, seed)

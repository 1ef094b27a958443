"""The shapes that groups and covariates predict, by a regression on the columns that are named."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.commands.compare.groups import columns_of_study, require_sizes
from shapegas.commands.filed_edits import load_current
from shapegas.commands.reading import with_groups
from shapegas.errors import ShapegasError
from shapegas.formats.common.text import to_number
from shapegas.results import store
from shapegas.results.sizes import size_problem
from shapegas.results.study import Study
from shapegas.statistics.columns import MOST_CODES, as_labels, find_column
from shapegas.statistics.design import make_design
from shapegas.wording import listed

BEYOND = 0.5  # of a covariate's range: how far past its ends a prediction may go


class Prediction(NamedTuple):
    """An aligned shape, and its size over the usual one."""

    name: str
    shape: Points
    growth: float


def predictions(source: Any, at: Any, groups: Any) -> list[Prediction]:
    if isinstance(source, str | Path) and Path(source).is_file():
        source = Path(source).parent if Path(source).name == store.MODEL_FILE else None
    if not isinstance(source, str | Path | Study):
        raise ShapegasError("--at needs the specimens too: give the folder of results")
    study = with_groups(load_current(source), groups)
    return [
        _predicted(study, _settings(one)) for one in ([at] if isinstance(at, str | Mapping) else at)
    ]


def _settings(given: str | Mapping[str, Any]) -> dict[str, str]:
    if isinstance(given, Mapping):
        return {name: str(value) for name, value in given.items()}
    pairs = [[side.strip() for side in word.split("=")] for word in given.split(",")]
    if any(len(pair) != 2 or not all(pair) for pair in pairs) or len(dict(pairs)) < len(pairs):
        raise ShapegasError(f"--at takes each column once, as in 'sex=F,age=60', and not {given!r}")
    return dict(pairs)


def _predicted(study: Study, settings: dict[str, str]) -> Prediction:
    table, values, terms = columns_of_study(study), {}, []
    for typed, value in settings.items():
        function, _, inner = typed.removesuffix(")").partition("(")
        is_wrapped = function in ("factor", "number") and typed not in table
        name = find_column(inner if is_wrapped else typed, table)
        values[name] = value
        terms.append(f"{function if is_wrapped else _reading(name, table[name], value)}(`{name}`)")
    design = make_design("+".join(terms), table, None, study.included)
    require_sizes(study, design)
    columns, wanted = [np.ones((design.used.sum(), 1))], [np.ones(1)]
    for name, value in values.items():
        own, row = _encoded(name, design.values[name], value)
        columns, wanted = [*columns, own], [*wanted, row]
    matrix, row = np.hstack(columns), np.concatenate(wanted)
    weights = row @ np.linalg.pinv(matrix, 1e-10)
    name = ",".join(f"{column}={value}" for column, value in values.items())
    if not np.allclose(weights @ matrix, row, atol=1e-6):
        raise ShapegasError(f"the columns of {name} go together, so their effects cannot be parted")
    growth = np.exp(weights @ np.log(study.sizes[design.used])) / (study.model.size or 1)
    has_sizes = study.model.size and not size_problem(study.specimens, study.sizes, design.used)
    shape = np.tensordot(weights, study.aligned[design.used], axes=1)
    return Prediction(name, shape, float(growth) if has_sizes else 1.0)


def _reading(name: str, cells: Any, value: str) -> str:
    """A few whole numbers that repeat could be either codes or measurements."""
    labels = [label for label in as_labels(cells).tolist() if label]
    numbers = {to_number(label) for label in labels}
    if None in numbers:
        return ""
    are_codes = all(n is not None and n % 1 == 0 for n in numbers) and to_number(value) in numbers
    if are_codes and 2 < len(numbers) <= min(MOST_CODES, len(labels) // 2):
        raise ShapegasError(
            f"column {name!r} has {len(numbers)} whole numbers that repeat: write factor({name})="
            f"{value} if they are group codes, or number({name})={value} if they are measured"
        )
    return "number"


def _encoded(name: str, values: Array, wanted: str) -> tuple[Array, Array]:
    """The design's columns for it, and the row that stands for the wanted value."""
    if values.dtype.kind == "U":
        levels = np.unique(values)
        row = levels == wanted if wanted in levels else np.char.lower(levels) == wanted.lower()
        if row.sum() != 1:
            raise ShapegasError(f"{name} has no group {wanted!r}; it has {listed(levels.tolist())}")
        return (values[:, None] == levels).astype(float), row.astype(float)
    number, low, span = to_number(wanted), values.min(), np.ptp(values)
    if number is None or not -BEYOND * span <= number - low <= (1 + BEYOND) * span:
        raise ShapegasError(
            f"{name} runs from {low:g} to {low + span:g} in the specimens, so they cannot predict "
            f"a shape at {wanted}"
        )
    return (values[:, None] - low) / (span or 1), np.array([(number - low) / (span or 1)])

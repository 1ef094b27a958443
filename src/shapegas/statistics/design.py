"""From a formula and a table to the columns of a linear model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.errors import ShapegasError
from shapegas.statistics.columns import as_labels, find_column, interpret, is_given
from shapegas.statistics.formula import Variable, parse_formula
from shapegas.wording import natural_order

MOST_COLUMNS = 3000
_DEPENDENT = 1e-10  # small enough for dates and times, which vary little for their size


@dataclass(frozen=True, eq=False)
class Design:
    """`values` hold text for groups and floats for measurements, for the `used` specimens only."""

    terms: list[tuple[str, ...]]
    values: dict[str, Array]
    used: Mask
    subjects: Array | None = None
    remarks: tuple[str, ...] = ()

    @property
    def factors(self) -> list[str]:
        return [name for name, values in self.values.items() if values.dtype.kind == "U"]

    @property
    def covariates(self) -> list[str]:
        return [name for name in self.values if name not in self.factors]

    def groups(self, factors: Iterable[str] | None = None) -> tuple[list[str], Array]:
        """The combinations of the factors that occur, and the number of each specimen's."""
        columns = [
            self.values[name].tolist()
            for name in self.factors
            if factors is None or name in factors
        ]
        cells = list(zip(*columns)) if columns else [()] * int(self.used.sum())
        ordered = sorted(set(cells), key=lambda cell: list(map(natural_order, cell)))
        numbers = {cell: number for number, cell in enumerate(ordered)}
        return [":".join(cell) for cell in numbers], np.array([numbers[cell] for cell in cells])

    def columns(self, term: Sequence[str]) -> Array:
        """One for each group of the term's factors, times its measurements."""
        names, codes = self.groups(term)
        if len(names) > MOST_COLUMNS:
            raise ShapegasError(
                f"{':'.join(term)} has {len(names):,} groups, and the limit is {MOST_COLUMNS:,}"
            )
        measured = np.prod([self.values[name] for name in term if name in self.covariates], axis=0)
        return (codes == np.arange(len(names))[:, None]).T * np.reshape(measured, (-1, 1))

    def contrasts(self, term: Sequence[str]) -> Array:
        """Its columns with groups that sum to zero, and measurements taken from their means."""
        columns, terms = np.ones((self.used.sum(), 1)), [set(one) for one in ((), *self.terms)]
        for name in term:
            own = self.columns([name])
            if name in self.covariates:
                own = own - own.mean()
            elif set(term) - {name} in terms:  # or else the rest of the term is nested in it
                own = own[:, :-1] - own[:, -1:]
            columns = (columns[:, :, None] * own[:, None]).reshape(len(own), -1)
        return columns

    def only(self, rows: Mask) -> "Design":
        used = self.used.copy()
        used[self.used] = rows
        values = {name: column[rows] for name, column in self.values.items()}
        subjects = None if self.subjects is None else self.subjects[rows]
        return replace(self, values=values, used=used, subjects=subjects)


def make_design(
    formula: str,
    table: Mapping[str, Sequence[object] | Array],
    subject: str | None = None,
    included: Mask | None = None,
) -> Design:
    """Specimens with an empty cell in a column that is needed are left out, with a remark."""
    find = partial(find_column, columns=table)
    terms = [(Variable(formula),)] if formula in table else parse_formula(formula, find)
    variables = dict.fromkeys(variable for term in terms for variable in term)
    if len({variable.name for variable in variables}) < len(variables):
        raise ShapegasError(f"the formula {formula!r} reads one column in two ways")
    values, remarks = {}, []
    for variable in variables:
        values[variable.name], said = interpret(variable, table[variable.column])
        remarks += said
    subjects = None if subject is None else as_labels(table[find(subject)])
    everyone = np.ones(len(next(iter(table.values()))), bool)
    used = everyone.copy() if included is None else included.copy()
    for name, column in [*values.items(), *([] if subjects is None else [(subject, subjects)])]:
        if blank := (used & ~is_given(column)).sum():
            remarks.append(f"Left out, having no {name}: {blank} of the specimens.")
        used &= is_given(column)
        if not used.any():
            raise ShapegasError(f"no specimen is left that has a value for {name}")
    names = [tuple(variable.name for variable in term) for term in terms]
    return Design(names, values, everyone, subjects, tuple(remarks)).only(used)


def sequential_bases(blocks: Sequence[Array]) -> list[Array]:
    """For each block, orthonormal columns for what it adds to a constant and the earlier blocks."""
    spanned = np.full((len(blocks[0]), 1), len(blocks[0]) ** -0.5)
    bases = []
    for block in blocks:
        new = block / np.maximum(np.linalg.norm(block, axis=0), np.finfo(float).tiny)
        for _ in range(2):  # the second pass removes the rounding errors of the first
            new = new - spanned @ (spanned.T @ new)
        vectors, lengths, _ = np.linalg.svd(new, full_matrices=False)
        bases.append(vectors[:, lengths > _DEPENDENT])
        spanned = np.hstack([spanned, bases[-1]])
    return bases


def group_means(values: Array, codes: Array) -> Array:
    """A row for each of the codes 0, 1, 2..., which must all occur."""
    counts = np.bincount(codes)
    sums = np.add.reduceat(values[np.argsort(codes, kind="stable")], counts.cumsum() - counts)
    return (sums.T / counts).T

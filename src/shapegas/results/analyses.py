"""What a study keeps of `compare`: short tables, what to draw of them, and how they were asked."""

from dataclasses import dataclass, field

import numpy as np

from shapegas.arrays import Array, Table


@dataclass(frozen=True, eq=False)
class Chart:
    """`points` and `paths` each have a group, by which they are coloured; "" is grey.

    Points may have `names`. Where there are `rows`, y counts them. `shuffled` are the values of a
    permutation test, drawn as bars, with the observed one first.
    """

    x: str
    y: str
    points: Array = field(default_factory=lambda: np.empty((0, 2)))
    groups: tuple[str, ...] = ()
    paths: tuple[Array, ...] = ()
    path_groups: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()
    shuffled: Array | None = None
    equal: bool = False


@dataclass(frozen=True, eq=False)
class Analysis:
    """A short table, how it was made, what its reader should know, and what was asked."""

    table: Table
    method: str
    cautions: tuple[str, ...] = ()
    chart: Chart | None = None
    question: str = ""


@dataclass(frozen=True, eq=False)
class Question:
    """One run of `compare`: the options that repeat it, and the columns that were groups.

    Its `analyses` are those that later questions have displaced from `Study.analyses`.
    """

    title: str
    words: tuple[str, ...] = ()
    factors: tuple[str, ...] = ()
    analyses: dict[str, Analysis] = field(default_factory=dict)

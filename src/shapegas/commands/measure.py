"""`measure`: lengths and angles between named points, for every specimen."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from shapegas.arrays import Array, Shapes
from shapegas.commands.filed_edits import load_current
from shapegas.commands.reading import GivenPoints, Place, is_results, with_their_origins
from shapegas.commands.transfer import transfer
from shapegas.commands.writing import check_apart
from shapegas.errors import ShapegasError
from shapegas.formats import read_named_points, write_table
from shapegas.options import documented, words_of
from shapegas.results.sizes import size_unit
from shapegas.results.study import Study
from shapegas.runtime.publish import check_free, publishing
from shapegas.specimen import Specimen, specimens_among
from shapegas.wording import listed

if TYPE_CHECKING:
    import pandas as pd

MOST_IN_PAIRS = 40  # points, between all of which lengths are measured unasked


@documented
def measure(
    points: Place | Study | GivenPoints,
    named: GivenPoints | None = None,
    out: Place | None = None,
    *,
    length: Any = None,
    angle: Any = None,
    overwrite: bool = False,
) -> "pd.DataFrame":
    """Lengths, with each specimen's scale, and angles in degrees. By default, every length.

    Parameters
    ----------
    points : path, Study or dict
        Results, a landmark file, or ``{specimen: {label: point}}``.
    named : path or dict, optional
        Points named on a few specimens of the results, which `transfer` first carries to all.
    out : path, optional
        A CSV file to write.
    {options}

    Returns
    -------
    pandas.DataFrame
        A row for each specimen. `estimated` names the measurements that rest on an estimated point.
    """
    import pandas as pd

    check_apart(points, out)
    if out is not None:
        if Path(out).suffix.lower() != ".csv":
            raise ShapegasError(f"{out}: the name must end in .csv")
        check_free(Path(out).parent, [Path(out).name], overwrite, [points, named])
    specimens, labels, shapes, estimated = _named_points(points, named)
    wanted = _wanted(words_of(length), labels, (2,)) | _wanted(words_of(angle), labels, (3, 4))
    if len(wanted) < len(words_of(length) + words_of(angle)):
        raise ShapegasError("two measurements have the same name")
    wanted = wanted or _every_length(labels)
    scales = np.array([one.scale or 1.0 for one in specimens])
    table: dict[str, Any] = {"specimen": [one.name for one in specimens]}
    table |= {
        name: _measured(shapes[:, ends] * scales[:, None, None]) for name, ends in wanted.items()
    }
    table["unit"] = list(map(size_unit, specimens))
    table["status"] = ["check" if one.doubts else "ok" for one in specimens]
    if estimated.any():
        table["estimated"] = [
            "; ".join(n for n, ends in wanted.items() if row[ends].any()) for row in estimated
        ]
    if out is not None:
        with publishing(Path(out).parent, overwrite, inputs=[points, named]) as folder:
            write_table(folder / Path(out).name, table)
    return pd.DataFrame(table)


def _named_points(points: Any, named: Any) -> tuple[list[Specimen], Sequence[str], Shapes, Array]:
    if isinstance(points, Study) or (isinstance(points, str | Path) and is_results(Path(points))):
        study = load_current(points)
        study.require_trusted()
        if named is None:
            return (
                study.with_points(study.landmark_set),
                study.model.labels,
                study.landmarks,
                study.estimated,
            )
        carried = transfer(study, named)
        gaps = (
            np.linalg.norm(s[:, None] - own, axis=2)
            for s, own in zip(carried.points, study.landmarks)
        )
        estimated = np.array([row[gap.argmin(axis=1)] for row, gap in zip(study.estimated, gaps)])
        specimens = replace(study, doubts=carried.doubts).with_points(carried)
        return specimens, carried.labels, carried.points, estimated
    if named is not None:
        raise ShapegasError("--from needs a folder of results, along which to carry the points")
    specimens = specimens_among(with_their_origins([*read_named_points(points)]))
    labels = list(dict.fromkeys(label for one in specimens for label in one.labels))
    if len(dimensions := {np.asarray(one.landmarks).shape[1] for one in specimens}) > 1:
        raise ShapegasError("some of the specimens are 2D, and some 3D")
    absent, own = np.full(dimensions.pop(), np.nan), [one.named_points for one in specimens]
    shapes = np.array([[one.get(label, absent) for label in labels] for one in own])
    return specimens, labels, shapes, np.zeros(shapes.shape[:2], bool)


def _wanted(
    words: Sequence[str], labels: Sequence[str], counts: Sequence[int]
) -> dict[str, list[int]]:
    wanted = {}
    for word in words:
        name, _, typed = word.rpartition("=")
        ends = [end.strip() for end in typed.split(",")]
        if len(ends) not in counts:
            raise ShapegasError(f"{word!r}: a length takes 2 points, and an angle 3 or 4")
        if unknown := [end for end in ends if end not in labels]:
            raise ShapegasError(f"no point is named {unknown[0]!r}; there are {listed(labels, 20)}")
        if name.strip() in ("specimen", "unit", "status", "estimated"):
            raise ShapegasError(f"the table has a column {name} already: choose another name")
        wanted[name.strip() or "-".join(ends)] = [labels.index(end) for end in ends]
    return wanted


def _every_length(labels: Sequence[str]) -> dict[str, list[int]]:
    """Between those that have names; or between all, if they are few."""
    rows = range(len(labels))
    named = [
        n for n in rows if len(labels) <= MOST_IN_PAIRS or not labels[n].split("-")[-1].isdecimal()
    ]
    if not 2 <= len(named) <= MOST_IN_PAIRS:
        raise ShapegasError(
            "say what to measure with --length or --angle, or name points with --from"
        )
    return {f"{labels[a]}-{labels[b]}": [a, b] for a, b in combinations(named, 2)}


def _measured(ends: Shapes) -> Array:
    if ends.shape[1] == 2:
        return np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    lines = np.diff(ends[:, [[1, 0], [1, 2]] if ends.shape[1] == 3 else [[0, 1], [2, 3]]], axis=2)[
        :, :, 0
    ]
    with np.errstate(invalid="ignore"):
        first, second = (lines / np.linalg.norm(lines, axis=2, keepdims=True)).swapaxes(0, 1)
    apart, together = (np.linalg.norm(first + sign * second, axis=1) for sign in (-1, 1))
    return np.degrees(2 * np.arctan2(apart, together))

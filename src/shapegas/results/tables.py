"""The tables of a study, as columns."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from shapegas.alignment.poses import relative_poses
from shapegas.arrays import Array, Mask
from shapegas.errors import ShapegasError, require_choice
from shapegas.formats.tables.marks import marks_of
from shapegas.results.decisions import rotations_of, turning_angles
from shapegas.results.sizes import size_unit
from shapegas.results.study import Study
from shapegas.specimen import Skipped
from shapegas.wording import counted

Columns = dict[str, Sequence[Any] | Array]

_VALUES_AT_ONCE = 1 << 21


def columns_of(study: Study, table: str) -> Columns:
    require_choice("table", table, _ALL)
    return _ALL[table](study)(slice(None))


def blocks_of(study: Study, table: str) -> Iterator[Columns]:
    """The table a few specimens at a time, so that writing it takes little memory."""
    count = len(study.landmarks)
    step = 1 + _VALUES_AT_ONCE // study.landmarks[0].size if table in _LONG else count
    block = _ALL[table](study)
    for first in range(0, count, step):
        yield block(slice(first, first + step))


def _landmarks(study: Study) -> Callable[[slice], Columns]:
    points, count = study.landmark_set, study.landmarks.shape[1]
    marks = marks_of(study.specimens, study.mirrored, study.included, study.doubts)
    any_estimated = study.estimated.any()
    places = 5 - int(np.log10(np.ptp(study.landmarks[0], axis=0).max()) + 1)

    def block(rows: slice) -> Columns:
        columns: Columns = {**points.table(rows)}
        if any_estimated:
            columns["estimated"] = study.estimated[rows].ravel()
        if study.radii is not None:
            columns["radius_90"] = study.radii[rows].ravel().round(places)
        return columns | {heading: values[rows].repeat(count) for heading, values in marks.items()}

    return block


def _specimens(study: Study) -> Callable[[slice], Columns]:
    names = ["status", "note", "centroid_size", "mirrored", "quality", "unit", "in_model"]
    names += ["scale", "frame", "turned", "trimmed"]
    found = iter(range(len(study.landmarks)))
    excluded, kept = set(study.edits.excluded), set(study.edits.kept)
    angles = turning_angles(rotations_of(study)).round(1)
    records: list[tuple[Any, ...]] = []
    for entry in study.inputs:
        if isinstance(entry, Skipped):
            records.append(("skipped", entry.reason, *[None] * 4, False, *[None] * 4))
            continue
        row = next(found)
        notes = [study.doubts[row], *entry.notes, _estimates(study, study.estimated[row])]
        if entry.name in excluded:
            notes.append("excluded from the model")
        elif study.doubts[row] and (study.edits.keep_all or entry.name in kept):
            notes.append("kept on request")
        records.append(
            (
                "check" if study.doubts[row] else "ok",
                "; ".join(filter(None, notes)),
                float(study.sizes[row]),
                bool(study.mirrored[row]),
                round(float(study.quality[row]), 4),
                size_unit(entry),
                bool(study.included[row]),
                entry.scale,
                entry.frame.value,
                float(angles[row]),
                round(float(study.trimmed[row]), 4),
            )
        )
    return lambda rows: {
        "specimen": [entry.name for entry in study.inputs],
        "source": [entry.source for entry in study.inputs],
        **dict(zip(names, map(list, zip(*records)))),
    }


def _scores(study: Study) -> Callable[[slice], Columns]:
    names, shape = study.names, study.model.shape

    def block(rows: slice) -> Columns:
        scores = enumerate(study.scores[rows].T, start=1)
        columns: Columns = {"specimen": names[rows], **{f"PC{n}": column for n, column in scores}}
        if shape.name not in ("linear", "mixture"):
            own = enumerate(shape.project(study.aligned[rows]).T, start=1)
            columns |= {f"{shape.name}{n}": column for n, column in own}
        for name, values in study.groups.items():
            columns[f"{name} (group)" if name in columns else name] = values[rows]
        return columns

    return block


def _modes(study: Study) -> Callable[[slice], Columns]:
    linear = study.model.linear
    numbers = np.arange(1, len(linear.variances) + 1)
    columns: Columns = {"mode": numbers, "variance": linear.variances, "share": linear.shares}
    if study.model.alignment.keeps_size:
        columns["rms_move"] = linear.deviations / np.sqrt(len(linear.mean))
        columns["unit"] = [study.model.unit] * len(numbers)
    return lambda rows: columns


def _poses(study: Study) -> Callable[[slice], Columns]:
    """How each part lies against the first: a turn in degrees, and a shift."""
    from scipy.spatial.transform import Rotation

    layout, alignment = study.model.layout, study.model.alignment
    if not layout.bodies.any():
        raise ShapegasError("there are no poses, as the specimens are in one piece")
    posture = alignment.reference if alignment.posture is None else alignment.posture
    turns, shifts = (
        one[:, 1:] for one in relative_poses(study.real_shapes, posture, layout.bodies)
    )
    parts = np.array(layout.parts, object)[np.unique(layout.bodies, return_index=True)[1][1:]]
    columns: Columns = {"specimen": np.repeat(np.array(study.names, object), len(parts))}
    columns["part"], turns = np.tile(parts, len(turns)), np.concatenate(turns)
    columns["turn"] = turning_angles(turns)
    if turns.shape[-1] == 3:
        about = Rotation.from_matrix(turns.swapaxes(1, 2)).as_rotvec(degrees=True)
        columns |= {f"turn_{axis}": column for axis, column in zip("xyz", about.T)}
    columns |= {f"shift_{axis}": column for axis, column in zip("xyz", np.concatenate(shifts).T)}
    return lambda rows: columns


def _estimates(study: Study, estimated: Mask) -> str:
    if not estimated.any():
        return ""
    labels = [study.model.labels[index] for index in np.flatnonzero(estimated)]
    if study.model.kind in ("outlines", "surfaces", "parts"):
        return f"{counted(len(labels), 'landmark')} estimated"
    return f"missing, and estimated: landmark {', '.join(labels)}"


TABLES = {"landmarks": _landmarks, "specimens": _specimens, "scores": _scores, "modes": _modes}
_ALL = TABLES | {"poses": _poses}
_LONG = ("landmarks", "scores")

"""What the page's script is given, within a fixed size however many the specimens."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, is_dataclass, replace
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup
from PIL import Image

from shapegas.arrays import Array, Shapes
from shapegas.formats import in_frame
from shapegas.report import palette
from shapegas.report.colouring import Colouring
from shapegas.report.drawing import Drawing, Mark
from shapegas.report.portraits import for_the_explorer
from shapegas.report.shape_drawings import evenly
from shapegas.report.style import Style, own_upward, poses
from shapegas.report.thumbnails import data_url
from shapegas.results.study import Study
from shapegas.specimen import Frame, Ruler, Specimen

MOST_SPECIMENS = 10_000
MOST_COORDINATES = 2_900_000
MOST_PRECISE = 100_000  # up to this many coordinates take 32 bits each, and more take 16
MOST_MODES = 60
MOST_SCORES = 120_000  # also the most numbers in the modes
DIGITS = 5


@dataclass(frozen=True, eq=False)
class Selection:
    """The `rows` of the study that the page holds, worst first. Unless that is all of them, the
    `worst` are followed by an even sample of the rest."""

    rows: Array
    worst: int
    by_match: bool  # or else by distance from the mean, for landmarks that were given
    ranks: Array  # the match or the distance of each


def select(study: Study) -> Selection:
    count, by_match = len(study.landmarks), study.model.kind != "landmarks"
    distances = np.sqrt(np.einsum("ij,ij->i", study.scores, study.scores))
    trusted = np.array([not doubt for doubt in study.doubts])
    order = np.lexsort((-distances, study.quality, study.included | trusted, trusted))
    room = min(MOST_SPECIMENS, MOST_COORDINATES // study.landmarks[0].size)
    worst = count if count <= room else room // 10
    rows = np.concatenate([order[:worst], order[worst:][evenly(count - worst, room - worst)]])
    return Selection(rows, worst, by_match, (study.quality if by_match else distances)[rows])


def payload(
    study: Study,
    selection: Selection,
    style: Style,
    colourings: Sequence[Colouring],
    plates: Sequence[Sequence[Drawing]],
    photos: dict[int, Mark],
) -> Markup:
    linear, rows = study.model.linear, selection.rows
    count = np.clip(MOST_SCORES // max(len(rows), linear.mean.size), 6, MOST_MODES)
    linear = linear.truncate(count=int(count))
    scores = study.scores[rows, : len(linear.modes)] / linear.deviations
    content = {
        "shapeStyle": style,
        "palette": {
            name: getattr(palette, name.upper()) for name in ("ink", "grey", "faint", "wash")
        },
        "model": {
            "labels": study.model.labels,
            "mean": linear.mean.round(7).tolist(),
            "modes": (linear.modes * linear.deviations[:, None, None]).round(7).tolist(),
            "deviations": linear.deviations.tolist(),
            "shares": linear.shares,
        },
        "specimens": _specimens(study, selection) | {"scores": scores.round(3), "photos": photos},
        "colourings": [replace(by, codes=by.codes[rows], numbers=None) for by in colourings],
        "plates": plates,
        "portrait": for_the_explorer(study, linear),
    }
    return htmlsafe_json_dumps(content, default=_plain, separators=(",", ":"), allow_nan=False)


def _specimens(study: Study, selection: Selection) -> dict[str, Any]:
    rows, everyone = selection.rows, study.specimens
    shown, landmarks = [everyone[row] for row in rows], study.landmarks[rows]
    doubts = [study.doubts[row] for row in rows]
    notes = ["; ".join(filter(None, (doubt, *one.notes))) for doubt, one in zip(doubts, shown)]
    codes = {note: code for code, note in enumerate(dict.fromkeys(notes))}
    estimated = study.estimated[rows]
    return {
        **_packed(landmarks),
        "names": [specimen.name for specimen in shown],
        "matches": [
            f"{rank:.2f}" if selection.by_match else f"{rank:.3f}" for rank in selection.ranks
        ],
        "notes": list(codes),
        "noteCodes": [codes[note] for note in notes],
        "doubts": [int(bool(doubt)) for doubt in doubts],
        "mirrored": study.mirrored[rows].astype(int),
        "included": study.included[rows].astype(int),
        "corrected": [int(one.name in study.edits.points) for one in shown],
        "estimated": {int(n): _stretches(estimated[n]) for n in np.flatnonzero(estimated.any(1))},
        "rulers": {n: _ruler_ends(one, one.ruler) for n, one in enumerate(shown) if one.ruler},
        "upward": [own_upward(specimen) for specimen in shown],
        "poses": poses(landmarks, study.aligned[rows]) if landmarks.shape[2] == 3 else None,
    }


def _ruler_ends(specimen: Specimen, ruler: Ruler) -> Array | None:
    ends = replace(specimen, landmarks=ruler.ends, frame=Frame.Y_DOWN)
    return in_frame(ends, specimen.frame).landmarks


def _packed(landmarks: Shapes) -> dict[str, Any]:
    """Each specimen as whole steps from the corner of its box."""
    bits = 32 if landmarks.size <= MOST_PRECISE else 16
    by_axis = np.ascontiguousarray(landmarks.swapaxes(1, 2))
    corners = by_axis.min(axis=2)
    steps = (by_axis.max(axis=2) - corners).max(axis=1) / (2**bits - 1)
    whole = ((landmarks - corners[:, None]) / steps[:, None, None]).round().astype(f"<u{bits // 8}")
    return {
        "bits": bits,
        "boxes": np.column_stack([steps, corners]).tolist(),
        "landmarks": [base64.b64encode(specimen.tobytes()).decode() for specimen in whole],
    }


def _stretches(flags: Array) -> Array:
    """The start and the end of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {name: part for name, part in vars(value).items() if part is not None}
    if value.dtype == np.uint8:
        return data_url(Image.fromarray(value).quantize(), "png")
    if value.dtype.kind == "f":  # a user's measurements may all be tiny
        zeros = -np.log10(np.abs(value).max(initial=0) or 1)
        value = value.round(DIGITS + max(0, int(zeros) - 1))
    return value.tolist()

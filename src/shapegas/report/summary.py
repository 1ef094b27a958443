"""The study at a glance: what went in, and what became of it."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress, takewhile
from pathlib import Path

import numpy as np

from shapegas.formats.registry import without_suffix
from shapegas.report.chart_drawings import modes_for_usual_share
from shapegas.results.study import Study
from shapegas.specimen import sources_of
from shapegas.wording import counted

MOST_LINES = 100
PLAIN_NAMES = {"data", "images", "landmarks", "masks", "meshes", "outlines", "photos", "scans"}
MOST_NAMES = 30  # in a line


@dataclass(frozen=True)
class Line:
    reason: str
    names: tuple[str, ...] = ()
    more: int = 0


@dataclass(frozen=True)
class Finding:
    title: str
    lines: list[Line]
    urgent: bool = False


@dataclass(frozen=True)
class Summary:
    title: str
    origin: str
    counts: dict[str, int]
    findings: list[Finding]
    remarks: list[str]


def summarise(study: Study) -> Summary:
    count, landmarks, _ = study.landmarks.shape
    names, needed = study.names, modes_for_usual_share(study)
    doubted = [(name, doubt) for name, doubt in zip(names, study.doubts) if doubt]
    mirrored = [(name, "reflected before alignment") for name in compress(names, study.mirrored)]
    excluded = set(study.edits.excluded)
    left_out = [
        (
            name,
            "excluded on request" if name in excluded else "scored, but not in the mean or modes",
        )
        for name in compress(names, ~study.included)
    ]
    notes = [(one.name, "; ".join(one.notes)) for one in study.specimens if one.notes]
    findings = [
        Finding(
            f"{len(study.skipped):,} skipped", [Line(s.describe()) for s in study.skipped], True
        ),
        Finding(f"{len(doubted):,} to check", _by_reason(doubted), urgent=True),
        Finding(f"{len(left_out):,} left out of the model", _by_reason(left_out)),
        Finding(f"{len(mirrored):,} mirrored", _by_reason(mirrored)),
        Finding(f"{len(notes):,} with notes", _by_reason(notes)),
    ]
    counts = {
        "landmarks": landmarks,
        "mode holds 95%" if needed == 1 else "modes hold 95%": needed,
        "to check": len(doubted),
        "mirrored": len(mirrored),
        "skipped": len(study.skipped),
    }
    findings = [_shortened(finding) for finding in findings if finding.lines]
    title = f"The shape of {counted(count, 'specimen')}"
    title = f"{name}: {title.lower()}" if (name := _name_of(study)) else title
    return Summary(title, _origin(study), counts, findings, list(study.remarks))


def was_applied(study: Study) -> bool:
    """Whether the model was learned from other specimens, as that of a fit was in format 1."""
    if study.command[:1] == ("fit",) and study.included.any():
        return not np.allclose(study.aligned[study.included].mean(axis=0), study.model.linear.mean)
    return study.command[:1] == ("apply",)


def _name_of(study: Study) -> str:
    """That of its inputs' folder or file; and of the folder above, if that is "photos" or so."""
    common = [
        parts[0]
        for parts in takewhile(
            lambda parts: len(set(parts)) == 1,
            zip(*(Path(os.path.normpath(f)).parts for f in study.files.values())),
        )
    ][1:]
    if common and len(study.files) == 1:
        common[-1] = without_suffix(common[-1])
    return "/".join(common[-2:] if common and common[-1].casefold() in PLAIN_NAMES else common[-1:])


def _origin(study: Study) -> str:
    files = len({source for entry in study.inputs for source in sources_of(entry)} - {""})
    what = f"{study.model.kind}, landmarked automatically"
    if study.model.kind in ("landmarks", "examples"):
        what = f"{study.landmarks.shape[2]}D landmarks, as given"
    what = "photos, landmarked by a trained model" if study.command[:1] == ("fit",) else what
    where = f", from {counted(files, 'file')}" if files else ""
    scored = ", and scored in an earlier model" if was_applied(study) else ""
    return f"{what[0].upper()}{what[1:]}{where}{scored}. {study.model.route}".strip()


def _by_reason(pairs: Iterable[tuple[str, str]]) -> list[Line]:
    """The rarest first, as a reason that many share would bury it."""
    sharing = defaultdict(list)
    for name, reason in pairs:
        sharing[reason].append(name)
    return [
        Line(reason, tuple(names[:MOST_NAMES]), len(names[MOST_NAMES:]))
        for reason, names in sorted(sharing.items(), key=lambda pair: len(pair[1]))
    ]


def _shortened(finding: Finding) -> Finding:
    rest = [Line("The rest are in specimens.csv.")] if finding.lines[MOST_LINES:] else []
    return replace(finding, lines=finding.lines[:MOST_LINES] + rest)

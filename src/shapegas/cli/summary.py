"""The few lines that close a run."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from shapegas.cli.console import say
from shapegas.landmarking.checks.review import SEVERAL_KINDS
from shapegas.wording import counted, listed

if TYPE_CHECKING:
    from shapegas.results.study import Study

MOST_LISTED = 8
MOST_NAMED = 40


def conclude(study: "Study", out: Path) -> int:
    """Print the summary, and give the exit status."""
    count, landmarks, _ = study.landmarks.shape
    linear, shape = study.model.linear, study.model.shape
    if study.problem:
        say(f"{study.problem}\n")
    first = [remark for remark in study.remarks if remark == SEVERAL_KINDS]
    for remark in first:
        say(remark)
    say(f"{counted(count, 'specimen')}, with {landmarks} landmarks each.")
    if study.model.route:
        say(study.model.route)
    if len(linear.modes):
        kept = linear.kept(study.model.model_options).shares
        modes = f"{counted(len(kept), 'mode')} (of {len(linear.modes)})"
        if len(kept) == 1:
            say(f"{modes} holds {kept.sum():.0%} of the variance.")
        else:
            shares = " + ".join(f"{share:.0%}" for share in kept[:3])
            more = " + ..." if len(kept) > 3 else ""
            say(f"{modes} hold {kept.sum():.0%} of the variance: {shares}{more}")
    if shape.name != "linear":
        say(f"The {shape.name} model has {counted(len(shape.deviations), 'parameter')}.")
    names = study.names
    _name("Mirrored", [name for name, mirrored in zip(names, study.mirrored) if mirrored])
    _name("Left out of the model", [name for name, kept in zip(names, study.included) if not kept])
    doubted = [row for row, doubt in enumerate(study.doubts) if doubt]
    doubted.sort(key=lambda row: (study.included[row], study.quality[row]))  # the neediest first
    reasons = _by_reason([names[row] for row in doubted], [study.doubts[row] for row in doubted])
    _list(f"To check ({len(doubted):,})", reasons)
    notes = [[n for n in one.notes if not n.startswith("label ")] for one in study.specimens]
    _list("Notes", _by_reason(names, ["; ".join(own) for own in notes]))
    _list(f"Skipped ({len(study.skipped)})", [entry.describe() for entry in study.skipped])
    for remark in study.remarks:
        if remark not in first:
            say(remark)
    report = out / "report.html"
    say(f"Results are in {out}" + (f": open {report}" if report.exists() else ""))
    return 1 if study.skipped else 0


def _name(title: str, names: Sequence[str]) -> None:
    if names:
        say(f"{title} ({len(names):,}): {listed(names, MOST_NAMED)}")


def _by_reason(names: Sequence[str], reasons: Sequence[str]) -> list[str]:
    sharing: dict[str, list[str]] = {}
    for name, reason in zip(names, reasons):
        if reason:
            sharing.setdefault(reason, []).append(name)
    return [f"{listed(those, 3)}: {reason}" for reason, those in sharing.items()]


def _list(title: str, lines: Sequence[str]) -> None:
    if lines:
        rest = ["and more, in specimens.csv"] if len(lines) > MOST_LISTED else []
        say("\n  ".join([f"{title}:", *lines[:MOST_LISTED], *rest]))

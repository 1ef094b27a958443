"""The program's own decisions, held against the terms that are being tested."""

from collections.abc import Sequence

import numpy as np

from shapegas.arrays import Array, Mask
from shapegas.errors import ShapegasError
from shapegas.results.decisions import rotations_of
from shapegas.results.study import Study
from shapegas.statistics.confounding import goes_with
from shapegas.statistics.design import Design, group_means
from shapegas.statistics.other_poses import misfits
from shapegas.wording import listed

NOTICEABLE_TURN = 0.25  # about 10 degrees either way, in the entries of a rotation matrix
NOTICEABLE_TRIM = 0.01  # of the outline
SIGNIFICANT = 0.05
MOST_GROUPS = 12  # of those that are listed, or compared in other poses


def in_the_test(study: Study, everyone: Design) -> tuple[Mask, list[str]]:
    """The specimens to test, and who was left out of each group.

    `everyone` is the design of all who have the columns that the formula needs. A group is never
    lost unasked: if its specimens are merely unusual they are tested, and if they failed it stops.
    """
    names, tested, cautions = np.array(study.names), study.included.copy(), []
    unasked = ~study.included & ~np.isin(names, study.edits.excluded) & np.array(study.doubts, bool)
    labels, codes = everyone.groups()
    rows = np.flatnonzero(everyone.used)
    lines = []
    for code in np.unique(codes[~study.included[rows]]):
        members = rows[codes == code]
        lost = members[unasked[members]]
        if everyone.factors and len(lost) and not study.included[members].any():
            if study.failed[lost].all():
                raise ShapegasError(
                    f"the group {labels[code]} would be lost, as {listed(names[lost].tolist())} "
                    f"failed ({study.doubts[lost[0]]}): correct them, or build with --keep or "
                    "--exclude"
                )
            tested[lost] = ~study.failed[lost]
            cautions.append(
                f"The group {labels[code]} is unlike the others, and has no part in the modes, but "
                "it is tested. Check its landmarks."
            )
        if out := names[members[~tested[members]]].tolist():
            group = f" of {labels[code]}" if everyone.factors else ""
            lines.append(f"{len(out)} of the {len(members)}{group} ({listed(out, 5)})")
    if lines:
        cautions.append(f"Not in the model, nor in any test: {'; '.join(lines[:MOST_GROUPS])}.")
    for factor in everyone.factors:
        skipped: dict[str, list[str]] = {}
        for entry in study.skipped:
            if group := entry.groups.get(factor, ""):
                skipped.setdefault(group, []).append(entry.name)
        for group, those in list(skipped.items())[:MOST_GROUPS]:
            whole = "" if group in study.groups[factor] else ", which was all of it"
            cautions.append(f"Skipped, with no landmarks, from {group}{whole}: {listed(those, 5)}.")
    return tested, cautions


def decisions_with_terms(study: Study, design: Design, everyone: Design) -> list[str]:
    """A sentence for each kind of decision that goes together with a term."""
    used, rotations = design.used, rotations_of(study)[design.used]
    decisions = [
        (
            study.mirrored[used],
            0.0,
            "side",
            "mirrored",
            "The side was removed, so the test cannot show it.",
        ),
        (
            study.estimated[used].sum(axis=1) > 0,
            0.0,
            "missing landmarks",
            "with estimated ones",
            "Estimates lie near the mean, which can hide or make a difference.",
        ),
        (
            study.trimmed[used],
            NOTICEABLE_TRIM,
            "how much was trimmed",
            "",
            "What was trimmed is not in the test.",
        ),
        (
            rotations,
            NOTICEABLE_TURN,
            "which way the specimens lay",
            "",
            "They were turned to face alike; check in the report that each is the right way round.",
        ),
    ]
    cautions = []
    for term in design.terms:
        columns = design.columns(term)
        for values, least, what, counted, effect in decisions:
            if goes_with(values, columns, least):
                counts = _counts(design, term, values, counted) if counted else ""
                cautions.append(f"{_differ(design, term)} {what}{counts}. {effect}")
        left_out = ~used[everyone.used]
        if left_out.any() and goes_with(left_out, everyone.columns(term)):
            counts = _counts(everyone, term, left_out, "left out")
            cautions.append(
                f"{_differ(design, term)} how many were left out{counts}, so those that remain may "
                "not be typical."
            )
    return cautions


def unsettled_poses(study: Study, design: Design, p: Array) -> dict[int, str]:
    """By term, why its p value is withheld: its groups would be alike in some other pose."""
    model, used = study.model, design.used
    if model.kind not in ("outlines", "surfaces") or study.edits.keep_all:
        return {}
    anchors = np.array([len(study.edits.points.get(name, ())) for name in study.names])[used]
    may_be = np.array(
        [anchors.min() < 1, anchors.min() < 3 and model.landmark_options.mirror == "auto"]
    )
    withheld = {}
    for number, term in enumerate(design.terms):
        if not p[number] <= SIGNIFICANT or len(term) > 1:
            continue
        values = design.values[term[0]]
        codes = design.groups(term)[1] if term[0] in design.factors else values > np.median(values)
        codes = np.unique(codes, return_inverse=True)[1]
        counts = np.bincount(codes)
        means = model.alignment.restore(group_means(study.aligned[used], codes))
        first, *others = np.argsort(-counts, kind="stable")[:MOST_GROUPS]
        found = np.array([misfits(means[other], means[first], model.layout) for other in others])
        found = found.reshape(-1, 3) * counts[others, None]
        as_matched, elsewise = found[:, 0].sum(), np.minimum(found[:, :1], found[:, 1:]).sum(axis=0)
        turned, mirrored = may_be & (elsewise < as_matched / 2)
        if turned or mirrored:
            if turned and not (mirrored and elsewise[1] < elsewise[0] / 2):
                how, remedy = (
                    "turned round",
                    "give every specimen an anchor at one end; or, if all lay the same way up, "
                    "build with --keep all",
                )
            else:
                how, remedy = (
                    "mirror images",
                    "mirror them; or, if all are of one side, build with --mirror never",
                )
            withheld[number] = (
                f"No p value is given for {term[0]}: most of its effect goes if some groups are "
                f"{how}, which single specimens cannot show. To settle it, {remedy}."
            )
    return withheld


def _differ(design: Design, term: Sequence[str]) -> str:
    if set(term) <= set(design.factors):
        which = f" of {':'.join(term)}" if len(design.terms) > 1 else ""
        return f"The groups{which} differ in"
    return f"{':'.join(term)} goes together with"


def _counts(design: Design, term: Sequence[str], marked: Mask, what: str) -> str:
    if not set(term) <= set(design.factors):
        return ""
    labels, codes = design.groups(term)
    pairs = zip(labels, np.bincount(codes, marked), np.bincount(codes))
    counts = [f"{some:.0f} of {every} in {name}" for name, some, every in pairs]
    return f" ({what}: {listed(counts, MOST_GROUPS)})"

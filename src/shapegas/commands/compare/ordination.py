"""The axes that separate the groups, with each specimen scored by axes that did not see it."""

import numpy as np

from shapegas.arrays import Array
from shapegas.commands.compare import charts
from shapegas.commands.compare.comparison import Comparison
from shapegas.commands.compare.settings import Permuting
from shapegas.statistics.canonical import ordinate
from shapegas.statistics.design import Design, group_means

MOST_AXES = 10
KINDS = {
    "canonical_variates": ("CV", "Canonical variates were found with the classifier's covariance"),
    "between_groups": ("bgPC", "Between-group principal components are those of the groups' means"),
}


def separate_groups(
    found: Comparison, scores: Array, labels: Array, design: Design, how: Permuting
) -> None:
    codes = np.unique(labels, return_inverse=True)[1]
    for name, (prefix, made) in KINDS.items():
        fitted, held_out, shares = ordinate(
            scores, labels, prefix == "CV", design.subjects, how.seed
        )
        axes = [f"{prefix}{number + 1}" for number in range(min(len(shares), MOST_AXES))]
        table = {"specimen": np.array(found.study.names)[design.used], "group": labels}
        table |= dict(zip(axes, held_out.T)) | {
            f"{a}_fitted": own for a, own in zip(axes, fitted.T)
        }
        summary = {"axis": np.array(axes), "share": shares[: len(axes)]}
        for kind, own in (("fitted", fitted), ("cross_validated", held_out)):
            between = group_means(own, codes)[codes].var(axis=0)
            summary[f"separation_{kind}"] = (between / (own.var(axis=0) + 1e-300))[: len(axes)]
        titles = [f"{axis}, cross-validated" for axis in axes]
        chart = (
            charts.scatter(titles[0], titles[1], held_out[:, 0], held_out[:, 1], labels)
            if len(axes) > 1
            else charts.strips(titles[0], held_out[:, 0], labels)
        )
        method = (
            f"{made}; each specimen was scored on axes found without it (Cardini and Polly, 2020). "
            "Separation is the share of the variance on an axis that lies between the groups."
        )
        found.add(name, table, method, summary, chart=chart)

"""`--trajectories`: how each group's shape changes from one step to the next."""

import numpy as np

from shapegas.commands.compare import charts
from shapegas.commands.compare.allometry import paths_table
from shapegas.commands.compare.comparison import Comparison
from shapegas.commands.compare.settings import Permuting
from shapegas.errors import ShapegasError
from shapegas.results.analyses import Chart
from shapegas.statistics.design import Design
from shapegas.statistics.trajectories import compare_paths
from shapegas.wording import listed

MOST_GROUPS, MOST_STEPS = 20, 20


def compare_trajectories(found: Comparison, design: Design, step: str, how: Permuting) -> None:
    """The design's other factors make the groups, and its measurements are held constant."""
    factors = [name for name in design.factors if name != step]
    (groups, codes), (steps, places) = design.groups(factors), design.groups([step])
    if not (2 <= len(groups) <= MOST_GROUPS and 2 <= len(steps) <= MOST_STEPS):
        raise ShapegasError(
            f"trajectories need 2 to {MOST_GROUPS} groups from --by, and 2 to {MOST_STEPS} steps; "
            f"there are {len(groups)} and {len(steps)}"
        )
    cells = codes * len(steps) + places == np.arange(len(groups) * len(steps))[:, None]
    if len(empty := np.flatnonzero(~cells.any(axis=1))):
        group, place = divmod(int(empty[0]), len(steps))
        raise ShapegasError(
            f"the group {groups[group]} has no specimen whose {step} is {steps[place]}"
        )
    measured = [(values := design.columns([name])) - values.mean() for name in design.covariates]
    weights = np.linalg.pinv(np.hstack([cells.T, *measured]))[: len(cells)]
    weights = weights.reshape(len(groups), len(steps), -1)
    scores = found.study.aligned[design.used].reshape(len(codes), -1)
    scores = scores - scores.mean(axis=0)
    alike = [*measured, design.columns(factors), design.columns([step])]
    lengths, differences = compare_paths(
        scores, weights, alike, design.subjects, how.permutations, how.seed
    )
    plane = np.linalg.svd(np.concatenate(weights @ scores), full_matrices=False)[2][:2].T
    dots = charts.scatter(
        "", "", scores @ plane[:, 0], scores @ plane[:, 1], np.array(groups)[codes]
    )
    chart = Chart(
        "First axis of the means",
        "Second axis of the means",
        dots.points,
        dots.groups,
        tuple(weights @ scores @ plane),
        tuple(groups),
        equal=True,
    )
    method = (
        f"Each group's trajectory ran through its mean shapes for each {step} "
        f"({listed(steps, MOST_STEPS)}), in that order. "
        "Lengths, directions and, for three steps or more, shapes were compared by "
        f"{how.permutations:,} permutations of the residuals of the model without the "
        f"interaction{how.together} (Collyer and Adams, 2013)."
    )
    found.add("trajectories", paths_table(groups, lengths, differences), method, chart=chart)

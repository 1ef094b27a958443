"""What lies behind an ANOVA: how groups differ, how varied they are, and where slopes lead."""

from itertools import combinations

import numpy as np

from shapegas.arrays import Array, Table
from shapegas.runtime.progress import track
from shapegas.statistics.design import Design, group_means
from shapegas.statistics.permutation import adjust_p, permutation_p

MOST_GROUPS_IN_PAIRS = 50


class Contrasts:
    """A mean for each combination of the factors, with one slope for each measurement."""

    def __init__(self, scores: Array, design: Design) -> None:
        self.design, self.scores = design, scores[design.used]
        self.names, self.codes = design.groups()
        self.sizes = np.bincount(self.codes)
        measured = [design.values[name] for name in design.covariates]
        self.measured = np.reshape(measured, (-1, len(self.codes))).T
        offsets = self.measured - self.measured.mean(axis=0)
        self.slopes = _slopes(offsets, self.scores, self.codes)
        adjusted = self.scores - offsets @ self.slopes
        self.means = group_means(adjusted, self.codes)
        self.squares = np.square(adjusted - self.means[self.codes]).sum(axis=1)

    def disparity(self) -> Table:
        """Procrustes variance: the mean squared distance of a group's shapes from their mean."""
        variances = np.where(self.sizes > 1, group_means(self.squares, self.codes), np.nan)
        return {"group": np.array(self.names), "specimens": self.sizes, "disparity": variances}

    def pairwise(self, permutations: int, seed: int) -> Table:
        """Each pair is permuted on its own, so that other groups' differences play no part."""
        pairs = np.array(list(combinations(range(len(self.names)), 2)))
        tested = track(pairs, "Comparing pairs", len(pairs))
        p, spread_p = np.array([self._test(pair, permutations, seed) for pair in tested]).T
        names, disparity, (a, b) = np.array(self.names), self.disparity()["disparity"], pairs.T
        return {
            "group": names[a],
            "other": names[b],
            "distance": np.linalg.norm(self.means[a] - self.means[b], axis=1),
            "p": p,
            "p_adjusted": adjust_p(p),
            "disparity_difference": disparity[a] - disparity[b],
            "disparity_p": spread_p,
        }

    def regression_scores(self) -> Table:
        """Each specimen's place along each slope, to plot against the measurement."""
        columns = {}
        offsets = self.scores - self.scores.mean(axis=0)
        for name, slope in zip(self.design.covariates, self.slopes):
            columns[name] = self.design.values[name]
            columns[f"{name}_score"] = offsets @ slope / (np.linalg.norm(slope) or 1)
        return columns

    def expected(self) -> dict[str, Array]:
        """The scores of each group's mean, and of both ends of each slope."""
        expected = dict(zip(self.names, self.means)) if self.design.factors else {}
        for name, values, slope in zip(self.design.covariates, self.measured.T, self.slopes):
            for end, value in (("lowest", values.min()), ("highest", values.max())):
                expected[f"{end} {name}"] = (
                    self.scores.mean(axis=0) + (value - values.mean()) * slope
                )
        return expected

    def _test(self, pair: Array, permutations: int, seed: int) -> tuple[float, float]:
        rows = np.isin(self.codes, pair)
        subjects = None if self.design.subjects is None else self.design.subjects[rows]
        which = (self.codes[rows, None] == pair[0]).astype(float)
        blocks, settings = [self.measured[rows], which], (subjects, permutations, seed)
        p = permutation_p(self.scores[rows], blocks, 1, *settings)
        if self.sizes[pair].min() < 3:
            return p, np.nan
        sizes = self.sizes[self.codes[rows]]
        unbiased = self.squares[rows] * sizes / (sizes - 1)
        return p, permutation_p(unbiased[:, None], [which], 0, *settings)


def _slopes(measured: Array, scores: Array, codes: Array) -> Array:
    """Within groups; a measurement that is the same throughout each group has none."""
    within = measured - group_means(measured, codes)[codes]
    lengths = np.linalg.norm(within, axis=0)
    lengths[lengths <= 1e-9 * np.linalg.norm(measured, axis=0)] = np.inf
    return np.linalg.pinv(within / lengths) @ scores / lengths[:, None]

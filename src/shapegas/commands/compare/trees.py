"""`--tree`: the species' mean shapes on a phylogeny."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from shapegas import statistics
from shapegas.arrays import Array, Mask
from shapegas.commands.compare import charts
from shapegas.commands.compare.comparison import Comparison
from shapegas.commands.compare.settings import Permuting
from shapegas.errors import ShapegasError
from shapegas.formats import match_names
from shapegas.formats.trees import Phylogeny, TreeFile
from shapegas.landmarks import LandmarkSet
from shapegas.results.analyses import Chart
from shapegas.results.study import Study
from shapegas.statistics.anova import SS_TYPES
from shapegas.statistics.columns import as_labels, find_column
from shapegas.statistics.design import Design, group_means
from shapegas.statistics.effect import p_of, z_of
from shapegas.statistics.phylogeny import BrownianMotion
from shapegas.wording import listed

FEWEST_SPECIES, MOST_SPECIES = 4, 3000
MOST_NAMED, MOST_AXES = 40, 10


def on_the_tree(
    found: Comparison,
    path: Path,
    column: str | None,
    design: Design | None,
    how: Permuting,
    aligned: Array,
) -> None:
    """The `aligned` shapes are those before any correction for size, for the regression."""
    study, file = found.study, TreeFile(path)
    used = study.included if design is None else design.used
    species, cautions = _species(study, used, file, column)
    tree = file.pruned_to(species[species != ""].tolist())
    tips, on_it = [tree.names[tip] for tip in tree.tips], species != ""
    numbers = {name: number for number, name in enumerate(tips)}
    codes = np.array([numbers[name] for name in species[on_it]])
    means = group_means(study.aligned[on_it].reshape(len(codes), -1), codes)
    motion = BrownianMotion(tree.parents, tree.lengths, tree.tips)

    shuffled, k = motion.permuted_signals(means, how.permutations, how.seed), motion.signal(means)
    row = {"species": len(tips), "k_mult": k, "p": p_of(shuffled), "z": z_of(shuffled)}
    averaged = f", averaged from {len(codes):,} specimens," if len(codes) > len(tips) else ""
    method = (
        f"Phylogenetic signal in the {how.shapes} of {len(tips):,} species{averaged} was "
        "measured by multivariate K (Adams, 2014), and tested by "
        f"{how.permutations:,} permutations of the tips."
    )
    table = {name: np.array([value]) for name, value in row.items()}
    found.add("phylogenetic_signal", table, method, None, cautions, charts.histogram("K", shuffled))
    _trace_ancestors(found, tree, motion.ancestors(means))
    if design is not None:
        own = group_means(aligned[on_it].reshape(len(codes), -1), codes)
        _regress(found, design.only(on_it[design.used]), codes, own, motion, how)


def _species(
    study: Study, used: Mask, file: TreeFile, column: str | None
) -> tuple[Array, list[str]]:
    """Each specimen's tip, or ""; by its name, or by the column that names the most tips."""

    def tips_of(cells: Sequence[str]) -> tuple[Array, Array]:
        labels, spaced = (
            np.where(used, as_labels(cells), ""),
            {n.replace("_", " "): n for n in file.names},
        )
        matches = match_names({label.replace("_", " ") for label in labels.tolist()} - {""}, spaced)
        return labels, np.array(
            [spaced.get(matches.get(n.replace("_", " "), ""), "") for n in labels]
        )

    choices = (
        [study.groups[find_column(column, study.groups)]]
        if column
        else [study.names, *study.groups.values()]
    )
    labels, species = max(map(tips_of, choices), key=lambda one: len(set(one[1]) - {""}))
    if not FEWEST_SPECIES <= (count := len(set(species) - {""})) <= MOST_SPECIES:
        raise ShapegasError(
            f"{file.path}: {count:,} of its species ({listed(file.names, 3)}) are among the "
            f"specimens' names or in a column of the group table, and it takes {FEWEST_SPECIES} "
            f"to {MOST_SPECIES:,}"
        )
    unplaced = used & (species == "")
    unmatched = {
        "Not in the tree, and left out": np.where(labels == "", study.names, labels)[
            unplaced
        ].tolist(),
        "In the tree, but with no specimen": sorted(set(file.names) - set(species.tolist())),
    }
    cautions = [
        f"{what}: {listed(list(dict.fromkeys(own)), 20)}." for what, own in unmatched.items() if own
    ]
    if file.count > 1:
        cautions.append(f"The file has {file.count:,} trees, and the first was used.")
    return species, cautions


def _trace_ancestors(found: Comparison, tree: Phylogeny, nodes: Array) -> None:
    study, tips = found.study, nodes[tree.tips]
    inner = np.flatnonzero([not name for name in tree.names])
    names = np.array(tree.names, object)
    names[inner] = ["root", *(f"node {number}" for number in range(1, len(inner)))]
    _, sizes, axes = np.linalg.svd(tips - tips.mean(axis=0), full_matrices=False)
    scores, shares = (
        (nodes - tips.mean(axis=0)) @ axes[:MOST_AXES].T,
        sizes**2 / np.square(sizes).sum(),
    )
    scores = scores[:, : len(tips) - 1]
    titles = [f"PC{number + 1}" for number in range(scores.shape[1])]
    table = {"node": names, "parent": np.append("", names[tree.parents[1:]])} | dict(
        zip(titles, scores.T)
    )
    chart = Chart(
        f"PC1 of the species ({shares[0]:.1%})",
        f"PC2 ({shares[1]:.1%})",
        scores[tree.tips, :2],
        paths=tuple(scores[[parent, node], :2] for node, parent in enumerate(tree.parents) if node),
        names=tuple(names[tree.tips]) if len(tips) <= MOST_NAMED else (),
        equal=True,
    )
    method = (
        "Ancestral shapes were estimated by maximum likelihood under Brownian motion, and "
        "projected with the tree onto the principal components of the species' means."
    )
    summary = {"axis": np.array(titles[:4]), "share": shares[: len(titles[:4])]}
    found.add("phylomorphospace", table, method, summary, chart=chart)
    shapes = study.model.alignment.restore(nodes[inner].reshape(-1, *study.aligned.shape[1:]))
    found.tables["ancestors"] = LandmarkSet(
        names[inner].tolist(), shapes, study.model.layout
    ).table()


def _regress(
    found: Comparison,
    design: Design,
    codes: Array,
    means: Array,
    motion: BrownianMotion,
    how: Permuting,
) -> None:
    values, firsts = {}, np.unique(codes, return_index=True)[1]
    for name, own in design.values.items():
        values[name] = group_means(own, codes) if name in design.covariates else own[firsts]
        if name in design.factors and (values[name][codes] != own).any():
            return found.remarks.append(
                f"There is no phylogenetic regression: {name} varies within species."
            )
    by_species = replace(design, values=values, used=np.ones(len(means), bool), subjects=None)
    try:
        table = statistics.procrustes_anova(
            means, by_species, how.permutations, how.seed, how.ss, motion.whitening
        )
    except ShapegasError as error:
        return found.remarks.append(
            f"There is no phylogenetic regression, as among the species {error}."
        )
    method = (
        "The terms were tested on the species' means by phylogenetic generalised least squares "
        f"under Brownian motion (Adams and Collyer, 2018), with {SS_TYPES[how.ss]} and "
        f"{how.permutations:,} permutations of the transformed residuals."
    )
    found.add("pgls", table, method)

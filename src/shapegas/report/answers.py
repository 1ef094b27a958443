"""What the tests found, in a sentence each."""

import numpy as np

from shapegas.results.study import Study
from shapegas.statistics.anova import SIGNIFICANT

NAMES = {"log_size": "size", "centroid_size": "size"}
CLAIMS = {  # the statistic, its name, its row, and what a small p value says
    "pls": ("r_pls", "r", 0, "shape covaries with the second block"),
    "modularity": ("cr", "CR", -1, "the modules are more independent than random divisions"),
    "integration": ("r_pls", "r", -1, "the modules covary"),
    "phylogenetic_signal": ("k_mult", "K", 0, "related species are alike in shape"),
}


def answers_of(study: Study) -> list[str]:
    """To the latest question. With a tree, the test that allows for it speaks."""
    latest = study.questions[0].title if study.questions else ""
    own = {name: one for name, one in study.analyses.items() if one.question == latest}
    test, answers = own.get("pgls") or own.get("anova"), []
    if test and test.table.keys() >= {"term", "r2", "p"}:
        rows = zip(test.table["term"][:-2].tolist(), test.table["r2"], test.table["p"])
        answers += ["Allowing for the tree:"] * ("pgls" in own) + [_of_a_term(*row) for row in rows]
    for name, (statistic, title, row, claim) in CLAIMS.items():
        if name in own:
            value, p = (own[name].table[column][row] for column in (statistic, "p"))
            found = (
                claim[0].upper() + claim[1:]
                if p <= SIGNIFICANT
                else f"There is no clear sign that {claim}"
            )
            answers.append(f"{found} ({title} = {value:.2f}, {_p_text(p)}).")
    if "confusion" in own:
        correct = own["confusion"].table["correct"]
        answers.append(
            f"Shape alone puts {correct.mean():.0%} of a group's specimens in the right group, on "
            f"average; chance would put {1 / len(correct):.0%}."
        )
    if answers and any(one.cautions for one in own.values()):
        answers.append("Read the cautions under the tables before you rely on this.")
    return answers


def _p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _of_a_term(term: str, share: float, p: float) -> str:
    first, *others = (NAMES.get(name, name) for name in term.split(":"))
    within = " and ".join(others)
    if np.isnan(p):
        return f"The effect of {term} could not be tested."
    evidence = f"{share:.1%} of the variation, {_p_text(p)}"
    if p <= SIGNIFICANT:
        found = (
            f"The effect of {first} depends on {within}"
            if others
            else f"Shape differs with {first}"
        )
    elif others:
        found = f"There is no clear sign that the effect of {first} depends on {within}"
    else:
        found = f"There is no clear sign that shape differs with {first}"
    return f"{found} ({evidence})."

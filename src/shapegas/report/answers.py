"""What the tests found, in a sentence each."""

import numpy as np

from shapegas.results.study import Study
from shapegas.statistics.anova import SIGNIFICANT

NAMES = {"log_size": "size", "centroid_size": "size"}


def answers_of(study: Study) -> list[str]:
    table = study.analyses["anova"].table if "anova" in study.analyses else {}
    if not table.keys() >= {"term", "r2", "p"}:
        return []
    rows = zip(table["term"][:-2].tolist(), table["r2"], table["p"])
    answers = [_of_a_term(*row) for row in rows]
    if "confusion" in study.analyses:
        correct = study.analyses["confusion"].table["correct"]
        answers.append(
            f"Shape alone puts {correct.mean():.0%} of a group's specimens in the right group, on "
            f"average; chance would put {1 / len(correct):.0%}."
        )
    if study.analyses["anova"].cautions:
        answers.append("Read the cautions under the table before you rely on this.")
    return answers


def _of_a_term(term: str, share: float, p: float) -> str:
    first, *others = (NAMES.get(name, name) for name in term.split(":"))
    within = " and ".join(others)
    if np.isnan(p):
        return f"The effect of {term} could not be tested."
    evidence = f"{share:.1%} of the variation, {'p < 0.001' if p < 0.001 else f'p = {p:.3f}'}"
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

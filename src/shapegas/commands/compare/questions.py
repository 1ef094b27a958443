"""One run's tests: which they are, what they are called, and in what order they are made."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from shapegas.arrays import Points
from shapegas.commands.compare.allometry import SIZES, without_size
from shapegas.commands.compare.comparison import Comparison
from shapegas.commands.compare.groups import (
    columns_of_study,
    design_for,
    test_formula,
    without_subjects,
)
from shapegas.commands.compare.settings import Permuting
from shapegas.commands.compare.trajectories import compare_trajectories
from shapegas.commands.writing import command_words
from shapegas.errors import ShapegasError
from shapegas.results.analyses import Question
from shapegas.statistics.columns import find_column
from shapegas.statistics.files import OF_FORMULA

MOST_QUESTIONS = 20  # that the study and its report keep


@dataclass(frozen=True)
class Asked:
    by: str | None
    map: bool
    trajectories: str | None
    pls: Any
    modules: Any
    tree: str | os.PathLike[str] | None
    species: str | None

    def __post_init__(self) -> None:
        if self.species and not self.tree:
            raise ShapegasError("--species goes with --tree")

    def title(self, how: Permuting) -> str:
        """Empty if nothing is asked."""
        parts = {
            self.by or "": self.by,
            f"trajectories along {self.trajectories}": self.trajectories,
            f"PLS with {_name_of(self.pls)}": self.pls is not None,
            f"modules of {_name_of(self.modules)}": self.modules is not None,
            f"tree {_name_of(self.tree)}": self.tree,
            "corrected for size": how.is_corrected,
        }
        ways = {
            f"type {how.ss}": self.by and how.ss != "I",
            f"repeats of {how.subject}": how.subject,
        }
        return ", ".join(
            text for text, holds in (parts | ways).items() if holds and any(parts.values())
        )

    def words(self, how: Permuting) -> tuple[str, ...]:
        typed = vars(self) | how._asdict()
        typed |= {name: _anchored(typed[name]) for name in ("pls", "modules", "tree")}
        typed["correct_size"] = typed.pop("is_corrected")
        return command_words([], [], typed)


def answer(found: Comparison, asked: Asked, how: Permuting) -> dict[str, Points]:
    """Gives the shapes that the formula expects, by name."""
    if not (title := asked.title(how)):
        return {}
    study, found.question = found.study, title
    earlier = tuple(one for one in study.questions if one.title != title)
    found.study = replace(study, questions=earlier)
    found.set_aside(OF_FORMULA if asked.by else ())
    designed = design = corrected = None
    if formula := _formula(found, asked, how):
        designed = design_for(study, formula, how.subject)
        design = without_subjects(study, designed.design, how.subject)
        corrected = without_size(found, design) if how.is_corrected else None
    expected = (
        test_formula(found, designed, how, asked.map, corrected) if designed and asked.by else {}
    )
    if design and asked.trajectories:
        compare_trajectories(found, design, find_column(asked.trajectories, study.groups), how)
    found.study = replace(found.study, aligned=study.aligned if corrected is None else corrected)
    if asked.pls is not None or asked.modules is not None:
        from shapegas.commands.compare.blocks import relate_blocks, relate_modules

        if asked.pls is not None:
            relate_blocks(found, asked.pls, how)
        if asked.modules is not None:
            relate_modules(found, asked.modules, how)
    if asked.tree:
        from shapegas.commands.compare.trees import on_the_tree

        on_the_tree(
            found, Path(asked.tree), asked.species, design if asked.by else None, how, study.aligned
        )
    question = Question(title, asked.words(how), tuple(design.factors) if design else ())
    questions = (question, *found.study.questions)[:MOST_QUESTIONS]
    found.study = replace(found.study, aligned=study.aligned, questions=questions)
    return expected


def _formula(found: Comparison, asked: Asked, how: Permuting) -> str:
    """Trajectories add their steps to it, and a correction puts size first."""
    columns, formula = columns_of_study(found.study), asked.by or ""
    if not asked.trajectories and not how.is_corrected:
        return formula
    formula = f"`{formula}`" if formula in columns and not formula.isidentifier() else formula
    if asked.trajectories:
        step = find_column(asked.trajectories, columns)
        design = design_for(found.study, formula, how.subject).design
        groups = [f"factor(`{name}`)" for name in design.factors if name != step]
        measured = [
            name if name.startswith("log(") else f"number(`{name}`)"
            for name in design.covariates
            if name != step
        ]
        formula = "+".join([*measured, "*".join([*groups, f"factor(`{step}`)"])])
    if how.is_corrected and not any(name in formula for name in SIZES):
        formula = "+".join(filter(None, ["log_size", formula]))
    return formula


def _name_of(given: Any) -> str:
    if isinstance(given, str | os.PathLike):
        return Path(given).name if os.path.exists(given) else str(given)  # noqa: PTH110
    is_words = isinstance(given, list | tuple) and all(isinstance(one, str) for one in given)
    return ",".join(given) if is_words else "those given"


def _anchored(given: Any) -> Any:
    """A file's path, so that it can be found from any folder."""
    is_file = isinstance(given, str | os.PathLike) and os.path.exists(given)  # noqa: PTH110
    return Path(given).absolute() if is_file else given

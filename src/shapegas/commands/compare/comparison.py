"""What `compare` gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from shapegas.arrays import Table
from shapegas.errors import require_choice
from shapegas.results.analyses import Analysis, Chart
from shapegas.results.study import Study
from shapegas.specimen import Surface
from shapegas.statistics.files import OF_QUESTIONS, TITLES

if TYPE_CHECKING:
    import pandas as pd


@dataclass(repr=False)
class Comparison:
    """`comparison["anova"]` is the table of anova.csv, as a data frame, and so on.

    `study` now has the groups and any classifier. A large table is made a few rows at a time.
    The `cautions` belong beside a test, and are among the `remarks` too. The `mesh` is the mean
    surface, with the values of any map. `question` is the title of what was asked.
    """

    study: Study
    remarks: list[str] = field(default_factory=list)
    tables: dict[str, Table | Callable[[], Iterator[Table]]] = field(default_factory=dict)
    mesh: Surface | None = None
    question: str = ""

    @property
    def analyses(self) -> dict[str, Analysis]:
        """The short tables that this comparison added to the study."""
        return {name: one for name, one in self.study.analyses.items() if name in self.tables}

    @property
    def cautions(self) -> list[str]:
        return [caution for one in self.analyses.values() for caution in one.cautions]

    def add(
        self,
        name: str,
        table: Table,
        method: str,
        summary: Table | None = None,
        cautions: Sequence[str] = (),
        chart: Chart | None = None,
    ) -> None:
        """A table that the study keeps too, or keeps a summary of, with how it was made."""
        self.tables[name] = table
        self.remarks += cautions
        self.set_aside([name])
        question = self.question if name in OF_QUESTIONS else ""
        new = Analysis(summary or table, method, tuple(cautions), chart, question)
        kept = self.study.analyses | {name: new}
        self.study = replace(self.study, analyses={n: kept[n] for n in TITLES if n in kept})

    def set_aside(self, names: Sequence[str]) -> None:
        """Each goes to the question that it answered, unless that is being asked again."""
        study = self.study
        leaving = {name: one for name, one in study.analyses.items() if name in names}
        questions = tuple(
            replace(
                asked,
                analyses=asked.analyses
                | {n: one for n, one in leaving.items() if one.question == asked.title},
            )
            for asked in study.questions
        )
        kept = {name: one for name, one in study.analyses.items() if name not in leaving}
        maps = {} if "map" in names else study.maps
        self.study = replace(study, analyses=kept, questions=questions, maps=maps)

    def blocks(self, name: str) -> Iterator[Table]:
        require_choice("the table", name, self.tables)
        table = self.tables[name]
        return table() if callable(table) else iter([table])

    def __getitem__(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        return pd.concat(map(pd.DataFrame, self.blocks(name)), ignore_index=True)

    def __repr__(self) -> str:
        return f"<Comparison with the tables {', '.join(self.tables)}>"

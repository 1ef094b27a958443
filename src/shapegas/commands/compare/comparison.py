"""What `compare` gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from shapegas.arrays import Table
from shapegas.errors import require_choice
from shapegas.results.study import Analysis, Study
from shapegas.specimen import Surface
from shapegas.statistics.files import TITLES

if TYPE_CHECKING:
    import pandas as pd


@dataclass(repr=False)
class Comparison:
    """`comparison["anova"]` is the table of anova.csv, as a data frame, and so on.

    `study` now has the groups and any classifier. A large table is made a few rows at a time.
    The `cautions` belong beside a test, and are among the `remarks` too. The `mesh` is the mean
    surface, with the values of any map.
    """

    study: Study
    remarks: list[str] = field(default_factory=list)
    tables: dict[str, Table | Callable[[], Iterator[Table]]] = field(default_factory=dict)
    mesh: Surface | None = None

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
    ) -> None:
        """A table that the study keeps too, or keeps a summary of, with how it was made."""
        self.tables[name] = table
        self.remarks += cautions
        kept = self.study.analyses | {name: Analysis(summary or table, method, tuple(cautions))}
        self.study = replace(self.study, analyses={n: kept[n] for n in TITLES if n in kept})

    def forget(self, names: Sequence[str]) -> None:
        kept = {name: one for name, one in self.study.analyses.items() if name not in names}
        self.study = replace(self.study, analyses=kept)
        if "anova" in names:
            self.study = replace(self.study, maps={}, tests=())

    def blocks(self, name: str) -> Iterator[Table]:
        require_choice("the table", name, self.tables)
        table = self.tables[name]
        return table() if callable(table) else iter([table])

    def __getitem__(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        return pd.concat(map(pd.DataFrame, self.blocks(name)), ignore_index=True)

    def __repr__(self) -> str:
        return f"<Comparison with the tables {', '.join(self.tables)}>"

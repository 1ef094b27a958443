"""Several landmarking methods on the same specimens: what `evaluate` returns."""

from dataclasses import dataclass

from shapegas.arrays import Points, Table
from shapegas.specimen import Skipped, Specimen


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`table` has the columns of `methods.csv`, with NaN for a method that is in `failures`."""

    specimens: list[Specimen]
    table: Table
    modes: int  # of the models whose quality is in the table
    landmarks: dict[str, dict[str, Points]]  # by method, then specimen, in its own coordinates
    failures: dict[str, str]  # by method, why it gave nothing
    skipped: list[Skipped]  # inputs that some method, or all, could not use
    remarks: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Evaluation of {len(self.landmarks)} methods on {len(self.specimens)} specimens>"

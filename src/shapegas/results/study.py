"""A group of specimens with their landmarks and scores, whichever command made it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from shapegas.arrays import Array, Mask, Shapes, Table
from shapegas.edits import Edits
from shapegas.errors import ShapegasError
from shapegas.landmarks import LandmarkSet
from shapegas.results.model import Model
from shapegas.specimen import Doubt, Entry, Severity, Skipped, Specimen, specimens_among

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Analysis:
    """A short table from `compare`, how it was made, and what its reader should know."""

    table: Table
    method: str
    cautions: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Arrays have a row for each of `specimens`: the inputs that got landmarks, in input order.

    Attributes
    ----------
    model : Model
    inputs : tuple of Specimen or Skipped
        With their names, frames and pictures, but no points.
    landmarks : (specimens, landmarks, dimensions) array
        In each specimen's own coordinates.
    estimated : (specimens, landmarks) array of bool
        Missing or cut off, and so filled in.
    aligned : (specimens, landmarks, dimensions) array
        After Procrustes alignment.
    sizes : (specimens,) array
        Centroid sizes, with each specimen's scale.
    mirrored : (specimens,) array of bool
    trimmed : (specimens,) array
        The share of each outline that was set aside.
    quality : (specimens,) array
        Of the match, from 0 to 1.
    doubts : tuple of str
        Why each specimen needs a check; empty if it does not.
    failed : (specimens,) array of bool
        Its landmarks are wrong, and not merely unusual.
    included : (specimens,) array of bool
        Whether it is in the model and the tests.
    groups : dict of tuple of str
        By column, with "" for an empty cell.
    problem : str
        Why the study as a whole cannot be trusted, if it cannot.
    remarks : tuple of str
        On the group as a whole.
    edits : Edits
    analyses : dict of Analysis
        From `compare`, by the name of the table.
    command : tuple of str
        The words that repeat the run, apart from anchors, exclusions and -o.
    files : dict of Path
        Where each specimen's `source` is now.
    radii : (specimens, landmarks) array, optional
        From `fit`: nine in ten true points lie within so many pixels of the landmarks.
    """

    model: Model
    inputs: tuple[Entry, ...]
    landmarks: Shapes
    estimated: Mask
    aligned: Shapes
    sizes: Array
    mirrored: Mask
    trimmed: Array
    quality: Array
    doubts: tuple[str, ...]
    failed: Mask
    included: Mask
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    problem: str = ""
    remarks: tuple[str, ...] = ()
    edits: Edits = field(default_factory=Edits)
    analyses: dict[str, Analysis] = field(default_factory=dict)
    command: tuple[str, ...] = ()
    files: dict[str, Path] = field(default_factory=dict)
    radii: Array | None = None

    @cached_property
    def scores(self) -> Array:
        """(specimens, modes), on every mode that has variance."""
        return self.model.linear.project(self.aligned)

    @property
    def specimens(self) -> list[Specimen]:
        return specimens_among(self.inputs)

    @property
    def skipped(self) -> list[Skipped]:
        return [entry for entry in self.inputs if isinstance(entry, Skipped)]

    @property
    def names(self) -> list[str]:
        return [specimen.name for specimen in self.specimens]

    @property
    def landmark_set(self) -> LandmarkSet:
        return LandmarkSet(self.names, self.landmarks, self.model.layout)

    def with_points(self, points: LandmarkSet) -> list[Specimen]:
        """The specimens with these landmarks, and with what was decided about each."""
        severity = Severity.FAILED if self.problem else Severity.CHECK
        return [
            replace(
                specimen,
                landmarks=points.points[row],
                labels=points.labels,
                mirrored=bool(self.mirrored[row]),
                in_model=bool(self.included[row]),
                doubts=(Doubt(self.doubts[row], severity),) if self.doubts[row] else (),
            )
            for row, specimen in enumerate(self.specimens)
        ]

    def require_trusted(self) -> None:
        if self.problem:
            raise ShapegasError(self.problem)

    def load_sources(self) -> list[Specimen]:
        """Read the specimens again from their files, with their outlines, meshes or points.

        Returns
        -------
        list of Specimen
            One for each row of the study. The files are also found after they have been moved
            together with the folder of results.
        """
        if self.model.kind in ("examples", "pictures"):
            return self.specimens
        by_file: dict[str, list[Entry]] = {}
        for entry in self.inputs:
            by_file.setdefault(entry.source, []).append(entry)
        if "" in by_file:
            raise ShapegasError("the specimens were given as arrays, which are not stored")
        loaded: dict[str, Specimen] = {}
        for source, stored in by_file.items():
            if not specimens_among(stored):
                continue
            found = self.model.read(self.files.get(source, source), self.model.read_options).entries
            for old, new in zip(stored, found if len(found) == len(stored) else ()):
                if isinstance(old, Specimen) and isinstance(new, Specimen):
                    loaded[old.name] = replace(new, name=old.name, picture=old.picture)
        if lost := [one.source for one in self.specimens if one.name not in loaded]:
            raise ShapegasError(f"{lost[0]} has changed since the study was made")
        return [loaded[name] for name in self.names]

    def to_frame(self, table: str = "scores") -> "pd.DataFrame":
        """One of the study's CSV files.

        Parameters
        ----------
        table : {"scores", "landmarks", "specimens", "modes"}

        Returns
        -------
        pandas.DataFrame
        """
        import pandas as pd

        from shapegas.results.tables import columns_of

        return pd.DataFrame(columns_of(self, table))

    def __repr__(self) -> str:
        count, landmarks, dimensions = self.landmarks.shape
        return f"<Study of {count} specimens, {landmarks} landmarks, {dimensions}D>"

    def _repr_html_(self) -> str:
        """Notebooks find the display by this name; the package supplies it, from the report."""
        return import_module("shapegas").notebook_html(self)

"""A group of specimens with their landmarks and scores, whichever command made it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from shapegas.arrays import Array, Mask, Shapes
from shapegas.edits import Edits
from shapegas.errors import ShapegasError
from shapegas.formats import PartInputs
from shapegas.landmarks import LandmarkSet
from shapegas.results.analyses import Analysis, Question
from shapegas.results.model import Model
from shapegas.specimen import (
    HOLE,
    Doubt,
    Entry,
    Severity,
    Skipped,
    Specimen,
    Surface,
    signs_of,
    sources_of,
    specimens_among,
)

if TYPE_CHECKING:
    import pandas as pd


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
    edits, filed : Edits
        All that was applied; and the file of edits, as it then was.
    analyses : dict of Analysis
        From `compare`, by the name of the table.
    command : tuple of str
        The words that repeat the run, apart from anchors, exclusions and -o.
    files : dict of Path
        Where each specimen's `source` is now.
    radii : (specimens, landmarks) array, optional
        Nine in ten true points lie so near, in the specimen's own coordinates. They are known for
        the landmarks of `fit`, and for estimated ones; the others are NaN.
    vertices : (specimens, vertices, 3) array, optional
        Of surfaces: the dense mesh on each, in its own coordinates. See `meshes`.
    maps : dict of (landmarks, 2) array
        From `compare`, by contrast: the move at each landmark, and its p value.
    questions : tuple of Question
        What `compare` was asked, the latest first, with the tables of the earlier ones.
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
    vertices: Shapes | None = None
    maps: dict[str, Array] = field(default_factory=dict)
    filed: Edits = field(default_factory=Edits)
    questions: tuple[Question, ...] = ()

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
    def real_shapes(self) -> Shapes:
        """The landmarks in the model's frame and on its side, with each specimen's scale."""
        specimens, dimensions = self.specimens, self.landmarks.shape[2]
        scales = np.array([one.scale or 1.0 for one in specimens])[:, None, None]
        return (
            self.landmarks
            * scales
            * signs_of(specimens, self.mirrored, self.model.frame, dimensions)
        )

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

    def meshes(self) -> list[Surface]:
        """The same dense mesh on every specimen, facing outwards also on a mirror image.

        Returns
        -------
        list of Surface
            In each specimen's own coordinates, with the `values` that a .vtp file gets.
        """
        from shapegas.results.meshes import mesh_of

        return [mesh_of(self, row) for row in range(len(self.landmarks))]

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
        loaded: dict[str, Specimen] = {}
        for specimen in self.specimens:
            if specimen.name not in loaded:
                loaded |= self.read_again(specimen)
        return [loaded[name] for name in self.names]

    def read_again(self, specimen: Specimen) -> dict[str, Specimen]:
        """It, and any others that its file holds, by name."""
        if self.model.kind in ("examples", "pictures"):
            return {one.name: one for one in self.specimens}
        if "" in (sources := tuple(sources_of(specimen))):
            raise ShapegasError("the specimens were given as arrays, which are not stored")
        found = self.model.read(self._input(specimen), self.model.read_options).entries
        stored = self._by_files[sources]
        loaded = {
            old.name: replace(new, name=old.name, picture=old.picture)
            for old, new in zip(stored, found if len(found) == len(stored) else ())
            if isinstance(old, Specimen) and isinstance(new, Specimen)
        }
        if specimen.name not in loaded:
            raise ShapegasError(f"{specimen.source} has changed since the study was made")
        return loaded

    @cached_property
    def _by_files(self) -> dict[tuple[str, ...], list[Entry]]:
        by_files: dict[tuple[str, ...], list[Entry]] = {}
        for entry in self.inputs:
            by_files.setdefault(tuple(sources_of(entry)), []).append(entry)
        return by_files

    def _input(self, specimen: Specimen) -> object:
        if len(sources_of(specimen)) == 1:
            return self.files.get(specimen.source, specimen.source)
        solid = {n: one.source for n, one in specimen.parts.items() if not HOLE.search(n)}
        return PartInputs({name: self.files.get(source, source) for name, source in solid.items()})

    def to_frame(self, table: str = "scores") -> "pd.DataFrame":
        """One of the study's CSV files.

        Parameters
        ----------
        table : {"scores", "landmarks", "specimens", "modes", "poses"}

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

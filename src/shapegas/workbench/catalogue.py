"""The specimens that the workbench shows: those of the results, or before any, the photos."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from shapegas.arrays import Points
from shapegas.commands.filed_edits import named_only
from shapegas.commands.transfer_sources import has_photos
from shapegas.edits import Edits
from shapegas.errors import ShapegasError
from shapegas.formats import read_pictures
from shapegas.formats.inputs.search import find_files
from shapegas.formats.registry import Kind, kind_of
from shapegas.landmarking.anchor_labels import number_in
from shapegas.options import ReadOptions
from shapegas.report.style import Style, style_of
from shapegas.results.study import Study
from shapegas.runtime.workers import SERIAL
from shapegas.specimen import Entry, Skipped, Specimen, specimens_among


@dataclass(frozen=True, eq=False)
class Catalogue:
    """A point's `key` in the edits is its label; for an automatic landmark it is "landmark 37"."""

    entries: list[Entry]
    study: Study | None = None

    @classmethod
    def of_inputs(cls, path: Path) -> "Catalogue":
        """It is empty unless they are photos, as nothing else can be shown before a build."""
        kinds = [kind_of(file) for file in find_files([path]).files]
        are_photos = Kind.PICTURE in kinds and not {Kind.SCAN, Kind.POINTS} & set(kinds)
        return cls(read_pictures(path, ReadOptions(), SERIAL) if are_photos else [])

    @classmethod
    def of_results(cls, study: Study) -> "Catalogue":
        return cls([_with_its_photo(entry, study) for entry in study.inputs], study)

    @cached_property
    def specimens(self) -> dict[str, Specimen]:
        return {one.name: one for one in specimens_among(self.entries)}

    @cached_property
    def rows(self) -> dict[str, int]:
        """In the study's arrays."""
        return {name: row for row, name in enumerate(self.study.names if self.study else [])}

    @cached_property
    def style(self) -> Style:
        assert self.study is not None
        return style_of(self.study)

    @property
    def kind(self) -> str:
        return self.study.model.kind if self.study else ""

    @property
    def dimensions(self) -> int:
        return self.study.landmarks.shape[2] if self.study else 2

    @cached_property
    def shows_photos(self) -> bool:
        """Whether there is more to see in the pictures than an outline."""
        return has_photos(self.study) if self.study else bool(self.specimens)

    @cached_property
    def are_photos(self) -> bool:
        """Whether the inputs are pictures and nothing else, so that `fit` could take them."""
        is_applied = self.study is not None and self.study.command[:1] == ("apply",)
        is_one_each = not self.study or self.study.model.read_options.objects != "all"
        pictures = all(kind_of(Path(one.source)) is Kind.PICTURE for one in self.specimens.values())
        can_fit = self.kind == "examples" or (is_one_each and not is_applied)
        return self.shows_photos and pictures and can_fit

    def specimen(self, name: object) -> Specimen:
        if not isinstance(name, str) or name not in self.specimens:
            raise ShapegasError(f"no specimen that can be edited is named {name}")
        return self.specimens[name]

    def taught(self, edits: Edits) -> list[str]:
        """The labels that are carried from the specimens that have them to the rest."""
        given = self.study.model.labels if self.study and self.kind == "landmarks" else ()
        return [key for key in edits.labels if number_in(key) is None and key not in given]

    def teachers(self, edits: Edits) -> dict[str, dict[str, list[float]]]:
        taught = set(self.taught(edits))
        named = {
            n: {k: p for k, p in own.items() if k in taught}
            for n, own in named_only(edits.points).items()
        }
        return {name: own for name, own in named.items() if own and name not in edits.excluded}

    def keys(self, edits: Edits) -> list[str]:
        """For each of the study's own landmarks."""
        labels = self.study.model.labels if self.study else ()
        if self.kind in ("landmarks", "examples"):
            return list(labels)
        named = {label for label in edits.labels if not label.isdecimal()}
        return [label if label in named else f"landmark {n}" for n, label in enumerate(labels)]

    def landmarks(self, name: str) -> Points | None:
        return self.study.landmarks[self.rows[name]] if self.study and name in self.rows else None


def _with_its_photo(entry: Entry, study: Study) -> Entry:
    """Points can still be named on a photo in which nothing was traced."""
    if isinstance(entry, Skipped) and kind_of(Path(entry.source)) is Kind.PICTURE:
        file = study.files.get(entry.source, Path(entry.source))
        if file.is_file():
            photo = read_pictures(file, ReadOptions(), SERIAL)[0]
            if isinstance(photo, Specimen):
                return replace(photo, name=entry.name, source=entry.source, notes=(entry.reason,))
    return entry

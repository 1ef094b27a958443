"""What the commands read besides their specimens: edits, groups, and earlier results."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.edits import Edits, NamedPoints
from shapegas.errors import ShapegasError
from shapegas.formats import in_frame, join_groups, match_names, read_named_points, read_names
from shapegas.formats.common.names import folders_of
from shapegas.results import store
from shapegas.results.study import Study
from shapegas.specimen import Entry, Frame, Skipped, Specimen, specimens_among
from shapegas.wording import listed

Place = str | PathLike[str]
Names = Place | Collection[str]
GivenPoints = Place | Mapping[str, Any]
LANDMARKS_FILE = "landmarks.csv"


def require_files(*given: object) -> None:
    """Find at once what would fail late."""
    for file in given:
        if isinstance(file, str | PathLike) and file != "all" and not Path(file).exists():
            raise ShapegasError(f"{file}: there is no such file")


def read_edits(
    entries: Sequence[Entry],
    anchors: GivenPoints | None = None,
    exclude: Names | None = None,
    keep: Names | None = None,
    groups: object = None,
    frame: str | None = None,
) -> tuple[Edits, tuple[str, ...]]:
    """With remarks on the names that match no specimen."""
    points, remarks = named_points(anchors, entries, frame)
    keep_all, lists = isinstance(keep, str) and keep == "all", []
    for source in (exclude, None if keep_all else keep):
        names = () if source is None else read_names(source)
        # A name in the group table is that of a real specimen, which is merely absent.
        in_table = isinstance(groups, str | PathLike) and match_names(names, read_names(groups))
        matches, unknown = matching(names, entries, source, needed=not in_table)
        lists.append(tuple(matches.values()))
        remarks += unknown
    return Edits(points, lists[0], lists[1], keep_all), remarks


def named_points(
    source: object, entries: Sequence[Entry], frame: str | None = None
) -> tuple[NamedPoints, tuple[str, ...]]:
    """The points in each specimen's own frame, and a remark on any names that match none."""
    if source is None:
        return {}, ()
    annotated = read_named_points(source, frame)
    matches, remarks = matching([one.name for one in annotated], entries, source)
    specimens = {one.name: one for one in specimens_among(entries)}
    named: NamedPoints = {}
    for one in annotated:
        specimen = specimens.get(matches.get(one.name, ""))
        if specimen is not None and one.named_points:
            if Frame.UNSTATED not in (one.frame, specimen.frame):
                one = in_frame(
                    replace(one, picture=specimen.picture or one.picture), specimen.frame
                )
            points = {label: np.asarray(at).tolist() for label, at in one.named_points.items()}
            named.setdefault(specimen.name, {}).update(points)
    return named, remarks


def matching(
    wanted: Collection[str], entries: Sequence[Entry], source: object, needed: bool = True
) -> tuple[dict[str, str], tuple[str, ...]]:
    """The specimen that each name means. If a match is `needed`, to find none is an error."""
    if not wanted:
        return {}, ()
    matches = match_names(list(wanted), [entry.name for entry in entries], folders_of(entries))
    unknown = [name for name in wanted if name not in matches]
    if not unknown:
        return matches, ()
    where = source if isinstance(source, str | PathLike) else "the names given"
    message = f"{where}: no specimen is named {listed(unknown, 5)}"
    if needed and not matches:
        raise ShapegasError(message)
    return matches, (f"{message}.",)


def photo_name(shape: Specimen, names: Collection[str]) -> str:
    """A TPS file calls its specimens what it likes, and names the picture apart."""
    named = Path(shape.picture.name).stem if shape.picture else ""
    return named if named in names else shape.name


def with_groups(study: Study, table: object = None) -> Study:
    """Groups that came with the specimens, such as their folders, then those of the table."""
    specimens, inputs, remarks = study.specimens, study.inputs, study.remarks
    columns = dict.fromkeys(name for specimen in specimens for name in specimen.groups)
    groups = {name: tuple(s.groups.get(name, "") for s in specimens) for name in columns}
    groups |= study.groups
    if table is not None:
        joined, said = join_groups(table, [entry.name for entry in inputs], folders_of(inputs))
        placed = [isinstance(entry, Specimen) for entry in inputs]
        groups |= {name: tuple(compress(values, placed)) for name, values in joined.items()}
        inputs = tuple(
            replace(entry, groups={**entry.groups, **{k: v[row] for k, v in joined.items()}})
            if isinstance(entry, Skipped)
            else entry
            for row, entry in enumerate(inputs)
        )
        remarks += said
    return replace(study, inputs=inputs, groups=groups, remarks=remarks)


def is_results(folder: Path) -> bool:
    return (folder / store.STUDY_FILE).is_file() and (folder / LANDMARKS_FILE).is_file()


def with_their_origins(entries: list[Entry]) -> list[Entry]:
    """A table holds no picture, and often no frame or scale; the results that it lies among do."""
    origins: dict[tuple[str, str], Specimen] = {}
    for source in {entry.source for entry in entries}:
        if Path(source).name == LANDMARKS_FILE and is_results(Path(source).parent):
            origins |= {(source, s.name): s for s in store.load(Path(source).parent).specimens}
    return (
        [_with_origin(e, origins.get((e.source, e.name))) for e in entries] if origins else entries
    )


def _with_origin(entry: Entry, origin: Specimen | None) -> Entry:
    if origin is None or isinstance(entry, Skipped):
        return entry
    sized, picture = entry if entry.scale else origin, entry.picture or origin.picture
    return replace(entry, frame=origin.frame, picture=picture, scale=sized.scale, unit=sized.unit)

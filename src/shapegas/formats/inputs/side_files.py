"""Telling the files that are input from those that only lie among it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from shapegas.formats.common.names import loosest
from shapegas.formats.inputs.search import Found
from shapegas.formats.registry import Kind, kind_of
from shapegas.runtime.publish import is_ours
from shapegas.specimen import Specimen
from shapegas.wording import listed

Held = Mapping[Path, Sequence[Specimen]]  # what each file holds; nothing, if it is broken

TRIAL = 3  # fewer annotated specimens than this, among as many bare photos, were only a trial


def side_files(held: Held, unrelated: set[Path], media: list[Path], found: Found) -> set[Path]:
    """Which of these files to pass over. `media` are the pictures and scans.

    Most lay in a folder, but named ones can be bystanders too: the shell expands `photos/*`.
    """
    if len(found.files) == 1:
        return set()
    loose, folders = held.keys() - found.named, {file.parent for file in media}
    tables = {file for file in held if kind_of(file) is Kind.TABLE}
    beside = {f for f in held if f.parent in folders and (f in tables or f.suffix == ".md")}
    media_names = {loosest(file.name) for file in media}
    media_named = found.named.issuperset(media)

    passed = unrelated & (loose | beside) if media or any(held.values()) else set()
    if media_named:
        passed |= _repeating(held, beside, media_names)
    # What was converted into the folder would double its specimens.
    if ours := set(filter(is_ours, loose)):
        originals = media_names | {f"{name}-1" for name in media_names}
        passed |= _repeating(held, ours, originals | _names(held, held.keys() - ours))
    # A table of points on the outlines beside it is their truth, or their anchors.
    outlined = {file for file in held.keys() - passed if held[file] and held[file][0].curves}
    if of_points := (tables & loose) - outlined - unrelated:
        passed |= _repeating(held, of_points, _names(held, outlined))
    if not media_named and not _annotate(held, held.keys() - passed, len(media)):
        # One that is broken stays, so that its fault is reported.
        passed |= {f for f in loose if held[f] or f.suffix.lower() in (".json", ".svg")}
    return passed


def backdrops(held: Held, pictures: list[Path], found: Found) -> tuple[set[Path], list[str]]:
    """The pictures that are not traced, because they or their neighbours are annotated."""
    photos = {s.picture.path for specimens in held.values() for s in specimens if s.picture}
    used = {photo.resolve() for photo in photos if photo and pictures}
    annotated = {picture for picture in pictures if picture.resolve() in used}
    if not annotated:
        return set(), []
    folders, kept = {picture.parent for picture in annotated}, annotated | found.named
    bare = [picture for picture in pictures if picture.parent in folders and picture not in kept]
    remarks = [f"The annotations are the specimens, and {len(annotated):,} photos their backdrop."]
    if bare:
        names = listed([picture.name for picture in bare])
        remarks.append(f"Photos with no annotation were left out: {names}.")
    return annotated.union(bare), remarks


def _names(held: Held, files: Iterable[Path]) -> set[str]:
    return {loosest(specimen.name) for file in files for specimen in held[file]}


def _repeating(held: Held, files: set[Path], names: set[str]) -> set[Path]:
    return {file for file in files if held[file] and loosest(held[file][0].name) in names}


def _annotate(held: Held, files: set[Path], pictures: int) -> bool:
    marked = sum(bool(s.picture and s.picture.exists) for file in files for s in held[file])
    return marked >= TRIAL or (marked > 0 and pictures - marked < TRIAL)

"""From what the user typed (files, folders, patterns) to the files that may be input."""

import glob
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from shapegas.errors import ShapegasError
from shapegas.formats.common import limits
from shapegas.formats.landmarks.text_files import is_annotation
from shapegas.formats.registry import SLICES, Kind, kind_of, stem
from shapegas.formats.unread import unread_format, why_unread
from shapegas.runtime.publish import is_ours
from shapegas.wording import natural_order

Place = str | PathLike[str]

RESULT_FILES = frozenset({"landmarks.csv", "specimens.csv", "scores.csv", "modes.csv"})
_SYSTEM_FILES = frozenset({"thumbs.db", "desktop.ini", "__macosx", "__pycache__"})
_NEVER_INPUT = (".md", ".rst", ".docx", ".html", ".log", ".mtl", ".raw", ".zraw")


@dataclass
class Found:
    """`named` files were asked for one by one; the other `files` lay in a folder."""

    files: list[Path] = field(default_factory=list)
    named: set[Path] = field(default_factory=set)
    passed_over: list[Path] = field(default_factory=list)


def find_files(places: Iterable[Place]) -> Found:
    found = Found()
    for place in places:
        path = Path(place).expanduser() if str(place).startswith("~/") else Path(place)
        if path.is_file():
            found.files.append(path)
            found.named.add(path)
            continue
        inside = _listing(path)
        wanted = _wanted(inside, path)
        if not wanted:
            results = path / "landmarks.csv"
            hint = f" but earlier results: to use those, name {results}" if results.exists() else ""
            if unread := next(filter(unread_format, inside), None) or _only_strangers(inside):
                hint = hint or f" that can be read ({unread.name}: {why_unread(unread)})"
            raise ShapegasError(f"{path} holds no images, outlines, scans or landmarks{hint}")
        wanted |= _unread_among(inside, wanted)
        found.files += [file for file in inside if file in wanted]
        found.passed_over += [
            file for file in inside if file not in wanted and _is_news(file) and not is_ours(file)
        ]
    first_mentions: dict[Path, Path] = {}
    for file in found.files:
        first_mentions.setdefault(file.parent.resolve() / file.name, file)
    found.files = list(first_mentions.values())
    _keep_local_particles(found)
    _join_slices(found)
    return found


def find_pictures(places: Place | Iterable[Place]) -> list[Path]:
    """The pictures among these files, folders and patterns, even in a format that is not read."""
    found = find_files([places] if isinstance(places, str | PathLike) else places)
    return [file for file in found.files if _kind_even_if_unread(file) is Kind.PICTURE]


def _kind_even_if_unread(file: Path) -> Kind | None:
    unread = unread_format(file)
    return kind_of(file) or (unread.kind if unread else None)


def _unread_among(files: list[Path], wanted: set[Path]) -> set[Path]:
    """Pictures among pictures, and scans among scans, count as specimens that were skipped."""
    others = [file for file in files if file not in wanted and unread_format(file)]
    if not others:
        return set()
    media = {kind_of(file) for file in wanted} & {Kind.PICTURE, Kind.SCAN}
    twins = {file.with_name(stem(file)) for file in wanted}  # cameras save raw and JPEG together
    alone = (file for file in others if file.with_suffix("") not in twins and not kind_of(file))
    return {file for file in alone if _kind_even_if_unread(file) in media}


def _only_strangers(files: list[Path]) -> Path | None:
    return None if any(map(kind_of, files)) else next(filter(_is_news, files), None)


def _listing(path: Path) -> list[Path]:
    if path.is_dir():
        return list(_walk([path], set()))
    if path.exists():
        raise ShapegasError(f"{path} is neither a file nor a folder")
    # Brackets in the name of a folder that exists are not a pattern.
    root = next(parent for parent in (*path.parents, Path()) if parent.is_dir())
    pattern = str(path.relative_to(root))
    matches = [root / name for name in glob.iglob(pattern, root_dir=root, recursive=True)]  # noqa: PTH207
    if not matches:
        cause = (
            "no file matches" if re.search(r"[*?]", pattern) else "there is no such file or folder"
        )
        raise ShapegasError(f"{path}: {cause}")
    return list(dict.fromkeys(_walk(matches, set())))


def _walk(paths: Iterable[Path], seen: set[Path], depth: int = 0) -> Iterator[Path]:
    for path in sorted(paths, key=_natural_order):
        if not path.is_dir():
            if path.is_file() or not path.exists():  # a broken link is reported when it is read
                yield path
        elif path.resolve() not in seen:  # links can lead back
            if depth > limits.NESTING:
                raise ShapegasError(f"{path}: folders may be {limits.NESTING} deep at most")
            seen.add(path.resolve())
            yield from _walk(filter(_is_visible, path.iterdir()), seen, depth + 1)


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    return natural_order(str(path))


def _is_visible(path: Path) -> bool:
    return not path.name.startswith((".", "~$")) and path.name.lower() not in _SYSTEM_FILES


def _wanted(files: list[Path], root: Path) -> set[Path]:
    """Without earlier results, and without the tables and notes that lie among images or scans."""
    kinds = {file: kind for file in files if (kind := kind_of(file))}
    parents = {file.parent for file in kinds}
    results = {folder for folder in parents if _holds_results(folder)}
    # Asking for a folder inside the results, such as the demo's photos, is asking for its files.
    inside = {folder for folder in parents if not results.isdisjoint((folder, *folder.parents))}
    wanted = {
        file
        for file in kinds
        if not (file.name in RESULT_FILES and file.parent in results)
        and not (file.parent in inside and root.is_dir() and is_ours(file))
    }
    present = {kinds[file] for file in wanted}
    if Kind.SCAN in present:
        scans = {file for file in wanted if kinds[file] is Kind.SCAN}
        stems = Counter(file.with_name(stem(file)) for file in scans)
        return {f for f in scans if stems[f.with_name(stem(f))] == 1 or not is_ours(f)} or scans
    if Kind.PICTURE not in present:
        return wanted
    return {file for file in wanted if kinds[file] is not Kind.TABLE or is_annotation(file)}


def _holds_results(folder: Path) -> bool:
    marks = ("model.npz", "specimens.csv", "report.html", "landmarks.csv")
    present = {name for name in marks if (folder / name).is_file()}
    return len(present) > 1 and not present.isdisjoint(("model.npz", "report.html"))


def _is_news(file: Path) -> bool:
    """Whether a user could have expected this file to be read."""
    return file.suffix.lower() not in _NEVER_INPUT and not _holds_results(file.parent)


def _join_slices(found: Found) -> None:
    """Several DICOM files in one folder are read as that folder."""
    slices = {
        file for file in found.files if file.suffix.lower() in SLICES and kind_of(file) is Kind.SCAN
    }
    counts = Counter(file.parent for file in slices)
    folders = {file: file.parent for file in slices if counts[file.parent] > 1}
    found.files = list(dict.fromkeys(folders.get(file, file) for file in found.files))
    found.named |= {folders[file] for file in found.named & folders.keys()}


def _keep_local_particles(found: Found) -> None:
    """ShapeWorks writes each specimen twice: in its own frame, and aligned."""
    local = {str(file).removesuffix("_local.particles") for file in found.files}
    aligned = {Path(f"{start}_world.particles") for start in local}
    found.passed_over += [file for file in found.files if file in aligned]
    found.files = [file for file in found.files if file not in aligned]

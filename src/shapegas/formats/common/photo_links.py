"""Joining annotations to the photos that they were made on."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath

from shapegas.formats.common.names import loosest
from shapegas.formats.common.points import all_points
from shapegas.formats.registry import PICTURES, SLICES, Kind, kind_of, stem
from shapegas.pictures.picture import Picture
from shapegas.specimen import Entry, Frame, Specimen


def photo_named(name: str, annotation: Path, size: tuple[int, int] | None = None) -> Picture | None:
    """The picture that a file names, which may be absent.

    A full path is another computer's, so only its last part counts.
    """
    given = PureWindowsPath(name.replace("\0", "")[-1000:])
    if given.suffix.lower() not in (*PICTURES, *SLICES) or max(map(len, given.parts)) > 120:
        return None
    folder = annotation.parent.absolute()
    path = folder.joinpath(*given.parts)
    return Picture(path if not given.anchor and path.is_file() else folder / given.name, size)


def photo_file(specimen: Specimen) -> str:
    """For a format that knows its specimens only by their pictures."""
    photo = specimen.picture
    return photo.path.as_posix() if photo and photo.path else f"{specimen.name}.jpg"


def photo_called(name: str, folder: Path) -> Picture | None:
    """The picture in this folder that has this name, with any suffix."""
    suffixes = (case for suffix in PICTURES for case in (suffix, suffix.upper()))
    paths = (folder / (name + suffix) for suffix in suffixes)
    return next((Picture(path) for path in paths if path.is_file()), None)


class PhotoIndex:
    """The pictures among the inputs, and those that lie beside an annotation."""

    def __init__(self, pictures: Sequence[Path]) -> None:
        self._given = _by_name(pictures)
        self._beside = cache(_pictures_in)

    def join(self, file: Path, entries: Sequence[Entry]) -> list[Entry]:
        """The file's specimens, each with its photo where that can be found."""
        framed = any(isinstance(e, Specimen) and e.frame != Frame.UNSTATED for e in entries)
        if not framed and not self._given:
            return list(entries)
        # A selection is often saved as photo.roi, photo_RoiSet.zip or RoiSet_photo.zip.
        own = re.sub(r"[ _-]?roiset[ _-]?", "", stem(file), flags=re.IGNORECASE)
        own = own if len(entries) == 1 or kind_of(file) is Kind.POINTS else ""
        return [self._joined(e, file, own) if isinstance(e, Specimen) else e for e in entries]

    def _joined(self, specimen: Specimen, file: Path, own: str) -> Specimen:
        photo, suffix = specimen.picture, file.suffix.lower()
        # Points with no stated frame count as pixels only on photos that the user gave.
        beside = {} if specimen.frame == Frame.UNSTATED else self._beside(file.parent)
        if not (beside or self._given) or suffix == ".svg" or (photo and photo.exists):
            return specimen
        if specimen.surface or all_points(specimen).shape[1] != 2:
            return specimen
        names = [photo.name] if photo else [specimen.name, own]
        found = (_find(name, album) for name in names for album in (beside, self._given))
        path = next(filter(None, found), None)
        if path is None and suffix in (".roi", ".zip") and len(beside) == 1:
            path = next(iter(beside.values()))[0]
        if path is None:
            return specimen
        return replace(specimen, picture=replace(photo, path=path) if photo else Picture(path))


def _pictures_in(folder: Path) -> dict[str, list[Path]]:
    files = (file for file in folder.iterdir() if not file.name.startswith("."))
    return _by_name(sorted(file for file in files if kind_of(file) is Kind.PICTURE))


def _by_name(pictures: Sequence[Path]) -> dict[str, list[Path]]:
    album: dict[str, list[Path]] = {}
    for picture in pictures:
        album.setdefault(loosest(picture.name), []).append(picture.absolute())
    return album


def _find(name: str, album: dict[str, list[Path]]) -> Path | None:
    """The one picture of this name; where several differ only in suffix, the exact one."""
    namesakes = album.get(loosest(name), [])
    exact = [path for path in namesakes if path.name == name]
    return next((paths[0] for paths in (exact, namesakes) if len(paths) == 1), None)

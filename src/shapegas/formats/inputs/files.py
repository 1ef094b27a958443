"""Reading the files that were found, each with the reader that its suffix names."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from shapegas.errors import ShapegasError
from shapegas.formats.common.photo_links import PhotoIndex
from shapegas.formats.common.text import EmptyFile, NoShapes
from shapegas.formats.inputs.missing import without_markers
from shapegas.formats.inputs.search import Found
from shapegas.formats.inputs.side_files import backdrops, side_files
from shapegas.formats.landmarks import asf, slicer
from shapegas.formats.registry import Kind, kind_of, reader_of, stem
from shapegas.options import ReadOptions
from shapegas.runtime.workers import SERIAL, Workers
from shapegas.specimen import Entry, Skipped, Specimen
from shapegas.wording import listed

_OLD_WORKBOOKS = (".xls", ".ods", ".numbers")
_MEDIA = (Kind.PICTURE, Kind.SCAN)


class _Unrelated(Skipped):
    """A file that holds something other than shapes."""


def read_files(
    found: Found, options: ReadOptions, workers: Workers, as_written: bool
) -> tuple[list[Entry], list[str]]:
    """Entries in the order of their files, and remarks."""
    media = [file for file in found.files if kind_of(file) in _MEDIA]
    pictures = [file for file in media if kind_of(file) is Kind.PICTURE]
    others, album = sorted(set(found.files) - set(media)), PhotoIndex(pictures)
    # Text is parsed here: threads gain nothing on it, and a large table is not worth sending back.
    read = {f: album.join(f, some) for f, some in _read_all(others, options, SERIAL).items()}

    held = {file: [e for e in some if isinstance(e, Specimen)] for file, some in read.items()}
    unrelated = {file for file, some in read.items() if isinstance(some[0], _Unrelated)}
    unwanted = side_files(held, unrelated, media, found)
    passed = found.passed_over + sorted(unwanted - unrelated)
    for file in unwanted:
        del read[file], held[file]
    untraced, remarks = backdrops(held, pictures, found)
    read |= _read_all([file for file in media if file not in untraced], options, workers)

    entries = [entry for file in found.files for entry in read.get(file, ())]
    entries, marked = without_markers(entries, options.minus_one)
    entries = [asf.in_pixels(entry, as_written) for entry in entries]
    entries = slicer.with_shared_labels(entries, as_written)
    if marked:
        remarks.append(
            f"Landmarks marked as missing, by -1 or 9999 for each coordinate: {marked:,} "
            "(--minus-one real keeps points at -1)."
        )
    if passed:
        remarks.append(f"Passed over, as not input: {listed([file.name for file in passed])}.")
    return entries, remarks


def _read_all(files: list[Path], options: ReadOptions, workers: Workers) -> dict[Path, list[Entry]]:
    # Media may go to a cluster, whose workers have another working folder.
    paths = [file.absolute() if kind_of(file) in _MEDIA else file for file in files]
    read = workers.map(partial(_read, options), paths, "Reading" if files else "")
    return {
        file: some if file == path else [replace(entry, source=str(file)) for entry in some]
        for file, path, some in zip(files, paths, read)
    }


def _read(options: ReadOptions, file: Path) -> list[Entry]:
    try:
        reader = reader_of(file)
        if reader is None:
            fix = ": save it as .xlsx" if file.suffix.lower() in _OLD_WORKBOOKS else ""
            raise NoShapes(f"shapegas reads no {file.suffix or 'suffixless'} files{fix}")
        if not file.stat().st_size and not file.is_dir():
            raise EmptyFile
        entries = list(reader.module.read(file, options))
        if not entries:
            raise ShapegasError("it holds no specimens")
        return list(map(_with_misread_letters_noted, entries))
    except NoShapes as error:
        return [_Unrelated(stem(file), str(file), str(error))]
    except (ShapegasError, OSError) as error:
        return [Skipped(stem(file), str(file), getattr(error, "strerror", None) or str(error))]


def _with_misread_letters_noted(entry: Entry) -> Entry:
    if isinstance(entry, Skipped):
        return entry
    if "\N{REPLACEMENT CHARACTER}" not in entry.name + (
        entry.picture.name if entry.picture else ""
    ):
        return entry
    note = "a name has letters that cannot be read: save its file again as UTF-8"
    return replace(entry, notes=(*entry.notes, note))

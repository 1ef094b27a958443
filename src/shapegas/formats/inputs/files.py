"""Reading the files that were found, each with the reader that its suffix names."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from shapegas.errors import ShapegasError
from shapegas.formats.common.image_fractions import in_pixels
from shapegas.formats.common.photo_links import PhotoIndex
from shapegas.formats.common.text import EmptyFile, NoShapes
from shapegas.formats.inputs.automatic_labels import with_shared_labels
from shapegas.formats.inputs.bare_points import as_asked, settled
from shapegas.formats.inputs.conventions import in_one_unit, in_square_pixels, with_frame
from shapegas.formats.inputs.missing import without_markers
from shapegas.formats.inputs.search import Found
from shapegas.formats.inputs.side_files import backdrops, side_files
from shapegas.formats.registry import Kind, kind_of, reader_of, stem
from shapegas.formats.tables.long_table import BarePoints
from shapegas.formats.unread import unread_format, why_unread
from shapegas.options import ReadOptions
from shapegas.runtime.workers import SERIAL, Workers
from shapegas.specimen import Entry, Skipped, Specimen
from shapegas.wording import listed

_MEDIA = (Kind.PICTURE, Kind.SCAN)


class _Unrelated(Skipped):
    """A file that holds something other than shapes."""


def read_files(
    found: Found, options: ReadOptions, workers: Workers, as_written: bool, bare: str = ""
) -> tuple[list[Entry], list[str]]:
    """Entries in the order of their files, and remarks. `bare` is what unlabelled points are."""
    media = [file for file in found.files if kind_of(file) in _MEDIA]
    pictures = [file for file in media if kind_of(file) is Kind.PICTURE]
    others, album = sorted(set(found.files) - set(media)), PhotoIndex(pictures)
    # Text is parsed here: threads gain nothing on it, and a large table is not worth sending back.
    read, said = settled(_read_all(others, options, SERIAL), bare or options.points)
    read = {file: album.join(file, some) for file, some in read.items()}

    held = {file: [e for e in some if isinstance(e, Specimen)] for file, some in read.items()}
    unrelated = {file for file, some in read.items() if isinstance(some[0], _Unrelated)}
    unwanted = side_files(held, unrelated, media, found)
    passed = found.passed_over + sorted(unwanted - unrelated)
    for file in unwanted:
        del read[file], held[file]
    untraced, remarks = backdrops(held, pictures, found)
    remarks += said
    media = [file for file in media if file not in untraced]
    read |= settled(_read_all(media, options, workers), "")[0]

    entries = [entry for file in found.files for entry in read.get(file, ())]
    entries, marked = without_markers(entries, options.minus_one)
    entries = [in_square_pixels(in_pixels(entry, as_written)) for entry in entries]
    entries = in_one_unit([with_frame(entry, options) for entry in entries])
    entries, said = as_asked(with_shared_labels(entries, as_written), options.points, as_written)
    remarks += said
    if marked:
        remarks.append(
            f"Landmarks marked as missing, by -1 or 9999 for each coordinate: {marked:,} "
            "(--minus-one real keeps points at -1)."
        )
    return entries, remarks + _passed_over(passed)


def _passed_over(files: list[Path]) -> list[str]:
    by_remark: dict[str, list[str]] = {}
    for file in files:
        start = "Passed over, as not input"
        if kind_of(file) is Kind.TABLE:
            start = "Tables that were not read as specimens"
        elif not kind_of(file) and unread_format(file):
            start = f"Passed over ({why_unread(file)})"
        by_remark.setdefault(start, []).append(file.name)
    return [f"{start}: {listed(names)}." for start, names in by_remark.items()]


def _read_all(
    files: list[Path], options: ReadOptions, workers: Workers
) -> dict[Path, list[Entry | BarePoints]]:
    # Media may go to a cluster, whose workers have another working folder.
    paths = [file.absolute() if kind_of(file) in _MEDIA else file for file in files]
    read = workers.map(partial(_read, options), paths, "Reading" if files else "")
    return {
        file: some if file == path else [replace(entry, source=str(file)) for entry in some]
        for file, path, some in zip(files, paths, read)
    }


def _read(options: ReadOptions, file: Path) -> list[Entry | BarePoints]:
    try:
        reader = reader_of(file)
        if reader is None:
            unread = unread_format(file)
            raise (ShapegasError if unread and unread.kind in _MEDIA else NoShapes)(
                why_unread(file)
            )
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


def _with_misread_letters_noted(entry: Entry | BarePoints) -> Entry | BarePoints:
    if not isinstance(entry, Specimen):
        return entry
    if "\N{REPLACEMENT CHARACTER}" not in entry.name + (
        entry.picture.name if entry.picture else ""
    ):
        return entry
    note = "a name has letters that cannot be read: save its file again as UTF-8"
    return replace(entry, notes=(*entry.notes, note))

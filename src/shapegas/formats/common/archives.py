"""Zip files, which hold RoiSets and workbooks. They are read in memory, and never unpacked."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from shapegas.errors import ShapegasError
from shapegas.formats.common import limits

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError, struct.error)


def members(path: Path, suffix: str = "") -> Iterator[tuple[str, bytes]]:
    """The name and content of each file inside that has this suffix, in the archive's order."""
    try:
        with zipfile.ZipFile(path) as archive:
            wanted = [m for m in archive.infolist() if m.filename.lower().endswith(suffix)]
            limits.require_within(len(wanted), limits.ARCHIVE_MEMBERS, "files inside")
            unpacked = sum(member.file_size for member in wanted)
            limits.require_within(unpacked, limits.UNPACKED_BYTES, "bytes when unpacked")
            for member in wanted:
                # A stated size can lie, and only Deflate can be stopped when it is reached.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ShapegasError("its compression is unusual: zip it again with Deflate")
                with archive.open(member) as file:
                    yield member.filename, file.read(member.file_size + 1)
    except _DAMAGE as error:
        raise ShapegasError(f"it is damaged, or locked by a password ({error})") from None

"""A tree of values in an .npz file: arrays, a JSON header and a format version, but no pickle."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.records import Tree
from shapegas.results.migration import from_version_1

FORMAT_VERSION = 2
MOST_INFLATION = 100  # ours are not compressed, but a user may have saved one again
ARRAY = "\0array"  # the key that stands for an array in the header; no user's text is this


def write_archive(path: Path, tree: Tree) -> None:
    arrays: dict[str, Any] = {}

    def set_aside(array: np.ndarray) -> dict[str, str]:
        name = f"array{len(arrays)}"
        arrays[name] = array.astype(str) if array.dtype.hasobject else array
        return {ARRAY: name}

    header = np.array(json.dumps(tree, default=set_aside).encode("ascii"))
    with path.open("wb") as file:
        np.savez(file, format_version=FORMAT_VERSION, header=header, **arrays)


@contextmanager
def reading_archive(path: Path, what: str) -> Iterator[Tree]:
    """The tree of a `model` or a `study`. Whatever the block finds wrong is blamed on the file."""
    if not path.is_file():
        raise ShapegasError(f"{path}: there is no such {what}")
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MOST_INFLATION * path.stat().st_size:
            raise ShapegasError(f"{path} unpacks to more than {MOST_INFLATION} times its size")
        with np.load(path, allow_pickle=False) as arrays:
            version = int(arrays["format_version"])
            if version > FORMAT_VERSION:
                raise ShapegasError(f"{path} was written by a newer shapegas: upgrade to open it")
            tree = json.loads(
                arrays["header"].item(),
                object_hook=lambda found: arrays[found[ARRAY]] if ARRAY in found else found,
            )
            if version == 1:
                tree = from_version_1(what, tree, dict(arrays))
        yield tree
    except ShapegasError:
        raise
    except DAMAGE as error:
        raise ShapegasError(f"{path} is not a shapegas {what}, or is damaged") from error


DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,  # an array's header may claim any size
    RecursionError,
    TypeError,
    ValueError,
)

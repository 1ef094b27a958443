"""Finished batches of a long run, kept on disk so that the same command can go on from them.

A batch is filed under a digest of all that went into it: the function, its settings, its items,
and the size and time of any file. So a changed input is never answered from an old run.
"""

import hashlib
import logging
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgpack
import numpy as np

from shapegas.landmarks import Placement
from shapegas.pictures.picture import Picture
from shapegas.specimen import (
    Curve,
    Doubt,
    Frame,
    PhotoEvidence,
    RimFeatures,
    Severity,
    Skipped,
    Specimen,
    Surface,
)

FOLDER = ".shapegas-resume"
QUICK = 2.0  # seconds; what is done sooner is not worth keeping

# Nothing else is ever made from a journal's bytes.
_RECORDS = {
    kind.__name__: kind
    for kind in (
        *(Specimen, Skipped, Curve, Surface, Picture, PhotoEvidence, RimFeatures, Doubt, Placement),
    )
}
_PLAIN: dict[str, Any] = {"tuple": tuple, "Path": Path, "Frame": Frame, "Severity": Severity}
_TEXT: dict[str, Any] = {"unicode_errors": "surrogatepass"}  # file names need not be valid Unicode


class Journal:
    def __init__(self, out: Path) -> None:
        self._folder, self._began = out / FOLDER, time.monotonic()
        self._resuming = self._folder.is_dir()
        self._digests: dict[Callable[..., Any], bytes] = {}
        self._announce = cache(logging.getLogger("shapegas").info)

    def recall(self, function: Callable[..., Any], batch: Sequence[Any]) -> Any:
        """The batch's results, or None if they are not there or are damaged."""
        if self._resuming:
            with suppress(OSError, LookupError, TypeError, ValueError):
                stored = self._path(function, batch).read_bytes()
                results = msgpack.unpackb(stored, object_hook=_revived, **_TEXT)
                self._announce("Going on from where an earlier run stopped.")
                return results
        return None

    def keep(self, function: Callable[..., Any], batch: Sequence[Any], results: Any) -> None:
        """Results that are not plain records, such as a scan that reloads itself, are not kept."""
        if time.monotonic() - self._began > QUICK:
            with suppress(OSError, TypeError):
                if not (path := self._path(function, batch)).exists():
                    stored = msgpack.packb(results, default=_stored, strict_types=True, **_TEXT)
                    self._folder.mkdir(parents=True, exist_ok=True)
                    path.with_suffix(".part").write_bytes(stored)
                    path.with_suffix(".part").replace(path)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path(self, function: Callable[..., Any], batch: Sequence[Any]) -> Path:
        if function not in self._digests:
            self._digests[function] = _digest([version("shapegas"), function])
        return self._folder / _digest([self._digests[function], list(batch)]).hex()


def _digest(value: Any) -> bytes:
    return hashlib.sha256(
        msgpack.packb(value, default=_identity, strict_types=True, **_TEXT)
    ).digest()


def _identity(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    kind: Any = type(value)
    if names := _field_names(kind):
        return [kind.__name__, *(getattr(value, name) for name in names)]
    if isinstance(value, Path):
        status = value.stat()
        return [str(value), status.st_size, status.st_mtime_ns]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if callable(value) and "<" not in getattr(value, "__qualname__", "<"):  # not a local one
        return [value.__module__, value.__qualname__, getattr(value, "__self__", None)]
    return _stored(value)


def _stored(value: Any) -> Any:
    """Each value that msgpack lacks becomes a map whose "" key names its kind."""
    kind: Any = type(value)
    if kind is np.ndarray and not value.dtype.hasobject:
        return {"": "array", "of": [value.dtype.str, list(value.shape), value.tobytes()]}
    if kind is tuple:
        return {"": "tuple", "of": list(value)}
    if kind.__name__ in _RECORDS:
        return {"": kind.__name__, "of": [getattr(value, name) for name in _field_names(kind)]}
    if isinstance(value, Frame | Severity):
        return {"": kind.__name__, "of": value.value}
    if isinstance(value, Path):
        return {"": "Path", "of": str(value)}
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"a {kind.__name__} cannot be kept")


@cache
def _field_names(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)] if is_dataclass(kind) else []


def _revived(stored: dict[str, Any]) -> Any:
    if stored.keys() != {"", "of"}:
        return stored
    kind, content = stored[""], stored["of"]
    if kind == "array":
        return np.frombuffer(content[2], content[0]).reshape(content[1]).copy()
    return _RECORDS[kind](*content) if kind in _RECORDS else _PLAIN[kind](content)

"""Results replace older ones only once they are complete, and never replace anyone else's file."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from os import PathLike
from pathlib import Path
from urllib.parse import quote

from shapegas.errors import ShapegasError

LEDGER = ".shapegas"  # in each output folder: the digest and name of every file written there
LOCK = ".shapegas-lock"


def check_free(
    folder: Path, names: Iterable[str], overwrite: bool = False, inputs: Iterable[object] = ()
) -> None:
    """Refuse, before any long work, what `publishing` would refuse after it."""
    blocker = next((p for p in (folder, *folder.parents) if p.exists()), folder)
    if not blocker.is_dir():
        raise ShapegasError(f"{blocker} is a file, so results cannot be written into it")
    present = [path for name in names if (path := folder / name).exists()]
    require_not_input(present, inputs)
    for path in present:
        if path.is_dir():
            raise ShapegasError(f"{path} is a folder, so no file of that name can be written")
        if not overwrite and not is_ours(path):
            raise ShapegasError(
                f"{path} was not written by shapegas, or has been changed since: "
                "choose another place, or pass --overwrite"
            )


def require_not_input(paths: Iterable[Path], inputs: Iterable[object]) -> None:
    """Whatever among `inputs` is not the path of a file is passed over."""
    targets = {_identity(path): path for path in paths if path.exists()}
    for given in inputs if targets else ():
        if isinstance(given, str | PathLike) and (path := targets.get(_identity(Path(given)))):
            raise ShapegasError(
                f"{path} is also input, and would be replaced or removed: write to another place"
            )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """While one run works on a folder of results, another is refused."""
    from filelock import FileLock, Timeout

    check_free(folder, ())
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / LOCK, blocking=False):
            yield
    except Timeout:
        raise ShapegasError(f"another run is writing to {folder}: wait until it ends") from None
    finally:
        if made and [path.name for path in folder.iterdir()] in ([], [LOCK]):  # nothing came of it
            (folder / LOCK).unlink(missing_ok=True)
            with suppress(OSError):
                for path in made:
                    path.rmdir()


@contextmanager
def publishing(
    folder: Path,
    overwrite: bool = False,
    outdated: Iterable[str] = (),
    inputs: Iterable[object] = (),
) -> Iterator[Path]:
    """A scratch folder, whose files move into `folder` if the block ends well.

    Of the `outdated` names that are not replaced, our own files are removed. One that was ours,
    and has been edited since, is renamed to say that it is outdated.
    """
    check_free(folder, ())
    folder.mkdir(parents=True, exist_ok=True)
    scratch, inputs = Path(tempfile.mkdtemp(prefix=f"{LEDGER}-", dir=folder)), list(inputs)
    try:
        yield scratch
        files = [path for path in scratch.rglob("*") if path.is_file()]
        moves = {folder / path.relative_to(scratch): path for path in files}
        check_free(folder, [str(path.relative_to(scratch)) for path in files], overwrite, inputs)
        stale = [path for path in once_ours(folder, outdated) if path not in moves]
        require_not_input(stale, inputs)
        with ThreadPoolExecutor() as threads:
            digests = list(threads.map(_digest, files))
        for target, digest in zip(moves, digests):
            target.parent.mkdir(parents=True, exist_ok=True)
            with (target.parent / LEDGER).open("a", encoding="ascii") as ledger:
                ledger.write(digest + _entry(target))
        try:
            _swap(moves, stale)
        except KeyboardInterrupt:  # too late to stop: half old and half new would be worse
            _swap(moves, stale)
            raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def once_ours(folder: Path, names: Iterable[str]) -> list[Path]:
    """Those of these files that shapegas wrote, whether or not they have been edited since."""
    present = [path for name in names if (path := folder / name).is_file()]
    listed = [path for path in present if path.with_name(LEDGER).is_file()]
    return [
        p for p in listed if _entry(p).encode() in p.with_name(LEDGER).read_bytes() or is_ours(p)
    ]


def is_ours(path: Path) -> bool:
    ledger = path.parent / LEDGER
    return ledger.is_file() and _digest(path).encode() in ledger.read_bytes()


def _swap(moves: dict[Path, Path], stale: list[Path]) -> None:
    for target, path in moves.items():
        if path.exists():
            path.replace(target)
    for path in filter(Path.exists, stale):
        if is_ours(path):
            path.unlink()
            if [one.name for one in path.parent.iterdir()] == [LEDGER]:
                shutil.rmtree(path.parent)
        else:
            names = (path.with_stem(f"{path.stem}.outdated{n or ''}") for n in count())
            path.rename(next(name for name in names if not name.exists()))


def _entry(path: Path) -> str:
    return f" {quote(path.name, errors='surrogatepass')}\n"


def _identity(path: Path) -> object:
    """The same for every link to one file, and for every spelling of its name."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

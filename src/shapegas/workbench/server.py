"""`open`: the workbench, served to this machine alone."""

import logging
import secrets
import socket
import threading
import webbrowser
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from shapegas.commands.reading import Place
from shapegas.errors import ShapegasError, require_range
from shapegas.options import documented
from shapegas.results.store import STUDY_FILE
from shapegas.runtime.publish import check_free
from shapegas.runtime.workers import start_workers

LOCK = ".shapegas-workbench"
THREADS = 8


class Workbench:
    """It serves its `address` until it is closed, or its `with` block ends."""

    def __init__(self, inputs: Path | None, out: Path, port: int) -> None:
        from filelock import FileLock, Timeout
        from waitress import create_server

        from shapegas.workbench.bench import Bench
        from shapegas.workbench.routes import application

        with ExitStack() as stack:
            try:
                listening = stack.enter_context(socket.create_server(("127.0.0.1", port)))
            except OSError as error:
                raise ShapegasError(f"port {port} cannot be used: {error.strerror}") from None
            if not out.exists():
                out.mkdir(parents=True)
                stack.callback(_remove_if_unused, out)
            try:
                stack.enter_context(FileLock(out / LOCK, blocking=False, thread_local=False))
            except Timeout:
                raise ShapegasError(f"{out} is open in another workbench: use that one") from None
            bench = Bench(inputs, out, stack.enter_context(start_workers()))
            stack.callback(bench.close)
            key, port = secrets.token_urlsafe(24), listening.getsockname()[1]
            logging.getLogger("waitress.queue").setLevel(logging.ERROR)
            app = application(bench, key, port)
            self._server = create_server(app, sockets=[listening], threads=THREADS)
            self._thread = threading.Thread(target=self._server.run, daemon=True)
            self._thread.start()
            self.address, self.out, self._stack = (
                f"http://127.0.0.1:{port}/{key}/",
                out,
                stack.pop_all(),
            )

    def close(self) -> None:
        from waitress.wasyncore import close_all

        if self._thread.is_alive():
            self._server.task_dispatcher.shutdown()
            self._server.trigger.pull_trigger(lambda: close_all(self._server._map))
            self._thread.join()
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Workbench at {self.address}>"


@documented
def open_workbench(
    path: Place, out: Place | None = None, *, port: int = 0, browser: bool = True
) -> Workbench:
    """Start the workbench, in the background.

    Parameters
    ----------
    path : path
        A folder of results; or photos, outlines or scans, as for `build`.
    out : path, optional
        The folder for the edits and the results. By default it lies beside the inputs, with
        ``-results`` after their name.
    {options}

    Returns
    -------
    Workbench
        Its `address` holds the key. `close` it when you have finished.
    """
    require_range("port", port, 0, 65535)
    given = Path(path).resolve()
    if not given.exists():
        raise ShapegasError(f"{path}: there is no such file or folder")
    is_results = (given / STUDY_FILE).is_file()
    if is_results and out is not None and Path(out).resolve() != given:
        raise ShapegasError(f"{path} holds results, and its edits stay with them: leave out -o")
    name = given.name if given.is_dir() else given.stem
    folder = given if is_results else Path(out or given.with_name(f"{name}-results")).resolve()
    if folder == given and not is_results:
        raise ShapegasError("the results need a folder of their own, apart from the inputs")
    check_free(folder, ())
    workbench = Workbench(None if is_results else given, folder, port)
    if browser:
        webbrowser.open(workbench.address)
    return workbench


def _remove_if_unused(folder: Path) -> None:
    if [path.name for path in folder.iterdir()] in ([], [LOCK]):
        (folder / LOCK).unlink(missing_ok=True)
        folder.rmdir()

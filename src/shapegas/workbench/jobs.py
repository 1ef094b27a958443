"""Long work: the ordinary commands, one after another, in a process that can be stopped."""

import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from shapegas.runtime.progress import AS_LINES, from_line

GRACE = 5  # seconds for a command to clear up, before it is killed
NICENESS = 10  # so that the page stays quick


class Job:
    """`changed` is called whenever its `progress` has changed, and when it has ended."""

    def __init__(
        self, steps: Sequence[Sequence[str]], folder: Path, changed: Callable[[], None]
    ) -> None:
        self.commands = [shlex.join(["shapegas", *words]) for words in steps]
        self.progress: tuple[str, int, int] | None = ("Starting", 0, 0)
        self.error = ""
        self._changed, self._is_stopped, self._lock = changed, False, threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._thread = threading.Thread(target=self._run, args=(steps, folder), daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self.progress is not None

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
        if process := self._process:
            process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
            try:
                process.wait(GRACE)
            except subprocess.TimeoutExpired:
                process.kill()
        self._thread.join(GRACE)

    def _run(self, steps: Sequence[Sequence[str]], folder: Path) -> None:
        try:
            for words in steps:
                if not self.error:
                    self.error = self._step(words, folder)
        except OSError as error:
            self.error = str(error)
        self.progress = None
        self._changed()

    def _step(self, words: Sequence[str], folder: Path) -> str:
        """Why it failed, if it did."""
        with self._lock:
            if self._is_stopped:
                return "Stopped."
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-m", "shapegas", *words],  # -P: no code from the folder
                cwd=folder,
                env=os.environ | {AS_LINES: "1", "PYTHONIOENCODING": "utf-8"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
        with suppress(AttributeError, OSError):  # Windows has no such call
            os.setpriority(os.PRIO_PROCESS, process.pid, NICENESS)
        said = ""
        with process:
            for line in process.stderr or ():
                if progress := from_line(line):
                    self.progress = progress
                    self._changed()
                else:
                    said = line.strip().removeprefix("Error: ") or said
        if self._is_stopped:
            return "Stopped. The earlier results are unchanged."
        has_failed = process.returncode not in (0, 1) or "Error" in said.partition(":")[0]
        return (said or f"{words[0]} ended unexpectedly") if has_failed else ""

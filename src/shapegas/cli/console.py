"""What the terminal shows while work runs."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import click

from shapegas.runtime.progress import AS_LINES, as_line, watched_by


def printable(text: str) -> str:
    """Names come from other people's files, so control codes must not reach the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def say(text: str = "") -> None:
    click.echo(printable(text))


@contextmanager
def showing_progress() -> Iterator[None]:
    """A bar for each long task, on standard error, gone when the work ends."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bars = Progress(*columns, console=console, transient=True)
    tasks: dict[str, TaskID] = {}

    def show(task: str, done: int, total: int) -> None:
        if done % (1 + total // 500) and done < total:
            return
        if AS_LINES in os.environ:
            return click.echo(as_line(task, done, total), err=True)
        if task not in tasks:
            tasks[task] = bars.add_task(task)
        bars.update(tasks[task], completed=done, total=total)

    class Notices(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            console.print(record.getMessage(), markup=False, highlight=False, soft_wrap=True)

    log, notices = logging.getLogger("shapegas"), Notices()
    log.setLevel(logging.INFO)
    log.addHandler(notices)
    try:
        with bars if console.is_terminal else nullcontext(), watched_by(show):
            yield
    finally:
        log.removeHandler(notices)

"""Long work says how far it is; whoever watches decides whether to show it."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from typing import TypeVar

Item = TypeVar("Item")
Watcher = Callable[[str, int, int], None]  # the task, how much is done, and of how much

AS_LINES = "SHAPEGAS_PROGRESS_LINES"  # set for a command whose progress another program reads

_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda task, done, total: None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def as_line(task: str, done: int, total: int) -> str:
    return f"progress {done} {total} {task}"


def from_line(line: str) -> tuple[str, int, int] | None:
    found = re.fullmatch(r"progress (\d+) (\d+) (.*)", line.strip())
    return (found[3], int(found[1]), int(found[2])) if found else None


def current_watcher() -> Watcher:
    """For work that reports from another thread."""
    return _watcher.get()


def stages(task: str, total: int) -> Callable[[], None]:
    """A function to call at the end of each stage."""
    watcher, counter = _watcher.get(), count(1)
    watcher(task, 0, total)
    return lambda: watcher(task, next(counter), total)


def track(items: Iterable[Item], task: str, total: int) -> Iterator[Item]:
    watcher = _watcher.get()
    watcher(task, 0, total)
    for done, item in enumerate(items, start=1):
        yield item
        watcher(task, done, total)

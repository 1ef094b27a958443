"""Per-specimen work, in batches, spread over this machine's cores or over a cluster."""

import os
import signal
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from shapegas.errors import require_range
from shapegas.runtime.journal import Journal
from shapegas.runtime.progress import track
from shapegas.runtime.threads import one_thread

Item = TypeVar("Item")
Result = TypeVar("Result")

LARGEST_BATCH = 128
IDLE = 2  # seconds, after which a process gives its memory back
WORTH_PROCESSES = 4.0  # seconds of work; less is done by threads before processes could start


@dataclass(frozen=True)
class Workers:
    """`executor` gives one that suits so many seconds of work. Without it, the caller works."""

    executor: Callable[[float], Executor] | None = None
    count: int = 1
    journal: Journal | None = None

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], task: str = ""
    ) -> list[Result]:
        """Results in the order of the items. A named task reports its progress, and can resume.

        The function may run on another machine: pass a module's function, or a `partial` of one,
        and absolute paths.
        """
        results = chain.from_iterable(self._batches(function, items, bool(task)))
        return list(track(results, task, len(items)) if task else results)

    def sharing_memory(self) -> "Workers":
        """On this machine, threads however long the work is, so that they share one network."""
        executor = self.executor
        return replace(self, executor=executor and (lambda seconds: executor(0)))

    def here(
        self, function: Callable[..., Result], *columns: Collection[Any], task: str = ""
    ) -> list[Result]:
        """As the built-in `map`, in threads: for a bounded sample, too bulky to send away."""
        with ThreadPoolExecutor(min(self.count, _cores())) as threads:
            try:
                results = threads.map(function, *columns)
                return list(track(results, task, len(columns[0])) if task else results)
            finally:
                threads.shutdown(cancel_futures=True)

    def side_by_side(self, jobs: Sequence[Callable[[], object]], task: str) -> None:
        """Jobs that must run on this machine, and that spend most of their time outside Python."""
        with ThreadPoolExecutor(min(self.count, len(jobs))) as threads:
            futures = [threads.submit(job) for job in jobs]
            try:
                for future in track(as_completed(futures), task, len(jobs)):
                    future.result()
            finally:
                threads.shutdown(cancel_futures=True)

    def _batches(
        self, function: Callable[[Item], Result], items: Sequence[Item], resumable: bool
    ) -> Iterator[Sequence[Result]]:
        journal = self.journal if resumable else None
        size = min(LARGEST_BATCH, 1 + len(items) // 64)  # whatever the workers, so that it resumes
        batches = [items[start : start + size] for start in range(0, len(items), size)]
        started = zip(batches, self._start(function, batches, journal))
        running = deque(islice(started, 4 * (self.count - 1)))  # a few ahead keep all workers busy
        while True:
            running.extend(islice(started, 1))
            if not running:
                return
            batch, future = running.popleft()
            if journal:
                journal.keep(function, batch, future.result())
            yield future.result()

    def _start(
        self,
        function: Callable[[Item], Result],
        batches: Sequence[Sequence[Item]],
        journal: Journal | None,
    ) -> Iterator[Future[list[Result]]]:
        """Two batches run here first: one compiles the kernels, and one shows the pace."""
        executor, seconds = None, list[float]()
        for number, batch in enumerate(batches):
            results = journal.recall(function, batch) if journal else None
            if results is None and self.executor and len(seconds) == 2:
                executor = executor or self.executor(min(seconds) * (len(batches) - number))
                yield executor.submit(_run, function, batch)
                continue
            if results is None:
                began, results = time.perf_counter(), _run(function, batch)
                seconds.append(time.perf_counter() - began)
            done = Future[list[Result]]()
            done.set_result(results)
            yield done


SERIAL = Workers()


@contextmanager
def start_workers(
    jobs: int | None = None, scheduler: str | None = None, out: str | PathLike[str] | None = None
) -> Iterator[Workers]:
    """`jobs` local workers, by default one a core; or those of a Dask `scheduler`.

    A long run keeps its finished batches in `out` until it ends well.
    """
    count = _cores() if jobs in (None, -1) else int(jobs or 0)
    require_range("jobs", count, 1, 1024)
    journal = None if out is None else Journal(Path(out))
    with ExitStack() as stack:
        stack.enter_context(one_thread())
        if scheduler is None:
            try:
                yield Workers(_local(stack, count) if count > 1 else None, count, journal)
            except BrokenExecutor as error:  # the system ends a process that takes too much
                raise MemoryError from error
        else:
            from shapegas.runtime.cluster import connect

            executor, count = stack.enter_context(connect(scheduler))
            yield Workers(lambda seconds: executor, count, journal)
    if journal:
        journal.discard()


def _local(stack: ExitStack, count: int) -> Callable[[float], Executor]:
    """Threads start at once but share the GIL; processes take a second to start."""
    threads = ThreadPoolExecutor(count)
    stack.callback(partial(threads.shutdown, cancel_futures=True))

    @cache
    def processes() -> Executor:
        from loky import ProcessPoolExecutor

        limits = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
        pool = ProcessPoolExecutor(count, timeout=IDLE, initializer=_ignore_interrupts, env=limits)
        stack.callback(partial(pool.shutdown, kill_workers=True))
        return pool

    return lambda seconds: processes() if seconds > WORTH_PROCESSES else threads


def _ignore_interrupts() -> None:
    """Ctrl-C reaches every process of the terminal; the parent alone should answer it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _cores() -> int:
    """Those that this process may use, which on a shared node are fewer than it has."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def _run(function: Callable[[Item], Result], batch: Sequence[Item]) -> list[Result]:
    return [function(item) for item in batch]

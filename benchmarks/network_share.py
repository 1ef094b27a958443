"""Where a network is needed: how often it runs, and how much of the time is spent inside it."""

import time
from contextlib import contextmanager
from functools import partial
from unittest import mock

import shapegas
from benchmarks.harness import data, seconds, table
from benchmarks.named import annotated
from shapegas.vision import networks

PHOTOS = 16


def run():
    skulls = sorted(data("photos/rodent-skulls").glob("*.jpg"))[: 2 * PHOTOS]
    (wings, _), (fossils, truth) = annotated("fly-wings"), annotated("trilobites")
    examples = {one.name: one.named_points for one in truth[:12]}
    jobs = {
        "tracing rodent skulls": (shapegas.apply, shapegas.build(skulls[:PHOTOS]), skulls),
        "`picture` on fly wings, from ten": (
            shapegas.apply,
            shapegas.build(wings[:10], method="picture"),
            wings,
        ),
        "`fit` on trilobites": (shapegas.fit, shapegas.train(fossils[:12], examples), fossils),
    }
    rows = []
    for name, (command, study, photos) in jobs.items():
        command(study, photos[:1], jobs=1)
        with _timed() as passes:
            total = seconds(partial(command, study, photos[-PHOTOS:], jobs=1), 1)
        rows.append((name, total / PHOTOS, len(passes) / PHOTOS, 100 * sum(passes) / total))
    table(("one more photo", "seconds", "calls of a network", "% of the time in them"), rows)


@contextmanager
def _timed():
    passes, running = [], networks._running

    @contextmanager
    def timing():
        start = time.process_time()
        with running():
            yield
        passes.append(time.process_time() - start)

    with mock.patch.object(networks, "_running", timing):
        yield passes

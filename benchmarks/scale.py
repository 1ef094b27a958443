"""Time and memory as the specimens grow tenfold, on one core and on two."""

import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.harness import measure, table
from benchmarks.inputs import drawn_outlines, write_outlines
from shapegas import Specimen, synthetic
from shapegas.formats import write_specimens


def run():
    with tempfile.TemporaryDirectory() as scratch:
        folder, rows = Path(scratch), []
        sources = {}
        for count in (1_000, 10_000, 100_000):
            sources[f"{count:,} outlines"] = write_outlines(
                folder / f"{count}.csv", drawn_outlines(count)
            )
        for count in (200, 2_000):
            sources[f"{count:,} photos"] = _photos(folder / str(count), count)
        for count in (20, 200):
            sources[f"{count} bones"] = _bones(folder / f"bones{count}", count)
        _build(sources["20 bones"], 1)
        _build(sources["200 photos"], 1)  # so that nothing is compiled on the clock
        for name, source in sources.items():
            (one, small), (two, large) = (_build(source, jobs) for jobs in (1, 2))
            rows.append((name, one, two, one / two, small, large))
    header = ("one core, s", "two cores, s", "ratio", "one core, MB", "two cores, MB")
    table(("build", *header), rows)


def _build(source, jobs):
    with tempfile.TemporaryDirectory() as out:
        return measure("-m", "shapegas", "build", source, "-o", out, "--jobs", jobs, cores=jobs)


def _bones(folder, count):
    for number, bone in enumerate(synthetic.bones(count, seed=5)):
        write_specimens(folder / f"{number}.ply", [Specimen(str(number), surface=bone.surface)])
    return folder


def _photos(folder, count):
    """Of one megapixel; forty of them, repeated."""
    folder.mkdir()
    for number, hand in enumerate(synthetic.hands(40, seed=5, size=1000)):
        Image.fromarray(synthetic.photograph(hand, number)).save(
            folder / f"{number}.jpg", quality=90
        )
    for number in range(40, count):
        (folder / f"{number}.jpg").write_bytes((folder / f"{number % 40}.jpg").read_bytes())
    return folder

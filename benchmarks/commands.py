"""Every command and its Python function, on small and large inputs, with peak memory."""

import os
import tempfile
import time
from contextlib import chdir
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

import shapegas
from benchmarks.harness import measure, seconds, table
from benchmarks.inputs import drawn_outlines, write_outlines
from shapegas import formats, synthetic

SIZES = {"small": (20, 20, 4), "large": (5000, 200, 24)}  # outlines, photos and meshes


def run():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        _starting()
        rows = []
        for size, (outlines, photos, meshes) in SIZES.items():
            Path(size).mkdir()
            with chdir(size):
                _draw(outlines, photos, meshes)
                for words, amount, work in _jobs(outlines, photos, meshes):
                    function = seconds(work, 2 if size == "small" else 1, time.perf_counter)
                    command, megabytes = measure("-m", "shapegas", *words.split())
                    rows.append((words.split()[0], amount, command, function, megabytes))
    table(("command", "input", "command, s", "function, s", "peak MB"), rows)


def _starting():
    best = {}
    for name, words in {"numpy": ("-c", "import numpy"), "help": ("-m", "shapegas", "-h")}.items():
        best[name] = min(measure(*words)[0] for _ in range(9))
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(Path("kernels").absolute())):
        (cold, _), (warm, megabytes) = (measure("-m", "shapegas", "demo") for _ in range(2))
    function = seconds(partial(shapegas.demo, "shapegas-demo"), 2, time.perf_counter)
    header = ("import numpy, s", "--help, s", "ratio", "first demo, s", "later", "function", "MB")
    table(header, [(*best.values(), best["help"] / best["numpy"], cold, warm, function, megabytes)])


def _jobs(outlines, photos, meshes):
    """The command's words, its input, and the same call in Python. Later ones need earlier ones."""
    s, table = shapegas, "outlines.csv"
    outlines, photos, meshes = f"{outlines:,} outlines", f"{photos} photos", f"{meshes} meshes"
    return [
        (f"build {table} -o a", outlines, partial(s.build, table, "a")),
        ("build photos -o b", photos, partial(s.build, "photos", "b")),
        ("build meshes -o c", meshes, partial(s.build, "meshes", "c")),
        (
            "build a/landmarks.csv -o d",
            outlines.replace("outlines", "landmark sets"),
            partial(s.build, "a/landmarks.csv", "d"),
        ),
        (f"apply a {table} -o e", outlines, partial(s.apply, "a", table, "e")),
        (
            "transfer a --from named.csv -o f.csv",
            outlines,
            partial(s.transfer, "a", "named.csv", "f.csv"),
        ),
        (
            "measure a --from named.csv -o lengths.csv",
            outlines,
            partial(s.measure, "a", "named.csv", "lengths.csv"),
        ),
        (
            "compare a --groups groups.csv --by group",
            outlines,
            partial(s.compare, "a", groups="groups.csv", by="group"),
        ),
        (f"evaluate {table} -o g", outlines, partial(s.evaluate, table, "g")),
        (
            "sample a --count 1000 -o h.csv",
            "1,000 shapes",
            partial(s.sample, "a", "h.csv", count=1000),
        ),
        ("train photos --shapes b -o i.npz", photos, partial(s.train, "photos", "b", "i.npz")),
        ("fit i.npz photos -o j", photos, partial(s.fit, "i.npz", "photos", "j")),
        (f"convert {table} -o k.tps", outlines, partial(s.convert, table, "k.tps")),
    ]


def _draw(outlines, photos, meshes):
    shapes = drawn_outlines(outlines)
    write_outlines(Path("outlines.csv"), shapes)
    names = [f"s{number}" for number in range(outlines)]
    groups = np.resize(["slender", "broad"], outlines).tolist()
    formats.write_table(Path("groups.csv"), {"specimen": names, "group": groups})
    x, y = shapes[0, ::40].T
    named = {"specimen": ["s0"] * 10, "landmark": list("abcdefghij"), "x": x, "y": y}
    formats.write_table(Path("named.csv"), named)
    Path("photos").mkdir()
    for number, hand in enumerate(synthetic.hands(photos, seed=9, size=700)):
        Image.fromarray(synthetic.photograph(hand, number)).save(f"photos/{number}.jpg", quality=90)
    for number, bone in enumerate(synthetic.bones(meshes, seed=9)):
        specimen = shapegas.Specimen(str(number), surface=bone.surface)
        formats.write_specimens(Path(f"meshes/{number}.ply"), [specimen])

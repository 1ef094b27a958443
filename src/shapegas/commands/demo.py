"""`demo`: draw specimens, then build from them as from anyone's."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from shapegas import synthetic
from shapegas.commands.build import build
from shapegas.commands.reading import Place
from shapegas.commands.writing import claiming
from shapegas.errors import require_choice
from shapegas.formats import write_table
from shapegas.options import LandmarkOptions, documented
from shapegas.results.study import Study
from shapegas.runtime.progress import track
from shapegas.runtime.publish import publishing
from shapegas.specimen import Specimen

COUNTS = {"hands": 24, "wings": 24, "bones": 16}


@documented
def demo(
    out: Place | None = None,
    *,
    kind: str = "hands",
    seed: int = 0,
    jobs: int | None = None,
    report: bool = True,
    overwrite: bool = False,
) -> Study:
    """Draw hands, wings or bones, and build from them.

    Parameters
    ----------
    out : path, optional
        Besides the results, it gets `photos/` or `scans/`, their `groups.csv`, and `truth.csv`.
    {options}

    Returns
    -------
    Study
    """
    require_choice("kind", kind, tuple(COUNTS))
    if out is None:
        with tempfile.TemporaryDirectory() as folder:
            return demo(folder, kind=kind, seed=seed, jobs=jobs, report=False)
    home, seed = Path(out), LandmarkOptions(seed=seed).seed
    with claiming(out, report, overwrite, ()), publishing(home, overwrite) as scratch:
        inputs = _draw(kind, scratch, seed)
    options: dict[str, Any] = {"seed": seed, "jobs": jobs, "report": report, "overwrite": overwrite}
    return build(home / inputs, out, groups=home / "groups.csv", **options)


def _draw(kind: str, folder: Path, seed: int) -> str:
    """Gives the name of the folder of specimens."""
    made = getattr(synthetic, kind)(COUNTS[kind], seed)
    drawn = {f"{kind[:-1]}{number:02}": one for number, one in enumerate(made, start=1)}
    (inputs := folder / ("scans" if kind == "bones" else "photos")).mkdir()
    for number, (name, one) in enumerate(track(drawn.items(), f"Drawing {kind}", len(drawn))):
        if kind == "bones":
            from shapegas.formats.scans import meshes

            meshes.write(inputs / f"{name}.ply", Specimen(name, surface=one.surface))
        else:
            camera: Any = synthetic.micrograph if kind == "wings" else synthetic.photograph
            photo = Image.fromarray(camera(one, seed * len(drawn) + number))
            photo.save(inputs / f"{name}.jpg", quality=92)
    write_table(folder / "groups.csv", {"specimen": list(drawn), "group": [s.group for s in made]})
    names, labels = zip(*((name, label) for name, one in drawn.items() for label in one.labels))
    axes = dict(zip("xyz", np.concatenate([one.landmarks for one in made]).T))
    write_table(folder / "truth.csv", {"specimen": names, "landmark": labels, **axes})
    return inputs.name

"""`demo`: draw photos of hands, then build from them as from anyone's."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from shapegas import synthetic
from shapegas.commands.build import build
from shapegas.commands.reading import Place
from shapegas.commands.writing import claiming
from shapegas.formats import write_table
from shapegas.options import LandmarkOptions, documented
from shapegas.results.study import Study
from shapegas.runtime.progress import track
from shapegas.runtime.publish import publishing

HANDS = 24


@documented
def demo(
    out: Place | None = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
    report: bool = True,
    overwrite: bool = False,
) -> Study:
    """Draw photos of hands, and build from them.

    Parameters
    ----------
    out : path, optional
        Besides the results, this folder gets `photos/`, their `groups.csv`, and `truth.csv`.
    {options}

    Returns
    -------
    Study
    """
    if out is None:
        with tempfile.TemporaryDirectory() as folder:
            return demo(folder, seed=seed, jobs=jobs, report=False)
    home, seed = Path(out), LandmarkOptions(seed=seed).seed
    hands = {f"hand{n:02}": hand for n, hand in enumerate(synthetic.hands(HANDS, seed), start=1)}
    with claiming(out, report, overwrite, ()), publishing(home, overwrite) as scratch:
        _draw(hands, scratch, seed)
    options: dict[str, Any] = {"seed": seed, "jobs": jobs, "report": report, "overwrite": overwrite}
    return build(home / "photos", out, groups=home / "groups.csv", **options)


def _draw(hands: dict[str, synthetic.Drawn], folder: Path, seed: int) -> None:
    (folder / "photos").mkdir()
    for number, (name, hand) in enumerate(track(hands.items(), "Drawing hands", len(hands))):
        pixels = synthetic.photograph(hand, seed * HANDS + number)
        Image.fromarray(pixels).save(folder / "photos" / f"{name}.jpg", quality=92)
    groups = [hand.group for hand in hands.values()]
    write_table(folder / "groups.csv", {"specimen": list(hands), "group": groups})
    names, labels = zip(*((name, label) for name, hand in hands.items() for label in hand.labels))
    x, y = np.concatenate([hand.landmarks for hand in hands.values()]).T
    write_table(folder / "truth.csv", {"specimen": names, "landmark": labels, "x": x, "y": y})

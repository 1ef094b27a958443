"""`sample`: shapes at given scores, or drawn from a model."""

from pathlib import Path
from typing import Any

import numpy as np

from shapegas.arrays import Array, Points, Shapes
from shapegas.commands.reading import Place
from shapegas.commands.writing import check_apart
from shapegas.errors import ShapegasError, require_range
from shapegas.formats import write_specimens
from shapegas.formats.output import writer_of
from shapegas.formats.registry import Kind
from shapegas.options import documented
from shapegas.results.model import Model
from shapegas.results.store import load_model
from shapegas.results.study import Study
from shapegas.specimen import Curve, Specimen, Surface

MOST_POINTS = 50_000_000


@documented
def sample(
    model: Place | Model | Study,
    out: Place | None = None,
    *,
    scores: Any = None,
    sd: Any = None,
    modes: int | None = None,
    count: int | None = None,
    plausible: bool = False,
    size: float = 1.0,
    seed: int = 0,
    overwrite: bool = False,
) -> Shapes:
    """Shapes from a model, facing as the specimens did. By default, the mean alone.

    Parameters
    ----------
    model : path, Model or Study
    out : path, optional
        A file of any landmark format, by its suffix; or of a mesh, for a model of surfaces.
    {options}

    Returns
    -------
    (shapes, landmarks, dimensions) array
        Those of `scores`, `sd`, `modes` and `count`, in that order. Scores left off a row are 0.
    """
    require_range("size", size, 1e-30, 1e30)
    require_range("seed", seed, 0, 2**32 - 1)
    check_apart(model, out)
    learned = load_model(model)
    if learned.problem:
        raise ShapegasError(learned.problem)
    linear, own = learned.linear, learned.shape
    parts: list[tuple[list[str], Shapes]] = []
    if scores is not None:
        rows = _rows(scores)
        parts.append((_numbered("scores", len(rows)), linear.reconstruct(rows)))
    # A linear model can show every mode that has variance, whether it is kept or not.
    source = linear if own.name in ("linear", "mixture") else own
    if sd is not None:
        rows = source.padded(_rows(sd))
        parts.append((_numbered("sd", len(rows)), source.reconstruct(rows * source.deviations)))
    if modes is not None:
        require_range("modes", modes, 1, len(source.deviations))
        ends = np.stack([np.diag(end[:modes]) for end in source.bounds()], axis=1)
        names = [f"mode{mode + 1}_{end}" for mode in range(modes) for end in ("low", "high")]
        parts.append((names, source.reconstruct(ends.reshape(-1, modes))))
    if count is not None:
        require_range("count", count, 1, MOST_POINTS // len(linear.mean))
        parts.append((_numbered("sample", count), own.sample(count, seed)))
    parts = parts or [(["mean"], linear.mean[None])]
    shapes = np.concatenate([shapes for _, shapes in parts])
    shapes = size * learned.alignment.restore(
        own.nearest_plausible(shapes) if plausible else shapes
    )
    if out is not None:
        _write(
            learned, [name for names, _ in parts for name in names], shapes, Path(out), overwrite
        )
    return shapes


def _rows(given: Any) -> Array:
    """One row of numbers or several, of any lengths."""
    try:
        rows = [given] if np.isscalar(given) or np.isscalar(given[0]) else given
        rows = [np.atleast_1d(np.asarray(row, float)) for row in rows]
        longest = max(map(len, rows))
        table = np.array([np.pad(row, (0, longest - len(row))) for row in rows])
    except (ValueError, TypeError, IndexError):
        raise ShapegasError(f"scores must be rows of numbers, not {given!r:.60}") from None
    if table.ndim != 2 or not (np.abs(table) < 1e6).all():
        raise ShapegasError("scores must be rows of finite numbers, each less than a million")
    return table


def _numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}{number:0{len(str(count))}}" for number in range(1, count + 1)]


def _write(model: Model, names: list[str], shapes: Shapes, path: Path, overwrite: bool) -> None:
    is_mesh = writer_of(path, overwrite).kind is Kind.SCAN
    if is_mesh and not len(model.faces):
        raise ShapegasError(f"{path} needs a surface, but this model has only landmarks: try .csv")

    def specimen(name: str, shape: Points) -> Specimen:
        if is_mesh:
            return Specimen(name, surface=Surface(shape, model.faces), frame=model.frame)
        if path.suffix.lower() == ".svg" and model.kind == "outlines":  # a drawing wants the line
            outline = Curve(shape, closed=len(model.links) == len(shape))
            return Specimen(name, curves=(outline,), frame=model.frame)
        return Specimen(name, landmarks=shape, labels=model.labels, frame=model.frame)

    write_specimens(path, list(map(specimen, names, shapes)), overwrite)

"""`sample`: shapes at given scores, or drawn from a model."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from shapegas.alignment import centroid_size
from shapegas.arrays import Array, Points, Shapes
from shapegas.commands.predicting import predictions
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
from shapegas.specimen import Curve, Specimen

MOST_POINTS = 50_000_000


@documented
def sample(
    model: Place | Model | Study,
    out: Place | None = None,
    *,
    at: Any = None,
    groups: Any = None,
    scores: Any = None,
    sd: Any = None,
    modes: int | None = None,
    count: int | None = None,
    plausible: bool = False,
    size: float | None = None,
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
        Those of `at`, `scores`, `sd`, `modes` and `count`, in that order. Scores left off a row
        are 0.
    """
    require_range("size", 1 if size is None else size, 1e-30, 1e30)
    require_range("seed", seed, 0, 2**32 - 1)
    check_apart(model, out)
    learned = load_model(model)
    if learned.problem:
        raise ShapegasError(learned.problem)
    linear, own = learned.linear, learned.shape
    parts: list[tuple[list[str], Shapes]] = []
    predicted = [] if at is None else predictions(model, at, groups)
    parts += [([one.name], one.shape[None]) for one in predicted]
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
    shapes = learned.alignment.restore(own.nearest_plausible(shapes) if plausible else shapes)
    is_mesh = out is not None and writer_of(Path(out), overwrite).kind is Kind.SCAN
    scales = np.full(len(shapes), learned.usual_scale if is_mesh else 1.0)
    if size is not None:
        scales = size / centroid_size(shapes)
    elif is_mesh and not learned.alignment.keeps_size:
        scales[: len(predicted)] *= [one.growth for one in predicted]
    if out is not None:
        names = [name for names, _ in parts for name in names]
        specimens = map(partial(_specimen, learned, Path(out), is_mesh), names, shapes, scales)
        write_specimens(Path(out), list(specimens), overwrite)
    return shapes * scales[:, None, None]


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


def _specimen(
    model: Model, path: Path, is_mesh: bool, name: str, shape: Points, scale: float
) -> Specimen:
    blank, points = Specimen(name, frame=model.frame), scale * shape
    if is_mesh:
        from shapegas.results.meshes import model_mesh

        if not len(model.faces):
            raise ShapegasError(
                f"{path} needs a surface, but this model has only landmarks: try .csv"
            )
        return replace(blank, surface=model_mesh(model, shape, scale))
    if path.suffix.lower() == ".svg" and model.kind == "outlines":  # a drawing wants the line
        return replace(blank, curves=(Curve(points, closed=len(model.links) == len(shape)),))
    return replace(blank, landmarks=points, labels=model.labels)

"""`compare --map`: each column's effect at every point of the mean."""

from dataclasses import replace

import numpy as np

from shapegas.arrays import Array, Points, Shapes, Table
from shapegas.commands.compare.comparison import Comparison
from shapegas.geometry.curves import outward_normals
from shapegas.results.study import Study
from shapegas.specimen import Surface
from shapegas.statistics.anova import SIGNIFICANT
from shapegas.statistics.design import Design
from shapegas.statistics.maps import effect_maps


def map_effects(
    found: Comparison, design: Design, subject: str | None, permutations: int, seed: int
) -> None:
    """On an outline or a surface, only the move across it is tested: sliding changes no form."""
    study, model = found.study, found.study.model
    labels, shapes, normals, shown = _points(study)
    shapes, scale = shapes[design.used], model.usual_scale
    mean = shapes.mean(axis=0)
    across = np.einsum("npd,pd->np", shapes, normals)[..., None]
    has_skin = bool(normals.any(axis=1).all())
    tables, small, values = [], [], dict[str, Array]()
    for name in (one for one in design.values if one != subject):
        maps = effect_maps(across if has_skin else shapes, design, name, permutations, seed)
        found.remarks += [] if maps else [f"{name} cannot be mapped apart from the other terms."]
        for contrast, weights, statistic, p in maps:
            moves = scale * np.tensordot(weights, shapes, axes=1)
            table = {"contrast": np.full(len(p), contrast, object), "point": labels}
            table |= dict(zip("xyz", scale * mean.T)) | dict(zip(("dx", "dy", "dz"), moves.T))
            outward = (moves * normals).sum(axis=1) if has_skin else np.linalg.norm(moves, axis=1)
            table |= {"outward" if has_skin else "move": outward, "f": statistic, "p": p}
            tables.append(table)
            small.append(_summary(contrast, outward, p, has_skin))
            values |= {contrast: moves, f"{contrast}: outward": outward, f"{contrast}: p": p}
            found.study = replace(
                found.study, maps=found.study.maps | {contrast: np.c_[outward, p][shown]}
            )
    if not tables:
        return
    found.tables["map"] = _stacked(tables)
    what = "move across the mean" if has_skin else "move"
    method = (
        f"At each of {len(labels):,} points, the {what} was regressed on all the main terms. The p "
        f"values are corrected over all points and contrasts of a term, by the greatest statistic "
        f"in each of {permutations:,} permutations. Moves are in "
        f"{model.unit or 'the unit of the input'}"
        f"{'' if model.alignment.keeps_size else ', at the median size'}."
    )
    found.add("map_summary", _stacked(small), method)
    if study.vertices is not None:
        found.mesh = Surface(scale * mean, model.layout.mesh_faces, values=values)


def _points(study: Study) -> tuple[Array, Shapes, Array, Array]:
    """Labels, aligned points, the mean's normals or zeros, and the point that each landmark is."""
    model, layout = study.model, study.model.layout
    if study.vertices is not None and model.mesh is not None:
        from shapegas.results.meshes import aligned_vertices, mean_normals, nearest_vertices

        numbers = np.arange(len(model.mesh.mean))
        return numbers, aligned_vertices(study), mean_normals(model), nearest_vertices(model)
    mean: Points = model.linear.mean
    normals = np.zeros_like(mean)
    if model.kind in ("outlines", "parts") and mean.shape[1] == 2:
        linked = np.isin(np.arange(len(mean)), layout.links)
        for rows in (piece.landmarks & linked for piece in layout.pieces):
            normals[rows] = outward_normals(mean[rows]) if rows.any() else 0
    return np.array(layout.labels, object), study.aligned, normals, np.arange(len(mean))


def _summary(contrast: str, outward: Array, p: Array, has_skin: bool) -> Table:
    sure = p <= SIGNIFICANT
    shares = {"share outward": sure & (outward > 0), "share inward": sure & (outward < 0)}
    shares = shares if has_skin else {"share that moves": sure}
    row = {"contrast": contrast, **{name: those.mean() for name, those in shares.items()}}
    row |= {"greatest move": outward[np.abs(outward).argmax()], "p": p.min()}
    return {name: np.array([value]) for name, value in row.items()}


def _stacked(tables: list[Table]) -> Table:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}

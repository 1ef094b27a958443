"""Triangle meshes as scanners leave them: open, non-manifold, uneven and in several pieces."""

from collections.abc import Callable

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.errors import ShapegasError
from shapegas.runtime.compiled import kernel
from shapegas.specimen import Surface

FEWEST_CLOUD_POINTS = 50
LIGHT = 60_000  # triangles, or points of a cloud: a larger surface is held as a light copy
NO_FACES = np.empty((0, 3), np.int32)


def usable(surface: Surface) -> Surface:
    """Without the vertices that are not numbers or are in no triangle. Other defects are errors."""
    vertices, faces = np.asarray(surface.vertices, float), np.asarray(surface.faces)
    if vertices.ndim != 2 or vertices.shape[1] != 3 or not len(vertices):
        raise ShapegasError("it has no vertices with three coordinates")
    kept = np.isfinite(vertices).all(axis=1)
    if faces.size:
        if faces.ndim != 2 or faces.shape[1] != 3 or faces.dtype.kind not in "iu":
            raise ShapegasError("its faces are not rows of three vertex numbers")
        if faces.min() < 0 or faces.max() >= len(vertices):
            raise ShapegasError(f"a face names a vertex that is not among its {len(vertices):,}")
        if not kept.all():
            faces = faces[kept[faces].all(axis=1)]
        kept = np.bincount(faces.ravel(), minlength=len(vertices)) > 0
    if not kept.any():
        raise ShapegasError("its coordinates are not numbers")
    faces = (np.cumsum(kept, dtype=np.int32) - 1)[faces] if faces.size else NO_FACES
    clean = Surface(vertices.compress(kept, axis=0), faces, surface.reload)
    _require_extent(clean)
    return clean


def area_vectors(vertices: Points, faces: Array) -> Array:
    """For each triangle, its normal times its area."""
    first, second, third = (vertices.take(corner, axis=0) for corner in faces.T)
    return np.cross(second - first, third - first) / 2


def lengths(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def dot(first: Array, second: Array) -> Array:
    return np.einsum("...d,...d->...", first, second)


def directions(vectors: Array) -> Array:
    """At unit length; a zero vector stays zero."""
    return vectors / np.maximum(lengths(vectors), 1e-30)[..., None]


def merged(surface: Surface, keys: Array) -> Surface:
    """With one vertex, at their mean, for all those that have the same three int32 keys."""
    groups: Array = keys[:, 0].view(np.uint32)
    for column in keys.T[1:]:
        pairs = groups.astype(np.int64) << 32 | column.view(np.uint32)
        groups = np.unique(pairs, return_inverse=True)[1]
    sums = np.stack([np.bincount(groups, axis) for axis in surface.vertices.T], axis=1)
    faces = groups.astype(np.int32)[surface.faces]
    whole = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    return Surface(sums / np.bincount(groups)[:, None], faces[whole])


def decimated(surface: Surface, reload: Callable[[], Surface]) -> Surface:
    """Itself if it is small; otherwise a coarser copy, whose `reload` gives it back."""
    vertices, faces = surface.vertices, surface.faces
    if (len(faces) or len(vertices)) <= LIGHT:
        return surface
    if not len(faces):
        chosen = np.random.default_rng(0).choice(len(vertices), LIGHT // 2, replace=False)
        return Surface(vertices[chosen], faces, reload)
    # A grid leaves about three triangles for each cell's worth of area.
    cell = np.sqrt(4 * lengths(area_vectors(vertices, faces)).sum() / LIGHT)
    keys = np.floor((vertices - vertices[0]) / cell).clip(-(2**30), 2**30).astype(np.int32)
    light = usable(merged(surface, keys))
    return Surface(light.vertices, light.faces, reload)


def closest_points(surface: Surface, points: Points, reach: float) -> Points:
    """The nearest place on the mesh to each point. It is quickest for those within `reach`."""
    order = points[:, 0].argsort()
    vertices = np.require(surface.vertices, float, ["C", "W"])
    faces = np.require(surface.faces, np.int32, ["C", "W"])
    found = np.full(points.shape, np.nan)
    while len(order) and np.isfinite(reach):
        found[order] = _closest_within(vertices, faces, points[order].astype(float), float(reach))
        order, reach = order[np.isnan(found[order, 0])], 4 * reach
    return found


def farthest_first(places: Array, count: int) -> Array:
    """Choose rows of six one by one, each the farthest from those before; gives each's nearest."""
    return _farthest_first(np.ascontiguousarray(places.T, np.float32), count)


def _require_extent(surface: Surface) -> None:
    vertices, faces = surface.vertices, surface.faces
    if np.abs(vertices).max() > 1e30:
        raise ShapegasError("its coordinates are too large to be real")
    if not len(faces) and len(vertices) < FEWEST_CLOUD_POINTS:
        few = f"{len(vertices)} points, where a cloud needs {FEWEST_CLOUD_POINTS}"
        raise ShapegasError(f"it has no triangles and only {few}")
    _, narrow, wide = np.linalg.eigvalsh(np.cov(vertices.T, bias=True))
    if narrow <= 1e-12 * wide or not np.ptp(vertices, axis=0).any():
        raise ShapegasError("it has no area: its vertices lie on one line or at one point")
    if len(faces) and not any(area_vectors(vertices, some).any() for some in (faces[:9], faces)):
        raise ShapegasError("none of its triangles has any area")


@kernel
def _farthest_first(columns: Array, count: int) -> Array:
    x, y, z, u, v, w = columns[0], columns[1], columns[2], columns[3], columns[4], columns[5]
    squares = np.full(len(x), np.inf, np.float32)
    bits = squares.view(np.int32)  # ordered as the floats are, and their maximum vectorises
    owners = np.zeros(len(x), np.int32)
    far = np.int64(0)
    for chosen in range(count):
        x0, y0, z0, u0, v0, w0 = x[far], y[far], z[far], u[far], v[far], w[far]
        for i in range(len(x)):
            square = (x[i] - x0) ** 2 + (y[i] - y0) ** 2 + (z[i] - z0) ** 2
            square += (u[i] - u0) ** 2 + (v[i] - v0) ** 2 + (w[i] - w0) ** 2
            owners[i] = chosen if square < squares[i] else owners[i]
            squares[i] = min(square, squares[i])
        packed = np.int64(0)
        for i in range(len(x)):
            packed = max(packed, np.int64(bits[i]) << 32 | np.int64(i))
        far = packed & 0xFFFFFFFF
    return owners


@kernel
def _closest_within(vertices: Points, faces: Array, points: Points, reach: float) -> Points:
    """One sweep over the triangles, for points sorted by x. NaN where nothing is within reach."""
    found = np.empty_like(points)
    found[:] = np.nan
    nearest = np.full(len(points), reach)
    low, high = np.empty(3), np.empty(3)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        for k in range(3):
            low[k] = min(vertices[a, k], vertices[b, k], vertices[c, k])
            high[k] = max(vertices[a, k], vertices[b, k], vertices[c, k])
        first, span = 0, len(points)
        while span > 1:
            half = span // 2
            first += half * (points[first + half, 0] < low[0] - reach)
            span -= half
        for i in range(first, len(points)):
            if points[i, 0] > high[0] + reach:
                break
            gap = 0.0
            for k in range(3):
                gap = max(gap, low[k] - points[i, k], points[i, k] - high[k])
            if gap < nearest[i]:
                corners = vertices[a], vertices[b], vertices[c]
                distance, s, t = _closest_in_triangle(*corners, points[i])
                if distance < nearest[i]:
                    nearest[i] = distance
                    for k in range(3):
                        start = vertices[a, k]
                        found[i, k] = (
                            start + s * (vertices[b, k] - start) + t * (vertices[c, k] - start)
                        )
    return found


@kernel
def _closest_in_triangle(a: Array, b: Array, c: Array, point: Array) -> tuple[float, float, float]:
    """The distance to the closest place, a + s (b - a) + t (c - a), and then s and t."""
    uu = uv = vv = up = vp = pp = 0.0
    for k in range(3):
        u, v, p = b[k] - a[k], c[k] - a[k], point[k] - a[k]
        uu, uv, vv = uu + u * u, uv + u * v, vv + v * v
        up, vp, pp = up + u * p, vp + v * p, pp + p * p
    tiny = 1e-300
    area = max(uu * vv - uv * uv, tiny)
    across = min(max((vp - up + uu - uv) / max(uu + vv - 2 * uv, tiny), 0.0), 1.0)
    best = (np.inf, 0.0, 0.0)
    for s, t in (
        ((vv * up - uv * vp) / area, (uu * vp - uv * up) / area),
        (min(max(up / max(uu, tiny), 0.0), 1.0), 0.0),
        (0.0, min(max(vp / max(vv, tiny), 0.0), 1.0)),
        (1 - across, across),
    ):
        square = pp - 2 * (s * up + t * vp) + s * s * uu + 2 * s * t * uv + t * t * vv
        if s >= 0 and t >= 0 and s + t <= 1 + 1e-15 and square < best[0]:
            best = (square, s, t)
    return np.sqrt(max(best[0], 0.0)), best[1], best[2]

"""Polylines, closed or open. A closed one does not repeat its first point."""

import numpy as np

from shapegas.arrays import Array, Mask, Points


def arc_lengths(points: Points, closed: bool = True) -> Array:
    """The distance along the curve to each point, then, if it is closed, back to the first."""
    steps = np.diff(_path(points, closed), axis=0)
    return np.append(0.0, np.cumsum(np.sqrt((steps * steps).sum(axis=1))))


def at_fractions(points: Points, fractions: Array, closed: bool = True) -> Points:
    """The points at these fractions of the curve's length. They wrap round a closed curve."""
    arc = arc_lengths(points, closed)
    wanted = (fractions % 1 if closed else fractions) * arc[-1]
    return np.stack([np.interp(wanted, arc, axis) for axis in _path(points, closed).T], axis=-1)


def resample(points: Points, count: int, closed: bool = True) -> Points:
    """Equally spaced points, from the first one."""
    return at_fractions(points, np.linspace(0, 1, count, endpoint=not closed), closed)


def at_indices(points: Points, indices: Array, closed: bool = True) -> Points:
    """The points at fractional vertex indices: 2.5 is halfway from vertex 2 to vertex 3."""
    path = _path(points, closed)
    wanted = indices % len(points) if closed else indices
    return np.stack([np.interp(wanted, np.arange(len(path)), axis) for axis in path.T], axis=-1)


def nearest_indices(points: Points, targets: Points, closed: bool = True) -> Array:
    """The fractional vertex index of the place on the curve that is nearest to each target."""
    path = _path(points, closed)
    edges = np.diff(path, axis=0)
    offsets = targets[:, None] - path[:-1]
    squares = np.maximum((edges * edges).sum(axis=1), np.finfo(float).tiny)
    along = np.clip((offsets * edges).sum(axis=2) / squares, 0, 1)
    nearest = np.square(offsets - along[..., None] * edges).sum(axis=2).argmin(axis=1)
    return nearest + along[np.arange(len(targets)), nearest]


def links_along(count: int, closed: bool) -> Array:
    """The pairs of neighbours among so many points in order."""
    first = np.arange(count if closed else count - 1)
    return np.stack([first, (first + 1) % count], axis=1)


def signed_area(points: Points) -> float:
    """Positive when the outline runs from the x axis towards the y axis."""
    x, y = (points - points[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def outward_normals(outline: Points) -> Points:
    """At unit length, whichever way round the outline runs."""
    along = np.roll(outline, -1, axis=0) - np.roll(outline, 1, axis=0)
    along /= np.linalg.norm(along, axis=1, keepdims=True) + np.finfo(float).tiny
    return np.sign(signed_area(outline)) * along[:, ::-1] * [1, -1]


def is_inside(outline: Points, points: Points) -> Mask:
    """By how often the outline winds round each point."""
    offsets = outline @ [1, 1j] - (points @ [1, 1j])[:, None]
    return np.abs(np.angle(np.roll(offsets, -1, axis=1) * offsets.conj()).sum(axis=1)) > np.pi


def centre_and_radius(points: Points, closed: bool = True) -> tuple[Array, float]:
    """The centroid of the line and its RMS distance from it, whatever the vertex density."""
    path = _path(points, closed)
    lengths = np.diff(arc_lengths(points, closed))
    weights = lengths / lengths.sum()
    middles = (path[1:] + path[:-1]) / 2
    centre = weights @ middles
    spread = np.square(middles - centre).sum(axis=1) + lengths**2 / 12
    return centre, float(np.sqrt(weights @ spread))


def _path(points: Points, closed: bool) -> Points:
    return np.concatenate([points, points[:1]]) if closed else points

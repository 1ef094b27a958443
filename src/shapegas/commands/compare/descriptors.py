"""Plain measurements and Fourier coefficients, for comparison with earlier work."""

import numpy as np

from shapegas.arrays import Array
from shapegas.commands.compare import charts
from shapegas.commands.compare.comparison import Comparison
from shapegas.errors import ShapegasError, require_range
from shapegas.geometry.curves import signed_area
from shapegas.geometry.meshes import area_vectors, lengths
from shapegas.geometry.topology import rim_edges, volume_of
from shapegas.landmarks import Piece
from shapegas.results.analyses import Chart
from shapegas.results.sizes import size_unit
from shapegas.results.study import Study
from shapegas.statistics.descriptors import elliptic_fourier, extents


def measure_plainly(found: Comparison) -> None:
    study, rows, summaries = found.study, [], []
    scales = np.array([one.scale or 1.0 for one in study.specimens])[:, None, None]
    units = np.array(list(map(size_unit, study.specimens)), object)
    for piece in study.model.layout.pieces:
        own = _measured(study, piece, scales)
        part = {"part": np.full(len(units), piece.name, object)} if piece.name else {}
        rows.append(
            {
                "specimen": np.array(study.names),
                **part,
                **own,
                "unit": units,
                "in_model": study.included,
            }
        )
        kept = np.array(list(own.values()))[:, study.included]
        titles = np.array([f"{piece.name} {name}".strip() for name in own])
        summaries.append(
            {"measurement": titles, "mean": kept.mean(axis=1), "sd": kept.std(axis=1, ddof=1)}
        )
    if len(set(units[study.included])) > 1:
        raise ShapegasError("the specimens' units differ, so their measurements cannot be compared")
    table, summary = (
        {k: np.concatenate([one[k] for one in own]) for k in own[0]} for own in (rows, summaries)
    )
    unit = f", in {units[study.included][0]}" if units[study.included][0] else ""
    method = (
        "Length is the greatest distance between two points of a specimen, "
        f"and width the greatest at right angles to that{unit}."
    )
    across, up = (rows[0][name][study.included] for name in ("length", "width"))
    found.add(
        "measurements",
        table,
        method,
        summary,
        chart=charts.scatter(f"Length{unit}", f"Width{unit}", across, up),
    )


def measure_harmonics(found: Comparison, harmonics: int) -> None:
    study, rings = (
        found.study,
        [_ring(found.study, piece) for piece in found.study.model.layout.pieces],
    )
    if not all(map(len, rings)):
        raise ShapegasError("--fourier needs closed outlines in 2D")
    require_range("fourier", harmonics, 1, min(map(len, rings)) // 2)
    shapes = study.model.alignment.restore(study.aligned)
    table, power = {"specimen": np.array(study.names)}, np.zeros(harmonics)
    for piece, ring in zip(study.model.layout.pieces, rings):
        coefficients = elliptic_fourier(shapes[:, ring], harmonics)
        power += np.square(coefficients[study.included]).sum(axis=(0, 2))
        start = f"{piece.name}_" if piece.name else ""
        for letter, own in zip("ABCD", coefficients.transpose(2, 1, 0)):
            table |= {
                f"{start}{letter}{number}": column for number, column in enumerate(own, start=1)
            }
    numbers, shares = np.arange(1, harmonics + 1), power / power.sum()
    curve = np.column_stack([numbers, np.log10(shares + 1e-300)])
    method = (
        f"The aligned outlines were described by {harmonics} elliptic Fourier harmonics (Kuhl and "
        "Giardina, 1982), starting at the same landmark on each, with no further normalisation."
    )
    summary = {"harmonic": numbers, "share_of_power": shares, "running_total": shares.cumsum()}
    chart = Chart("Harmonic", "Share of the power, log10", curve, paths=(curve,))
    found.add(
        "fourier", table, method, {name: own[:12] for name, own in summary.items()}, chart=chart
    )


def _ring(study: Study, piece: Piece) -> Array:
    """The landmarks of its outline, in order; or none, if that is not closed."""
    model = study.model
    links = model.links[piece.landmarks[model.links[:, 0]]]
    is_outline = model.kind in ("outlines", "parts") and study.landmarks.shape[2] == 2
    is_ring = len(links) > 2 and (np.roll(links[:, 1], 1) == links[:, 0]).all()
    return links[:, 0] if is_outline and is_ring else links[:0, 0]


def _measured(study: Study, piece: Piece, scales: Array) -> dict[str, Array]:
    meshes, ring = study.vertices, _ring(study, piece)
    shapes = (
        study.landmarks[:, ring if len(ring) else piece.landmarks]
        if meshes is None
        else meshes[:, piece.vertices]
    )
    shapes = shapes * scales
    found = dict(zip(("length", "width", "depth"), np.array(list(map(extents, shapes))).T))
    if meshes is not None:
        is_closed = not len(rim_edges(piece.faces))
        found["area"] = np.array([lengths(area_vectors(one, piece.faces)).sum() for one in shapes])
        found["volume"] = np.array(
            [abs(volume_of(one, piece.faces)) if is_closed else np.nan for one in shapes]
        )
    elif len(ring):
        found["area"] = np.abs(list(map(signed_area, shapes)))
        found["perimeter"] = np.linalg.norm(shapes - np.roll(shapes, 1, axis=1), axis=2).sum(axis=1)
    return found

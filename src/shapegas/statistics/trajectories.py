"""How groups change in shape: along steps (Collyer and Adams, 2013), or along a slope.

In both, the null hypothesis is that all change alike, and that model's residuals are permuted.
"""

from collections.abc import Sequence

import numpy as np

from shapegas.arrays import Array, Table
from shapegas.statistics.design import sequential_bases
from shapegas.statistics.effect import p_of
from shapegas.statistics.permutation import orders_of, precision_for

Measures = dict[str, Array]  # each (permutations, groups, groups)


def compare_paths(
    values: Array,
    weights: Array,
    alike: Sequence[Array],
    subjects: Array | None,
    permutations: int,
    seed: int,
) -> tuple[Array, Table]:
    """Each group's length; and for each two, how their paths differ.

    `weights` (groups, steps, specimens) give the points of the paths. `alike` are the blocks of the
    null model.
    """
    values, basis = values - values.mean(axis=0), np.hstack(sequential_bases(alike))
    if values.shape[1] > len(values):  # the same distances, in fewer coordinates
        values = np.transpose(np.linalg.qr(values.T, mode="r"))
    fitted, flat = basis @ (basis.T @ values), weights.reshape(-1, len(values))
    a, b = np.triu_indices(len(weights), 1)
    precision, batches = precision_for(values), []
    flat, residuals = flat.astype(precision), (values - fitted).astype(precision)
    for orders in orders_of(
        len(values), subjects, permutations, seed, len(flat) * max(values.shape)
    ):
        shuffled = flat[:, orders].swapaxes(0, 1).reshape(-1, len(values)) @ residuals
        paths = shuffled.reshape(len(orders), *weights.shape[:2], -1) + weights @ fitted
        batches.append({name: own[:, a, b] for name, own in _differences(paths).items()})
    table, observed = {}, _differences((weights @ values)[None])
    for name in batches[0]:
        found = np.concatenate([batch[name] for batch in batches])
        table[name] = observed[name][0, a, b]
        table[f"{name.partition('_')[0]}_p"] = np.array([p_of(column) for column in found.T])
    return _lengths(weights @ values), table


def _lengths(paths: Array) -> Array:
    return np.linalg.norm(np.diff(paths, axis=-2), axis=-1).sum(axis=-1)


def _differences(paths: Array) -> Measures:
    """A path's direction is its first principal axis, pointing from its start to its end."""
    lengths, centred = _lengths(paths), paths - paths.mean(axis=2, keepdims=True)
    variances, mixtures = np.linalg.eigh(centred @ centred.swapaxes(2, 3))
    first = mixtures[..., -1] * np.sign(mixtures[..., -1:, -1] - mixtures[..., :1, -1])
    directions = np.einsum("pgs,pgsv->pgv", first, centred)
    directions /= np.linalg.norm(directions, axis=2, keepdims=True) + 1e-300
    cosines = directions @ directions.swapaxes(1, 2)
    found = {
        "length_difference": np.abs(lengths[:, :, None] - lengths[:, None]),
        "angle": np.degrees(np.arccos(cosines.clip(-1, 1))),
    }
    if paths.shape[2] > 2:
        variances = variances.clip(0)
        units = mixtures * np.sqrt(variances / variances.sum(axis=2, keepdims=True))[:, :, None]
        products = units[:, :, None].swapaxes(3, 4) @ units[:, None]
        agreement = np.linalg.svd(products, compute_uv=False).sum(axis=3)
        found["shape_distance"] = np.sqrt((2 - 2 * agreement).clip(0))
    return found

"""P values by permuting the residuals of the reduced model, as RRPP and geomorph do."""

from collections.abc import Iterator, Sequence

import numpy as np

from shapegas.arrays import Array
from shapegas.statistics.design import group_means, sequential_bases
from shapegas.statistics.effect import TIE, p_of

_VALUES_AT_ONCE = 1 << 20
_MANY_COLUMNS = 16
_UNTIED = 200  # specimens


def permutation_p(
    values: Array,
    blocks: Sequence[Array],
    term: int,
    subjects: Array | None,
    permutations: int,
    seed: int,
) -> float:
    """For the F of `blocks[term]`, after the blocks before it. NaN if it cannot be tested."""
    return p_of(permuted_f(values, blocks, term, subjects, permutations, seed))


def permuted_f(
    values: Array,
    blocks: Sequence[Array],
    term: int,
    subjects: Array | None,
    permutations: int,
    seed: int,
) -> Array:
    """In proportion to F: as observed, and then for each permutation."""
    codes = None
    if subjects is not None:
        values, blocks, codes = at_its_level(values, blocks, term, subjects)
    bases = sequential_bases(blocks)
    full = np.hstack(bases)
    if not bases[term].size or full.shape[1] + 1 >= len(values):
        return np.full(1, np.nan)
    first = sum(basis.shape[1] for basis in bases[:term])
    own = slice(first, first + bases[term].shape[1])
    residuals = values - values.mean(axis=0)
    residuals -= full[:, :first] @ (full[:, :first].T @ residuals)
    if residuals.shape[1] > len(residuals):  # the same distances, in fewer coordinates
        residuals = np.transpose(np.linalg.qr(residuals.T, mode="r"))
    total = np.square(residuals).sum()
    if total <= 1e-20 * np.square(values).sum():
        return np.ones(1)
    unit = residuals / np.sqrt(total)
    explained = np.concatenate(list(_explained(unit, full, codes, permutations, seed)))
    return explained[:, own].sum(axis=1) / np.maximum(1 - explained.sum(axis=1), TIE)


def adjust_p(p: Array) -> Array:
    """Benjamini and Hochberg's control of the false discovery rate."""
    order = np.argsort(p)[: np.isfinite(p).sum()]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    adjusted = p.copy()
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted


def at_its_level(
    values: Array, blocks: Sequence[Array], term: int, subjects: Array
) -> tuple[Array, Sequence[Array], Array | None]:
    """A term that never changes within a subject is tested on the subjects' means.

    One that changes mostly within them is tested on what those means leave, or else the differences
    between subjects would drown it.
    """
    codes = np.unique(subjects, return_inverse=True)[1]

    def within(rows: Array) -> Array:
        return rows - group_means(rows, codes)[codes]

    if (np.abs(within(blocks[term])) <= 1e-12 * np.abs(blocks[term])).all():
        means = [group_means(block, codes) for block in blocks[: term + 1]]
        return group_means(values, codes), means, None
    own = sequential_bases(blocks[: term + 1])[term]
    if np.square(within(own)).sum() <= own.shape[1] / 2:
        return values, blocks, codes
    # What does not change within subjects leaves only rounding error, which must not count.
    left = [np.where(np.abs(part := within(b)) > 1e-12 * np.abs(b), part, 0) for b in blocks]
    return within(values), left, codes


def _explained(
    residuals: Array, basis: Array, subjects: Array | None, permutations: int, seed: int
) -> Iterator[Array]:
    """The sum of squares along each column of the basis: as observed, then for each shuffle.

    The narrow basis is shuffled instead of the wide residuals, so a batch is one matrix product.
    """
    count, width = basis.shape
    cells, members = _cells(basis)
    precision = precision_for(residuals)
    residuals, basis = residuals.astype(precision), basis.astype(precision)
    for orders in orders_of(count, subjects, permutations, seed, max(residuals.shape) * width):
        if width >= _MANY_COLUMNS and 4 * len(cells) <= count:
            sums = cells.T @ _cell_sums(residuals, members[orders], len(cells))
        else:
            shuffled = basis[orders].swapaxes(1, 2).reshape(-1, count)
            sums = (shuffled @ residuals).reshape(len(orders), width, -1)
        yield np.einsum("pwv,pwv->pw", sums, sums).astype(float)


def precision_for(values: Array) -> type:
    """Single is twice as fast. Only few specimens or few columns can tie, which needs double."""
    return np.float32 if len(values) >= _UNTIED and values.shape[1] >= _MANY_COLUMNS else np.float64


def _cells(basis: Array) -> tuple[Array, Array]:
    """The distinct rows, of which a design of groups has few, and which one each row is."""
    keys = (basis @ np.sin(np.arange(1, basis.shape[1] + 1) ** 2)).round(11)
    _, firsts, members = np.unique(keys, return_index=True, return_inverse=True)
    return basis[firsts], members


def _cell_sums(values: Array, members: Array, cells: int) -> Array:
    from scipy.sparse import csc_array

    rows = (members.T + cells * np.arange(len(members))).ravel()
    starts = np.arange(len(values) + 1) * len(members)
    adder = csc_array((np.ones(len(rows)), rows, starts), (cells * len(members), len(values)))
    return (adder.tocsr() @ values).reshape(len(members), cells, -1)


def orders_of(
    count: int, subjects: Array | None, permutations: int, seed: int, width: int
) -> Iterator[Array]:
    """Batches of row orders, for so many values a row. The very first is no shuffle."""
    codes = None if subjects is None else np.unique(subjects, return_inverse=True)[1]
    random, step = np.random.default_rng(seed), 1 + _VALUES_AT_ONCE // width
    for first in range(0, permutations + 1, step):
        orders = shuffles(random, min(step, permutations + 1 - first), count, codes)
        if not first:
            orders[0] = np.arange(count)
        yield orders


def shuffles(random: np.random.Generator, batch: int, count: int, subjects: Array | None) -> Array:
    """Subjects with equally many specimens swap places, and each is shuffled within itself."""
    orders = np.tile(np.arange(count), (batch, 1))
    if subjects is None:
        return random.permuted(orders, axis=1, out=orders)
    by_subject, sizes = np.argsort(subjects, kind="stable"), np.bincount(subjects)
    for size in np.unique(sizes):
        places = by_subject[sizes[subjects[by_subject]] == size].reshape(-1, size)
        swapped = places[random.random((batch, len(places))).argsort(axis=1)]
        orders[:, places] = random.permuted(swapped, axis=2)
    return orders

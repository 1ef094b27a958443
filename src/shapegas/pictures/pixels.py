"""Arrays of pixels of any depth: bringing them to 8 bits, and telling labels from shades."""

import numpy as np

from shapegas.arrays import Array


def finite(pixels: Array) -> Array:
    """Pixels that have no value become the darkest."""
    if pixels.dtype.kind != "f" or (known := np.isfinite(pixels)).all():
        return pixels
    return np.where(known, pixels, pixels.min(where=known, initial=0))


def eight_bit(values: Array) -> Array:
    """Any other depth is stretched over its own range, less a few stray pixels."""
    if values.dtype == np.uint8:
        return values
    stride = 1 + max(values.shape) // 1000
    some = values[::stride, ::stride].astype(np.float32 if values.itemsize < 4 else float)
    # Of two pixels that meet at a corner, only one is hot, or in a dead row or column.
    pairs = some, np.roll(some, (1, 1), axis=(0, 1))
    low, high = np.quantile(np.maximum(*pairs), 1e-4), np.quantile(np.minimum(*pairs), 1 - 1e-4)
    if low >= high:
        low, high = float(values.min()), float(values.max())
    scaled = np.subtract(values, low, dtype=np.float32)
    scaled *= 255 / (high - low or 1)
    return scaled.clip(0, 255, out=scaled).round(out=scaled).astype(np.uint8)


def is_labelled(plane: Array) -> bool:
    """Whether it is made of flat patches of whole numbers, on a ground of 0."""
    rows = plane[:: 1 + len(plane) // 1000]
    if rows.min() != 0 or (rows.dtype.kind == "f" and (rows != np.rint(rows)).any()):
        return False
    changes = rows[:, 1:] != rows[:, :-1]
    before, after = rows[:, :-1][changes].astype(float), rows[:, 1:][changes].astype(float)
    blurred = changes[:, 1:] & changes[:, :-1] & (rows[:, 2:] != rows[:, :-2])
    shaded = (np.abs(after - before) <= 2) & (before * after > 0)
    return bool(
        changes.mean() < 0.25
        and np.mean(border(plane) == 0) > 0.1
        and blurred.sum() < 0.08 * changes.sum()
        and np.mean(before * after == 0) > (0.25 if shaded.mean() > 0.5 else 0.05)
    )


def border(values: Array) -> Array:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])

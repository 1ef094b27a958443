"""A photo as a grid of patches, each described by DINOv2."""

import hashlib
import threading
from collections import OrderedDict

import numpy as np

from shapegas.arrays import Array, Points
from shapegas.geometry.plane import Pose, as_points
from shapegas.pictures.grid import Grid, cut_out, size_of, whole_box
from shapegas.pictures.picture import Picture
from shapegas.vision import networks
from shapegas.vision.networks import LAYERS, PATCH, unit

PATCHES = 700
MOST_REMEMBERED = 72  # grids of 3 MB: all that learning from a sample takes

_remembered = OrderedDict[bytes, Array]()
_lock = threading.Lock()


def patches_of(picture: Picture, box: Points | None = None) -> Grid:
    """Of the whole photo, or of a box within it."""
    box = whole_box(picture) if box is None else box
    extent = box[1] - box[0]
    counts = (extent * np.sqrt(PATCHES / extent.prod())).round().clip(3, PATCHES // 3).astype(int)
    return Grid(features_of(cut_out(picture, box, PATCH * counts)), box)


def posed_features(
    picture: Picture, pose: Pose, shape: tuple[int, int], shear: complex = 0
) -> Grid:
    """Of so many rows and columns of patches, where the pose takes one patch to the photo."""
    from skimage.transform import warp

    longest = size_of(picture).max() * min(1, 1.3 * PATCH / abs(pose.turn))
    photo = Grid(picture.rgb(max(int(longest), 8)).astype(np.float32), whole_box(picture))
    rows, columns = PATCH * shape[0], PATCH * shape[1]
    places = (np.array([0, 1, 1j]) - complex(columns - 1, rows - 1) / 2) / PATCH
    first, right, below = photo.from_photo(as_points(pose.of(places + shear * places.conj())))
    matrix = np.vstack([np.column_stack([right - first, below - first, first]), [0, 0, 1]])
    rgb = warp(photo.values, matrix, output_shape=(rows, columns), order=1, mode="edge", clip=False)
    half = np.array(shape[::-1]) / 2
    return Grid(features_of(rgb.round().astype(np.uint8)), np.array([-half, half]))


def layers_of(patches: Grid, *numbers: int) -> Array:
    """(rows, columns, features), at unit length."""
    chosen = patches.values[:, :, [LAYERS.index(number) for number in numbers]]
    return unit(chosen.reshape(*chosen.shape[:2], -1).astype(np.float32))


def features_of(rgb: Array) -> Array:
    """The latest are remembered, as a photo that was learned from is soon looked at again."""
    key = hashlib.sha256(rgb.tobytes() + str(rgb.shape).encode()).digest()
    with _lock:
        features = _remembered.pop(key, None)
    if features is None:
        features = networks.patch_features(rgb)
    with _lock:
        _remembered[key] = features
        while len(_remembered) > MOST_REMEMBERED:
            _remembered.popitem(last=False)
    return features

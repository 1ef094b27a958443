"""Names for the kinds of array that the stages pass on."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Points: TypeAlias = Array  # (points, dimensions)
Shapes: TypeAlias = Array  # (specimens, landmarks, dimensions)
Mask: TypeAlias = NDArray[np.bool_]
Table: TypeAlias = dict[str, Array]  # columns, by their headings

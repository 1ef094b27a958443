"""Pictures to outlines.

`objects` tells masks, label images and photos apart. `segmentation` finds their regions and traces
them; in a photo, `grid_lines`, `background`, `foreground` and `appendages` say what is object.
`selection` keeps the specimens among them, and `evidence` records what the photo shows of each.
`rulers` reads the scale.
"""

from shapegas.tracing.trace import trace

__all__ = ["trace"]

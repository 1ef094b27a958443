"""A `.json` can hold Slicer's markups, LabelMe's shapes or COCO's annotations."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from shapegas.errors import ShapegasError
from shapegas.formats.annotations import coco, labelme
from shapegas.formats.common.text import NoShapes, read_text
from shapegas.formats.landmarks import slicer
from shapegas.options import ReadOptions
from shapegas.specimen import Entry

_READERS: dict[str, tuple[str, Callable[..., Sequence[Entry]]]] = {
    "markups": ("Slicer", slicer.from_json),
    "shapes": ("LabelMe", labelme.from_json),
    "annotations": ("COCO", coco.from_json),
}


def read(path: Path, options: ReadOptions) -> Sequence[Entry]:
    try:
        document = json.loads(read_text(path))
    except ShapegasError:
        raise
    except ValueError as error:
        raise ShapegasError(f"it is not valid JSON ({error})") from None
    except RecursionError:
        raise ShapegasError("it is nested too deeply") from None
    for key, (program, reader) in _READERS.items():
        if isinstance(document, dict) and key in document:
            try:
                return reader(document, path, options)
            except ShapegasError:
                raise
            except KeyError as error:
                raise ShapegasError(f"it lacks {error}, which a {program} file needs") from None
            except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
                raise ShapegasError(f"a value is not as {program} writes it ({error})") from None
    raise NoShapes(
        "it is not from Slicer, LabelMe or COCO: it has no markups, shapes or annotations"
    )

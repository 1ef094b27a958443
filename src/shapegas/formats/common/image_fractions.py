"""Points that are given as fractions of their image's width and height."""

from dataclasses import replace

from shapegas.errors import ShapegasError
from shapegas.formats.common.points import moved
from shapegas.specimen import Entry, Skipped, Specimen

FRACTIONS = "fractions of the image"


def in_pixels(entry: Entry, as_written: bool) -> Entry:
    """Fractions become pixels once the image is found. Without it the shape would be stretched."""
    if not isinstance(entry, Specimen) or entry.unit != FRACTIONS:
        return entry
    if entry.picture and entry.picture.path and entry.picture.exists:
        from shapegas.pictures.loading import stored_size

        try:
            size = stored_size(entry.picture.path)
        except ShapegasError as error:
            return Skipped(entry.name, entry.source, f"its image cannot be read: {error}")
        return replace(moved(entry, lambda points: points * size), unit="")
    image = entry.picture.name if entry.picture else "the image"
    need = f"its points are fractions of the image's width and height: put {image} beside it"
    return replace(entry, notes=(need,)) if as_written else Skipped(entry.name, entry.source, need)

"""XML, within the limits and with no entities."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.formats.common import limits
from shapegas.formats.common.text import quoted, to_number


def read_xml(path: Path) -> Element:
    from defusedxml.ElementTree import fromstring

    limits.require_within(path.stat().st_size, limits.TEXT_BYTES, "bytes")
    data = path.read_bytes()
    limits.require_within(data.count(b"<"), limits.XML_TAGS, "tags")
    try:
        return fromstring(data.lstrip())
    except (SyntaxError, ValueError, LookupError) as error:
        raise ShapegasError(f"it is not valid XML ({error})") from None


def numbers_in(element: Element, *names: str) -> Array:
    """The values of these attributes."""
    words = [element.get(name, "absent") for name in names]
    numbers = list(map(to_number, words))
    if None in numbers:
        at = numbers.index(None)
        raise ShapegasError(
            f"{names[at]} of a <{element.tag}> is {quoted(words[at])}, not a number"
        )
    return np.array(numbers)


def size_in(image: Element) -> tuple[int, int] | None:
    width, height = (image.get(name, "") for name in ("width", "height"))
    stated = all(side.isdecimal() and len(side) < 9 and int(side) for side in (width, height))
    return (int(width), int(height)) if stated else None

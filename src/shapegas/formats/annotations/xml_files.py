"""A `.xml` can hold dlib's landmarks or CVAT's annotations."""

from collections.abc import Sequence
from pathlib import Path

from shapegas.formats.annotations import cvat, dlib
from shapegas.formats.common.text import NoShapes
from shapegas.formats.common.xml_documents import read_xml
from shapegas.options import ReadOptions
from shapegas.specimen import Entry

_READERS = {"dataset": dlib.from_xml, "annotations": cvat.from_xml}


def read(path: Path, options: ReadOptions) -> Sequence[Entry]:
    root = read_xml(path)
    if root.tag not in _READERS:
        raise NoShapes("it is not from dlib or CVAT: it has no <dataset> or <annotations>")
    return _READERS[root.tag](root, path)

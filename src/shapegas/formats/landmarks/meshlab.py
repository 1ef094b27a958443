"""MeshLab's picked points, `.pp`. One that is not active was not placed, or was switched off."""

from pathlib import Path

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.formats.common.names import labels_from
from shapegas.formats.common.xml_documents import numbers_in, read_xml
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Specimen


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    picked = read_xml(path).findall("point")
    if not picked:
        raise ShapegasError("it has no picked points")
    points = np.array([numbers_in(point, "x", "y", "z") for point in picked])
    points[[point.get("active") == "0" for point in picked]] = np.nan
    labels = labels_from([point.get("name", "").strip() for point in picked])
    name = stem(path).removesuffix("_picked_points") or stem(path)
    return [Specimen(name, str(path), points, labels)]

"""ShapeWorks' `.particles`: `x y z` on each line, in LPS, with z at 0 for a flat shape."""

from collections.abc import Sequence
from pathlib import Path

from shapegas.formats.common.names import numbering
from shapegas.formats.common.points import all_points, flattened, in_space
from shapegas.formats.common.text import EmptyFile, point_lines, read_lines, to_points, write_lines
from shapegas.formats.registry import stem
from shapegas.options import ReadOptions
from shapegas.specimen import Frame, Specimen


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    points = to_points(list(read_lines(path)), (3, 2))
    if not len(points):
        raise EmptyFile
    points = points if options.dimensions == 3 else flattened(points)
    name = stem(path).removesuffix("_local") or stem(path)
    frame = Frame(options.frame or "LPS") if points.shape[1] == 3 else Frame.UNSTATED
    return [Specimen(name, str(path), points, numbering(len(points), 0), frame=frame)]


def write(path: Path, specimens: Sequence[Specimen]) -> None:
    write_lines(path, point_lines(in_space(all_points(specimens[0])), "nan"))

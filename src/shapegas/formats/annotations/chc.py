"""SHAPE's `.chc`: a name, a start, two areas and a chain code for each outline, ended by -1."""

import math
from pathlib import Path

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.formats.common.text import is_number, read_lines, to_numbers
from shapegas.options import ReadOptions
from shapegas.specimen import Curve, Frame, Specimen

# Code 0 is right, and the codes go anticlockwise on screen.
STEPS = np.array([(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)])


def read(path: Path, options: ReadOptions) -> list[Specimen]:
    specimens, first = [], 0
    words: list[str] = []
    for number, line in read_lines(path):
        for word in line.split():
            if word == "-1" and len(words) > 4:
                specimens.append(_specimen(words, first, path))
                words = []
            else:
                first = first if words else number
                words.append(word)
    if words:
        raise ShapegasError(f"line {first}: the chain of {words[0]} does not end with -1")
    return specimens


def _specimen(words: list[str], line: int, path: Path) -> Specimen:
    # A name can hold spaces, so the header is found from the chain's first code backwards.
    start = len(words)
    while start > 5 and words[start - 1] in "01234567" and len(words[start - 1]) == 1:
        start -= 1
    if start == len(words) or not all(map(is_number, words[start - 4 : start])):
        raise ShapegasError(f"line {line}: {words[0]} has no chain of codes from 0 to 7")
    name = " ".join(words[: start - 4])
    if start > 5 and all(map(is_number, words[1:6])):
        raise ShapegasError(f"line {line}: the chain of {words[0]} has a code that is not 0 to 7")
    x, y, pixel_area, _ = to_numbers([(line, words[start - 4 : start])])
    steps = STEPS[np.array(words[start:], int)]
    if abs(steps.sum(axis=0)).max() > 1:
        raise ShapegasError(f"line {line}: the chain of {name} does not return to its start")
    curve = Curve(np.cumsum(steps, axis=0) - steps + (x, y))
    scale = math.sqrt(pixel_area) if pixel_area > 0 else None
    return Specimen(name, str(path), curves=(curve,), frame=Frame.Y_DOWN, scale=scale)

"""A `.txt` can hold any of several formats. Its first lines tell which."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from shapegas.formats.common.text import raw_lines
from shapegas.formats.landmarks import morphologika, nts, tps
from shapegas.formats.tables import point_tables
from shapegas.formats.tables.cells import HEAD
from shapegas.options import ReadOptions
from shapegas.specimen import Entry


def read(path: Path, options: ReadOptions) -> Sequence[Entry]:
    start = map(str.strip, islice(raw_lines(path, "replace"), HEAD))
    lines = [line[:200] for line in start if line and line[0] not in "\"'#"]
    first = "".join(lines[:1])
    if any(re.fullmatch(r"\[(individuals|rawpoints)\]", line, re.IGNORECASE) for line in lines):
        return morphologika.read(path, options)
    if re.match(r"LM3?\s*=", first, re.IGNORECASE):
        return tps.read(path, options)
    if nts.HEADER.fullmatch(first):
        return nts.read(path, options)
    return point_tables.read(path, options)

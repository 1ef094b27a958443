"""Each photo's own scale: from a column of the group table, a TPS file, or a ruler in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

from shapegas.commands.reading import Place, matching
from shapegas.errors import ShapegasError, require_one_of, require_range
from shapegas.formats import join_groups
from shapegas.formats.common.names import folders_of
from shapegas.formats.common.text import naming, quoted, to_number
from shapegas.formats.tables.cells import plain
from shapegas.pictures.picture import Picture
from shapegas.runtime.workers import Workers
from shapegas.specimen import Doubt, Entry, Ruler, Severity, Specimen, specimens_among
from shapegas.wording import listed

Scale = float | Place | None

_UNIT, _PIXEL, _PER = "(nm|um|µm|μm|mm|cm|m|inch)", "(?:pixels?|pix|px)", r"[\W_]*(?:per|/|_)[\W_]*"
_LENGTH_PER_PIXEL = re.compile(rf"(?<![a-z]){_UNIT}{_PER}{_PIXEL}(?![a-z])", re.IGNORECASE)
_PIXELS_PER_LENGTH = re.compile(rf"(?<![a-z]){_PIXEL}{_PER}{_UNIT}(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Scaling:
    """A scale is a `common` number, or has a `source`: a column, or a file."""

    common: float | None
    source: Place | None
    division: float | None
    unit: str

    @classmethod
    def of(cls, scale: Scale, division: float | None, unit: str | None) -> "Scaling":
        require_one_of(scale=scale, division=division)
        if division is not None:
            require_range("division", division, 1e-30, 1e30)
        if not isinstance(scale, str | PathLike):
            return cls(scale, None, division, unit or "")
        number = to_number(str(scale)) if str(scale) else None
        return cls(number, scale if number is None else None, division, unit or "")

    @property
    def typed(self) -> dict[str, object]:
        return {"scale": self.source or self.common, "division": self.division}

    @property
    def is_column(self) -> bool:
        return self.source is not None and not Path(self.source).is_file()

    def applied_to(self, entries: list[Entry], groups: object, workers: Workers) -> list[Entry]:
        if self.division is not None:
            return self._by_rulers(entries, self.division, workers)
        if self.source is None:
            return entries
        if not self.is_column:
            scales, unit = _in_file(self.source, entries), self.unit
        else:
            scales, unit = _in_column(str(self.source), groups, entries, self.unit)
        if not scales:
            raise ShapegasError(f"{self.source} gives none of the specimens a scale")
        return [
            replace(e, scale=scales.get(e.name), unit=unit if e.name in scales else "")
            if isinstance(e, Specimen)
            else e
            for e in entries
        ]

    def _by_rulers(self, entries: list[Entry], division: float, workers: Workers) -> list[Entry]:
        """The objects of one photo share its reading."""
        photos = {one.picture.key: one.picture for one in specimens_among(entries) if one.picture}
        if not photos:
            raise ShapegasError("--division is for a ruler in a photo, and these have no photos")
        readings = dict(zip(photos, workers.map(_reading, list(photos.values()), "Reading rulers")))
        if not any(ruler for ruler, _ in readings.values()):
            raise ShapegasError(
                "no ruler or chequered scale was found in any photo: give the scale with --scale"
            )
        scaled = partial(_with_reading, division, self.unit)
        return [
            scaled(
                e,
                *readings.get(
                    e.picture and e.picture.key, (None, "it has no photo to read a ruler in")
                ),
            )
            if isinstance(e, Specimen)
            else e
            for e in entries
        ]


def _reading(picture: Picture) -> tuple[Ruler | None, str]:
    from shapegas.tracing.rulers import read_ruler

    try:
        return read_ruler(picture)
    except (ShapegasError, OSError):
        return None, "its photo could not be opened to read the ruler"


def _with_reading(
    division: float, unit: str, specimen: Specimen, ruler: Ruler | None, doubt: str
) -> Specimen:
    doubts = (*specimen.doubts, *([Doubt(doubt, Severity.UNUSUAL)] if doubt else []))
    if ruler is None:
        return replace(specimen, scale=None, unit="", doubts=doubts)
    return replace(specimen, scale=division / ruler.pixels, unit=unit, ruler=ruler, doubts=doubts)


def _in_file(path: Place, entries: Sequence[Entry]) -> dict[str, float]:
    from shapegas.formats.landmarks.tps import scales_in

    with naming(path):
        scales = {one.name: one.scale for one in scales_in(Path(path)) if one.scale}
    return {own: scales[name] for name, own in matching(scales, entries, path)[0].items()}


def _in_column(
    column: str, groups: object, entries: Sequence[Entry], unit: str
) -> tuple[dict[str, float], str]:
    """A heading such as mm_per_pixel or pixels/mm says the unit, and which way up it is."""
    specimens = specimens_among(entries)
    own = dict.fromkeys(heading for one in specimens for heading in one.groups)
    table = {heading: tuple(one.groups.get(heading, "") for one in specimens) for heading in own}
    if groups is not None:
        table |= join_groups(groups, [one.name for one in specimens], folders_of(entries))[0]
    alike = [heading for heading in table if plain(heading) == plain(column)]
    if not alike:
        known = f"its columns are {listed(list(table))}" if table else "no --groups was given"
        raise ShapegasError(
            f"the scale {quoted(column)} is no number, TPS file or column of the groups: {known}"
        )
    inverse, scales = _PIXELS_PER_LENGTH.search(column), {}
    for specimen, cell in zip(specimens, table[column if column in alike else alike[0]]):
        if cell:
            value = to_number(cell)
            if value is None or not 1e-30 < value < 1e30:
                where = groups if isinstance(groups, str | PathLike) else "the groups"
                raise ShapegasError(
                    f"{where}: {column} of {specimen.name} is {quoted(cell)}, not a scale"
                )
            scales[specimen.name] = 1 / value if inverse else value
    named = inverse or _LENGTH_PER_PIXEL.search(column)
    return scales, unit or (named[1].lower() if named else "")

"""Which side the model takes: that of most specimens, or that which the user chose."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shapegas.commands.reading import matching
from shapegas.errors import ShapegasError
from shapegas.formats import join_groups, read_template
from shapegas.formats.common.names import folders_of
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.group import place_one
from shapegas.landmarks import Placement
from shapegas.specimen import Entry, Specimen, specimens_among
from shapegas.statistics.columns import find_column


def chosen_for_side(side: str | None, entries: Sequence[Entry], groups: object) -> set[str]:
    """The names of the specimens that `--side` means."""
    names = [entry.name for entry in entries]
    if side is None or side in names or "=" not in side:
        return set(matching([side] if side else [], entries, "--side")[0].values())
    columns = {key: [e.groups.get(key, "") for e in entries] for key in entries[0].groups}
    if groups is not None:
        columns |= {
            k: list(v) for k, v in join_groups(groups, names, folders_of(entries))[0].items()
        }
    column, value = (word.strip() for word in side.split("=", 1))
    cells = columns[find_column(column, columns)]
    if chosen := {
        n for n, cell in zip(names, cells) if cell.strip().casefold() == value.casefold()
    }:
        return chosen
    raise ShapegasError(f"--side: no specimen has {value!r} in the column {column}")


def on_its_side(
    landmarker: Landmarker,
    entries: Sequence[Entry],
    placements: list[Placement],
    chosen: set[str],
) -> tuple[Landmarker, list[Placement]]:
    """With none `chosen`, a user's template has the say. Sides that a file settled are kept."""
    specimens, template = specimens_among(entries), landmarker.options.template
    if chosen:
        votes = [one.mirrored for s, one in zip(specimens, placements) if s.name in chosen]
        if not votes:
            raise ShapegasError(f"--side: {min(chosen)} got no landmarks")
    elif template and not landmarker.layout.parts:
        votes = [place_one(replace(landmarker, wholes=None), read_template(template[0])).mirrored]
    elif landmarker.layout.parts and not any(map(_is_settled, specimens)):
        votes = [one.mirrored for one in placements]
    else:
        votes = [False]
    if np.mean(votes) <= 0.5:
        return landmarker, placements
    flipped = [replace(one, mirrored=not one.mirrored) for one in placements]
    return replace(landmarker, other_side=True), flipped


def _is_settled(specimen: Specimen) -> bool:
    return specimen.mirrored is not None

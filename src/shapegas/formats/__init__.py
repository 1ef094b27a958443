"""Files and arrays to specimens, and back. Each format is a module and a row in `registry`."""

from shapegas.formats.common.frames import in_frame
from shapegas.formats.common.names import match_names
from shapegas.formats.inputs.parts import PartInputs, inputs_or_parts
from shapegas.formats.inputs.search import find_pictures
from shapegas.formats.inputs.specimens import Inputs, read_inputs, read_named_points, read_template
from shapegas.formats.inputs.untraced import read_pictures
from shapegas.formats.output import write_specimens
from shapegas.formats.tables.groups import join_groups
from shapegas.formats.tables.label_tables import (
    read_modules,
    read_names,
    read_pairs,
    read_sliders,
    read_wireframe,
)
from shapegas.formats.tables.writing import write_table

__all__ = [
    "Inputs",
    "PartInputs",
    "find_pictures",
    "in_frame",
    "inputs_or_parts",
    "join_groups",
    "match_names",
    "read_inputs",
    "read_modules",
    "read_named_points",
    "read_names",
    "read_pairs",
    "read_pictures",
    "read_sliders",
    "read_template",
    "read_wireframe",
    "write_specimens",
    "write_table",
]

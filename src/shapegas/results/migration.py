"""Files of format version 1, as the trees that version 2 holds.

Version 1 had a JSON header, and arrays named `part.name`.
"""

from typing import Any

import numpy as np

from shapegas.arrays import Array
from shapegas.records import Tree
from shapegas.statistics.files import TITLES

Arrays = dict[str, Array]


def from_version_1(what: str, header: dict[str, Any], arrays: Arrays) -> Tree:
    return _model(header, arrays) if what == "model" else _study(header, arrays)


def _within(prefix: str, arrays: Arrays) -> Arrays:
    return {key.removeprefix(prefix): one for key, one in arrays.items() if key.startswith(prefix)}


def _model(header: dict[str, Any], arrays: Arrays) -> Tree:
    layout = {"labels": header["labels"], **_within("layout.", arrays)}
    template, appearance = _within("template.", arrays), _within("appearance.", arrays)
    kind, options = header["kind"], header["placing"]
    learned = {
        "options": options,
        "frame": header["frame"],
        "layout": layout | {"labels": template.get("labels", header["labels"])},
        "held": dict(zip(template.get("held_labels", ()), template.get("held_landmarks", ()))),
        "remarks": template.get("remarks", ()),
    }
    if kind == "landmarks":
        given = learned | {"dimensions": template["dimensions"]}
        if appearance:
            locator = {"model": _appearance(appearance)}
            kind, learned = "examples", learned | {"given": given, "locator": locator}
        else:
            learned = given
    elif kind == "surfaces":
        learned |= _surface(template)
    else:
        learned |= _elastic(template) if options["method"] == "elastic" else template
    if header["reading"]["label"] is not None:  # a label used to override a threshold
        header["reading"]["threshold"] = None
    if header["modelling"]["modes"] is not None:  # and a count of modes a share
        header["modelling"]["variance"] = None
    return {
        "kind": kind,
        "layout": layout,
        "frame": header["frame"],
        "alignment": _within("alignment.", arrays),
        "linear": _shape_model(_within("linear.", arrays)),
        "shape_name": arrays["shape.name"].item(),
        "shape": _shape_model(_within("shape.", arrays)),
        "read_options": header["reading"],
        "landmark_options": options,
        "model_options": header["modelling"],
        "learned": learned,
        "classifier": _within("classifier.", arrays) or None,
    }


def _shape_model(arrays: Arrays) -> Tree:
    """The arrays of a model within another had its field's name before their own."""
    inner = [key.removesuffix("name") for key in arrays if key.endswith("_name")]
    own = {key: one for key, one in arrays.items() if not key.startswith(("name", *inner))}
    return own | {prefix[:-1]: _shape_model(_within(prefix, arrays)) for prefix in inner}


def _elastic(old: Arrays) -> Tree:
    anchors = dict(zip(old["anchor_labels"], old["anchor_nodes"]))
    return {
        "template": {key: old[key] for key in ("nodes", "free", "weights")} | {"anchors": anchors},
        "prior": _within("pose_", old),
        "limits": {"outlier_cost": old["stray_cost"], "strain_limits": old["odd_strains"]},
        "nodes": old["layout"],
        **{key: old[key] for key in ("closed", "mean", "clear_pose", "mostly_seen")},
    }


def _surface(old: Arrays) -> Tree:
    return {
        "template": {"values": old["patches"], "areas": old["areas"]},
        "prior": _within("pose_", old),
        "limits": {"outlier_misfit": old["stray_misfit"], "part_misfit": old["odd_misfit"]},
        "neurons": {"points": old["layout"], "normals": old["normals"], "area": old["areas"].sum()},
        "mean": old["landmarks"],
        "clear_pose": old["clear_pose"],
    }


def _appearance(old: Arrays) -> Tree:
    parts = sorted({key.partition(".")[0] for key in old})
    return {
        **{part: _within(f"{part}.", old) for part in ("prior", "search", "texture")},
        "stages": [_within(f"{part}.", old) for part in parts if part.startswith("aam")],
        "levels": [_within(f"{part}.", old) for part in parts if part.startswith("asm")],
        "colour": old["colour"],
        "chance": old["chance"],
    }


def _study(header: dict[str, Any], arrays: Arrays) -> Tree:
    own = _within("study.", arrays)
    for entry in header["inputs"]:
        if photo := entry.pop("photo", None):
            entry["picture"] = dict(zip(("path", "size", "page"), photo))
    tables = {title: _within(f"table{n}.", arrays) for n, title in enumerate(header["tables"])}
    methods, names = tables.pop("Methods", {}), {title: name for name, title in TITLES.items()}
    specimens = [entry["name"] for entry in header["inputs"] if "reason" not in entry]
    doubted = [bool(doubt) and not doubt.startswith("unlike") for doubt in header["doubts"]]
    return own | {
        **{key: header[key] for key in ("inputs", "doubts", "remarks", "command", "groups")},
        "failed": ~own["included"] & ~np.isin(specimens, header["excluded"]) & doubted,
        "trimmed": np.zeros(len(specimens)),
        "edits": {"points": header["anchors"], "excluded": header["excluded"]},
        "analyses": {
            names[title]: {"table": table, "method": methods[title][0]}
            for title, table in tables.items()
        },
    }

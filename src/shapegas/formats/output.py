"""Writing specimens in the format that a file's suffix names."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from shapegas.errors import ShapegasError
from shapegas.formats.common.frames import in_frame, is_flipped, picture_size
from shapegas.formats.common.names import numbering, unique
from shapegas.formats.common.points import all_points, curve_numbers, moved, rounded
from shapegas.formats.common.text import naming
from shapegas.formats.registry import WRITERS, Format, Kind, suffix_of, without_suffix
from shapegas.runtime.publish import check_free, publishing
from shapegas.specimen import Frame, Specimen, Surface
from shapegas.wording import listed

EACH = "{name}"  # in a file's name, it asks for a file for each specimen
PART = "{part}"  # and for each of its parts


def writer_of(path: Path, overwrite: bool = False) -> Format:
    """Refuses a suffix that names no format, and a file that must not be replaced."""
    for writer in WRITERS:
        if suffix_of(path.name) in writer.suffixes:
            check_free(path.parent, [path.name], overwrite)
            return writer
    suffixes = ", ".join(writer.suffixes[0] for writer in WRITERS)
    raise ShapegasError(f"{path}: the name must end in one of {suffixes}")


def write_specimens(
    path: Path,
    specimens: Sequence[Specimen],
    overwrite: bool = False,
    inputs: Iterable[object] = (),
) -> tuple[str, ...]:
    """Write all or nothing, and give remarks on what the format could not hold.

    Where a format holds one specimen, several go into a folder named like the file. None of
    the files among `inputs` is ever replaced.
    """
    writer = writer_of(path, overwrite)
    with naming(path):
        specimens = [_in_one_piece(specimen) for specimen in specimens]
        _require_fitting(specimens, writer)
        specimens, remarks = _fitted(specimens, writer)
        if "photo" in writer.keeps:
            specimens = [_with_photo_seen_from(path.parent, one) for one in specimens]
        suffix = writer.each_suffix or suffix_of(path.name)
        if writer.single and len(specimens) > 1 and EACH not in path.name:
            path = path.parent / without_suffix(path.name) / (EACH + suffix)
            remarks.append(f"This format holds one specimen, so each has a file in {path.parent}.")
        files = {path.name: specimens}
        if EACH in path.name:
            names = file_names([specimen.name for specimen in specimens])
            pattern = without_suffix(path.name) + suffix if writer.each_suffix else path.name
            files = {pattern.replace(EACH, name): [s] for name, s in zip(names, specimens)}
        with publishing(path.parent, overwrite, inputs=inputs) as folder:
            for name, some in files.items():
                writer.module.write(folder / name, some[0] if writer.kind is Kind.SCAN else some)
    return tuple(remarks)


def _require_fitting(specimens: Sequence[Specimen], writer: Format) -> None:
    if not specimens:
        raise ShapegasError("there is nothing to write")
    for specimen in specimens:
        if writer.kind is Kind.SCAN and specimen.surface is None:
            raise ShapegasError(f"{specimen.name} is not a surface, so it cannot be a mesh")
        if "surface" not in writer.keeps and specimen.landmarks is None and not specimen.curves:
            raise ShapegasError(f"{specimen.name} has no landmarks: run `shapegas build` first")


def _fitted(specimens: Sequence[Specimen], writer: Format) -> tuple[Sequence[Specimen], list[str]]:
    """The specimens as the format needs them, and remarks on what that loses."""
    if writer.kind is Kind.SCAN:
        return specimens, []
    specimens = [_complete(specimen) for specimen in specimens]
    dimensions = {all_points(specimen).shape[1] for specimen in specimens}
    if len(dimensions) > 1:
        raise ShapegasError("one file cannot hold both 2D and 3D specimens")

    remarks = []
    stated = [specimen.frame for specimen in specimens]
    if 2 in dimensions:
        stated.insert(0, writer.frame)
    elif not {"marks", "frame"} & set(writer.keeps):  # so that they lie on the meshes
        stated.insert(0, Frame.LPS)
    frame = next((frame for frame in stated if frame != Frame.UNSTATED), Frame.UNSTATED)
    if lost := [s.name for s in specimens if is_flipped(s.frame, frame) and not picture_size(s)]:
        remarks.append(
            f"Without their images' heights, y was negated for {listed(lost, 3)}: the shapes are "
            "right, but will not lie on the images. Add the images to the input for that."
        )
    specimens = [moved(in_frame(specimen, frame), rounded) for specimen in specimens]
    if writer.frame != Frame.UNSTATED and (oblong := list(filter(_has_oblong_pixels, specimens))):
        remarks.append(
            f"The photos of {listed([one.name for one in oblong], 3)} have oblong pixels. The "
            "points keep the true proportions, so they do not lie on those files."
        )
        specimens = [replace(one, picture=None) if one in oblong else one for one in specimens]
    if "scale" not in writer.keeps and any(s.scale not in (None, 1) for s in specimens):
        remarks.append("This format holds no scale: `convert --apply-scale` multiplies it in.")
    if "labels" not in writer.keeps:
        specimens = _in_one_order(specimens)
        if (labels := specimens[0].labels) not in (numbering(len(labels), n) for n in (0, 1)):
            remarks.append(f"This format holds no labels. The order is: {listed(labels, 20)}.")
    if "curves" not in writer.keeps and any(specimen.curves for specimen in specimens):
        remarks.append("This format holds no curves, so their points were written as landmarks.")
    columns = list(dict.fromkeys(column for specimen in specimens for column in specimen.groups))
    if "groups" not in writer.keeps and columns:
        remarks.append(f"This format holds no groups, so these were left out: {listed(columns)}.")
    return specimens, remarks


def _has_oblong_pixels(specimen: Specimen) -> bool:
    from shapegas.pictures.loading import stretch_of

    photo = specimen.picture
    with suppress(ShapegasError):
        return bool(photo and photo.path and photo.exists and max(stretch_of(photo.path)) > 1)
    return False


def _with_photo_seen_from(folder: Path, specimen: Specimen) -> Specimen:
    """And with the points of its curves as landmarks, which is all that such a format holds."""
    labels = (*specimen.labels, *curve_numbers(specimen))
    specimen = replace(specimen, landmarks=all_points(specimen), labels=labels, curves=())
    if (photo := specimen.picture) and photo.path:
        with suppress(ValueError):  # on another drive
            near = os.path.relpath(photo.path, folder) if photo.exists else photo.name
            return replace(specimen, picture=replace(photo, path=Path(near)))
    return specimen


def _in_one_piece(specimen: Specimen) -> Specimen:
    """Parts that have not been through `build` go side by side."""
    parts = [one for one in specimen.parts.values() if one.curves or one.surface]
    if not parts:
        return specimen
    meshes, surface = [one.surface.whole for one in parts if one.surface], None
    if meshes:
        firsts = np.cumsum([0, *(len(one.vertices) for one in meshes)])
        faces = np.vstack([one.faces + first for one, first in zip(meshes, firsts)])
        surface = Surface(np.vstack([one.vertices for one in meshes]), faces)
    curves = tuple(curve for one in parts for curve in one.curves)
    return replace(specimen, curves=curves, surface=surface, parts={})


def _complete(specimen: Specimen) -> Specimen:
    if specimen.landmarks is not None and not specimen.labels:
        specimen = replace(specimen, labels=numbering(len(specimen.landmarks), 0))
    if specimen.surface and specimen.surface.reload:
        specimen = replace(specimen, surface=specimen.surface.reload())
    return specimen


def _in_one_order(specimens: Sequence[Specimen]) -> Sequence[Specimen]:
    """Without labels only a point's place tells what it is, so absent ones become missing ones."""
    layouts = sorted(dict.fromkeys(s.labels for s in specimens if s.labels), key=len, reverse=True)
    labels = tuple(dict.fromkeys(label for layout in layouts for label in layout))
    ordered = []
    for specimen in specimens:
        if specimen.landmarks is not None and specimen.labels != labels:
            points = dict(zip(specimen.labels, specimen.landmarks))
            absent = np.full(specimen.landmarks.shape[1], np.nan)
            landmarks = np.array([points.get(label, absent) for label in labels])
            specimen = replace(specimen, landmarks=landmarks, labels=labels)
        ordered.append(specimen)
    return ordered


def file_names(names: Sequence[str]) -> list[str]:
    """Safe on every system, and different even where letter case is ignored."""
    safe = [re.sub(r'[\x00-\x1f<>:"/\\|?*]|^[.~]|[. ]$', "_", name[:60]) for name in names]
    safe = [re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)$", r"\1_", name) for name in safe]
    folded = unique(name.lower() for name in safe)
    return [name + own[len(name.lower()) :] for name, own in zip(safe, folded)]

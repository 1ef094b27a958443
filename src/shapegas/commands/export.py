"""Landmarks on their way to another program, which knows nothing of our marks."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from shapegas.errors import ShapegasError, require_choice
from shapegas.formats import write_specimens
from shapegas.formats.common.points import all_points, moved
from shapegas.formats.output import writer_of
from shapegas.formats.registry import Format
from shapegas.specimen import Frame, Severity, Specimen
from shapegas.wording import listed

SIDES = ("auto", "own", "common")


def export(
    path: Path,
    specimens: Sequence[Specimen],
    side: str,
    kept: Collection[str],
    overwrite: bool,
    inputs: Iterable[object],
) -> tuple[str, ...]:
    """Write them so that no failed fit, and no mirror image, can pass for a sound specimen."""
    require_choice("side", side, SIDES)
    writer, remarks = writer_of(path, overwrite), []
    if "marks" not in writer.keeps:
        dropped = [one.name for one in specimens if _is_left_out(one) and one.name not in kept]
        if len(dropped) == len(specimens):
            raise ShapegasError(
                f"every specimen is marked as failed, and {path.name} cannot hold that mark: write "
                "a .csv, or pass --keep all"
            )
        if dropped:
            remarks.append(
                f"Not written, being left out of the model ({len(dropped):,}): {listed(dropped)}. "
                "This format cannot mark them; --keep all writes them too."
            )
        specimens = [one for one in specimens if one.name in kept or not _is_left_out(one)]
        if doubted := [one.name for one in specimens if one.doubts]:
            remarks.append(
                f"Written, but marked for a check ({len(doubted):,}): {listed(doubted)}."
            )
    if mirrored := [one.name for one in specimens if one.mirrored]:
        named = f"({len(mirrored):,}): {listed(mirrored)}"
        if side == "common" or (side == "auto" and not _overlays(writer, specimens)):
            specimens = [_reflected(one) if one.mirrored else one for one in specimens]
            remarks.append(f"Mirror images, reflected to the side of the rest {named}.")
        else:
            remarks.append(
                f"Mirror images, left on their own side so that they lie on their sources {named}. "
                "Reflect them before any alignment, or pass --side common."
            )
    return (*remarks, *write_specimens(path, specimens, overwrite, inputs))


def _is_left_out(specimen: Specimen) -> bool:
    failed = any(doubt.severity == Severity.FAILED for doubt in specimen.doubts)
    return specimen.in_model is False or (failed and specimen.landmarks is not None)


def _overlays(writer: Format, specimens: Sequence[Specimen]) -> bool:
    """Whether the file is opened on top of the scans or photos, and not only analysed."""
    on_photos = writer.frame != Frame.UNSTATED and any(one.picture for one in specimens)
    return writer.single or "labels" in writer.keeps or on_photos


def _reflected(specimen: Specimen) -> Specimen:
    """From left to right, within its own bounds."""
    points = all_points(specimen)
    first = np.arange(points.shape[1]) == 0
    across = np.nanmin(points[:, 0]) + np.nanmax(points[:, 0])
    reflected = moved(specimen, lambda own: np.where(first, across - own, own))
    if mesh := reflected.surface:
        reflected = replace(reflected, surface=replace(mesh, faces=mesh.faces[:, ::-1]))
    return replace(reflected, mirrored=False, picture=None)

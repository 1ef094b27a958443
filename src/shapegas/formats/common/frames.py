"""Taking a specimen from one file's axes to another's."""

from dataclasses import replace

from shapegas.formats.common.points import all_points, moved
from shapegas.specimen import Frame, Specimen, axis_signs


def picture_size(specimen: Specimen) -> tuple[int, int] | None:
    return specimen.picture.known_size() if specimen.picture else None


def is_flipped(source: Frame, target: Frame) -> bool:
    return {source, target} == {Frame.Y_UP, Frame.Y_DOWN}


def in_frame(specimen: Specimen, frame: Frame) -> Specimen:
    """The same specimen with its axes pointing as in `frame`, where they have a counterpart.

    y up and y down add up to the photo's height. Without a photo y is negated, which keeps the
    shape the right way round. Points with no stated frame on a photo are its pixels.
    """
    source = specimen.frame
    if source == Frame.UNSTATED and specimen.picture:
        source = Frame.Y_DOWN
    if source == frame or Frame.UNSTATED in (source, frame):
        return specimen
    signs = axis_signs(source, frame, all_points(specimen).shape[1])
    if (signs > 0).all():
        return specimen
    size = picture_size(specimen) if is_flipped(source, frame) else None
    shift = (signs < 0) * (size[1] if size else 0.0)
    return replace(moved(specimen, lambda points: points * signs + shift), frame=frame)

"""What a file holds about one specimen, whatever its format."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from pathlib import Path
from typing import TypeVar

import numpy as np

from shapegas.arrays import Array, Mask, Points
from shapegas.errors import NoNetworks, ShapegasError
from shapegas.pictures.picture import Picture

Result = TypeVar("Result")
FEWEST_SPECIMENS = 3
HOLE = re.compile(r"-hole[0-9]*$")  # how the name of a part that is a hole in another ends


class Frame(StrEnum):
    """The way the axes point. In pictures, (0, 0) is the centre of the first pixel."""

    UNSTATED = "unstated"
    Y_DOWN = "y-down"
    Y_UP = "y-up"
    RAS = "RAS"
    LPS = "LPS"


@dataclass(frozen=True, eq=False, slots=True)
class Curve:
    """An outline or an open curve, in either direction and from any start.

    `cut` marks the points where the object leaves the picture. `seams` are lines that run from the
    outline into the object, where the picture suggests that two parts touch; likeliest first.
    """

    points: Points
    closed: bool = True
    cut: Mask | None = None
    seams: tuple[Points, ...] = ()


@dataclass(frozen=True, eq=False, slots=True)
class Surface:
    """A triangle mesh, or a point cloud when it has no faces.

    A large scan is held as a light copy; `reload` then gives the whole of it. `values` are a
    number or a vector for each vertex, by name, for formats that can hold them.
    """

    vertices: Points
    faces: Array
    reload: "Callable[[], Surface] | None" = None
    values: Mapping[str, Array] = field(default_factory=dict)

    @property
    def whole(self) -> "Surface":
        return self.reload() if self.reload else self


class Severity(IntEnum):
    """What a doubt does to a specimen, besides asking for a look at it."""

    CHECK = 1  # it stays in the model
    UNUSUAL = 2  # it stays out, unless others resemble it
    FAILED = 3  # it stays out


@dataclass(frozen=True, slots=True)
class Doubt:
    reason: str
    severity: Severity = Severity.CHECK


@dataclass(frozen=True, eq=False, slots=True)
class PhotoEvidence:
    """What a photo shows of whether its traced outline is that of a specimen.

    Shares and contrasts run from 0 to 1. `rim` are even points of the outline; at each, `colours`
    is the colour just inside and `sharpness` that of the edge. `grey` is a tiny copy of `box`.
    """

    clutter: float  # the share of the background that stands out too
    noise: float  # of the background, over the object's contrast
    texture: float  # the spread of the object's own brightness, over its contrast
    area: float  # the object's share of the picture
    other_area: float  # of the largest other object that is not a ruler, over this one's
    is_disc_or_tag: bool
    one_of_many: bool
    rim: Points
    colours: Array
    sharpness: Array
    grey: Array
    box: Array


@dataclass(frozen=True, eq=False, slots=True)
class RimFeatures:
    """What the networks saw at even `points` of an outline that they found."""

    points: Points
    features: Array


@dataclass(frozen=True, eq=False, slots=True)
class Ruler:
    """So many `divisions` lie between its two `ends`, in the photo's pixels."""

    ends: Points
    divisions: int

    @property
    def pixels(self) -> float:
        """Of one division."""
        return float(np.linalg.norm(self.ends[1] - self.ends[0]) / self.divisions)


@dataclass(frozen=True, eq=False, slots=True)
class Specimen:
    """One object, in the coordinates of the file that it came from.

    Attributes
    ----------
    name, source : str
        What it is called, and its file as the user typed it.
    landmarks : (landmarks, dimensions) array, optional
        Points that already correspond, with NaN for a missing one. Beside a curve or a surface
        they are anchors.
    labels : tuple of str
        One for each landmark.
    curves : tuple of Curve
    surface : Surface, optional
    parts : dict of Specimen
        By name, where it consists of several, each with its own curve, surface or points.
    picture : Picture, optional
    frame : Frame
    scale : float, optional
        The length of a unit of the coordinates, in `unit` where that is known.
    unit : str
    groups : dict of str
    notes : tuple of str
        What a user should know of how it was read.
    doubts : tuple of Doubt
        What reading it already gave cause to check.
    evidence : PhotoEvidence, optional
        If it was traced in a photo.
    rim : RimFeatures, optional
        If the networks found it in a photo.
    pointer : (1, 2) or (2, 2) array, optional
        A point on the object, or two corners of a box round it, where a person has given one.
    ruler : Ruler, optional
        If its scale was read from one in its photo.
    missing, guessed : tuple of str
        Labels: of landmarks that a person marked as absent, and of those that no person placed.
    mirrored, in_model : bool, optional
        Where a person or its file has settled them. Otherwise shapegas decides.
    """

    name: str
    source: str = ""
    landmarks: Points | None = None
    labels: tuple[str, ...] = ()
    curves: tuple[Curve, ...] = ()
    surface: Surface | None = None
    frame: Frame = Frame.UNSTATED
    scale: float | None = None
    unit: str = ""
    picture: Picture | None = None
    groups: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    parts: "Mapping[str, Specimen]" = field(default_factory=dict)
    doubts: tuple[Doubt, ...] = ()
    evidence: PhotoEvidence | None = None
    mirrored: bool | None = None
    in_model: bool | None = None
    rim: RimFeatures | None = None
    pointer: Points | None = None
    ruler: Ruler | None = None
    missing: tuple[str, ...] = ()
    guessed: tuple[str, ...] = ()

    @property
    def curve(self) -> Curve:
        """Its first curve."""
        return self.curves[0]

    @property
    def photo(self) -> Picture:
        """Its picture, for a method that cannot do without."""
        if self.picture is None:
            raise ShapegasError("it has no picture")
        return self.picture

    @property
    def named_points(self) -> dict[str, Array]:
        """The landmarks that it has, by label."""
        pairs = () if self.landmarks is None else zip(self.labels, self.landmarks)
        return {label: point for label, point in pairs if np.isfinite(point).all()}

    def without_points(self) -> "Specimen":
        """Its outline or mesh takes more memory than all that is made of it."""
        parts = {name: Specimen(one.name, one.source) for name, one in self.parts.items()}
        return replace(self, landmarks=None, labels=(), curves=(), surface=None, parts=parts)


@dataclass(frozen=True, slots=True)
class Skipped:
    """An input that gave no landmarks, and why."""

    name: str
    source: str
    reason: str
    groups: Mapping[str, str] = field(default_factory=dict)

    def describe(self) -> str:
        """The reason, after the file and the specimen where it does not name them itself."""
        file = Path(self.source).name
        where = [self.source] if file and file not in self.reason else []
        where += [self.name] if self.name not in file else []
        return ": ".join([*where, self.reason])


Entry = Specimen | Skipped


def hole_name(part: str, number: int) -> str:
    return f"{part}-hole{number + 1 if number else ''}"


def sources_of(entry: Entry) -> list[str]:
    """Its file, and those of any parts."""
    parts = entry.parts.values() if isinstance(entry, Specimen) else ()
    return list(dict.fromkeys([entry.source, *(part.source for part in parts)]))


def specimens_among(entries: Iterable[Entry]) -> list[Specimen]:
    return [entry for entry in entries if isinstance(entry, Specimen)]


def or_skipped(work: Callable[[Specimen], Result], entry: Entry) -> Result | Skipped:
    """What goes wrong with one specimen skips it alone."""
    try:
        return work(entry) if isinstance(entry, Specimen) else entry
    except NoNetworks:
        raise
    except ShapegasError as error:
        return Skipped(entry.name, entry.source, str(error), entry.groups)


def showing_something(specimen: Specimen) -> Specimen:
    """The same, if its photo can be decoded and is not blank."""
    small = specimen.photo.rgb(max(*specimen.photo.size or (0,), 512) // 8)
    if not np.ptp(small, axis=(0, 1)).any():
        raise ShapegasError("the photo is blank")
    return specimen


def require_enough(
    entries: Sequence[Entry], fewest: int = FEWEST_SPECIMENS, remarks: Sequence[str] = ()
) -> list[Specimen]:
    """The usable specimens. If they are too few, the error says what became of the others."""
    specimens = specimens_among(entries)
    if len(specimens) >= fewest:
        return specimens
    skipped = [entry for entry in entries if isinstance(entry, Skipped)]
    examples = list({entry.reason: entry for entry in reversed(skipped)}.values())[::-1][:3]
    why = [entry.describe() for entry in examples]
    if len(skipped) > len(examples):
        why.append(f"{len(skipped) - len(examples)} more were skipped")
    causes = "; ".join([*why, *(remark.rstrip(".") for remark in remarks)])
    if causes and not specimens:
        raise ShapegasError(causes)
    lack = f"a model needs at least {fewest} usable specimens, not {len(specimens)}"
    raise ShapegasError(f"{lack} ({causes})" if causes else lack)


def axis_signs(source: Frame, target: Frame, dimensions: int = 2) -> Array:
    """Factors that take a shape from one frame to another, apart from a shift."""
    signs = np.ones(dimensions)
    if {source, target} == {Frame.Y_UP, Frame.Y_DOWN}:
        signs[1] = -1
    elif {source, target} == {Frame.RAS, Frame.LPS}:
        signs[:2] = -1
    return signs


def signs_of(
    specimens: Sequence[Specimen], mirrored: Sequence[bool] | Mask, frame: Frame, dimensions: int
) -> Array:
    """(specimens, 1, dimensions): factors that bring each into the frame, and onto one side."""
    by_frame = {own: axis_signs(own, frame, dimensions) for own in Frame}
    signs = np.array([by_frame[specimen.frame] for specimen in specimens])
    signs[np.asarray(mirrored), 0] *= -1
    return signs[:, None]

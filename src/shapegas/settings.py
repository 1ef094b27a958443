"""The choices that shape a result. They are stored with the model, and `apply` repeats them."""

from dataclasses import dataclass, fields
from typing import Any, TypeVar

from shapegas.errors import ShapegasError, require_choice, require_range

OUTLINE_LANDMARKS = 144
SURFACE_LANDMARKS = 512
MOST_LANDMARKS = 10_000
CHANNELS = ("grey", "red", "green", "blue", "saturation", "alpha")

Settings = TypeVar("Settings", "Reading", "Placing", "Modelling")


@dataclass(frozen=True)
class Reading:
    """How files become specimens."""

    objects: str = "largest"
    label: int | None = None
    threshold: float | None = None
    channel: str | None = None
    min_size: float | None = None
    scale: float | None = None
    unit: str = ""
    open: bool = False
    dimensions: int | None = None
    minus_one: str = "auto"  # whether a point at -1 is a missing one

    def __post_init__(self) -> None:
        require_choice("objects", self.objects, ("largest", "all"))
        require_choice("minus_one", self.minus_one, ("auto", "missing", "real"))
        if self.channel is not None:
            require_choice("channel", self.channel, CHANNELS)
        if self.dimensions is not None:
            require_range("dimensions", self.dimensions, 2, 3)
        if self.scale is not None:
            require_range("scale", self.scale, 1e-30, 1e30)
        if self.min_size is not None:
            require_range("min_size", self.min_size, 0, 10**12)


@dataclass(frozen=True)
class Placing:
    """How specimens get landmarks. Without a count, the default for their kind is used."""

    method: str = "elastic"
    landmarks: int | None = None
    mirror: str = "auto"
    trim: bool = False  # a stalk or a limb that ends at different lengths is not shape
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("mirror", self.mirror, ("auto", "never"))
        require_range("seed", self.seed, 0, 2**32 - 1)
        if self.landmarks is not None:
            require_range("landmarks", self.landmarks, 4, MOST_LANDMARKS)


@dataclass(frozen=True)
class Modelling:
    """How landmarks become a model."""

    model: str = "linear"
    variance: float = 0.95  # the share that the kept modes hold
    modes: int | None = None  # how many to keep, instead of a share
    missing: str = "estimate"
    slide_by: str = "bending"
    tangent: str = "orthogonal"
    divisor: str = "n-1"

    def __post_init__(self) -> None:
        require_range("variance", self.variance, 0.01, 1)
        if self.modes is not None:
            require_range("modes", self.modes, 1, 3 * MOST_LANDMARKS)
        require_choice("missing", self.missing, ("estimate", "drop-specimens", "drop-landmarks"))
        require_choice("slide_by", self.slide_by, ("bending", "procrustes"))
        require_choice("tangent", self.tangent, ("orthogonal", "scaled", "none"))
        require_choice("divisor", self.divisor, ("n-1", "n"))


def pick(kind: type[Settings], options: dict[str, Any]) -> Settings:
    """The settings of one kind, from a command's keyword options."""
    return kind(**{f.name: options[f.name] for f in fields(kind) if f.name in options})


def require_known(options: dict[str, Any], *kinds: type) -> None:
    known = [field.name for kind in kinds for field in fields(kind)]
    for name in options:
        if name not in known:
            raise ShapegasError(f"there is no option {name!r}")

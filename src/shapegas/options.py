"""Every option, defined once: the settings that a model stores, and what each option means.

The command line and the functions' docstrings are both made from `OPTIONS`.
"""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from shapegas.errors import require_choice, require_one_of, require_range

OUTLINE_LANDMARKS = 144
SURFACE_LANDMARKS = 512
USUAL_VARIANCE = 0.95
MOST_LANDMARKS = 10_000
CHANNELS = ("grey", "red", "green", "blue", "saturation", "alpha")

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Settings:
    """Choices that shape a result. They are stored with the model, and `apply` repeats them."""

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """From a function's arguments. One that is None keeps its default."""
        names = [field.name for field in fields(cls)]
        return cls(**{name: arguments[name] for name in names if arguments.get(name) is not None})

    def changed(self) -> dict[str, Any]:
        """Those that are not the defaults."""
        defaults = vars(type(self)())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}


@dataclass(frozen=True)
class ReadOptions(Settings):
    """How files become specimens. Where `--label` is not one number, it is in `labels`."""

    objects: str = "largest"
    label: int | None = None
    threshold: float | None = None
    channel: str | None = None
    min_size: float | None = None
    scale: float | None = None
    unit: str = ""
    open: bool = False
    dimensions: int | None = None
    minus_one: str = "auto"
    points: str = "auto"
    y: str | None = None
    frame: str | None = None
    holes: str = "auto"
    labels: tuple[str, ...] = ()

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        words = words_of(arguments.get("label"))
        if len(words) == 1 and words[0].removeprefix("-").isdecimal():
            return super().among({**arguments, "label": int(words[0]), "labels": ()})
        return super().among({**arguments, "label": None, "labels": words} if words else arguments)

    def changed(self) -> dict[str, Any]:
        return {name.replace("labels", "label"): one for name, one in super().changed().items()}

    @property
    def segment(self) -> str:
        """The name of the one segment to take from a Slicer segmentation, if any."""
        return self.labels[0] if len(self.labels) == 1 and "=" not in self.labels[0] else ""

    def __post_init__(self) -> None:
        require_choice("objects", self.objects, ("largest", "all"))
        require_choice("minus_one", self.minus_one, ("auto", "missing", "real"))
        require_choice("points", self.points, ("auto", "landmarks", "outline"))
        if self.y is not None:
            require_choice("y", self.y, ("up", "down"))
        if self.frame is not None:
            object.__setattr__(self, "frame", self.frame.upper())
            require_choice("frame", self.frame, ("RAS", "LPS"))
        if self.channel is not None:
            require_choice("channel", self.channel, CHANNELS)
        if self.dimensions is not None:
            require_range("dimensions", self.dimensions, 2, 3)
        if self.scale is not None:
            require_range("scale", self.scale, 1e-30, 1e30)
        if self.min_size is not None:
            require_range("min_size", self.min_size, 0, 10**12)
        require_choice("holes", self.holes, ("auto", "fill", "parts"))
        require_one_of(label=self.labels or self.label, threshold=self.threshold)


@dataclass(frozen=True)
class LandmarkOptions(Settings):
    """How specimens get landmarks. Without a count, the default for their kind is used.

    No user sets `posed`. It says that they are parts, which their wholes have turned alike.
    """

    method: str = "elastic"
    landmarks: int | None = None
    mirror: str = "auto"
    trim: bool = False
    grey: bool = False
    seed: int = 0
    template: tuple[str, ...] = ()
    damage: str = "estimate"
    posed: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "template", words_of(self.template))
        require_choice("damage", self.damage, ("estimate", "shape"))
        require_choice("mirror", self.mirror, ("auto", "never"))
        require_range("seed", self.seed, 0, 2**32 - 1)
        if self.landmarks is not None:
            require_range("landmarks", self.landmarks, 4, MOST_LANDMARKS)


@dataclass(frozen=True)
class ModelOptions(Settings):
    """How landmarks become a model."""

    model: str = "linear"
    variance: float | None = None
    modes: int | None = None
    missing: str = "estimate"
    slide_by: str = "bending"
    tangent: str = "orthogonal"
    divisor: str = "n-1"
    keep_size: bool = False
    poses: str = "together"

    @property
    def share(self) -> float:
        """Of the variance, for the kept modes to hold, unless their count is given."""
        return self.variance or USUAL_VARIANCE

    def __post_init__(self) -> None:
        require_one_of(variance=self.variance, modes=self.modes)
        if self.variance is not None:
            require_range("variance", self.variance, 0.01, 1)
        if self.modes is not None:
            require_range("modes", self.modes, 1, 3 * MOST_LANDMARKS)
        require_choice("missing", self.missing, ("estimate", "drop-specimens", "drop-landmarks"))
        require_choice("slide_by", self.slide_by, ("bending", "procrustes"))
        require_choice("tangent", self.tangent, ("orthogonal", "scaled", "none"))
        require_choice("divisor", self.divisor, ("n-1", "n"))
        require_choice("poses", self.poses, ("together", "apart"))


def words_of(given: Any) -> tuple[str, ...]:
    """An option that can be repeated, as it would be typed: from one value, a list or a dict."""
    if isinstance(given, Mapping):
        return tuple(f"{name}={value}" for name, value in given.items())
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(str, given))
    return () if given is None else (str(int(given) if isinstance(given, float) else given),)


class Option(NamedTuple):
    """`kind` is what the command line takes. `python` says what else a function accepts.

    A `list` is rows of numbers, and a `set` is text; both can be repeated.
    """

    meaning: str
    kind: type = str
    metavar: str = ""
    python: str = ""


_TABLE = "Or a data frame, or a dict by specimen."
_NAMES = "Or a list of names."
_POINTS = "Or ``{specimen: {label: point}}``."
_ROWS = "Or rows of labels."

# Where commands use one name for different things, the key is "command.name".
OPTIONS = {
    "objects": Option("Which objects of a picture to take.", str, "largest|all"),
    "trace": Option(
        "How to find the object in photos. Auto turns to networks if plain tracing fails.",
        metavar="auto|plain|networks",
    ),
    "object": Option(
        "A point on the object, or a box round it, in one photo. Networks find it in the rest.",
        metavar="PHOTO,X,Y|PHOTO,L,T,R,B",
        python="Or a tuple of the same.",
    ),
    "label": Option(
        "Take this value of a label image or volume, or this segment. Several are parts.",
        set,
        "[NAME=]N",
        "Or a list, or a dict by name.",
    ),
    "evaluate.label": Option("Take this value of a label image.", int),
    "part": Option(
        "One part of every specimen, in place of INPUT.", set, "NAME=INPUT", "Or a dict of inputs."
    ),
    "holes": Option(
        "Fill holes and cavities, or make them parts. Auto: parts, if there are other parts.",
        metavar="auto|fill|parts",
    ),
    "poses": Option(
        "Model the parts as they lie, or their shapes and their poses apart.", str, "together|apart"
    ),
    "keep_size": Option("Model size and shape together, in the input's unit.", bool),
    "template": Option(
        "Your own mesh, to carry to every specimen.", set, "[PART=]FILE", "Or a dict by part."
    ),
    "build.side": Option(
        "Give the model the side of this specimen or group; by default, that of most.",
        metavar="NAME|COLUMN=VALUE",
    ),
    "damage": Option(
        "Estimate what a broken specimen lacks, or count it as shape.", str, "estimate|shape"
    ),
    "at": Option(
        "The shape that these groups and covariates predict.",
        set,
        "'sex=F,age=60'",
        "Or a dict, or a list of either.",
    ),
    "map": Option("Where, and in which direction, each term changes the shape.", bool),
    "length": Option("The distance between two named points.", set, "[NAME=]A,B"),
    "angle": Option(
        "The angle at B, or between the lines from A to B and from C to D.", set, "[NAME=]A,B,C[,D]"
    ),
    "threshold": Option("Trace at this value, in the picture's own range.", float),
    "channel": Option("Trace in this channel.", str, "|".join(CHANNELS)),
    "min_size": Option("Pass over objects with fewer pixels.", float),
    "scale": Option("The length of a pixel, or of a unit of the coordinates.", float),
    **dict.fromkeys(
        ("build.scale", "apply.scale", "fit.scale"),
        Option(
            "The length of a pixel: one for all, a column of the group table, or a TPS file.",
            metavar="NUMBER|COLUMN|FILE",
        ),
    ),
    "division": Option(
        "Read each photo's scale from its ruler, whose smallest division is this long.", float
    ),
    "points": Option(
        "Whether a file's points are landmarks, or lie along an outline.",
        metavar="auto|landmarks|outline",
    ),
    "y": Option("Which way y runs in a table that does not say.", str, "up|down"),
    "frame": Option("The frame of 3D points and meshes whose files do not say.", str, "RAS|LPS"),
    "wireframe": Option(
        "A table of lines between landmarks: from,to and, for a curve, semilandmarks.",
        Path,
        python=_ROWS,
    ),
    "fit.objects": Option("One object in each photo, or all that it shows.", str, "largest|all"),
    "unit": Option("The unit of that length, such as mm.", str, "NAME"),
    "open": Option("The curves are open.", bool),
    "dimensions": Option("2 or 3, for files that fit both.", int),
    "minus_one": Option("What a point at -1 means.", str, "auto|missing|real"),
    "method": Option(
        "elastic (the default); picture, for what photos show inside the object too; or gng, "
        "gng-region, neural-gas, som, equal, chain-code, curvature, tree, cluster, modal or mdl.",
        str,
        "NAME",
    ),
    "landmarks": Option("How many to place on each part: by default 144, or 512 on surfaces.", int),
    "mirror": Option("Whether left and right may be mixed.", str, "auto|never"),
    "trim": Option("A stalk, limb or shaft that ends at different lengths is not shape.", bool),
    "seed": Option("The same seed gives the same results; the default is 0.", int),
    "model": Option("The kind of model.", str, "linear|mixture|polar|polynomial|neural"),
    "variance": Option("The share that the kept modes hold; the default is 0.95.", float),
    "modes": Option("How many modes to keep, instead of a share.", int),
    "missing": Option("For missing landmarks.", str, "estimate|drop-specimens|drop-landmarks"),
    "sliders": Option(
        "A table of semilandmarks: before,slide,after. On a surface, only slide.",
        Path,
        python=_ROWS,
    ),
    "slide_by": Option("What sliding minimises.", str, "bending|procrustes"),
    "tangent": Option("The projection into tangent space.", str, "orthogonal|scaled|none"),
    "divisor": Option("The divisor of the covariance.", str, "n-1|n"),
    "groups": Option("A table of groups and covariates (CSV or xlsx).", Path, python=_TABLE),
    "anchors": Option("A landmark file of points to hold exactly.", Path, python=_POINTS),
    "edits": Option(
        "The workbench's file of edits; by default, any edits.json among the results.",
        Path,
        python="Or an `Edits`.",
    ),
    "kind": Option("What to draw.", str, "hands|wings|bones"),
    "port": Option("The port to listen on; by default, any that is free.", int),
    "browser": Option("Open the page in your browser.", bool),
    "exclude": Option("A list of specimens to leave out.", Path, python=_NAMES),
    "keep": Option("Specimens to keep, whatever the checks say.", str, "FILE|all", _NAMES),
    "jobs": Option("How many cores to use; the default, or -1, is all.", int),
    "scheduler": Option("Run on this Dask cluster.", str, "ADDRESS"),
    "report": Option("Write report.html.", bool),
    **dict.fromkeys(
        ("train.report", "transfer.report"), Option("Write a page of the photos with points.", bool)
    ),
    "overwrite": Option("Replace files that are not shapegas's.", bool),
    "by": Option("What to test, such as 'log_size+species*site'.", str, "FORMULA"),
    "ss": Option("The type of sums of squares; the default is I, in order.", str, "I|II|III"),
    "correct_size": Option("Take the common slope on size out of the shapes first.", bool),
    "trajectories": Option("Compare how the groups change along these steps.", str, "COLUMN"),
    "pls": Option(
        "Relate shape to these columns, such as 'temp,rain' or 'prey*', or to other results.",
        metavar="COLUMNS|FOLDER",
        python="Or a list of columns, or a Study.",
    ),
    "modules": Option(
        "Modularity and integration: a table of landmark,module, or the specimens' parts.",
        metavar="FILE|parts",
        python="Or ``{module: labels}``.",
    ),
    "tree": Option("A Newick or Nexus tree: signal, regression and ancestors.", Path),
    "species": Option("The column that names the tree's tips; it is usually found.", str, "COLUMN"),
    "measurements": Option("Length, width, area and the like.", bool),
    "fourier": Option("Elliptic Fourier coefficients, for so many harmonics.", int, "N"),
    "build.pairs": Option(
        "A table of left,right landmarks: one that is missing is mirrored from its twin.",
        Path,
        python=_ROWS,
    ),
    "subject": Option("Keep repeated measures of one subject together.", str, "COLUMN"),
    "permutations": Option("How many for each p value; the default is 999.", int),
    "outliers": Option("Each shape's probability and distance from the mean.", bool),
    "distances": Option(
        "Between all specimens: partial, full, riemannian, affine, hausdorff or bending.",
        metavar="KIND",
    ),
    "covariance": Option("Covariances, correlations and ellipses.", bool),
    "quality": Option("Compactness, generalisation and specificity.", bool),
    "repeatability": Option("Measurement error, from the repeats of each subject.", bool),
    "observer": Option("Split that error within and between observers.", str, "COLUMN"),
    "pairs": Option(
        "Symmetry: a table of left,right landmarks, or auto for automatic ones.",
        str,
        "FILE|auto",
        _ROWS,
    ),
    "warp": Option("A spline between two specimens, groups or the mean.", tuple, "FROM TO"),
    "truth": Option("A landmark file of trusted points, to score by.", Path, python=_POINTS),
    "methods": Option("Which methods to run; the default is all.", str, "NAME,NAME..."),
    "scores": Option("A shape at these scores, as in scores.csv.", list, "PC1,PC2,..."),
    "sd": Option("A shape at these scores, in standard deviations.", list, "A,B,..."),
    "sample.modes": Option("Both limits of each of the first N modes.", int, "N"),
    "count": Option("N shapes drawn at random.", int, "N"),
    "plausible": Option("Take the nearest plausible shape instead.", bool),
    "size": Option(
        "The shapes' centroid size. By default it is real for meshes, and else 1.", float
    ),
    "grey": Option("Ignore colour.", bool),
    "refine": Option("First slide the landmarks until the textures agree.", bool),
    "box": Option(
        "Start from this box, and do not search the photo.",
        metavar="L,T,R,B|FILE",
        python="Or four numbers, or ``{specimen: box}``.",
    ),
    "fit.method": Option("Which models move the shape.", str, "both|aam|asm"),
    "apply_scale": Option("Multiply coordinates by each specimen's scale.", bool),
    "side": Option(
        "Write mirrored specimens on their own side, or reflected like the rest.",
        metavar="auto|own|common",
    ),
}


def option(command: str, name: str) -> Option:
    return OPTIONS.get(f"{command}.{name}") or OPTIONS[name]


def documented(function: Function) -> Function:
    """Put the keyword-only arguments in place of the line `{options}` in the docstring."""
    entries = []
    for name, argument in inspect.signature(function).parameters.items():
        if argument.kind is argument.KEYWORD_ONLY:
            meaning, kind, metavar, python = option(function.__name__, name)
            choices = kind is str and "|" in metavar and metavar.islower()
            what = str(metavar.split("|")) if choices else _type_name(argument.annotation)
            text = textwrap.indent(textwrap.fill(f"{meaning} {python}", 88), "    ")
            entries.append(f"{name} : {what}, default {argument.default!r}\n{text}")
    function.__doc__ = (inspect.getdoc(function) or "").replace("{options}", "\n".join(entries))
    return function


def _type_name(annotation: Any) -> str:
    return inspect.formatannotation(annotation).replace("collections.abc.", "").replace("os.", "")

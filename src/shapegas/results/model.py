"""Everything that was learned from a group, and that new specimens go through again."""

from dataclasses import dataclass
from functools import cached_property

from shapegas.alignment import Alignment
from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.landmarking.checks.photos import PhotoNorms
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.methods import landmarker_class
from shapegas.landmarks import Layout
from shapegas.models import LinearModel, ShapeModel
from shapegas.options import LandmarkOptions, ModelOptions, ReadOptions
from shapegas.records import Tree, from_tree
from shapegas.specimen import Frame
from shapegas.statistics.classification import Classifier


@dataclass(frozen=True, eq=False)
class Model:
    """The content of `model.npz`.

    Attributes
    ----------
    kind : str
        What the specimens were: "outlines", "surfaces", "landmarks", "pictures" or "parts".
    layout : Layout
        The landmarks' labels, parts, links and faces.
    frame : Frame
        In which the shapes lie, facing the way that most specimens did.
    alignment : Alignment
    linear : LinearModel
        With every mode that has variance. It gives the scores.
    shape : ShapeModel
        The model that was asked for, with the kept modes.
    learned : dict
        The `landmarker` as it is stored. Most commands never need it, nor its compiled code.
    problem : str
        Why the group that it was learned from cannot be trusted, if it cannot.
    """

    kind: str
    layout: Layout
    frame: Frame
    alignment: Alignment
    linear: LinearModel
    shape: ShapeModel
    read_options: ReadOptions
    landmark_options: LandmarkOptions
    model_options: ModelOptions
    learned: Tree
    photo_norms: PhotoNorms | None = None
    classifier: Classifier | None = None
    problem: str = ""

    @cached_property
    def landmarker(self) -> Landmarker:
        kind = landmarker_class(self.kind, self.landmark_options.method)
        try:
            return from_tree(kind, self.learned)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise ShapegasError("the model is damaged: part of its template is missing") from error

    @property
    def labels(self) -> tuple[str, ...]:
        return self.layout.labels

    @property
    def links(self) -> Array:
        return self.layout.links

    @property
    def faces(self) -> Array:
        return self.layout.faces

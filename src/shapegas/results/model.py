"""Everything that was learned from a group, and that new specimens go through again."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from shapegas.alignment import Alignment
from shapegas.arrays import Array, Points
from shapegas.errors import ShapegasError
from shapegas.formats import Inputs, read_inputs, read_pictures
from shapegas.landmarking.accuracy import Accuracy
from shapegas.landmarking.checks.photos import PhotoNorms
from shapegas.landmarking.checks.rims import RimNorms
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.methods import landmarker_class
from shapegas.landmarks import Layout
from shapegas.models import LinearModel, ShapeModel
from shapegas.models.mesh import MeshModel
from shapegas.options import LandmarkOptions, ModelOptions, ReadOptions
from shapegas.records import Record, Tree, from_tree
from shapegas.runtime.workers import SERIAL, Workers
from shapegas.specimen import Frame, Surface
from shapegas.statistics.classification import Classifier

PLAINLY = "Each photo was traced against its background."
BY_NETWORKS = "Pretrained networks found what the photos have in common, and traced it."
BY_PICTURE = "Landmarks were placed by what the photos show, inside the object too (picture)."


@dataclass(frozen=True, eq=False)
class Model:
    """The content of `model.npz`.

    Attributes
    ----------
    kind : str
        What the specimens were: "outlines", "surfaces", "landmarks", "pictures", "parts", or the
        "examples" of `train`.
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
    finder : dict, optional
        What the networks need to trace the object in a photo, if they traced these.
    weights : tuple of str
        The pretrained networks that were used, if any, each with its revision.
    accuracy : Accuracy, optional
        Of a model that `train` made, on its own examples.
    mesh : MeshModel, optional
        Of surfaces: the dense mesh's mean and modes. Its triangles are `layout.mesh_faces`.
    examples : dict of (landmarks, 2) array
        The points that `train` learned from, by the path of each photo.
    pairs : (pairs, 2) array, optional
        Left and right landmarks, each of which stands in for the other where that is missing.
    size : float, optional
        The median centroid size, in the `unit` if there is one.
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
    finder: Tree = None
    rim_norms: RimNorms | None = None
    weights: tuple[str, ...] = ()
    accuracy: Accuracy | None = None
    mesh: MeshModel | None = None
    size: float | None = None
    unit: str = ""
    pairs: Array | None = None
    examples: dict[str, Array] = field(default_factory=dict)

    @property
    def route(self) -> str:
        """How its specimens were found in their photos, if they were."""
        if self.kind == "pictures":
            return BY_PICTURE
        return BY_NETWORKS if self.finder else PLAINLY if self.photo_norms else ""

    @property
    def usual_scale(self) -> float:
        """What takes an aligned shape to the specimens' usual size."""
        return 1.0 if self.model_options.keep_size else self.size or 1.0

    def surface_of(self, shape: Points) -> Surface:
        """The dense mesh for landmarks of the model's own side, in any pose."""
        if self.mesh is None:
            return Surface(shape, self.faces)
        scores = self.linear.project(self.alignment.apply(shape))
        return Surface(
            self.mesh.around(shape, scores, self.linear, self.layout), self.layout.mesh_faces
        )

    def read(self, inputs: Any, options: ReadOptions, workers: Workers = SERIAL) -> Inputs:
        """New specimens, by the same route."""
        if not self.weights:
            return read_inputs(inputs, options, workers)
        photos = read_pictures(inputs, options, workers)
        if self.finder is None:
            return Inputs(photos)
        from shapegas.vision.finder import ObjectFinder

        return Inputs(_stored(ObjectFinder, self.finder).trace_all(photos, workers))

    @cached_property
    def landmarker(self) -> Landmarker:
        return _stored(landmarker_class(self.kind, self.landmark_options.method), self.learned)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.layout.labels

    @property
    def links(self) -> Array:
        return self.layout.links

    @property
    def faces(self) -> Array:
        return self.layout.faces


def _stored(kind: type[Record], tree: Tree) -> Record:
    try:
        return from_tree(kind, tree)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ShapegasError("the model is damaged: part of its template is missing") from error

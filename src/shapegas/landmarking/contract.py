"""What every landmarker does: it learns from a group, and then places landmarks on one specimen."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

from shapegas.landmarking.accuracy import Accuracy
from shapegas.landmarking.completion.wholes import Wholes
from shapegas.landmarks import Layout, Placement
from shapegas.options import LandmarkOptions
from shapegas.runtime.workers import Workers
from shapegas.specimen import Frame, Specimen


@dataclass(frozen=True, eq=False, kw_only=True)
class Landmarker(ABC):
    """All that was learned. A subclass adds fields of types that `records` can store.

    `held` gives the landmark that each anchor's label stands for. `remarks` are for the summary.
    `wholes` complete a specimen that lacks something. With `other_side`, the model is the mirror
    image of what was learned.
    """

    uses_networks: ClassVar[bool] = False
    sees_pictures: ClassVar[bool] = False  # and so mirrors the pixels itself
    has_users_labels: ClassVar[bool] = False

    options: LandmarkOptions
    layout: Layout
    frame: Frame = Frame.UNSTATED
    held: dict[str, int] = field(default_factory=dict)
    several_kinds: bool = False
    remarks: tuple[str, ...] = ()
    accuracy: Accuracy | None = None
    wholes: Wholes | None = None
    other_side: bool = False

    @property
    def is_handed(self) -> bool:
        """Whether it can tell a specimen from its mirror image."""
        return False

    @property
    def may_mirror(self) -> bool:
        return self.options.mirror == "auto" and self.is_handed

    def informed(self, placements: Sequence[Placement]) -> Self:
        """With the `wholes` that it needs, from its own results, all facing one way."""
        return self

    @classmethod
    @abstractmethod
    def learn(cls, group: Sequence[Specimen], options: LandmarkOptions, workers: Workers) -> Self:
        """From specimens that lie in one frame. Their order makes no difference."""

    @abstractmethod
    def place(self, specimen: Specimen) -> Placement:
        """A ShapegasError skips that specimen alone.

        Any landmarks that the specimen has are anchors, so one landmarker can start from the result
        of another. With `options.mirror` at "never", it is not taken for a mirror image.
        """


@dataclass(frozen=True, eq=False, kw_only=True)
class OutlineLandmarker(Landmarker):
    """Its specimens have one curve each, with no repeated points: all closed, or all open."""

    closed: bool = True

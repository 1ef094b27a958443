"""The named points on every specimen, kept up with the edits by a thread of its own.

The specimens in view come first, from a quick model of a few examples. A full model then goes
through them all. Any new edit starts it afresh.
"""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from shapegas.commands.examples import checked
from shapegas.commands.filed_edits import examples_in
from shapegas.edits import Edits
from shapegas.errors import ShapegasError
from shapegas.formats import in_frame
from shapegas.geometry.plane import as_complex
from shapegas.landmarking.examples.guided import from_guess
from shapegas.landmarking.examples.landmarker import ExampleLandmarker
from shapegas.landmarking.examples.learning import DISCS
from shapegas.landmarking.group import place_one
from shapegas.landmarking.sampling import evenly_spaced
from shapegas.landmarking.transfer import carry
from shapegas.options import LandmarkOptions
from shapegas.pictures.grid import size_of
from shapegas.runtime.progress import watched_by
from shapegas.runtime.workers import Workers
from shapegas.specimen import Frame, Skipped, Specimen, or_skipped, specimens_among
from shapegas.workbench.catalogue import Catalogue
from shapegas.workbench.points import PredictedPoints

FEWEST_POINTS = 3  # for a shape to look for in a photo
QUICK, FULL = (6, 0), (60, DISCS)  # examples, and discs
QUICK_RADIUS = 200  # pixels: for the quick model, a larger object is decoded at a half or less
PAUSE = 1.0  # seconds without an edit, before the full model is learned


Opening = Callable[[Specimen], Specimen]


def _as_it_is(specimen: Specimen) -> Specimen:
    return specimen


def _decoded(halvings: int, specimen: Specimen) -> Specimen:
    """With its pixels at hand, and fewer of them. Its coordinates stay those of the whole photo."""
    photo, size = specimen.photo, size_of(specimen.photo)
    pixels = photo.rgb(int(size.max()) >> halvings)
    return replace(specimen, picture=replace(photo, array=pixels, size=photo.known_size()))


class Overtaken(Exception):
    """There is a newer lesson."""


@dataclass(frozen=True, eq=False)
class Homework:
    """What is to be learned. `latest` is the specimen that was last corrected."""

    catalogue: Catalogue
    edits: Edits
    latest: str


class Predictor:
    """`changed` is called whenever its `predictions`, `progress` or `remarks` have changed."""

    def __init__(self, workers: Workers, changed: Callable[[], None]) -> None:
        self.predictions: dict[str, PredictedPoints] = {}
        self.in_view: Sequence[str] = ()
        self.progress: tuple[str, int, int] | None = None
        self.remarks: tuple[str, ...] = ()
        self._workers, self._changed = workers.sharing_memory(), changed
        self._homework: Homework | None = None
        self._news, self._is_closed = threading.Event(), False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def learn(self, homework: Homework | None) -> None:
        """None stops it."""
        self._homework, self.progress = (
            homework,
            ("Learning your points", 0, 0) if homework else None,
        )
        self._news.set()

    def close(self) -> None:
        self._is_closed = True
        self.learn(None)
        self._thread.join()

    def _run(self) -> None:
        while self._news.wait():
            self._news.clear()
            if self._is_closed:
                return
            try:
                with watched_by(lambda *_: self._go_on()):
                    self.remarks = ()
                    if homework := self._homework:
                        self._predict(homework)
            except Overtaken:
                continue
            except Exception as error:  # the thread must outlive any one lesson
                if not isinstance(error, ShapegasError):
                    logging.getLogger("shapegas").exception("The points could not be predicted.")
                self.remarks += (f"Your points could not be carried to the others: {error}.",)
            if not self._news.is_set():
                self.progress = None
            self._changed()

    def _go_on(self) -> None:
        if self._news.is_set():
            raise Overtaken

    def _publish(self, found: dict[str, PredictedPoints]) -> None:
        self._go_on()
        self.predictions = self.predictions | found
        self._changed()

    def _predict(self, homework: Homework) -> None:
        catalogue, taught = homework.catalogue, homework.catalogue.taught(homework.edits)
        guesses = _guesses(homework)
        if not catalogue.shows_photos or len(taught) < FEWEST_POINTS:
            return self._publish(guesses)
        # What the photos gave in an earlier round is better than a guess.
        earlier = self.predictions
        self._publish(
            {n: g._replace(points=g.points | earlier.get(n, g).points) for n, g in guesses.items()}
        )
        examples, self.remarks = _examples(homework)
        if not examples:
            return
        radius = np.median([as_complex(np.asarray(one.landmarks)).std() for one in examples])
        smaller = partial(_decoded, int(np.log2(max(radius / QUICK_RADIUS, 1))))
        quick = self._learned(examples, homework.latest, *QUICK, smaller)
        in_view = [
            catalogue.specimens[name] for name in self.in_view if name in catalogue.specimens
        ]
        self._place(quick, homework, guesses, in_view, smaller)
        self._news.wait(PAUSE)
        self._go_on()
        full, waiting = self._learned(examples, homework.latest, *FULL), dict(catalogue.specimens)
        while waiting:
            names = [name for name in self.in_view if name in waiting] or [next(iter(waiting))]
            total = len(catalogue.specimens)
            self.progress = ("Placing your points", total - len(waiting), total)
            self._place(full, homework, guesses, [waiting.pop(name) for name in names[:2]])

    def _learned(
        self,
        examples: list[Specimen],
        latest: str,
        most: int,
        discs: int,
        opened: Opening = _as_it_is,
    ) -> ExampleLandmarker:
        """The latest correction is always among the examples, and so is the most complete."""
        needed = [one for one in examples if one.name == latest]
        needed.append(max(examples, key=lambda one: len(one.labels) - len(one.guessed)))
        chosen = {one.name: one for one in (*evenly_spaced(examples, most - 2), *needed)}
        entries = self._workers.here(lambda one: checked(or_skipped(opened, one)), chosen.values())
        if not (usable := specimens_among(entries)):
            assert isinstance(entries[0], Skipped)
            raise ShapegasError(entries[0].describe())
        landmarker = ExampleLandmarker.untested(usable, LandmarkOptions(), self._workers, discs)[0]
        return replace(landmarker, frame=Frame.Y_DOWN)

    def _place(
        self,
        landmarker: ExampleLandmarker,
        homework: Homework,
        guesses: dict[str, PredictedPoints],
        specimens: list[Specimen],
        opened: Opening = _as_it_is,
    ) -> None:
        def place(specimen: Specimen) -> None:
            self._go_on()
            name = specimen.name
            try:
                found = _on_the_photo(landmarker, homework, opened(specimen), guesses.get(name))
            except (ShapegasError, OSError) as error:
                points = guesses[name].points if name in guesses else {}
                found = PredictedPoints(points, np.inf, f"its photo was not used: {error}")
            with lock:
                self._publish({name: found})

        lock = threading.Lock()
        self._workers.here(place, specimens)


def _guesses(homework: Homework) -> dict[str, PredictedPoints]:
    """By the landmarks around them, where the results have any that can be trusted."""
    catalogue, study = homework.catalogue, homework.catalogue.study
    if study is None or study.problem:
        return {}
    rows, taught = catalogue.rows, catalogue.taught(homework.edits)
    sound = ~study.failed | study.included
    named = {rows[n]: own for n, own in catalogue.teachers(homework.edits).items() if n in rows}
    named = {row: own for row, own in named.items() if sound[row]}
    labels, carried = carry(study.landmarks, study.aligned, named, study.model.layout.bodies)
    fitted = [
        label for label in study.model.labels if label in taught and catalogue.kind == "examples"
    ]
    own = study.landmarks[:, [study.model.labels.index(label) for label in fitted]]
    return {
        name: PredictedPoints(
            dict(zip(labels, carried[row].tolist())) | dict(zip(fitted, own[row].tolist())),
            float(study.quality[row]),
        )
        for name, row in rows.items()
        if sound[row] or not catalogue.are_photos
    }


def _examples(homework: Homework) -> tuple[list[Specimen], tuple[str, ...]]:
    photos = {name: one for name, one in homework.catalogue.specimens.items() if one.picture}
    edits = replace(homework.edits, points=homework.catalogue.teachers(homework.edits))
    examples, remarks = examples_in(edits, photos)
    return [replace(in_frame(one, Frame.Y_DOWN), frame=Frame.Y_DOWN) for one in examples], remarks


def _on_the_photo(
    landmarker: ExampleLandmarker,
    homework: Homework,
    specimen: Specimen,
    guess: PredictedPoints | None,
) -> PredictedPoints:
    name, labels = specimen.name, landmarker.layout.labels
    (edited,) = specimens_among(homework.edits.applied_to([specimen]))
    edited = in_frame(edited, Frame.Y_DOWN) if edited.landmarks is not None else edited
    is_overruled = name in homework.edits.boxes or name in homework.edits.flipped
    if guess is None or is_overruled or not guess.points.keys() >= set(labels):
        found = place_one(landmarker, replace(edited, missing=()))
    else:
        points = np.array([guess.points[label] for label in labels])
        start = in_frame(replace(specimen, landmarks=points), Frame.Y_DOWN)
        mean, shape = landmarker.locator.model.prior.mean, as_complex(np.asarray(start.landmarks))
        mirrored = abs(np.vdot(mean, shape.conj())) > abs(np.vdot(mean, shape))
        start = replace(start, mirrored=bool(mirrored), in_model=True)
        found = landmarker.heeding(
            edited, from_guess(landmarker, homework.catalogue.are_photos, start)
        )
    own = in_frame(replace(specimen, landmarks=found.landmarks, frame=Frame.Y_DOWN), specimen.frame)
    doubt = "; ".join(one.reason for one in found.doubts)
    return PredictedPoints(
        dict(zip(labels, np.asarray(own.landmarks).tolist())), found.quality, doubt
    )

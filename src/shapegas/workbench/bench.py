"""All that one workbench holds. The files are the truth, so it takes up any change to them."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from shapegas.commands.filed_edits import is_outdated, wireframe_of
from shapegas.edits import Edits
from shapegas.errors import ShapegasError, require_choice
from shapegas.formats.edits_file import EDITS_FILE, read_edits_file, write_edits_file
from shapegas.results import store
from shapegas.runtime.workers import Workers
from shapegas.workbench.actions import Acting, act
from shapegas.workbench.adopting import adopted
from shapegas.workbench.catalogue import Catalogue
from shapegas.workbench.group_tables import group_table
from shapegas.workbench.jobs import Job
from shapegas.workbench.media import Scans
from shapegas.workbench.points import ShownPoint, points_on
from shapegas.workbench.predictor import FEWEST_POINTS, Homework, Predictor
from shapegas.workbench.repeating import Recipe

MOST_UNDONE = 1000


class Bench:
    """Callers hold its `lock`. `version` rises with any change, `edition` with new results."""

    def __init__(self, inputs: Path | None, out: Path, workers: Workers) -> None:
        self.inputs, self.out, self.lock = inputs, out, threading.RLock()
        self.version, self.edition, self._versions = 0, 0, count(1)
        self.edits, self.undoable, self.redoable = Edits(), list[Edits](), list[Edits]()
        self.trouble, self.scans = "", Scans()
        self.job: Job | None = None
        self._stamps: dict[str, object] = {}
        has_results = (out / store.STUDY_FILE).is_file()
        self.catalogue = Catalogue([]) if has_results or not inputs else Catalogue.of_inputs(inputs)
        self.predictor = Predictor(workers, self._touch)
        try:
            self._take_up_files()
        except ShapegasError:
            self.close()
            raise
        if not self.catalogue.entries:
            self.update()

    def close(self) -> None:
        self.stop()
        self.predictor.close()

    def refresh(self) -> None:
        """A file that is damaged is named, and never replaced."""
        try:
            self._take_up_files()
            trouble = ""
        except ShapegasError as error:
            trouble = str(error)
        if trouble != self.trouble:
            self.trouble = trouble
            self._touch()

    def points_on(self, name: str) -> dict[str, ShownPoint]:
        return points_on(name, self.catalogue, self.edits, self.predictor.predictions.get(name))

    @property
    def is_outdated(self) -> bool:
        if not (study := self.catalogue.study):
            return False
        labels = set(self.catalogue.taught(self.edits))
        renamed = self.catalogue.kind == "examples" and labels != set(study.model.labels)
        lines = wireframe_of(self.edits, study.model.labels) or ()
        links = {frozenset(study.model.labels[n] for n in link) for link in study.model.links}
        redrawn = any(len(line) == 2 and frozenset(line) not in links for line in lines)
        redrawn |= not set(study.filed.wireframe) <= set(self.edits.wireframe)
        redrawn &= self.catalogue.kind in ("landmarks", "examples", "pictures")
        return renamed or redrawn or is_outdated(study, self.edits)

    def edit(self, name: object, action: str, arguments: Mapping[str, Any]) -> None:
        specimen = self.catalogue.specimen(name)
        acting = Acting(self.edits, self.catalogue, specimen.name, self.points_on(specimen.name))
        edits = act(acting, action, arguments)
        if action in ("move", "add") and self.catalogue.dimensions == 3:
            place = self.scans.snapped(self.catalogue, specimen, arguments["place"])
            edits = act(acting, action, {**arguments, "place": place})
        if edits != self.edits:
            before = self.edits
            self._store(edits, specimen.name)
            self.undoable, self.redoable = [*self.undoable[-MOST_UNDONE:], before], []

    def undo(self, again: bool = False) -> None:
        """Or redo it `again`."""
        stacks = self.undoable, self.redoable
        source, other = stacks[::-1] if again else stacks
        if source:
            before = self.edits
            self._store(source[-1])
            source.pop()
            other.append(before)

    def update(self, route: str = "same", test: list[str] | None = None) -> None:
        """Renew the results and their tests; or, with a `test`, only as far as that needs."""
        require_choice("the route", route, ("same", "automatic", "named"))
        if self.job and self.job.is_running:
            raise ShapegasError("other work is still running: wait for it, or stop it")
        study, folder, steps = self.catalogue.study, Path.cwd(), []
        if test is None or study is None or self.is_outdated:
            recipe, train = self._recipe(route)
            earlier = [list(one.words) for one in (study.questions if study else ())]
            folder, steps = recipe.folder, recipe.steps(self.out, train)
            steps += [["compare", str(self.out), *words] for words in reversed(earlier)]
            if self.edits != Edits():
                self._store(self.edits)
        steps += [] if test is None else [["compare", str(self.out), *test]]
        self.predictor.learn(None)
        self.job = Job(steps, folder, self._touch)
        self._touch()

    def stop(self) -> None:
        self.predictor.learn(None)
        if self.job:
            self.job.stop()

    def _recipe(self, route: str) -> tuple[Recipe, bool]:
        """And whether a model must first be trained on the edits."""
        catalogue, study = self.catalogue, self.catalogue.study
        recipe = (
            Recipe.of(study, self.out)
            if study
            else Recipe(Path.cwd(), ("build",), (str(self.inputs),))
        )
        if route != "same" and not catalogue.are_photos:
            raise ShapegasError("only photos can get their landmarks in either way")
        if route == "automatic":
            recipe = recipe.by_route(("build",))
        has_news = bool(self.edits.points) or (study is not None and bool(study.filed.points))
        labels = set(catalogue.taught(self.edits))
        has_news |= study is not None and labels != set(study.model.labels)
        train = route == "named" or (recipe.start[0] == "fit" and has_news)
        if train and len(labels) < FEWEST_POINTS:
            raise ShapegasError(f"name at least {FEWEST_POINTS} points first")
        if table := group_table(self.out, self.inputs, study, bool(recipe.value_of("--groups"))):
            recipe = recipe.with_option("--groups", str(table))
        return recipe, train

    def _store(self, edits: Edits, latest: str = "") -> None:
        if self.trouble:
            raise ShapegasError(self.trouble)
        write_edits_file(self.out / EDITS_FILE, edits)
        self._stamps[EDITS_FILE] = self._stamp(EDITS_FILE)
        before, self.edits = self.edits, edits
        if _teaching(before) != _teaching(edits):
            self._teach(latest)
        self._touch()

    def _take_up_files(self) -> None:
        stamps = {name: self._stamp(name) for name in (EDITS_FILE, store.STUDY_FILE)}
        is_busy = self.job is not None and self.job.is_running
        if is_busy or not stamps[store.STUDY_FILE]:  # the results may be half replaced
            stamps[store.STUDY_FILE] = self._stamps.get(store.STUDY_FILE)
        if stamps == self._stamps:
            return
        edits, catalogue = read_edits_file(self.out / EDITS_FILE), self.catalogue
        if stamps[store.STUDY_FILE] != self._stamps.get(store.STUDY_FILE):
            catalogue = Catalogue.of_results(store.load(self.out))
            self.edition, self.predictor.predictions = self.edition + 1, {}
        if catalogue.study and (stamps[store.STUDY_FILE] or (0,)) > (stamps[EDITS_FILE] or (0,)):
            edits = adopted(edits, catalogue.study)
        if stamps[EDITS_FILE] != self._stamps.get(EDITS_FILE):
            self.undoable, self.redoable = [], []
        self.edits, self.catalogue, self._stamps = edits, catalogue, {**stamps}
        self._teach()
        self._touch()

    def _teach(self, latest: str = "") -> None:
        """Fitted results that are up to date are themselves the best prediction."""
        is_fitted = self.catalogue.kind == "examples" and not self.is_outdated
        if is_fitted or not self.catalogue.taught(self.edits):
            self.predictor.learn(None)
            self.predictor.predictions = {}
        else:
            self.predictor.learn(Homework(self.catalogue, self.edits, latest))

    def _stamp(self, name: str) -> Any:
        path = self.out / name
        return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None

    def _touch(self) -> None:
        self.version = next(self._versions)


def _teaching(edits: Edits) -> Edits:
    """Those that bear on the predictions."""
    return replace(edits, kept=(), scales={}, scale=None, unit="", wireframe=(), reviewed=())

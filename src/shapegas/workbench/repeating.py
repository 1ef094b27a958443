"""The commands that make the results again, as they were made, with the edits."""

from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from shapegas.errors import ShapegasError
from shapegas.formats.edits_file import EDITS_FILE
from shapegas.results.study import Study

TRAINED = Path("trained", "model.npz")  # among the results
OF_ANY_ROUTE = ("--groups", "--scale", "--division", "--unit")
REFUSED = ("--scheduler", "--overwrite", "--out", "--edits", "-o")  # results may be anyone's


@dataclass(frozen=True)
class Recipe:
    """`start` is the command's name, with any model. Its paths lead from the `folder`."""

    folder: Path
    start: tuple[str, ...]
    inputs: tuple[str, ...]
    options: tuple[str, ...] = ()

    @classmethod
    def of(cls, study: Study, out: Path) -> "Recipe":
        words = study.command
        length = {"build": 1, "apply": 2, "fit": 2}.get(words[0] if words else "", 0)
        inputs = tuple(takewhile(lambda word: not word.startswith("--"), words[length:]))
        if not length or not study.files or any(word.startswith(REFUSED) for word in words):
            raise ShapegasError(
                "these results were not made from files by build, apply or fit, so they cannot be "
                f"made again here. Repeat what made them, with edits={str(out / EDITS_FILE)!r}"
            )
        return cls(_folder_of(study, out), words[:length], inputs, words[length + len(inputs) :])

    def value_of(self, option: str) -> str | None:
        return self.options[self.options.index(option) + 1] if option in self.options else None

    def with_option(self, option: str, value: str) -> "Recipe":
        options = list(self.options)
        if option in options:
            del options[options.index(option) : options.index(option) + 2]
        return replace(self, options=(*options, option, value))

    def by_route(self, start: tuple[str, ...]) -> "Recipe":
        """Another command takes only the options that they share."""
        if start[0] == self.start[0]:
            return replace(self, start=start)
        shared = [(option, self.value_of(option)) for option in OF_ANY_ROUTE]
        options = [word for option, value in shared if value for word in (option, value)]
        return replace(self, start=start, options=tuple(options))

    def steps(self, out: Path, train: bool) -> list[list[str]]:
        own = self.by_route(("fit", str(out / TRAINED))) if train else self
        steps = [[*own.start, *own.inputs, *own.options, "-o", str(out)]]
        shapes = ["--shapes", str(out / EDITS_FILE)]
        return (
            [["train", *self.inputs, *shapes, "-o", str(out / TRAINED)], *steps] if train else steps
        )


def _folder_of(study: Study, out: Path) -> Path:
    """Where the command was typed: the place from which its inputs' names lead to their files."""
    source, file = next(iter(study.files.items()))
    typed = Path(source).parts
    likely = [Path(*file.parts[: -len(typed)])] if file.parts[-len(typed) :] == typed else []
    likely = [folder for folder in (*likely, out.parent, Path.cwd()) if folder.is_absolute()]
    named = [word for word in study.command[1:] if not word.startswith("--")]
    return max(likely, key=lambda folder: sum(_is_there(folder / word) for word in named))


def _is_there(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # a long option is no name of a file
        return False

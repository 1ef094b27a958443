"""The table of groups: one that was handed to the page, or that lies among the inputs."""

from itertools import count
from pathlib import Path

from shapegas.errors import ShapegasError
from shapegas.formats import join_groups, write_table
from shapegas.formats.common.names import folders_of
from shapegas.results.study import Study

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


def group_table(out: Path, inputs: Path | None, study: Study | None, has_one: bool) -> Path | None:
    """To build with. Groups that only the study holds are written out, so that they last."""
    if own := _tables_in(out):
        return max(own, key=lambda path: path.stat().st_mtime_ns)
    if study and study.groups and not has_one:
        columns = {k: v for k, v in study.groups.items() if not k.startswith("predicted")}
        if columns:
            write_table(out / "groups.csv", {"specimen": study.names, **columns})
            return out / "groups.csv"
    beside = _tables_in(inputs) if inputs and inputs.is_dir() and not has_one else []
    return beside[0] if len(beside) == 1 else None


def stored_table(out: Path, name: str, content: bytes, study: Study) -> Path:
    """Under a name that is free. One that cannot be joined to the specimens is not kept."""
    suffix = Path(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise ShapegasError(f"{name}: a table of groups must be a .csv or an .xlsx file")
    names = (out / f"groups{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    path = next(one for one in names if not one.exists())
    path.write_bytes(content)
    try:
        join_groups(path, [entry.name for entry in study.inputs], folders_of(study.inputs))
    except ShapegasError as error:
        path.unlink()
        raise ShapegasError(str(error).replace(str(path), name)) from None
    return path


def _tables_in(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("groups*")) if path.suffix.lower() in SUFFIXES]

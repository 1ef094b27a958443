"""Write the pages of the reference that come from `--help` and from the docstrings."""

import inspect
from pathlib import Path

import click
from numpydoc.docscrape import NumpyDocString

import shapegas
from shapegas import cli, figures

FOLDER = Path(__file__).parent / "reference"
NOTICE = "<!-- Written by `make docs`. Change the docstrings or options.py, and not this page. -->"
CLASSES = ("Study", "Model", "Specimen", "Curve", "Surface", "Edits", "ShapeScores")
FUNCTIONS = ("load", "load_model", "open_workbench", "growing_neural_gas")


def commands_page():
    lines = [
        f"# Commands\n\n{NOTICE}\n",
        "This is what `shapegas COMMAND --help` prints. Where an option lists choices, the first "
        "is the default.\nGiving an option twice is an error, unless it says that it can be "
        "repeated.\n",
    ]
    group = click.Context(cli.shapegas, None, "shapegas", **cli.shapegas.context_settings)
    for name in cli.COMMANDS:
        command = cli.shapegas.get_command(group, name)
        context = click.Context(command, group, name, terminal_width=100)
        lines.append(f"## {name}\n\n```text\n{command.get_help(context)}\n```\n")
    return "\n".join(lines)


def python_page():
    lines = [
        f"# Python\n\n{NOTICE}\n",
        "Each command is a function of the same name. Its [options](commands.md) are keyword "
        "arguments, with `_` for `-`.\n`help()` describes them too. See also "
        "[how to work from Python](../how-to/python.md).\n",
        "## Commands\n",
    ]
    lines += [_entry(name, keywords=False) for name in cli.COMMANDS if name != "open"]
    lines += ["## Classes\n", *map(_entry, CLASSES), "## Other functions\n"]
    lines += [*map(_entry, FUNCTIONS), "## Figures\n"]
    lines.append("These are in `shapegas.figures`. `study` may also be a folder of results.\n")
    for name, function in vars(figures).items():
        if getattr(function, "__module__", "") == figures.__name__ and name[0] != "_":
            about = " ".join(inspect.getdoc(function).split())
            lines.append(f"- `{name}{_arguments(function, True)}`: {about}")
    return "\n".join(lines) + "\n"


def _entry(name, keywords=True):
    member = getattr(shapegas, name)
    doc = NumpyDocString(inspect.getdoc(member))
    is_function = inspect.isfunction(member)
    lines = [f"### {name}\n", *[f"`{name}{_arguments(member, keywords)}`\n"] * is_function]
    lines += [*doc["Summary"], "", *doc["Extended Summary"], ""]
    options = [] if keywords else member.__kwdefaults__
    for section in ("Parameters", "Attributes", "Returns"):
        for label, kind, about in doc[section]:
            if label not in options:
                start = f"Returns `{kind}`" if section == "Returns" else f"`{label}`"
                kind = f" ({kind})" if kind and section != "Returns" else ""
                lines.append(f"- {start}{kind}{': ' * bool(about)}{' '.join(about)}")
    text = "\n".join(lines).replace("``", "`").rstrip()
    return text.replace("\n\n\n", "\n\n") + "\n"


def _arguments(function, keywords):
    words = []
    for one in inspect.signature(function).parameters.values():
        if keywords or one.kind is not one.KEYWORD_ONLY:
            words.append(one.name if one.default is one.empty else f"{one.name}={one.default!r}")
    return f"({', '.join(words + ['**options'] * (not keywords))})"


PAGES = {"commands.md": commands_page, "python.md": python_page}

if __name__ == "__main__":
    for file, page in PAGES.items():
        (FOLDER / file).write_text(page(), encoding="utf-8")

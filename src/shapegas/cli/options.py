"""The command line's options, made from the table that the functions' docstrings come from."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from shapegas.options import ReadOptions, option

Decorator = Callable[[Any], Any]

PATH = click.Path(path_type=Path)
READING = tuple(one.name for one in fields(ReadOptions) if one.name not in ("holes", "labels"))
PARTS = ("part", "holes")
RUNNING = ("jobs", "scheduler", "report", "overwrite")
COMMON = "Common options"
HEADINGS = {
    "What you know": "anchors exclude keep edits wireframe",
    "Finding the object": "trace object objects label threshold channel min_size box grey refine",
    "Real size": "scale division unit keep_size apply_scale",
    "What files leave open": "points open dimensions y frame minus_one",
    "Sides, parts and damage": "mirror side part holes poses template damage",
    "Alignment and model": "model variance modes missing pairs sliders slide_by tangent divisor",
    "How the test is made": "ss subject permutations correct_size",
    "Further questions": "trajectories pls modules tree species repeatability observer",
    "Descriptions": "measurements fourier distances covariance quality warp",
    "Running": "seed jobs scheduler report overwrite",
}
ALSO_COMMON = {"sample.modes", "compare.pairs", "fit.objects", "convert.side"}
_TYPES: dict[type, Any] = {Path: PATH, tuple: str, list: str, set: str}
_SHORT = {"count": ["-n"]}

inputs = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
inputs_or_parts = click.argument("inputs", nargs=-1, metavar="INPUT...")


class Command(click.Command):
    """Its help has the options under headings. Those under none of `HEADINGS` come first."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in (COMMON, *HEADINGS)}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                titles = (
                    title for title, names in HEADINGS.items() if parameter.name in names.split()
                )
                is_common = f"{self.name}.{parameter.name}" in ALSO_COMMON
                sections[COMMON if is_common else next(titles, COMMON)].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)


def command(name: str, short_help: str) -> Callable[[Callable[..., Any]], click.Command]:
    return click.command(name, cls=Command, short_help=short_help)


def named(*names: str) -> Decorator:
    """The options of these names, in this order."""

    def decorate(command: click.Command) -> click.Command:
        command.params += [_option(command.name or "", name) for name in names]
        return command

    return decorate


def given(typed: dict[str, Any]) -> dict[str, Any]:
    """Only what was typed, so that defaults are stated once, in the Python functions."""
    return {name: value for name, value in typed.items() if value is not None}


def single(*flags: str, **settings: Any) -> Decorator:
    return click.option(*flags, multiple=True, callback=_once, **settings)


def output(metavar: str, text: str, default: str = "") -> Decorator:
    settings: dict[str, Any] = {"default": [default]} if default else {"required": True}
    return single("-o", "--out", type=PATH, metavar=metavar, help=text, **settings)


def _option(command: str, name: str) -> click.Option:
    meaning, kind, metavar, _ = option(command, name)
    flags = [f"--{name.replace('_', '-')}", *_SHORT.get(name, [])]
    if name in ("report", "browser"):
        return click.Option([f"--{name}/--no-{name}"], default=True, help=meaning)
    if kind is bool:
        return click.Option(flags, is_flag=True, default=None, help=meaning)
    return click.Option(
        flags,
        type=_TYPES.get(kind, kind),
        nargs=2 if kind is tuple else 1,
        multiple=True,
        callback=_rows if kind is list else _all if kind is set else _once,
        metavar=metavar or None,
        help=f"{meaning} Repeat it for more." if kind in (list, set) else meaning,
    )


def _once(context: click.Context, option: click.Parameter, typed: tuple[Any, ...]) -> Any:
    """Left to itself, click takes the last, and drops the others in silence."""
    if len(set(typed)) > 1:
        raise click.BadParameter(f"it was given {len(typed)} times, but takes only one value")
    return typed[0] if typed else None


def _all(context: click.Context, option: click.Parameter, typed: tuple[str, ...]) -> Any:
    return typed or None


def _rows(context: click.Context, option: click.Parameter, typed: tuple[str, ...]) -> Any:
    try:
        return [[float(word) for word in row.replace(",", " ").split()] for row in typed] or None
    except ValueError:
        raise click.BadParameter(
            "give numbers with commas between them, such as 2,0,-1.5"
        ) from None

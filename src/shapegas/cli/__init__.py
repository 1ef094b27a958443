"""The command line: a module for each command, and the only code that prints."""

import gc
import sys
from importlib import import_module

import click

from shapegas.errors import ShapegasError

COMMANDS = (
    *("demo", "open", "build", "compare", "apply", "train", "fit"),
    *("transfer", "measure", "sample", "convert", "evaluate"),
)
NOTHING_DONE = 2
INTERRUPTED = 130


class Commands(click.Group):
    """Lists the commands in the order of use, and loads each only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="shapegas")
def shapegas() -> None:
    """From photos, outlines or scans to landmarks, a shape model, statistics and a report."""


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0 when every specimen got landmarks, 1 if some were skipped, 2 on failure."""
    gc.set_threshold(2000, 10, 100)  # or searching a large study for garbage takes seconds
    try:
        status = shapegas.main(arguments, prog_name="shapegas", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        status = NOTHING_DONE
    except click.ClickException as error:
        status = _fail(error.format_message())
    except ShapegasError as error:
        status = _fail(str(error))
    except MemoryError:
        status = _fail("there is not enough memory: try fewer --jobs, specimens or landmarks")
    except OSError as error:
        status = _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except click.Abort:
        click.echo("Interrupted. Earlier results are unchanged.", err=True)
        status = INTERRUPTED
    sys.exit(status or 0)


def _fail(message: str) -> int:
    from shapegas.cli.console import printable

    click.echo(f"Error: {printable(message)}", err=True)
    return NOTHING_DONE

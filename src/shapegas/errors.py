"""The one error that users are meant to see."""

from collections.abc import Collection


class ShapegasError(ValueError):
    """Bad input or a bad option. The message is one sentence that names the cause."""


class NoNetworks(ShapegasError):
    """The pretrained networks cannot be had. It is no fault of any one photo."""


def require_choice(what: str, given: str, choices: Collection[str]) -> None:
    if given not in choices:
        raise ShapegasError(f"{what} must be one of {', '.join(choices)}, not {given!r}")


def require_one_of(**options: object) -> None:
    """Of options that would override each other, at most one may be given."""
    given = [name for name, value in options.items() if value is not None]
    if len(given) > 1:
        raise ShapegasError(f"give either {' or '.join(given)}, not both")


def require_range(what: str, given: float, low: float, high: float) -> None:
    if not low <= given <= high:
        raise ShapegasError(f"{what} must be between {low:,} and {high:,}, not {given:,}")

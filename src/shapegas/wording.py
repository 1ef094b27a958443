"""Counts and lists, as messages and pages give them."""

import re
from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def natural_order(text: str) -> tuple[list[str | int], str]:
    """A key to sort by, with which leaf2 comes before leaf10."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [int(part) if n % 2 else part for n, part in enumerate(parts)], text


def listed(names: Sequence[object], most: int = 8) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + rest

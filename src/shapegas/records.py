"""Typed records as plain trees of dicts, lists, numbers, text and arrays, and back.

A record's annotations say what each field is, so a stored file names no class and runs no code.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

Record = TypeVar("Record")
Tree = Any


def to_tree(value: Any) -> Tree:
    if is_dataclass(value):
        return {field.name: to_tree(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): to_tree(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_tree(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    return value.item() if isinstance(value, np.generic) else value


def from_tree(kind: type[Record], tree: Tree) -> Record:
    """A field that the tree lacks keeps its default."""
    return _converted(kind, tree)


def _converted(kind: Any, tree: Tree) -> Any:
    if kind is Any:
        return tree
    origin, arguments = _parts(kind)
    if origin in (Union, UnionType):  # always of one type and None
        return None if tree is None else _converted(arguments[0], tree)
    if origin is np.ndarray:
        return np.asarray(tree)
    if is_dataclass(origin):
        if is_dataclass(tree):  # the caller knew which subclass it is
            return tree
        hints = _hints(kind)
        return kind(**{name: _converted(hints[name], item) for name, item in tree.items()})
    if issubclass(origin, Mapping):
        return {str(key): _converted(arguments[1], item) for key, item in tree.items()}
    if issubclass(origin, str | int | float | Path | Enum):
        return kind(tree.item() if isinstance(tree, np.ndarray) else tree)
    items = [_converted(arguments[0], item) for item in tree]
    return tuple(items) if origin is tuple else items


@cache
def _parts(kind: Any) -> tuple[Any, tuple[Any, ...]]:
    origin = get_origin(kind) or kind
    if hasattr(origin, "__value__"):  # an alias, as NumPy's NDArray is in some versions
        return _parts(origin.__value__)
    return origin, get_args(kind)


@cache
def _hints(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind)

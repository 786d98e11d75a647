"""The settings of a user's learner: reading them by their types, and recording them."""

import argparse
import ast
import dataclasses
import enum
import inspect
import os
import types
import typing
from collections.abc import Mapping
from contextlib import suppress
from math import isfinite
from typing import Any

import numpy as np

from gridcade import _native

_DEEPEST = 20  # A container may hold itself.
_CLASS = "__class__"
_FLAGS = {"true": True, "false": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", type(None): "none"}


def as_recorded(name: str, value: Any, depth: int = 0) -> Any:
    """A setting as JSON holds it, and the same in every process. Values that differ still do."""

    def inner(item: Any) -> Any:
        return as_recorded(name, item, depth + 1)

    value = value.tolist() if hasattr(value, "tolist") and not isinstance(value, type) else value
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, os.PathLike | range) or (isinstance(value, float) and not isfinite(value)):
        return str(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if depth < _DEEPEST:
        if isinstance(value, Mapping):
            return {str(inner(key)): inner(item) for key, item in value.items()}
        if (fields := fields_of(value)) is not None:
            return {_CLASS: type(value).__name__, **inner(fields)}
        if isinstance(value, list | tuple):
            return [inner(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(map(inner, value), key=str)
    raise TypeError(
        f"the setting {name} holds a {type(value).__name__}, which can't be recorded; give the "
        "numbers or the name that it is made from, such as learning_rate=1e-3 or optimiser='adam'"
    )


def fields_of(value: Any) -> dict[str, Any] | None:
    """None unless it is a dataclass, a named tuple or a namespace."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    return vars(value) if isinstance(value, argparse.Namespace | types.SimpleNamespace) else None


def is_same_setting(new: Any, stored: Any) -> bool:
    """Release 0.3 recorded a dataclass as its text, and a named tuple as a list."""
    if isinstance(new, dict) and _CLASS in new and not isinstance(stored, dict):
        fields = {name: value for name, value in new.items() if name != _CLASS}
        return stored == [*fields.values()] or str(stored).startswith(f"{new[_CLASS]}(")
    return bool(new == stored)


def read_setting(name: str, value: Any, annotation: Any, default: Any) -> Any:
    """Takes text or a value. A setting's type is its annotation, or else that of its default."""
    if annotation is inspect.Parameter.empty:
        default = default.tolist() if isinstance(default, np.generic | np.ndarray) else default
        annotation = Any if default is None or default is annotation else type(default)
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    kinds = typing.get_args(annotation) if is_union else (annotation,)
    value = value.item() if hasattr(value, "item") and getattr(value, "ndim", 1) == 0 else value
    for kind in sorted(kinds, key=lambda kind: kind is str):  # Any text would pass as a str.
        with suppress(ValueError):
            return _read_as(kind, value)
    raise ValueError(f"{name} is {value!r}; it must be {' or '.join(map(_in_words, kinds))}")


def _read_as(kind: Any, given: Any) -> Any:
    """Raises ValueError if it is none."""
    value = _value_of(given) if isinstance(given, str) else given
    base: Any = typing.get_origin(kind) or kind
    is_number = isinstance(value, int | float) and not isinstance(value, bool) and value == value
    if base is typing.Literal or (isinstance(base, type) and issubclass(base, enum.Enum)):
        for choice in typing.get_args(kind) or kind:
            if given is choice or as_recorded("", choice) in (given, value):
                return choice
    elif base is Any or not isinstance(base, type):
        return value
    elif base is str or issubclass(base, os.PathLike):
        if isinstance(given, str | os.PathLike):
            return kind(os.fspath(given))
    elif base in (int, float):
        if is_number and (base is float or value % 1 == 0):
            return base(value)
    elif base in (list, tuple) and isinstance(value, list | tuple):
        return base(value)
    elif isinstance(value, base):
        return value
    raise ValueError


def _value_of(text: str) -> Any:
    word = text.strip().lower()
    if word in ("none", *_FLAGS):
        return _FLAGS.get(word)
    for read in (int, float, ast.literal_eval):
        with suppress(ValueError, SyntaxError):
            return read(text.strip())
    return text


def _in_words(kind: Any) -> str:
    is_enum = isinstance(kind, type) and issubclass(kind, enum.Enum)
    if is_enum or typing.get_origin(kind) is typing.Literal:
        return "one of: " + ", ".join(
            str(as_recorded("", c)) for c in typing.get_args(kind) or kind
        )
    return _KINDS.get(kind) or f"of type {(typing.get_origin(kind) or kind).__name__}"


def recorded_settings(settings: object, game: str, seed: int) -> dict[str, Any]:
    """Leaves out those that only name the seed or the game, and would keep like runs apart."""

    def is_the_runs_own(name: str, value: Any) -> bool:
        with suppress(ValueError):
            if isinstance(value, str) and _native.game_name(value) == game:
                return True
        return name == "seed" and value == seed

    if settings is None:
        return {}
    given = settings if isinstance(settings, Mapping) else fields_of(settings)
    if given is None:
        raise TypeError(
            f"settings is a {type(settings).__name__}; give a dict, a dataclass or a namespace"
        )
    recorded = {str(name): as_recorded(name, value) for name, value in given.items()}
    return {name: value for name, value in recorded.items() if not is_the_runs_own(name, value)}

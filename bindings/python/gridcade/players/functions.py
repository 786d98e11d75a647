"""Users' own policies: finding one by its name, its options, and calling it as it expects."""

import dataclasses
import functools
import importlib
import inspect
import os
import sys
from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import Any

from gridcade.aliases import Array, Policy

_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
# Where the results of torch.compile and of DataParallel keep the module that they call.
_WRAPPED_MODULES = ("_orig_mod", "module")


@dataclasses.dataclass(frozen=True)
class _ByKeyword:
    function: Callable[..., Any]
    #: The parameter with this name gets the starts. None means that no parameter does.
    name: str | None

    def __call__(self, obs: Array, episode_start: Array) -> Any:
        return self.function(obs, **({self.name: episode_start} if self.name else {}))


@dataclasses.dataclass
class _Opaque:
    """A function that hides its parameters gets the starts only if it can't do without."""

    function: Callable[..., Any]
    needs_starts: bool | None = None

    def __call__(self, obs: Array, episode_start: Array) -> Any:
        if self.needs_starts is not None:
            return self.function(obs, episode_start) if self.needs_starts else self.function(obs)
        try:
            actions, self.needs_starts = self.function(obs), False
        except TypeError:
            actions, self.needs_starts = self.function(obs, episode_start), True
        return actions


def as_policy(function: Callable[..., Any]) -> Policy:
    """Takes ``f(obs)`` or ``f(obs, episode_start)``.

    A second parameter with a default gets the starts only if its name contains "start" and the
    default is no number. A later or keyword-only one gets them if its name has "episode_start".
    """
    parameters = _parameters_of(_unwrapped(function))
    named = [parameter for parameter in parameters[1:] if parameter.kind not in _VARIADIC]
    for parameter in named:
        if "episode_start" in parameter.name and parameter.kind != Parameter.POSITIONAL_ONLY:
            is_second = parameter is parameters[1] and parameter.kind != Parameter.KEYWORD_ONLY
            return function if is_second else _ByKeyword(function, parameter.name)
    if not parameters or Parameter.VAR_POSITIONAL in [first.kind for first in parameters[:2]]:
        return _Opaque(function)
    if named and named[0].kind != Parameter.KEYWORD_ONLY:
        second = named[0]
        is_number = type(second.default) in (int, float)  # epsilon_start=1.0 is no flag.
        if second.default is second.empty or ("start" in second.name.lower() and not is_number):
            return function
    return _ByKeyword(function, None)


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """It does not need the names in annotations, which only a type checker may have imported."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def _parameters_of(function: Callable[..., Any]) -> list[Parameter]:
    try:
        return list(signature_of(function).parameters.values())
    except (TypeError, ValueError):  # Compiled functions may have no signature.
        return []


def _unwrapped(function: Callable[..., Any]) -> Callable[..., Any]:
    """What has the parameters that the function passes its arguments on to."""
    if isinstance(function, functools.partial):
        return functools.partial(_unwrapped(function.func), *function.args, **function.keywords)
    forward: Callable[..., Any] | None = getattr(function, "forward", None)
    if forward is None or not _passes_on(function):
        return function
    if _passes_on(forward):
        for name in _WRAPPED_MODULES:
            if callable(inner := getattr(function, name, None)):
                return _unwrapped(inner)
    return forward


def _passes_on(function: Callable[..., Any]) -> bool:
    return any(first.kind == Parameter.VAR_POSITIONAL for first in _parameters_of(function)[:1])


def options_of(function: Callable[..., Any]) -> Mapping[str, Any] | None:
    """Its ``options``, or those of a method's object, or of what it wraps."""
    inner = function.func if isinstance(function, functools.partial) else function
    holders = [getattr(inner, name, None) for name in ("__self__", *_WRAPPED_MODULES)]
    found = (getattr(holder, "options", None) for holder in (function, inner, *holders))
    return next((options for options in found if isinstance(options, Mapping)), None)


def find_function(agent: str) -> Callable[..., Any]:
    """Imports ``python:module.function``, looking in the current folder first."""
    *path, last = names = agent.removeprefix("python:").split(".")
    if not path or not all(name.isidentifier() for name in names):
        raise ValueError(f"{agent} names no function; for act in mine.py, write python:mine.act")
    # It stays there, since the function may import its neighbours when it is called.
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    importlib.invalidate_caches()
    for length in range(len(path), 0, -1):
        module = ".".join(path[:length])
        try:
            found = importlib.import_module(module)
        except ModuleNotFoundError as error:
            if not f"{module}.".startswith(f"{error.name}."):  # One that the module imports.
                raise
            continue
        members = [*path[length:], last]
        try:
            function: object = functools.reduce(getattr, members, found)
        except AttributeError:
            raise ValueError(f"{module} has no {'.'.join(members)}") from None
        if not callable(function):
            raise ValueError(f"{agent} is a {type(function).__name__}, not a function")
        return function
    raise ValueError(f"there is no module {path[0]}, in {os.getcwd()} or installed")

"""Users' own policies: finding one by its name, and calling it as it expects."""

import dataclasses
import functools
import importlib
import inspect
import os
import sys
from collections.abc import Callable
from typing import Any

from gridcade.aliases import Array, Policy


@dataclasses.dataclass(frozen=True)
class _WithoutStarts:
    function: Callable[[Array], Any]

    def __call__(self, obs: Array, episode_start: Array) -> Any:
        return self.function(obs)


def as_policy(function: Callable[..., Any]) -> Policy:
    """From ``f(obs)`` or ``f(obs, episode_start)``."""
    return function if _takes_starts(function) else _WithoutStarts(function)


def _takes_starts(function: Callable[..., Any]) -> bool:
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):  # Compiled functions may have none.
        return True
    kinds = [parameter.kind for parameter in signature.parameters.values()]
    if kinds[:1] == [inspect.Parameter.VAR_POSITIONAL] and hasattr(function, "forward"):
        return _takes_starts(function.forward)  # A PyTorch module passes on what it gets.
    try:
        _, *rest = signature.bind("obs", "starts").arguments
    except TypeError:
        return False
    if not rest:
        return True
    second = signature.parameters[rest[0]]
    # In f(obs, epsilon=0.1), the second parameter is for something else.
    return second.default is second.empty or second.default is None or "start" in second.name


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

"""A user's learner: a function of a `Run`, whose other parameters are its settings."""

import dataclasses
import hashlib
import importlib
import inspect
import itertools
import sys
import traceback
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gridcade.functions import find_function
from gridcade.runs.plan import Plan
from gridcade.runs.run import Run
from gridcade.runs.settings import as_recorded, read_setting

_T = typing.TypeVar("_T")
_PREFIX = "python:"
_NONE = inspect.Parameter.empty
_OUR_FRAMES = (str(Path(__file__).parents[1]), str(Path(importlib.__file__).parent), "<frozen")
#: By a learner's name, the hash of its file when it was last imported.
_imported: dict[str, str] = {}


@dataclasses.dataclass(frozen=True)
class OwnLearner:
    #: ``python:module.function``.
    name: str
    #: A hash of its source file.
    source: str
    function: Callable[..., Any]

    @classmethod
    def named(cls, learner: Any) -> "OwnLearner | str | None":
        """From a function or its name. Anything else is left as it is, for a built-in learner."""
        if inspect.isfunction(learner):
            module = learner.__module__
            if module == "__main__" and (file := _file_of(learner)):
                module = file.stem
            return cls(f"{_PREFIX}{module}.{learner.__qualname__}", _hash_of(learner), learner)
        if isinstance(learner, str) and learner.startswith(_PREFIX):
            function = _in_users_code(lambda: _import_as_it_is_now(learner))
            return cls(learner, _imported[learner], function)
        return typing.cast(str | None, learner)

    def settings_from(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every setting, as a plan records it."""
        arguments = self._arguments(given)
        settings = {name: as_recorded(value) for name, value in arguments.items()}
        for name, value in self._arguments({name: settings[name] for name in given}).items():
            if name in given and value != arguments[name]:
                raise ValueError(f"{name} is {given[name]!r}; it must be plain text or numbers")
        return settings

    def train(self, run: Run) -> dict[str, Any]:
        """Returns the result."""
        plan: Plan = run.plan
        given = {name: plan.settings[name] for name in plan.given or ()}
        arguments = {name: value for name, value in self._arguments(given).items() if name in given}

        def to_the_end() -> dict[str, Any]:
            policy = self.function(run, **arguments)
            if run.result is None and not callable(policy):
                raise ValueError(f"{self.name} returned {policy!r}; it must return its policy")
            return run.result or run.finish(policy)

        return _in_users_code(to_the_end)

    def _arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        parameters = list(inspect.signature(self.function).parameters.values())
        if not parameters or parameters[0].kind > inspect.Parameter.POSITIONAL_OR_KEYWORD:
            raise ValueError(f"{self.name} must take the run as its first parameter")
        others = parameters[1:]
        named = {p.name: p for p in others if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
        takes_any = any(p.kind == p.VAR_KEYWORD for p in others)
        for name in () if takes_any else given.keys() - named.keys():
            known = f"its settings are: {', '.join(named)}" if named else "it has none"
            raise ValueError(f"{self.name} has no setting {name!r}; {known}")
        arguments = {name: parameter.default for name, parameter in named.items()}
        for name, value in given.items():
            default = arguments.get(name, _NONE)
            arguments[name] = read_setting(name, value, self._annotation(name), default)
        for name in (name for name, value in arguments.items() if value is _NONE):
            raise ValueError(f"{self.name} needs a value for {name}: give --param {name}=VALUE")
        return arguments

    def _annotation(self, name: str) -> Any:
        """One at a time, since another may name what only a type checker imports."""
        function = inspect.unwrap(self.function)

        def alone() -> None: ...

        with suppress(KeyError, NameError):
            alone.__annotations__ = {name: function.__annotations__[name]}
            return typing.get_type_hints(alone, function.__globals__)[name]
        return _NONE


def _import_as_it_is_now(name: str) -> Callable[..., Any]:
    """Python keeps a module as it first was, in memory and, within a second, on disk too."""
    modules, writes_none = set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        function = find_function(name)
        if not inspect.isfunction(inspect.unwrap(function)):
            raise ValueError(f"{name} is a {type(function).__name__}; a learner is a function")
        home = inspect.unwrap(function).__module__
        if home in modules and _imported.get(name) != _hash_of(function) and home != "__main__":
            importlib.reload(sys.modules[home])
            function = find_function(name)
    finally:
        sys.dont_write_bytecode = writes_none
    _imported[name] = _hash_of(function)
    return function


def _file_of(function: Callable[..., Any]) -> Path | None:
    file = Path(inspect.unwrap(function).__code__.co_filename)
    return file if file.is_file() else None


def _hash_of(function: Callable[..., Any]) -> str:
    """In a notebook there is no file, and its own lines stand in. Line endings don't count."""
    if file := _file_of(function):
        source = file.read_bytes().replace(b"\r\n", b"\n")
    else:
        try:
            source = inspect.getsource(function).encode()
        except OSError:
            raise ValueError(f"the learner {function.__qualname__} must be in a file") from None
    return hashlib.sha256(source).hexdigest()[:8]


def source_files(learner: OwnLearner) -> dict[str, bytes]:
    """Its module and the imported ones beside it, by their paths from where Python finds them.

    Empty for one that is installed.
    """
    file = _file_of(learner.function)
    if file is None or "<locals>" in learner.name or "<lambda>" in learner.name:
        raise ValueError(
            f"a sweep's processes can't import {learner.name}; put it in a file, at the top level"
        )
    depth = inspect.unwrap(learner.function).__module__.count(".") + (file.stem == "__init__")
    root = file.resolve().parents[depth]
    if root.name in ("site-packages", "dist-packages"):
        return {}
    paths = [file.resolve().relative_to(root).as_posix()]
    for name in [name for name in sys.modules if name.partition(".")[0] != "gridcade"]:
        paths += [name.replace(".", "/") + end for end in (".py", "/__init__.py")]
    return {path: (root / path).read_bytes() for path in paths if (root / path).is_file()}


def _in_users_code(call: Callable[[], _T]) -> _T:
    """Marks the place in a traceback from which `users_traceback` looks."""
    return call()


def users_traceback(error: BaseException) -> str | None:
    """From the first line of the user's own, if the error came through a learner or its module."""
    frames = traceback.walk_tb(error.__traceback__)
    codes = [frame.f_code for frame, _ in frames]
    if _in_users_code.__code__ not in codes:
        return None
    ours = codes.index(_in_users_code.__code__)
    ours += len(
        [*itertools.takewhile(lambda c: c.co_filename.startswith(_OUR_FRAMES), codes[ours:])]
    )
    if ours == len(codes) and not isinstance(error, SyntaxError):
        return None
    rest = error.__traceback__
    for _ in range(ours):
        rest = rest and rest.tb_next
    return "".join(traceback.format_exception(type(error), error, rest)).rstrip()
